/* Which numbers a slider offers for a setting, and where on it each lies. */
#pragma once

#include "tools/preview/setting.h"

typedef struct {
  double low, high;
  gboolean whole;
  gboolean curved; /* the place goes with the square root, which spreads the small values */
} Slider;

/* Returns whether @setting is a number. If so, fills in @slider, which reaches its value. */
gboolean slider_plan (const Setting *setting, Slider *slider);

/* Places go from 0 to this. A whole number has one for each value. */
double slider_get_length (const Slider *slider);

double slider_get_position (const Slider *slider, const Setting *setting);

/* Returns the number at @position, with no more digits than the slider can tell apart. */
char *slider_get_text (const Slider *slider, double position);
