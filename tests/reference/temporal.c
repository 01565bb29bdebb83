/* References for the filters that read past frames, and the rest of the vision model. */
#include "temporal.h"

#include "samples.h"
#include "filters.h"

#include <gst/check/gstcheck.h>
#include <math.h>

/* Nearer to a threshold than this, a sample may fall either way. */
#define DOUBT 1e-5

enum { MAX_NUMBERS = 128, MAX_SPAN = 8 };

static int
setting_numbers (const char *filter, const char *name, const char *fallback, double *numbers)
{
  g_autofree char *key = g_strdup_printf (" %s=", name);
  const char *found = strstr (filter, key);
  g_auto (GStrv) words = g_strsplit (found ? found + strlen (key) : fallback, " ", 2);
  g_auto (GStrv) items = g_strsplit_set (words[0], ",;", -1);
  int count = 0;

  for (; items[count]; count++)
    numbers[count] = g_ascii_strtod (items[count], NULL);
  return count;
}

static Plane
past_luma (Picture *const *inputs, int t, int back)
{
  return picture_get_luma (inputs[MAX (t - back, 0)]);
}

static void
diff (Picture *result, const char *filter, Picture *const *inputs, int t)
{
  g_auto (Plane) now = past_luma (inputs, t, 0);
  g_auto (Plane) then = past_luma (inputs, t, (int) setting_number (filter, "delay", 1));

  for (gsize i = 0; i < plane_size (&now); i++)
    now.samples[i] = fabs (now.samples[i] - then.samples[i]);
  picture_set_grey (result, &now);
}

static void
onoff (Picture *result, const char *filter)
{
  double gain = setting_number (filter, "gain", 4);
  g_auto (Plane) luma = picture_get_luma (result);
  g_auto (Plane) center = plane_blur (result, 0, &luma, setting_number (filter, "center", 1));
  g_auto (Plane) surround = plane_blur (result, 0, &luma, setting_number (filter, "surround", 3));

  for (gsize i = 0; i < plane_size (&luma); i++) {
    double d = gain * (center.samples[i] - surround.samples[i]);

    luma.samples[i] = setting_is (filter, "polarity", "off") ? -d
        : setting_is (filter, "polarity", "both")            ? 0.5 + d
                                                             : d;
  }
  picture_set_grey (result, &luma);
}

/* From the fovea to the centre of a sample of component c. */
static double
eccentricity (const Picture *picture, const char *filter, int c, int x, int y)
{
  const GstVideoFormatInfo *format = picture->info.finfo;
  int fields = picture->interlaced ? 2 : 1, row = y / fields;
  double line = (row + 0.5) * (1 << format->h_sub[c]) - 0.5;

  return hypot ((x + 0.5) * (1 << format->w_sub[c]) / picture->info.width -
          setting_number (filter, "fovea-x", 0.5),
      (line * fields + y % fields + 0.5) / picture->info.height -
          setting_number (filter, "fovea-y", 0.5));
}

/* The mean over a sample's block of pixels, moved by dx and dy, of the samples that cover them. */
static double
moved_block (const Picture *picture, int c, int x, int y, int dx, int dy)
{
  int across = 1 << picture->info.finfo->w_sub[c], down = 1 << picture->info.finfo->h_sub[c];
  double sum = 0;

  for (int j = 0; j < down; j++)
    for (int i = 0; i < across; i++)
      sum += plane_neighbour (&picture->planes[c], picture->interlaced, x, y,
          (int) floor ((double) (i + dx) / across), (int) floor ((double) (j + dy) / down));
  return sum / (across * down);
}

static void
blur_outside (Picture *picture, const char *filter, int c, double ring, int spacing)
{
  Plane *plane = &picture->planes[c], result = plane_new (plane->width, plane->height);

  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++) {
      double beyond = eccentricity (picture, filter, c, x, y) - ring, sum = 0;

      for (int i = 0; i < 9; i++)
        sum += moved_block (picture, c, x, y, (i % 3 - 1) * spacing, (i / 3 - 1) * spacing);
      SAMPLE (&result, x, y) = fabs (beyond) < DOUBT / 10 ? NAN
          : beyond > 0                                    ? sum / 9
                                                          : SAMPLE (plane, x, y);
    }
  plane_clear (plane);
  *plane = result;
}

static void
fade_to_rods (Picture *picture, const char *filter, double first, double last)
{
  gboolean rgb = GST_VIDEO_INFO_IS_RGB (&picture->info);
  g_auto (Plane) luma = picture_get_luma (picture);

  for (int c = rgb ? 0 : 1; c < MIN (picture->n_planes, 3); c++) {
    Plane *plane = &picture->planes[c];

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++) {
        double beyond = eccentricity (picture, filter, c, x, y) - first;
        double share = last > first ? CLAMP (beyond / (last - first), 0, 1) : beyond > 0;
        double grey = unit_to_code (picture, c, rgb ? SAMPLE (&luma, x, y) : 0);

        SAMPLE (plane, x, y) +=
            setting_number (filter, "rods", 1) * share * (grey - SAMPLE (plane, x, y));
      }
  }
}

static void
retina (Picture *result, const char *filter, const Picture *before)
{
  double rings[MAX_NUMBERS], persistence = setting_number (filter, "persistence", 0.3);
  int count = setting_numbers (filter, "rings", "0.1,0.2,0.3", rings);
  int colours = MIN (result->n_planes, 3);

  for (int k = 1; k <= count; k++)
    for (int c = 0; c < colours; c++)
      blur_outside (result, filter, c, rings[k - 1], k);
  if (count > 0)
    fade_to_rods (result, filter, rings[0], rings[count - 1]);
  for (int c = 0; c < colours; c++)
    for (gsize i = 0; i < plane_size (&result->planes[c]); i++)
      result->planes[c].samples[i] +=
          persistence * (before->planes[c].samples[i] - result->planes[c].samples[i]);
}

typedef struct {
  double velocities[MAX_NUMBERS], threshold, tolerance;
  int count, span;
  gboolean fields;
  Plane luma[MAX_SPAN + 1]; /* now, and further and further back */
} Bank;

static double
respond (const Bank *bank, int cell, int x, int y)
{
  const double *v = &bank->velocities[(gsize) 2 * cell];
  double a = SAMPLE (&bank->luma[0], x, y), least = 1;

  for (int k = 1; k <= bank->span; k++) {
    double b =
        plane_neighbour (&bank->luma[k], bank->fields, x, y, -k * (int) v[0], -k * (int) v[1]);

    if (fabs (fmin (a, b) - bank->threshold) < DOUBT)
      return NAN;
    least = fmin (
        least, fmin (a, b) > bank->threshold ? 1 - fmin (fabs (a - b) / bank->tolerance, 1) : 0);
  }
  return least;
}

static double
tiled_response (const Bank *bank, int x, int y)
{
  int columns = (int) ceil (sqrt (bank->count)), rows = (bank->count + columns - 1) / columns;
  int fields = bank->fields ? 2 : 1, field = y % fields, line = y / fields;
  int width = bank->luma[0].width, lines = (bank->luma[0].height + fields - 1 - field) / fields;
  int cell;

  g_assert (lines > 0 && width > 0);
  cell = line * rows / lines * columns + x * columns / width;
  if (cell >= bank->count)
    return 0;
  return respond (bank, cell, MIN (x * columns % width + columns / 2, width - 1),
      MIN (line * rows % lines + rows / 2, lines - 1) * fields + field);
}

static double
strongest_response (const Bank *bank, int x, int y)
{
  double best = 0;

  for (int cell = 0; cell < bank->count; cell++) {
    double response = respond (bank, cell, x, y);

    best = isnan (response) || response > best ? response : best;
  }
  return best;
}

static void
mt (Picture *result, const char *filter, Picture *const *inputs, int t)
{
  g_auto (Plane) shown = plane_new (result->info.width, result->info.height);
  Bank bank = { .threshold = setting_number (filter, "threshold", 0.1),
    .tolerance = setting_number (filter, "tolerance", 0.1),
    .span = (int) setting_number (filter, "span", 1),
    .fields = result->interlaced };

  bank.count = setting_numbers (
                   filter, "velocities", "2,2;-2,0;2,0;0,-2;0,2;-1,0;1,1;0,1", bank.velocities) /
      2;
  for (int k = 0; k <= bank.span; k++)
    bank.luma[k] = past_luma (inputs, t, k);
  for (int y = 0; y < shown.height; y++)
    for (int x = 0; x < shown.width; x++)
      SAMPLE (&shown, x, y) = setting_is (filter, "display", "grid")
          ? tiled_response (&bank, x, y)
          : strongest_response (&bank, x, y);
  picture_set_grey (result, &shown);
  for (int k = 0; k <= bank.span; k++)
    plane_clear (&bank.luma[k]);
}

Picture *
reference_temporal (const char *filter, Picture *const *inputs, int t, const Picture *last_output)
{
  Picture *result = picture_copy (inputs[t]);

  if (g_str_has_prefix (filter, "cldiff"))
    diff (result, filter, inputs, t);
  else if (g_str_has_prefix (filter, "clonoff"))
    onoff (result, filter);
  else if (g_str_has_prefix (filter, "clretina"))
    retina (result, filter, last_output ? last_output : inputs[t]);
  else if (g_str_has_prefix (filter, "clmt"))
    mt (result, filter, inputs, t);
  else
    ck_abort_msg ("there is no reference for %s", filter);
  return result;
}
