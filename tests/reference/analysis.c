/* References for clbackground and clregions. */
#include "analysis.h"
#include "samples.h"

#include <math.h>

/* A difference this near to its bound may fall on either side of it in floats. */
#define TIE 1e-5

typedef struct {
  double luma;
  int support;
} Level;

struct BackgroundPixel {
  Level level, rival;
  double variance;
  gboolean is_unsure; /* since a tie */
};

static gboolean
matches (struct BackgroundPixel *pixel, const Level *level, double y, double threshold)
{
  double margin = MAX (threshold, 4 * sqrt (pixel->variance)) - fabs (y - level->luma);

  pixel->is_unsure |= level->support > 0 && fabs (margin) < TIE;
  return level->support > 0 && margin >= 0;
}

static void
learn (Level *level, double y, int full_support)
{
  level->support = MIN (level->support + 1, full_support);
  level->luma += (y - level->luma) / level->support;
}

static gboolean
is_foreground (struct BackgroundPixel *pixel, double y, double threshold, int full_support)
{
  double change = pixel->level.support ? y - pixel->level.luma : 0;

  if (!pixel->level.support || matches (pixel, &pixel->level, y, threshold)) {
    learn (&pixel->level, y, full_support);
    pixel->variance += (change * change - pixel->variance) / pixel->level.support;
    if (pixel->rival.support > 0 && pixel->rival.support < full_support)
      pixel->rival.support--;
    return FALSE;
  }

  gboolean is_known = matches (pixel, &pixel->rival, y, threshold);
  if (!is_known)
    pixel->rival.support = 0;
  learn (&pixel->rival, y, full_support);
  if (pixel->rival.support <= pixel->level.support && pixel->rival.support < full_support)
    return TRUE;

  Level old = pixel->level;
  pixel->level = pixel->rival;
  pixel->rival = old;
  return !is_known;
}

void
reference_background (Background *background, Picture *picture)
{
  g_auto (Plane) luma = picture_get_luma (picture);

  if (!background->pixels)
    background->pixels = g_new0 (struct BackgroundPixel, plane_size (&luma));
  for (gsize i = 0; i < plane_size (&luma); i++) {
    struct BackgroundPixel *pixel = &background->pixels[i];
    gboolean moves = is_foreground (
        pixel, luma.samples[i], background->threshold, (int) round (1 / background->rate));

    luma.samples[i] = pixel->is_unsure ? (double) NAN : moves;
  }
  picture_set_grey (picture, &luma);
}

/* Blackens the region that has the pixel at start. */
static Region
flood (Plane *luma, int start)
{
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (int));
  int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  luma->samples[start] = 0;
  g_array_append_val (waiting, start);
  for (guint next = 0; next < waiting->len; next++) {
    int x = g_array_index (waiting, int, next) % luma->width,
        y = g_array_index (waiting, int, next) / luma->width;

    left = MIN (left, x);
    top = MIN (top, y);
    right = MAX (right, x);
    bottom = MAX (bottom, y);
    for (int j = MAX (y - 1, 0); j <= MIN (y + 1, luma->height - 1); j++)
      for (int i = MAX (x - 1, 0); i <= MIN (x + 1, luma->width - 1); i++) {
        int index = j * luma->width + i;

        if (luma->samples[index] > 0.5) {
          luma->samples[index] = 0;
          g_array_append_val (waiting, index);
        }
      }
  }
  return (Region){ left, top, right - left + 1, bottom - top + 1, (int) waiting->len };
}

static gint
compare_regions (gconstpointer first, gconstpointer second)
{
  const Region *a = first, *b = second;

  return a->y != b->y          ? a->y - b->y
      : a->x != b->x           ? a->x - b->x
      : a->height != b->height ? a->height - b->height
      : a->width != b->width   ? a->width - b->width
                               : a->area - b->area;
}

GArray *
reference_regions (const Picture *picture, int min_area)
{
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (Region));
  g_auto (Plane) luma = picture_get_luma (picture);

  for (gsize i = 0; i < plane_size (&luma); i++) {
    Region region = luma.samples[i] > 0.5 ? flood (&luma, (int) i) : (Region){ 0 };

    if (region.area >= min_area)
      g_array_append_val (regions, region);
  }
  g_array_sort (regions, compare_regions);
  return regions;
}
