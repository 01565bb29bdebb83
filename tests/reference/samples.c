/* From a picture's codes to luma, RGB and neighbourhoods, and back: the rules for all filters. */
#include "samples.h"

#define YIQ_RED 0.299
#define YIQ_BLUE 0.114

Plane
plane_new (int width, int height)
{
  return (Plane){ width, height, g_new0 (double, (gsize) width *height) };
}

void
plane_clear (Plane *plane)
{
  g_clear_pointer (&plane->samples, g_free);
}

void
rgb_clear (Rgb *rgb)
{
  plane_clear (&rgb->red);
  plane_clear (&rgb->green);
  plane_clear (&rgb->blue);
}

static Plane
full_plane (const Picture *picture)
{
  return plane_new (picture->info.width, picture->info.height);
}

double
plane_neighbour (const Plane *plane, gboolean interlaced, int x, int y, int dx, int dy)
{
  int n_fields = interlaced ? 2 : 1, field = y % n_fields;
  int last_line = (plane->height - 1 - field) / n_fields;
  int line = CLAMP (y / n_fields + dy, 0, last_line);

  return SAMPLE (plane, CLAMP (x + dx, 0, plane->width - 1), line * n_fields + field);
}

Plane
block_means (const Picture *picture, int c, const Plane *full)
{
  int width = 1 << picture->info.finfo->w_sub[c], height = 1 << picture->info.finfo->h_sub[c];
  Plane means = plane_new (picture->planes[c].width, picture->planes[c].height);

  for (int row = 0; row < means.height; row++) {
    int top = picture->interlaced ? row / 2 * 2 * height + row % 2 : row * height;

    for (int column = 0; column < means.width; column++)
      for (int dy = 0; dy < height; dy++)
        for (int dx = 0; dx < width; dx++)
          SAMPLE (&means, column, row) +=
              plane_neighbour (full, picture->interlaced, column * width, top, dx, dy) /
              (width * height);
  }
  return means;
}

static gboolean
is_chroma (const Picture *picture, int c)
{
  return GST_VIDEO_INFO_IS_YUV (&picture->info) && (c == 1 || c == 2);
}

/* The code of 0, and how many codes make 1, as in BT.709. */
static void
get_range (const Picture *picture, int c, double *zero, double *span)
{
  gboolean limited = picture->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  double step = (picture_max_code (picture, c) + 1) / 256.0;

  if (is_chroma (picture, c)) {
    *zero = 128 * step;
    *span = limited ? 224 * step : picture_max_code (picture, c);
  } else {
    *zero = limited ? 16 * step : 0;
    *span = limited ? 219 * step : picture_max_code (picture, c);
  }
}

double
code_to_unit (const Picture *picture, int c, double code)
{
  double zero, span;

  get_range (picture, c, &zero, &span);
  return (code - zero) / span;
}

double
unit_to_code (const Picture *picture, int c, double value)
{
  double zero, span, low = is_chroma (picture, c) ? -0.5 : 0;

  get_range (picture, c, &zero, &span);
  /* In this order, MIN passes on the NAN of a sample that may be anything. */
  return MIN (picture_max_code (picture, c), zero + span * CLAMP (value, low, low + 1));
}

/* Rows of interlaced 4:2:0 chroma take turns between the
 * fields, so at a height of 2 modulo 4 the last line has none, and repeats its field's last. */
double
picture_code_at (const Picture *picture, int c, int x, int y)
{
  const GstVideoFormatInfo *format = picture->info.finfo;
  const Plane *plane = &picture->planes[c];
  int row = picture->interlaced ? 2 * (y / 2 >> format->h_sub[c]) + y % 2 : y >> format->h_sub[c];

  if (row >= plane->height)
    row = MAX (row - 2, 0);
  return SAMPLE (plane, x >> format->w_sub[c], row);
}

static double
unit_at (const Picture *picture, int c, int x, int y)
{
  return code_to_unit (picture, c, picture_code_at (picture, c, x, y));
}

static double
weigh (double kr, double kb, double red, double green, double blue)
{
  return kr * red + (1 - kr - kb) * green + kb * blue;
}

Plane
picture_get_luma (const Picture *picture)
{
  Plane luma = full_plane (picture);

  for (int y = 0; y < luma.height; y++)
    for (int x = 0; x < luma.width; x++) {
      double first = unit_at (picture, 0, x, y);

      SAMPLE (&luma, x, y) = GST_VIDEO_INFO_IS_RGB (&picture->info)
          ? weigh (YIQ_RED, YIQ_BLUE, first, unit_at (picture, 1, x, y), unit_at (picture, 2, x, y))
          : first;
    }
  return luma;
}

static void
set_component (Picture *picture, int c, const Plane *full)
{
  g_auto (Plane) means = block_means (picture, c, full);

  for (gsize i = 0; i < plane_size (&means); i++)
    picture->planes[c].samples[i] = unit_to_code (picture, c, means.samples[i]);
}

void
picture_set_luma (Picture *picture, const Plane *luma)
{
  if (!GST_VIDEO_INFO_IS_RGB (&picture->info)) {
    set_component (picture, 0, luma);
    return;
  }

  g_auto (Plane) before = picture_get_luma (picture);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < plane_size (luma); i++) {
      double *code = &picture->planes[c].samples[i];
      double change = CLAMP (luma->samples[i], 0, 1) - before.samples[i];

      *code = unit_to_code (picture, c, code_to_unit (picture, c, *code) + change);
    }
}

void
picture_set_grey (Picture *picture, const Plane *luma)
{
  g_auto (Plane) neutral = full_plane (picture);

  for (int c = 0; c < MIN (picture->n_planes, 3); c++)
    set_component (picture, c, is_chroma (picture, c) ? &neutral : luma);
}

/* Grey video has no matrix, and weighs colours as YIQ does. */
static void
get_weights (const Picture *picture, double *kr, double *kb)
{
  if (!GST_VIDEO_INFO_IS_YUV (&picture->info) ||
      !gst_video_color_matrix_get_Kr_Kb (picture->info.colorimetry.matrix, kr, kb)) {
    *kr = YIQ_RED;
    *kb = YIQ_BLUE;
  }
}

Rgb
picture_get_rgb (const Picture *picture)
{
  Rgb rgb = { full_plane (picture), full_plane (picture), full_plane (picture) };
  double kr, kb;

  get_weights (picture, &kr, &kb);
  for (int y = 0; y < picture->info.height; y++)
    for (int x = 0; x < picture->info.width; x++) {
      double v[3] = { 0 };

      for (int c = 0; c < MIN (picture->n_planes, 3); c++)
        v[c] = unit_at (picture, c, x, y);

      double red = v[0], green = v[1], blue = v[2];
      if (!GST_VIDEO_INFO_IS_RGB (&picture->info)) {
        red = v[0] + 2 * (1 - kr) * v[2];
        blue = v[0] + 2 * (1 - kb) * v[1];
        green = (v[0] - kr * red - kb * blue) / (1 - kr - kb);
      }
      SAMPLE (&rgb.red, x, y) = CLAMP (red, 0, 1);
      SAMPLE (&rgb.green, x, y) = CLAMP (green, 0, 1);
      SAMPLE (&rgb.blue, x, y) = CLAMP (blue, 0, 1);
    }
  return rgb;
}

void
picture_set_rgb (Picture *picture, const Rgb *rgb)
{
  if (GST_VIDEO_INFO_IS_RGB (&picture->info)) {
    set_component (picture, 0, &rgb->red);
    set_component (picture, 1, &rgb->green);
    set_component (picture, 2, &rgb->blue);
    return;
  }

  g_auto (Plane) luma = full_plane (picture);
  g_auto (Plane) u = full_plane (picture);
  g_auto (Plane) v = full_plane (picture);
  double kr, kb;

  get_weights (picture, &kr, &kb);
  for (gsize i = 0; i < plane_size (&luma); i++) {
    double red = rgb->red.samples[i], blue = rgb->blue.samples[i];

    luma.samples[i] = weigh (kr, kb, red, rgb->green.samples[i], blue);
    u.samples[i] = (blue - luma.samples[i]) / (2 * (1 - kb));
    v.samples[i] = (red - luma.samples[i]) / (2 * (1 - kr));
  }
  set_component (picture, 0, &luma);
  if (GST_VIDEO_INFO_IS_YUV (&picture->info)) {
    set_component (picture, 1, &u);
    set_component (picture, 2, &v);
  }
}

void
picture_encode_colour (const Picture *picture, guint32 colour, double codes[4])
{
  Picture pixel = *picture;
  double red = (colour >> 16 & 255) / 255.0, green = (colour >> 8 & 255) / 255.0;
  double blue = (colour & 255) / 255.0;

  pixel.info.width = pixel.info.height = 1;
  pixel.interlaced = FALSE;
  for (int c = 0; c < pixel.n_planes; c++)
    pixel.planes[c] = (Plane){ 1, 1, &codes[c] };
  picture_set_rgb (&pixel, &(Rgb){ { 1, 1, &red }, { 1, 1, &green }, { 1, 1, &blue } });
  codes[3] = picture_max_code (picture, 0) * (colour >> 24) / 255.0;
}

void
picture_replace (Picture *picture, Picture *other)
{
  Picture old = *picture;

  *picture = *other;
  *other = old;
  picture_free (other);
}
