/* The parts of clcolorspace: matrices, negotiation, scaling weights and tone curves. */
#pragma once

#include "elements/elements.h"

/* matrix.c */

/* Three rows of three weights and an offset. */
typedef struct {
  double rows[3][4];
} Matrix;

/* @first, and then @second. */
Matrix matrix_compose (Matrix first, Matrix second);
void matrix_write (Matrix matrix, float floats[12]);

/* From a frame's codes to RGB in 0..1, and back. Grey is YUV whose chroma is not stored. */
Matrix matrix_to_rgb (const OclGeometry *geometry);
Matrix matrix_from_rgb (const OclGeometry *geometry);

/* From each component's codes to those of the same component in another range and depth. */
Matrix matrix_between_levels (const OclGeometry *from, const OclGeometry *to);

/* From linear RGB in one set of primaries to another. White stays white. */
Matrix matrix_between_primaries (GstVideoColorPrimaries from, GstVideoColorPrimaries to);

/* negotiate.c */

GstCaps *colorspace_widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps);
GstCaps *colorspace_choose (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates);

/* The siting that the caps give, or else the usual one for their size. */
GstVideoChromaSite colorspace_get_siting (const GstVideoInfo *info);

/* resample.c */

typedef enum { METHOD_NEAREST, METHOD_BILINEAR, METHOD_BICUBIC, METHOD_LANCZOS } Method;

/* Where a frame's samples lie along its rows or down its columns. */
typedef struct {
  gint pixels;
  gint start, length; /* of the picture, between any borders */
  gint fields;
  gint chroma_sub;    /* log2 */
  double chroma_site; /* of the first chroma sample, in pixels from the first pixel's centre */
} Axis;

/* The table that resample.cl describes. */
GBytes *resample_make_weights (Method method, const Axis *from, const Axis *to);

/* tonemap.c */

/* What has to be done on linear light. The values are those of tonemap.cl. */
typedef enum { LIGHT_KEPT, LIGHT_FROM_PQ, LIGHT_FROM_HLG, LIGHT_NEW_PRIMARIES } Light;

Light tonemap_choose (const GstVideoInfo *from, const GstVideoInfo *to);

gboolean tonemap_is_hdr (const GstVideoColorimetry *colorimetry);
gboolean tonemap_can_convert (const GstVideoColorimetry *from, const GstVideoColorimetry *to);

/* Wide primaries as they are. The others are near enough to BT.709's for players to take them for
 * those, and streams are often tagged with any of them. */
GstVideoColorPrimaries tonemap_get_primaries (const GstVideoColorimetry *colorimetry);

/* The table that tonemap.cl describes. A @peak_nits of 0 stands for the stream's own. */
GBytes *tonemap_make_table (const GstCLSide *from, const GstCLSide *to, double peak_nits);
