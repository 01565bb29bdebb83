/* The caps of a filter that converts: as near to the input's as the peer allows. */
#pragma once

#include "conversion.h"

/* An HDR output must have the input's transfer function: no filter invents highlights. */
static inline gboolean
gst_cl_can_convert_colour (const GstVideoColorimetry *from, const GstVideoColorimetry *to)
{
  return !tonemap_is_hdr (to) || from->transfer == to->transfer;
}

/* A converter's `widen` to any format, size and colorimetry, and a `choose` among any of those. */
GstCaps *gst_cl_widen_converted_caps (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps);
GstCaps *gst_cl_choose_converted_caps (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates);
