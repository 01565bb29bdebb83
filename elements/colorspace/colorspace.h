/* What the parts of clcolorspace share. */
#pragma once

#include "elements/elements.h"

#include "gst/convert/conversion.h"

/* An HDR output must have the input's transfer function: the element invents no highlights. */
static inline gboolean
colorspace_can_convert (const GstVideoColorimetry *from, const GstVideoColorimetry *to)
{
  return !tonemap_is_hdr (to) || from->transfer == to->transfer;
}

GstCaps *colorspace_widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps);
GstCaps *colorspace_choose (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates);
