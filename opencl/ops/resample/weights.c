/* The weights that take samples from one grid to another, along one axis. */
#include "weights.h"

#include <math.h>

/* Keeps rounding from adding a tap of no weight, or from breaking a tie at random. */
#define EPSILON 1e-7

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
  [OCL_RESAMPLE_BILINEAR] = { tent, 1 },
  [OCL_RESAMPLE_BICUBIC] = { catmull_rom, 2 },
  [OCL_RESAMPLE_LANCZOS] = { lanczos, 3 },
};

static gint
count_samples (const Axis *axis)
{
  return ((axis->pixels - 1) >> axis->sub) + 1;
}

/* The input samples of one output sample, counted within its field. */
typedef struct {
  double centre, stretch;
  gint first, last; /* may lie past the edges */
  gint available;
} Window;

static Window
get_window (OclResampleMethod method, const Axis *from, const Axis *to, gint index)
{
  gint field = index % to->fields;
  double ratio = (double) from->length / to->length;
  double pixel = (ldexp (index, to->sub) + to->site + 0.5 - to->start) * ratio - 0.5;
  Window window = {
    .centre = (ldexp (pixel - from->site, -from->sub) - field) / to->fields,
    .stretch = MAX (1, ldexp (ratio, to->sub - from->sub)),
    .available = MAX (1, (count_samples (from) + to->fields - 1 - field) / to->fields),
  };
  double reach = curves[method].radius * window.stretch - EPSILON;
  double nearest = floor (window.centre + 0.5 + EPSILON);

  /* Every curve is 0 at whole distances, so an output right on an input sample needs one tap. */
  if (method == OCL_RESAMPLE_NEAREST ||
      (window.stretch == 1 && fabs (window.centre - nearest) < EPSILON)) {
    window.first = window.last = (gint) nearest;
  } else {
    window.first = (gint) ceil (window.centre - reach);
    window.last = (gint) floor (window.centre + reach);
  }
  return window;
}

static gint
inside (const Window *window, gint sample)
{
  return CLAMP (sample, 0, window->available - 1);
}

/* Writes the weight of input sample @start + i to @weights[i * @pitch], which are zeros. Those past
 * an edge go to the sample at that edge. */
static void
write_weights (
    Word *weights, gsize pitch, gint start, OclResampleMethod method, const Window *window)
{
  gint first = inside (window, window->first), count = inside (window, window->last) - first + 1;
  g_autofree double *sums = g_new0 (double, count);
  double total = 0;

  for (gint i = window->first; i <= window->last; i++) {
    double weight =
        count == 1 ? 1 : curves[method].weigh (fabs (i - window->centre) / window->stretch);

    sums[inside (window, i) - first] += weight;
    total += weight;
  }
  for (gint i = 0; i < count; i++)
    weights[(first - start + i) * pitch].real = (float) (sums[i] / total);
}

/* Appends zeros, at an offset from which kernels can read vectors of four. */
static gint32
add_words (GArray *words, gsize count)
{
  guint offset = words->len;

  g_array_set_size (words, offset + (count + 3) / 4 * 4);
  return (gint32) offset;
}

static Word *
word_at (GArray *words, gint32 offset)
{
  return &g_array_index (words, Word, offset);
}

/* The pixel after the last that both the picture and the frame have. */
static gint
get_end (const Axis *axis)
{
  return (gint) MIN ((gint64) axis->start + axis->length, axis->pixels);
}

RowFilter
ocl_weights_add_row_filter (
    GArray *words, OclResampleMethod method, const Axis *from, const Axis *to)
{
  gint first = MAX (to->start, 0) >> to->sub, columns = ((get_end (to) - 1) >> to->sub) + 1 - first;
  g_autofree Window *windows = g_new (Window, columns);
  RowFilter filter = { 0, first, columns, 1 };
  gint start = count_samples (from);

  /* The kernel takes a tile's input from its first and last column, so the starts must not fall. A
   * window of one tap can start after its wider neighbour to the right. */
  for (gint i = columns - 1; i >= 0; i--) {
    windows[i] = get_window (method, from, to, first + i);
    start = MIN (start, inside (&windows[i], windows[i].first));
    filter.taps = MAX (filter.taps, inside (&windows[i], windows[i].last) - start + 1);
  }
  filter.offset = add_words (words, (gsize) (filter.taps + 1) * columns);
  start = count_samples (from) - filter.taps;
  for (gint i = columns - 1; i >= 0; i--) {
    Word *column = word_at (words, filter.offset + i);

    column->integer = start = MIN (start, inside (&windows[i], windows[i].first));
    write_weights (column + columns, columns, start, method, &windows[i]);
  }
  return filter;
}

/* Whether any pixel of the sample at @index is in the picture. */
static gboolean
is_in_picture (const Axis *axis, gint index)
{
  gint field = index % axis->fields,
       first = (index / axis->fields << axis->sub) * axis->fields + field;

  return first < get_end (axis) && first + ((1 << axis->sub) - 1) * axis->fields >= axis->start;
}

/* Fills in the band at @offset, whose first output sample is at @index. */
static void
add_band (GArray *words, gint32 offset, OclResampleMethod method, const Axis *from, const Axis *to,
    gint index)
{
  Window windows[BAND_ROWS];
  gint first = G_MAXINT, end = 0;
  gboolean picks = TRUE;
  gint32 weights;

  for (gint row = 0; row < BAND_ROWS; row++) {
    Window *window = &windows[row];

    *window = (Window){ .available = 0 };
    if (!is_in_picture (to, index + row * to->fields))
      continue;
    *window = get_window (method, from, to, index + row * to->fields);
    first = MIN (first, inside (window, window->first));
    end = MAX (end, inside (window, window->last) + 1);
    picks &= window->first == window->last;
  }
  for (gint row = 0; end > 0 && picks && row < BAND_ROWS; row++)
    word_at (words, offset)[row].integer =
        ~(windows[row].available ? inside (&windows[row], windows[row].first) : first);
  if (picks)
    return;
  weights = add_words (words, (gsize) (end - first + MAX_ROWS_AHEAD - 1) * BAND_ROWS);
  word_at (words, offset)[0].integer = first;
  word_at (words, offset)[1].integer = end;
  word_at (words, offset)[2].integer = weights;
  for (gint row = 0; row < BAND_ROWS; row++) {
    if (windows[row].available)
      write_weights (word_at (words, weights + row), BAND_ROWS, first, method, &windows[row]);
  }
}

gint32
ocl_weights_add_bands (
    GArray *words, OclResampleMethod method, const Axis *from, const Axis *to, gint top, gint rows)
{
  gint count = (rows >> to->sub) / BAND_ROWS * to->fields;
  gint32 offset = add_words (words, (gsize) 4 * count);

  for (gint i = 0; i < count; i++) {
    gint field = i % to->fields;

    add_band (words, offset + 4 * i, method, from, to,
        (top >> to->sub) + (i - field) * BAND_ROWS + field);
  }
  return offset;
}
