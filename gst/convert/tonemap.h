/* Work on linear light: between HDR and SDR, and between primaries. */
#pragma once

#include "gst/settings/filter-info.h"

/* What has to be done on linear light. LIGHT_LINEAR is a matrix: new primaries, or SDR
 * into HDR. The values are those of tonemap.cl. */
typedef enum { LIGHT_KEPT, LIGHT_FROM_PQ, LIGHT_FROM_HLG, LIGHT_LINEAR } Light;

Light tonemap_choose (const GstVideoInfo *from, const GstVideoInfo *to);

gboolean tonemap_is_hdr (const GstVideoColorimetry *colorimetry);

/* Wide primaries as they are. The others are near enough to BT.709's for players to take them for
 * those, and streams are often tagged with any of them. */
GstVideoColorPrimaries tonemap_get_primaries (const GstVideoColorimetry *colorimetry);

/* The table that tonemap.cl describes. A @peak_nits of 0 stands for the stream's own. */
GBytes *tonemap_make_table (const GstCLSide *from, const GstCLSide *to, double peak_nits);
