/* Maps between a setting's values and a slider's positions. */
#pragma once

#include "tools/preview/setting.h"

typedef struct {
  double low, high;
  gboolean whole;
  gboolean curved; /* the position goes with the square root, which spreads the small values */
} Slider;

/* Returns whether @setting is a number. If so, fills in @slider, which reaches its value. */
gboolean slider_plan (const Setting *setting, Slider *slider);

/* Positions go from 0 to this. An integer has one for each value. */
double slider_get_length (const Slider *slider);

double slider_get_position (const Slider *slider, const Setting *setting);

/* Returns the number at @position, with no more digits than the slider can tell apart. */
char *slider_get_text (const Slider *slider, double position);
