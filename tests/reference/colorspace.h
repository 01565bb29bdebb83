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
