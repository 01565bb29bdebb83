/* What clcompositor and cloverlay should give, in doubles. Both leave unrounded codes. */
#pragma once

#include "colorspace.h"

/* Lays @layer over @canvas, resampled to each of its samples. */
void paint_picture (Picture *canvas, const Picture *layer, GstVideoRectangle place, double alpha,
    const char *method);

/* Lays the progressive RGBA @still over each pixel of @video. Chroma is the mean of its pixels'. */
void overlay_picture (Picture *video, const Picture *still, GstVideoRectangle place, double alpha);

/* As a device does between two layers. Alpha that could go either way becomes any value. */
void round_picture (Picture *picture);
