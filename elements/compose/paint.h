/* Scales and converts a frame into a rectangle of a canvas, over what is there. One launch, whose
 * cost follows the rectangle, and whose program depends only on the two formats. */
#pragma once

#include "gst/convert/conversion.h"

/* Places and sizes are kept within this, so that their sums fit in an integer. */
enum { PAINT_MAX_PIXELS = 1 << 28 };

/* Returns whether the two have a pixel in common, and sets the optional @both to those. */
gboolean paint_intersect (OclRectangle a, OclRectangle b, OclRectangle *both);

/* Some of @place is on the canvas. */
OclResampler *paint_make_resampler (
    const GstCLConversion *conversion, OclResampleMethod method, OclRectangle place);

void paint (OclChain *chain, OclBuffer *canvas, OclFrame *frame, const GstCLConversion *conversion,
    const OclResampler *resampler, double opacity);
