/* The weights that take samples from one grid to another, along one axis. */
#include "colorspace.h"

#include <math.h>

/* A pitch is a multiple of the widest block, so that kernels read whole, aligned vectors. */
enum { HEADER_WORDS = 16, PITCH_UNIT = 32 };

/* Keeps rounding from adding a tap of no weight, or from breaking a tie at random. */
#define EPSILON 1e-7

typedef union {
  gint32 integer;
  float real;
} Word;

static double
tent (double distance)
{
  return 1 - distance;
}

static double
catmull_rom (double distance)
{
  if (distance < 1)
    return 1 + distance * distance * (1.5 * distance - 2.5);
  return -0.5 * (distance - 1) * (distance - 2) * (distance - 2);
}

static double
lanczos (double distance)
{
  double angle = G_PI * distance;

  return distance < EPSILON ? 1 : 3 * sin (angle) * sin (angle / 3) / (angle * angle);
}

static const struct {
  double (*weigh) (double distance);
  double radius;
} curves[] = {
  [METHOD_BILINEAR] = { tent, 1 },
  [METHOD_BICUBIC] = { catmull_rom, 2 },
  [METHOD_LANCZOS] = { lanczos, 3 },
};

typedef struct {
  gint count;
  double spacing, site; /* in pixels */
} Grid;

static Grid
get_grid (const Axis *axis, gboolean chroma)
{
  gint sub = chroma ? axis->chroma_sub : 0;

  return (Grid){ ((axis->pixels - 1) >> sub) + 1, 1 << sub, chroma ? axis->chroma_site : 0 };
}

/* The input samples of one output sample, counted within its field. */
typedef struct {
  double centre, stretch;
  gint first, last; /* may lie past the edges */
  gint available;
} Window;

static Window
get_window (Method method, const Axis *from, Grid in, const Axis *to, Grid out, gint index)
{
  gint field = index % to->fields;
  double ratio = (double) from->length / to->length;
  double pixel = (index * out.spacing + out.site + 0.5 - to->start) * ratio - 0.5;
  Window window = {
    .centre = ((pixel - in.site) / in.spacing - field) / to->fields,
    .stretch = MAX (1, ratio * out.spacing / in.spacing),
    .available = MAX (1, (in.count + to->fields - 1 - field) / to->fields),
  };
  double reach = curves[method].radius * window.stretch - EPSILON;
  double nearest = floor (window.centre + 0.5 + EPSILON);

  /* Every curve is 0 at whole distances, so an output right on an input sample needs one tap. */
  if (method == METHOD_NEAREST ||
      (window.stretch == 1 && fabs (window.centre - nearest) < EPSILON)) {
    window.first = window.last = (gint) CLAMP (nearest, 0, window.available - 1);
  } else if ((index + 1) * out.spacing > to->start &&
      index * out.spacing < to->start + to->length) {
    window.first = (gint) ceil (window.centre - reach);
    window.last = (gint) floor (window.centre + reach);
  }
  return window;
}

/* Weights past an edge go to the sample at that edge, and the window moves inside. */
static void
write_column (Word *column, gsize pitch, gint taps, Method method, const Window *window)
{
  gint start = CLAMP (window->first, 0, MAX (0, window->available - taps));
  g_autofree double *weights = g_new0 (double, taps);
  double total = 0;

  for (gint i = window->first; i <= window->last; i++) {
    double weight = window->first == window->last
        ? 1
        : curves[method].weigh (fabs (i - window->centre) / window->stretch);

    weights[CLAMP (i, 0, window->available - 1) - start] += weight;
    total += weight;
  }
  column[0].integer = start;
  for (gint tap = 0; tap < taps; tap++)
    column[(tap + 1) * pitch].real = (float) (weights[tap] / total);
}

static void
add_filter (GArray *words, gsize slot, Method method, const Axis *from, const Axis *to)
{
  Grid in = get_grid (from, slot % 2 == 1), out = get_grid (to, slot >= 2);
  g_autofree Window *windows = g_new (Window, out.count);
  /* A second field's last row may ask for a row of chroma that the frame lacks. */
  gint pitch = GST_ROUND_UP_N (out.count + to->fields - 1, PITCH_UNIT);
  gint offset = (gint) words->len, taps = 1;
  Word *table;

  for (gint i = 0; i < out.count; i++) {
    windows[i] = get_window (method, from, in, to, out, i);
    taps = MAX (taps, MIN (windows[i].last - windows[i].first + 1, windows[i].available));
  }
  table = (Word *) g_array_set_size (words, offset + (taps + 1) * pitch)->data;
  table[4 * slot].integer = offset;
  table[4 * slot + 1].integer = pitch;
  table[4 * slot + 2].integer = taps;
  for (gint i = 0; i < out.count; i++)
    write_column (table + offset + i, pitch, taps, method, &windows[i]);
}

GBytes *
resample_make_weights (Method method, const Axis *from, const Axis *to)
{
  GArray *words = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Word)), HEADER_WORDS);
  gsize bytes;

  for (gsize slot = 0; slot < 4; slot++) {
    if ((slot % 2 == 0 || from->chroma_sub) && (slot < 2 || to->chroma_sub))
      add_filter (words, slot, method, from, to);
  }
  bytes = words->len * sizeof (Word);
  return g_bytes_new_take (g_array_free (words, FALSE), bytes);
}
