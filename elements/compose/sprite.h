/* A sprite is one picture or more, scaled and converted for a video, and kept on the device while
 * each frame goes on showing it. Wherever it is placed, blending it is then a point filter. */
#pragma once

#include "paint.h"

#include "gst/memory/picture.h"

/* Transparent columns at each side, so that a block that meets the sprite reads only the sprite. */
enum { SPRITE_MARGIN = OCL_AREA_COLUMNS };

/* A picture from a file, or else a rectangle of an overlay composition. */
typedef struct {
  GstCLPicture *picture;
  GstVideoOverlayRectangle *rectangle;
  guint id;           /* of its pixels, among those of its kind */
  OclRectangle place; /* in the video, which shows some of it */
  float opacity;
} SpritePart;

typedef struct {
  /* 16-bit planes of the video's three components at every pixel, and of straight alpha. It lasts
   * until the cycle ends. */
  OclFrame *frame;
  OclRectangle place; /* in the video, without the margins */
  float opacity;
} Sprite;

/* Returns the sprite of @count @parts, each over those before it. */
Sprite sprite_get (OclChain *chain, const GstCLSide *video, const SpritePart *parts, guint count);
