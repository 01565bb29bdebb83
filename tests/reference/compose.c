/* What clcompositor and cloverlay should give, by Porter and Duff's "over". */
#include "compose.h"

#include "samples.h"

#include <math.h>

enum { ALPHA = GST_VIDEO_COMP_A };

typedef struct {
  const Picture *picture;
  Conversion conversion;
  Plane opacities[ALPHA];
  double alpha;
} Source;

static Source
source_new (const Picture *picture, GstVideoRectangle place, double alpha, const char *method)
{
  Source source = { picture, { method, 1000, place, TRUE }, .alpha = alpha };

  for (int c = 0; picture->n_planes > ALPHA && c < ALPHA; c++)
    source.opacities[c] = block_means (picture, c, &picture->planes[ALPHA]);
  return source;
}

static void
source_clear (Source *source)
{
  for (int c = 0; c < ALPHA; c++)
    plane_clear (&source->opacities[c]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

/* Returns the source's opacity at a sample of @grid of @out, and sets its @code for component @c.
 */
static double
source_at (const Source *source, const Picture *out, int grid, int c, int x, int y, double *code)
{
  double values[4], zero, span;

  convert_at (source->picture, out, grid, x, y, &source->conversion,
      source->opacities[0].samples ? source->opacities : NULL, values);
  conversion_get_scale (&out->info, c, &zero, &span);
  *code = zero + span * values[c];
  *code = CLAMP (*code, 0, picture_max_code (out, c));
  return source->alpha * CLAMP (values[ALPHA], 0, 1);
}

/* 1 for each pixel in @place, or with NULL for each pixel of a picture's alpha, scaled to 1. */
static Plane
make_mask (const Picture *picture, const GstVideoRectangle *place)
{
  Plane mask = plane_new (picture->info.width, picture->info.height);

  for (int y = 0; y < mask.height; y++) {
    for (int x = 0; x < mask.width; x++) {
      if (place)
        SAMPLE (&mask, x, y) =
            x >= place->x && x < place->x + place->w && y >= place->y && y < place->y + place->h;
      else if (picture->n_planes > ALPHA)
        SAMPLE (&mask, x, y) =
            SAMPLE (&picture->planes[ALPHA], x, y) / picture_max_code (picture, ALPHA);
      else
        SAMPLE (&mask, x, y) = 1;
    }
  }
  return mask;
}

void
paint_picture (Picture *canvas, const Picture *layer, GstVideoRectangle place, double alpha,
    const char *method)
{
  g_auto (Source) source = source_new (layer, place, alpha, method);
  g_auto (Plane) inside = make_mask (canvas, &place), opacity = make_mask (canvas, NULL);

  for (int c = 0; c < canvas->n_planes; c++) {
    g_auto (Plane) coverage = block_means (canvas, c, &inside),
                   below = block_means (canvas, c, &opacity);
    Plane *plane = &canvas->planes[c];

    for (int i = 0; i < (int) plane_size (plane); i++) {
      double code = 0, above = coverage.samples[i], both;

      if (above > 0)
        above *= source_at (&source, canvas, c, c, i % plane->width, i / plane->width, &code);
      both = above + below.samples[i] * (1 - above);
      if (c == ALPHA)
        plane->samples[i] = both * picture_max_code (canvas, ALPHA);
      else if (coverage.samples[i] > 0 && both < 1e-3)
        plane->samples[i] = NAN; /* the colour of what is invisible */
      else if (above > 0)
        plane->samples[i] += above / both * (code - plane->samples[i]);
    }
  }
}

/* The sample of component @c that the pixel at (@x, @y) has. */
static double
sample_of_pixel (const Picture *picture, int c, int x, int y)
{
  const Plane *plane = &picture->planes[c];
  int sub = picture->info.finfo->h_sub[c];
  int row = picture->interlaced ? (y / 2 >> sub) * 2 + y % 2 : y >> sub;

  return SAMPLE (plane, x >> picture->info.finfo->w_sub[c], MIN (row, plane->height - 1));
}

void
overlay_picture (Picture *video, const Picture *still, GstVideoRectangle place, double alpha)
{
  g_auto (Source) source = source_new (still, place, alpha, "bilinear");
  g_auto (Plane) inside = make_mask (video, &place), below = make_mask (video, NULL);

  for (int c = 0; c < video->n_planes; c++) {
    g_auto (Plane) change = plane_new (inside.width, inside.height), both = make_mask (video, NULL);
    Plane *plane = &video->planes[c];

    for (int i = 0; i < (int) plane_size (&inside); i++) {
      int x = i % inside.width, y = i / inside.width;
      double code = 0,
             above = inside.samples[i] ? source_at (&source, video, 0, c, x, y, &code) : 0;

      both.samples[i] = above + below.samples[i] * (1 - above);
      change.samples[i] = above > 0 ? above * (code - sample_of_pixel (video, c, x, y)) : 0;
    }

    g_auto (Plane) mean = block_means (video, c, &change), opacity = block_means (video, c, &both);
    for (gsize i = 0; i < plane_size (plane); i++) {
      /* The element keeps the still's alpha in 16 bits, which tells little where both are faint. */
      if (c == ALPHA)
        plane->samples[i] = both.samples[i] * picture_max_code (video, ALPHA);
      else if (mean.samples[i] != 0)
        plane->samples[i] += opacity.samples[i] < 0.05 ? NAN : mean.samples[i] / opacity.samples[i];
    }
  }
}

void
round_picture (Picture *picture)
{
  for (int c = 0; c < picture->n_planes; c++) {
    for (gsize i = 0; i < plane_size (&picture->planes[c]); i++) {
      double *code = &picture->planes[c].samples[i];

      *code = c == ALPHA && fabs (*code - round (*code)) > 0.49 ? NAN : round (*code);
    }
  }
}
