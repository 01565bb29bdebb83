/* What clcolorspace should give, in doubles. */
#pragma once

#include "tests/harness/harness.h"

typedef struct {
  const char *method;
  double peak_nits;
  GstVideoRectangle picture; /* between the borders; all of the output if its width is 0 */
  gboolean resamples;        /* by the method, even at an unchanged size */
} Conversion;

/* The result is unrounded. Both sides state their chroma siting. */
Picture *convert_picture (const Picture *input, const GstVideoInfo *output, Conversion conversion);

/* Whether it maps tones or changes primaries, for which the element interpolates in tables. */
gboolean conversion_needs_light (const GstVideoInfo *input, const GstVideoInfo *output);

/* Sets @values, scaled to 1, to the colour and the alpha of @in at sample (@x, @y) of component @c
 * of @out, whose samples it does not read. @opacities, one for each colour plane, may be NULL. */
void convert_at (const Picture *in, const Picture *out, int c, int x, int y,
    const Conversion *conversion, const Plane *opacities, double values[4]);

/* A component's code for 0, and the codes in 1. */
void conversion_get_scale (const GstVideoInfo *info, int c, double *zero, double *span);
