/* References for the vision operators. */
#include "samples.h"
#include "filters.h"

#include <math.h>

static void
replace (Plane *plane, Plane result)
{
  plane_clear (plane);
  *plane = result;
}

void
reference_threshold (Picture *picture, const char *filter)
{
  double level = setting_number (filter, "level", 0.5);
  gboolean invert = setting_is (filter, "invert", "true");
  g_auto (Plane) luma = picture_get_luma (picture);

  for (gsize i = 0; i < plane_size (&luma); i++)
    luma.samples[i] = (luma.samples[i] > level + 1e-12) != invert;
  picture_set_grey (picture, &luma);
}

/* Weight i is for the sample i - radius steps of dx, dy away. */
typedef struct {
  int radius;
  double *weights;
} Taps;

static Plane
weigh (const Plane *plane, gboolean fields, Taps taps, int dx, int dy)
{
  Plane result = plane_new (plane->width, plane->height);

  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      for (int i = -taps.radius; i <= taps.radius; i++)
        SAMPLE (&result, x, y) +=
            taps.weights[i + taps.radius] * plane_neighbour (plane, fields, x, y, i * dx, i * dy);
  g_free (taps.weights);
  return result;
}

/* Frees the taps. */
static Plane
weigh_both_ways (const Plane *plane, gboolean fields, Taps along, Taps down)
{
  g_auto (Plane) rows = weigh (plane, fields, along, 1, 0);

  return weigh (&rows, fields, down, 0, 1);
}

static Taps
taps_new (int radius)
{
  return (Taps){ radius, g_new0 (double, 2 * radius + 1) };
}

static Taps
box_taps (int radius)
{
  Taps taps = taps_new (radius);

  for (int i = 0; i <= 2 * radius; i++)
    taps.weights[i] = 1.0 / (2 * radius + 1);
  return taps;
}

static Taps
sobel_taps (gboolean derives)
{
  Taps taps = taps_new (1);

  taps.weights[0] = derives ? -1 : 1;
  taps.weights[1] = derives ? 0 : 2;
  taps.weights[2] = 1;
  return taps;
}

/* Deriche's impulse responses, cut off where they no longer matter. The smoother keeps a constant,
 * and the derivative peaks at 1 on a step of 1. */
static Taps
deriche_taps (double alpha, gboolean derives)
{
  Taps taps = taps_new ((int) (20 / alpha) + 1);
  double total = 0;

  for (int n = -taps.radius; n <= taps.radius; n++) {
    taps.weights[n + taps.radius] = (derives ? n : 1 + alpha * abs (n)) * exp (-alpha * abs (n));
    total += derives && n < 0 ? 0 : taps.weights[n + taps.radius];
  }
  for (int i = 0; i <= 2 * taps.radius; i++)
    taps.weights[i] /= total;
  return taps;
}

/* Blurs a plane that has the size of component c, by a setting that is given in pixels. */
typedef Plane (*Blur) (const Picture *picture, int c, const Plane *plane, double setting);

/* Blurs all but alpha, by which it weights them. Colours whose mean weight is below @faint, as a
 * share of opaque, may be anything. */
static void
blur_colour (Picture *picture, Blur blur, double setting, double faint)
{
  for (int c = 0; c < MIN (picture->n_planes, GST_VIDEO_COMP_A); c++) {
    Plane *colour = &picture->planes[c];

    if (!GST_VIDEO_INFO_HAS_ALPHA (&picture->info)) {
      replace (colour, blur (picture, c, colour, setting));
      continue;
    }

    g_auto (Plane) alpha = block_means (picture, c, &picture->planes[GST_VIDEO_COMP_A]);
    g_auto (Plane) product = plane_new (colour->width, colour->height);
    for (gsize i = 0; i < plane_size (colour); i++)
      product.samples[i] = colour->samples[i] * alpha.samples[i];

    g_auto (Plane) sums = blur (picture, c, &product, setting);
    g_auto (Plane) weights = blur (picture, c, &alpha, setting);
    for (gsize i = 0; i < plane_size (colour); i++) {
      if (alpha.samples[i] > 0)
        colour->samples[i] = weights.samples[i] < faint * picture_max_code (picture, c)
            ? NAN
            : sums.samples[i] / weights.samples[i];
    }
  }
}

static Plane
blur_by_box (const Picture *picture, int c, const Plane *plane, double radius)
{
  const GstVideoFormatInfo *format = picture->info.finfo;

  return weigh_both_ways (plane, picture->interlaced, box_taps ((int) radius >> format->w_sub[c]),
      box_taps ((int) radius >> format->h_sub[c]));
}

void
reference_boxblur (Picture *picture, const char *filter)
{
  double radius = setting_number (filter, "radius", 1);

  /* A wide box sums colour times alpha in 19 bits. */
  blur_colour (picture, blur_by_box, radius,
      radius > 3 ? MIN (picture_max_code (picture, 0) / 65536.0, 1.0 / 32) : 0);
}

typedef struct {
  Plane x, y;
} Gradient;

static void
gradient_clear (Gradient *gradient)
{
  plane_clear (&gradient->x);
  plane_clear (&gradient->y);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Gradient, gradient_clear)

static Gradient
sobel_gradient (const Plane *luma, gboolean fields)
{
  return (Gradient){ weigh_both_ways (luma, fields, sobel_taps (TRUE), sobel_taps (FALSE)),
    weigh_both_ways (luma, fields, sobel_taps (FALSE), sobel_taps (TRUE)) };
}

static void
show_length (Picture *picture, Gradient *gradient, double scale_x, double scale_y)
{
  for (gsize i = 0; i < plane_size (&gradient->x); i++)
    gradient->x.samples[i] =
        hypot (scale_x * gradient->x.samples[i], scale_y * gradient->y.samples[i]);
  picture_set_grey (picture, &gradient->x);
}

void
reference_sobel (Picture *picture, const char *filter)
{
  double scale = setting_number (filter, "scale", 0.25);
  g_auto (Plane) luma = picture_get_luma (picture);
  g_auto (Gradient) gradient = sobel_gradient (&luma, picture->interlaced);

  show_length (picture, &gradient, setting_is (filter, "direction", "y") ? 0 : scale,
      setting_is (filter, "direction", "x") ? 0 : scale);
}

static gboolean
is_inside (const Plane *plane, int x, int y)
{
  return x >= 0 && x < plane->width && y >= 0 && y < plane->height;
}

/* Rounded to a float, so that strengths which are equal in whole codes compare as equal. */
static float
strength_at (const Gradient *gradient, int x, int y)
{
  return is_inside (&gradient->x, x, y)
      ? (float) (fabs (SAMPLE (&gradient->x, x, y)) + fabs (SAMPLE (&gradient->y, x, y)))
      : 0;
}

/* A field's next line is line_step rows down. */
static gboolean
is_ridge (const Gradient *gradient, int x, int y, int line_step)
{
  double gx = SAMPLE (&gradient->x, x, y), gy = SAMPLE (&gradient->y, x, y);
  double degrees = atan2 (fabs (gy), fabs (gx)) * 180 / G_PI;
  int dy = degrees < 22.5 ? 0 : line_step, dx = degrees > 67.5 ? 0 : dy && gx * gy < 0 ? -1 : 1;
  float own = strength_at (gradient, x, y), after = strength_at (gradient, x + dx, y + dy);

  return own > strength_at (gradient, x - dx, y - dy) && (dx && dy ? own > after : own >= after);
}

/* Floods from each strong ridge along the weak ones. */
static void
show_edges (Picture *picture, const Gradient *gradient, double gain, const char *filter)
{
  double first = setting_number (filter, "low", 50), second = setting_number (filter, "high", 150);
  float low = (float) (MIN (first, second) / 255 / gain);
  float high = (float) (MAX (first, second) / 255 / gain);
  g_auto (Plane) edges = plane_new (gradient->x.width, gradient->x.height);
  g_auto (GQueue) open = G_QUEUE_INIT;
  int line_step = picture->interlaced ? 2 : 1;

  for (int i = 0; i < (int) plane_size (&edges); i++)
    if (strength_at (gradient, i % edges.width, i / edges.width) > high)
      g_queue_push_tail (&open, &edges.samples[i]);
  for (double *next; (next = g_queue_pop_head (&open));) {
    int x = (int) (next - edges.samples) % edges.width;
    int y = (int) (next - edges.samples) / edges.width;

    if (*next > 0 || strength_at (gradient, x, y) <= low || !is_ridge (gradient, x, y, line_step))
      continue;
    *next = 1;
    for (int dy = -line_step; dy <= line_step; dy += line_step)
      for (int dx = -1; dx <= 1; dx++)
        if (is_inside (&edges, x + dx, y + dy))
          g_queue_push_tail (&open, &SAMPLE (&edges, x + dx, y + dy));
  }
  picture_set_grey (picture, &edges);
}

void
reference_canny (Picture *picture, const char *filter)
{
  g_auto (Plane) luma = picture_get_luma (picture);
  g_auto (Gradient) gradient = sobel_gradient (&luma, picture->interlaced);

  show_edges (picture, &gradient, 1, filter);
}

static Plane
blur_by_deriche (const Picture *picture, int c, const Plane *plane, double alpha)
{
  const GstVideoFormatInfo *format = picture->info.finfo;

  return weigh_both_ways (plane, picture->interlaced,
      deriche_taps (alpha * (1 << format->w_sub[c]), FALSE),
      deriche_taps (alpha * (1 << format->h_sub[c]), FALSE));
}

void
reference_deriche (Picture *picture, const char *filter)
{
  double alpha = setting_number (filter, "alpha", 1);
  gboolean fields = picture->interlaced;

  if (setting_is (filter, "mode", "smooth")) {
    blur_colour (picture, blur_by_deriche, alpha, 0);
    return;
  }

  g_auto (Plane) luma = picture_get_luma (picture);
  g_auto (Gradient) gradient = {
    weigh_both_ways (&luma, fields, deriche_taps (alpha, TRUE), deriche_taps (alpha, FALSE)),
    weigh_both_ways (&luma, fields, deriche_taps (alpha, FALSE), deriche_taps (alpha, TRUE)),
  };
  if (setting_is (filter, "mode", "gradient"))
    show_length (picture, &gradient, 1, 1);
  else
    show_edges (picture, &gradient, 4, filter);
}

static void
take_extremes (Plane *plane, gboolean fields, int radius, double (*pick) (double, double))
{
  for (int down = 0; down < 2; down++) {
    Plane result = plane_new (plane->width, plane->height);

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++) {
        double extreme = SAMPLE (plane, x, y);

        for (int i = -radius; i <= radius; i++)
          extreme = pick (extreme, plane_neighbour (plane, fields, x, y, i * !down, i * down));
        SAMPLE (&result, x, y) = extreme;
      }
    replace (plane, result);
  }
}

void
reference_morphology (Picture *picture, const char *filter)
{
  int radius = (int) setting_number (filter, "size", 3) / 2;
  gboolean fields = picture->interlaced, closes = setting_is (filter, "operation", "close");
  gboolean gradient = setting_is (filter, "operation", "gradient");
  gboolean dilates = closes || gradient || setting_is (filter, "operation", "dilate");
  g_auto (Plane) luma = picture_get_luma (picture);
  g_auto (Plane) least = picture_get_luma (picture);

  if (radius == 0 && !gradient)
    return;
  take_extremes (&luma, fields, radius, dilates ? fmax : fmin);
  if (closes || setting_is (filter, "operation", "open"))
    take_extremes (&luma, fields, radius, dilates ? fmin : fmax);
  if (gradient) {
    take_extremes (&least, fields, radius, fmin);
    for (gsize i = 0; i < plane_size (&luma); i++)
      luma.samples[i] -= least.samples[i];
  }
  picture_set_luma (picture, &luma);
}

void
reference_count_bins (const Picture *picture, guint bins[256])
{
  g_auto (Plane) luma = picture_get_luma (picture);

  memset (bins, 0, 256 * sizeof *bins);
  for (gsize i = 0; i < plane_size (&luma); i++)
    bins[lround (255 * CLAMP (luma.samples[i], 0, 1))]++;
}

void
reference_histogram (Picture *picture, const char *filter)
{
  g_auto (Plane) luma = picture_get_luma (picture);
  double curve[257] = { 0 }, darkest = 0, sum = 0, pixels = (double) plane_size (&luma);
  guint bins[256];

  if (!setting_is (filter, "equalize", "true"))
    return;
  reference_count_bins (picture, bins);
  for (int bin = 0; bin < 256 && darkest == 0; bin++)
    darkest = bins[bin];
  for (int bin = 0; bin < 256; bin++) {
    sum += bins[bin];
    curve[bin] = darkest == pixels ? bin / 255.0 : MAX (sum - darkest, 0) / (pixels - darkest);
  }
  for (gsize i = 0; i < plane_size (&luma); i++) {
    double position = 255 * CLAMP (luma.samples[i], 0, 1);

    if (picture_max_code (picture, 0) == 255)
      position = round (position);

    int bin = (int) position;
    luma.samples[i] = curve[bin] + (position - bin) * (curve[bin + 1] - curve[bin]);
  }
  picture_set_luma (picture, &luma);
}
