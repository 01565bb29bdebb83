/* Pictures to and from buffers, laid out in the ways that decoders and cameras lay them out. */
#pragma once

#include "picture.h"

/* Every byte that is no sample is noise, so that a stray read spoils the result. */
typedef enum {
  LAYOUT_DEFAULT,   /* what the caps imply, with no meta */
  LAYOUT_PADDED,    /* random strides, and a guard border before and after each plane */
  LAYOUT_PER_PLANE, /* the same, each plane in a memory of its own */
  LAYOUT_FRAGMENTS, /* the default layout, cut into memories at random bytes */
  LAYOUT_CODED,     /* whole macroblocks, as 1088 rows hold 1080, and strides of 64 bytes */
  LAYOUT_CROPPED,   /* part of a larger frame, named by a crop meta */
  N_LAYOUTS,
} Layout;

const char *layout_name (Layout layout);
Layout layout_random (void);

/* Rounds each sample to its nearest code. */
GstBuffer *picture_to_buffer (const Picture *picture, Layout layout);

/* Follows the buffer's video and crop metas. Fails the test if the buffer cannot be mapped. */
Picture *picture_from_buffer (GstBuffer *buffer, const GstVideoInfo *info);
Picture *picture_from_sample (GstSample *sample);

/* Overwrites the samples of a writable buffer through a map with the given flags. */
void picture_write (const Picture *picture, GstBuffer *buffer, GstMapFlags flags);
