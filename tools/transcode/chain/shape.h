/* Converts video to one format, colorimetry, size and orientation. */
#pragma once

#include "tools/transcode/orientation.h"

/* What is zero follows from the input. */
typedef struct {
  GstVideoFormat format; /* else 4:2:0, of 10 bits for HDR */
  gboolean sdr;          /* as a format of 8 bits is too */
  GstVideoColorimetry colorimetry;
  GstVideoColorimetry colorimetry_for_rgb; /* that RGB or grey gets, if both are HDR or neither */
  GstVideoColorRange range;                /* these two replace a part of what follows */
  GstVideoColorMatrix matrix;
  GstVideoChromaSite siting;
  /* With either, pixels are square, and the other follows from the display aspect ratio. With
   * both, black borders keep that ratio. */
  int width, height;
  int par_n, par_d; /* with both sides, for pixels that are not square */
  gboolean square_pixels;
  ToolOrientation orientation; /* the sides above are those after it */
} ToolShape;

/* The colorimetry that @shape gives to @input. */
GstVideoColorimetry tool_shape_get_colorimetry (const ToolShape *shape, const GstVideoInfo *input);

/* Appends elements, as tool_append () does, whose output is as @shape says and of even size. The
 * first frame settles it, and frames of another size are scaled to fit. */
gboolean tool_shape_append (
    GstElement *bin, GstElement **tail, const ToolShape *shape, GError **error);
