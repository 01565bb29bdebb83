/* What clcrop, clflip and clpad share: caps of another size, and a plan that is one map. */
#pragma once

#include "gst/settings/filter-info.h"

#include "opencl/fusion/map.h"

/* Changes the @fields of one pad's caps into those that the other could have. Returns FALSE if
 * there are none. */
typedef gboolean (*ReframeFunc) (
    gconstpointer settings, GstPadDirection direction, GstStructure *fields);

/* A converter's `widen`, by calling @change for each structure. */
GstCaps *reframe_widen (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, ReframeFunc change);

/* Adds from @least to @most pixels to the side of that @name, but leaves at least one. */
void reframe_resize (GstStructure *fields, const char *name, gint64 least, gint64 most);

/* For a map that takes even rows to odd ones. */
void reframe_swap_field_order (GstStructure *fields);

/* A converter's `choose`. The size is as near to that of @caps as @candidates allow. */
GstCaps *reframe_choose (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates);

/* A `plan`, to be freed by g_free (), and its `describe`. `source_fields` is filled in here. */
gpointer reframe_plan (OclMap map, const GstCLSide *from, const GstCLSide *to);
void reframe_describe (gconstpointer plan, OclChain *chain);
