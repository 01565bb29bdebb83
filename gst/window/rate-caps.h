/* Caps for the converter of a filter that makes progressive frames at another rate. */
#pragma once

#include <gst/video/video.h>

/* For `widen`, if the filter makes progressive frames at @n / @d of the input's rate. With
 * @only_interlaced, progressive input keeps its caps. */
GstCaps *gst_cl_caps_widen_by_ratio (
    GstPadDirection direction, GstCaps *caps, gint n, gint d, gboolean only_interlaced);

/* For the `choose` of such a filter with @only_interlaced. */
GstCaps *gst_cl_caps_choose_by_interlacing (
    GstPadDirection direction, GstCaps *caps, GstCaps *candidates);

/* For `widen`, if the filter makes progressive frames at any fixed rate. */
GstCaps *gst_cl_caps_widen_to_any_rate (GstPadDirection direction, GstCaps *caps);
