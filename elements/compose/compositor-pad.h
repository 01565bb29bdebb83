/* An input of clcompositor: its properties, and what it keeps from one frame to the next. */
#pragma once

#include "paint.h"

#include <gst/video/gstvideoaggregator.h>

G_DECLARE_FINAL_TYPE (
    GstCLCompositorPad, gst_cl_compositor_pad, GST_CL, COMPOSITOR_PAD, GstVideoAggregatorPad)

/* What one input gives to one output. */
typedef struct {
  GstCLCompositorPad *pad;
  GstBuffer *buffer;  /* NULL if it shows nothing now */
  GstVideoInfo info;  /* with no size until the pad has caps */
  OclRectangle box;   /* what its properties ask for */
  OclRectangle place; /* the part of that which the picture takes */
  double alpha;
} Layer;

/* Sets all but the buffer, for an output of pixels that are @pixel_aspect times as wide as high.
 * The caller holds the element's object lock. */
Layer layer_describe (GstCLCompositorPad *pad, double pixel_aspect);

void layer_clear (gpointer layer);

/* From the input's coordinates to the output's. */
OclTransform layer_get_move (const Layer *layer);

/* The rest is for the streaming thread. */

gboolean layer_is_interlaced (const Layer *layer);

/* Paints @layer, some of which is in the output, over @canvas. */
void layer_paint (const Layer *layer, OclChain *chain, OclBuffer *canvas, const GstCLSide *output,
    OclResampleMethod method);

/* Lets go of the last frame, or of all that is on the device. */
void compositor_pad_forget_frame (GstCLCompositorPad *pad);
void compositor_pad_stop (GstCLCompositorPad *pad);
