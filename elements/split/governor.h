/* Chooses cladapt's resolution and rate from the time that frames take. Times are in seconds. */
#pragma once

#include <glib.h>

typedef enum { PREFER_BALANCED, PREFER_RESOLUTION, PREFER_RATE, ONLY_RATE } Preference;

enum { GOVERNOR_SAMPLES = 3 };

typedef struct {
  double divisor; /* of the width and the height */
  guint stride;   /* one frame in this many is filtered */
} Step;

typedef struct {
  Step now;
  Step wanted;         /* its divisor takes over by governor_take_size () */
  gboolean overloaded; /* even the lowest step is too slow */

  /* Private. */
  Preference preference;
  guint rung; /* of the ladder, which is the wanted step */
  double samples[GOVERNOR_SAMPLES];
  gint n_samples;
  double cost;                      /* of a frame at the present size */
  double fixed_cost;                /* its part that no size lowers */
  double cost_before, share_before; /* at the size before, with its share of the pixels */
  double calm_since, climbed_at, patience;
} Governor;

void governor_init (Governor *governor, Preference preference);

/* Notes that a frame took @cost at the time @now, in a stream of frames of @duration. */
void governor_note (Governor *governor, double cost, double duration, double now);

/* Call once the kernels for the wanted size are ready. */
void governor_take_size (Governor *governor);
