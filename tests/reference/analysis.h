/* References for clbackground and clregions. */
#pragma once

#include "tests/harness/picture.h"

/* What clbackground has learnt. Start with zeros, and free `pixels`. */
typedef struct {
  double rate, threshold;
  struct BackgroundPixel *pixels;
} Background;

/* Makes the mask of the next picture, in place. */
void reference_background (Background *background, Picture *picture);

typedef struct {
  int x, y, width, height, area;
} Region;

/* Returns each Region of at least min_area, in reading order. */
GArray *reference_regions (const Picture *picture, int min_area);
