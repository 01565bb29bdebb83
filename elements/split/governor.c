/* Chooses cladapt's resolution and rate from the time that frames take. */
#include "governor.h"

#include <math.h>

/* A load is the share of the time that the filters take. The gaps between these three keep a steady
 * load on one step. */
#define HIGH_LOAD 0.9   /* above this it steps down, */
#define AIMED_LOAD 0.75 /* to the first step that should have this; */
#define LOW_LOAD 0.65   /* and it climbs to a step that should have this */

/* It climbs after so many calm seconds, which double whenever a climb has to be undone. */
#define FIRST_PATIENCE 1.0
#define MAX_PATIENCE 64.0
#define TRIAL_SECONDS 10.0

enum { MAX_STRIDE = 8 };

/* A filtered frame is late by its stride, so that passes 3 only once the size has given all. */
static const Step ladders[][13] = {
  [PREFER_BALANCED] = { { 1, 1 }, { 1.5, 1 }, { 1.5, 2 }, { 2, 2 }, { 3, 2 }, { 3, 3 }, { 4, 3 },
      { 6, 3 }, { 8, 3 }, { 8, 4 }, { 8, 6 }, { 8, MAX_STRIDE } },
  [PREFER_RESOLUTION] = { { 1, 1 }, { 1.5, 1 }, { 2, 1 }, { 3, 1 }, { 4, 1 }, { 6, 1 }, { 8, 1 },
      { 8, 2 }, { 8, 3 }, { 8, 4 }, { 8, 6 }, { 8, MAX_STRIDE } },
  [PREFER_RATE] = { { 1, 1 }, { 1, 2 }, { 1, 3 }, { 1.5, 3 }, { 2, 3 }, { 3, 3 }, { 4, 3 },
      { 6, 3 }, { 8, 3 }, { 8, 4 }, { 8, 6 }, { 8, MAX_STRIDE } },
  [ONLY_RATE] = { { 1, 1 }, { 1, 2 }, { 1, 3 }, { 1, 4 }, { 1, 6 }, { 1, MAX_STRIDE } },
};

/* The first frame at a size allocates its memory, and a stream's first compiles. */
static void
begin_size (Governor *governor)
{
  governor->n_samples = -1;
}

void
governor_init (Governor *governor, Preference preference)
{
  *governor = (Governor){ { 1, 1 }, { 1, 1 }, .preference = preference, .calm_since = INFINITY,
    .climbed_at = -INFINITY, .patience = FIRST_PATIENCE };
  begin_size (governor);
}

static double
get_share (Step step)
{
  return 1 / (step.divisor * step.divisor);
}

/* Takes the median of the last three samples, so that one stall changes nothing. */
static gboolean
measure (Governor *governor, double cost)
{
  const double *samples = governor->samples;
  double share = get_share (governor->now);

  if (governor->n_samples >= 0)
    governor->samples[governor->n_samples % GOVERNOR_SAMPLES] = cost;
  if (++governor->n_samples == 2 * GOVERNOR_SAMPLES)
    governor->n_samples = GOVERNOR_SAMPLES;
  if (governor->n_samples < GOVERNOR_SAMPLES)
    return FALSE;
  governor->cost =
      fmax (fmin (samples[0], samples[1]), fmin (fmax (samples[0], samples[1]), samples[2]));

  /* The line through the costs of two sizes gives that of no pixels: transfers and scaling. */
  if (governor->share_before > 0)
    governor->fixed_cost =
        fmax ((governor->cost * governor->share_before - governor->cost_before * share) /
                (governor->share_before - share),
            0);
  governor->share_before = 0;
  return TRUE;
}

static double
predict_load (const Governor *governor, Step step, double duration)
{
  double fixed = fmin (governor->fixed_cost, governor->cost);

  return (fixed + (governor->cost - fixed) * get_share (step) / get_share (governor->now)) /
      (step.stride * duration);
}

static void
choose_rung (Governor *governor, double duration, double now)
{
  const Step *ladder = ladders[governor->preference];
  guint rung = governor->rung;

  if (predict_load (governor, ladder[rung], duration) > HIGH_LOAD) {
    while (ladder[rung + 1].stride && predict_load (governor, ladder[rung], duration) > AIMED_LOAD)
      rung++;
    if (now - governor->climbed_at < TRIAL_SECONDS)
      governor->patience = fmin (2 * governor->patience, MAX_PATIENCE);
    governor->climbed_at = -INFINITY;
  } else {
    while (rung > 0 && predict_load (governor, ladder[rung - 1], duration) < LOW_LOAD)
      rung--;
  }
  if (rung < governor->rung) {
    governor->calm_since = fmin (governor->calm_since, now);
    if (now - governor->calm_since < governor->patience)
      return;
    governor->climbed_at = now;
  }
  governor->calm_since = INFINITY;
  governor->rung = rung;
}

void
governor_note (Governor *governor, double cost, double duration, double now)
{
  const Step *step;
  double needed;

  if (!measure (governor, cost))
    return;
  choose_rung (governor, duration, now);
  step = &ladders[governor->preference][governor->rung];
  needed = governor->cost / duration;
  governor->wanted = *step;
  /* Until another size is ready, the rate has to give way alone. */
  if (step->divisor == governor->now.divisor)
    governor->now = *step;
  else if (needed > HIGH_LOAD * governor->now.stride)
    governor->now.stride = (guint) fmin (ceil (needed / AIMED_LOAD), MAX_STRIDE);
  governor->overloaded =
      !step[1].stride && step->divisor == governor->now.divisor && needed > MAX_STRIDE;
}

void
governor_take_size (Governor *governor)
{
  governor->cost_before = governor->cost;
  governor->share_before = governor->n_samples < GOVERNOR_SAMPLES ? 0 : get_share (governor->now);
  governor->now = governor->wanted;
  begin_size (governor);
}
