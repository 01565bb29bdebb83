/* The reference for clwarp. */
#include "samples.h"
#include "filters.h"

#include <math.h>

/* Nearer than this to the middle between two samples, either may be the nearest. */
#define TIE 1e-3
/* Below this share of full opacity, a ratio of sums shows mostly their rounding. */
#define FAINT 0.05

typedef struct {

  const Picture *picture;
  double matrix[3][3];
  double angle, zoom, k1, k2;
  int taps;
  gboolean mirrors, replicates;
  double colour[4];
} Warp;

static Warp
read_warp (const Picture *picture, const char *filter)
{
  Warp warp = { picture, { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
    setting_number (filter, "angle", 0) * G_PI / 180, setting_number (filter, "zoom", 1),
    setting_number (filter, "k1", 0), setting_number (filter, "k2", 0),
    setting_is (filter, "method", "nearest")        ? 1
        : setting_is (filter, "method", "bilinear") ? 2
                                                    : 4,
    setting_is (filter, "border", "mirror"), setting_is (filter, "border", "replicate") };
  const char *text = setting_text (filter, "matrix");

  for (int i = 0; text && i < 9; i++) {
    char *end;

    warp.matrix[i / 3][i % 3] = g_ascii_strtod (text, &end);
    text = end + 1;
  }
  picture_encode_colour (
      picture, (guint32) setting_number (filter, "color", 0xff000000), warp.colour);
  return warp;
}

/* From a position in the output to that in the input. */
static void
trace_back (const Warp *warp, double *x, double *y)
{
  const GstVideoInfo *info = &warp->picture->info;
  const double (*m)[3] = warp->matrix;
  double aspect = (double) info->par_n / info->par_d, focal = info->width / 2.0 * aspect;
  double centre_x = (info->width - 1) / 2.0, centre_y = (info->height - 1) / 2.0;
  double shown_x = (*x - centre_x) * aspect / warp->zoom, shown_y = (*y - centre_y) / warp->zoom;
  double u = centre_x + (cos (warp->angle) * shown_x + sin (warp->angle) * shown_y) / aspect;
  double v = centre_y + cos (warp->angle) * shown_y - sin (warp->angle) * shown_x;
  /* The two linear equations that say that the matrix takes (x, y) to (u, v). */
  double a = m[0][0] - u * m[2][0], b = m[0][1] - u * m[2][1], e = u * m[2][2] - m[0][2];
  double c = m[1][0] - v * m[2][0], d = m[1][1] - v * m[2][1], f = v * m[2][2] - m[1][2];
  double dx = (e * d - b * f) / (a * d - b * c) - centre_x;
  double dy = (a * f - e * c) / (a * d - b * c) - centre_y;
  double r = hypot (dx * aspect, dy) / focal,
         bulge = 1 + warp->k1 * pow (r, 2) + warp->k2 * pow (r, 4);

  *x = centre_x + dx * bulge;
  *y = centre_y + dy * bulge;
}

static double
weigh (int taps, double distance)
{
  double d = fabs (distance);

  if (taps == 1)
    return fabs (d - 0.5) < TIE ? (double) NAN : d < 0.5;
  if (taps == 2)
    return MAX (1 - d, 0);
  return d < 1 ? 1.5 * pow (d, 3) - 2.5 * d * d + 1
      : d < 2  ? -0.5 * pow (d, 3) + 2.5 * d * d - 4 * d + 2
               : 0;
}

/* Returns -1 for the border's colour. */
static int
fold (const Warp *warp, int index, int size)
{
  while (warp->mirrors && (index < 0 || index >= size))
    index = index < 0 ? -1 - index : 2 * size - 1 - index;
  if (warp->replicates)
    return CLAMP (index, 0, size - 1);
  return index >= 0 && index < size ? index : -1;
}

/* Component c at a position on its own grid in one field. alpha is on that grid, or NULL. */
static double
resample (const Warp *warp, int c, const Plane *alpha, int field, double x, double y)
{
  const Plane *plane = &warp->picture->planes[c];
  int fields = warp->picture->interlaced ? 2 : 1;
  int lines = MAX ((plane->height - field + fields - 1) / fields, 1);
  double sum = 0, plain_sum = 0, opacity = 0, largest = 0;

  for (int j = (int) floor (y) - 1; j <= floor (y) + 2; j++)
    for (int i = (int) floor (x) - 1; i <= floor (x) + 2; i++) {
      int column = fold (warp, i, plane->width), line = fold (warp, j, lines);
      int row = MIN (line * fields + field, plane->height - 1);
      gboolean inside = column >= 0 && line >= 0;
      double weight = weigh (warp->taps, i - x) * weigh (warp->taps, j - y);
      double code = inside ? SAMPLE (plane, column, row) : warp->colour[c];
      double own = !alpha ? 1 : inside ? SAMPLE (alpha, column, row) : warp->colour[3];

      plain_sum += weight * code;
      sum += weight * own * code;
      opacity += weight * own;
      largest = MAX (largest, own);
    }
  if (largest == 0)
    return plain_sum;
  return opacity < FAINT * largest ? (double) NAN : sum / opacity;
}

static Plane
warp_plane (const Warp *warp, int c)
{
  const Picture *picture = warp->picture;
  const GstVideoInfo *info = &picture->info;
  int fields = picture->interlaced ? 2 : 1;
  int across = 1 << info->finfo->w_sub[c], down = 1 << info->finfo->h_sub[c];
  double site_x = info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED ? 0 : (across - 1) / 2.0;
  double site_y = info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED ? 0 : (down - 1) / 2.0;
  gboolean weighted = GST_VIDEO_INFO_HAS_ALPHA (info) && c != GST_VIDEO_COMP_A;
  g_auto (Plane) alpha =
      weighted ? block_means (picture, c, &picture->planes[GST_VIDEO_COMP_A]) : (Plane){ 0 };
  Plane result = plane_new (picture->planes[c].width, picture->planes[c].height);

  for (int row = 0; row < result.height; row++)
    for (int column = 0; column < result.width; column++) {
      int field = row % fields, line = row / fields;
      double x = column * across + site_x, y = (line * down + site_y) * fields + field, code;

      trace_back (warp, &x, &y);
      code = resample (warp, c, weighted ? &alpha : NULL, field, (x - site_x) / across,
          ((y - field) / fields - site_y) / down);
      SAMPLE (&result, column, row) = CLAMP (code, 0, picture_max_code (picture, c));
    }
  return result;
}

void
reference_warp (Picture *picture, const char *filter)
{
  Warp warp = read_warp (picture, filter);

  /* Alpha comes last, so the colours see it as it was. */
  for (int c = 0; c < picture->n_planes; c++) {
    Plane warped = warp_plane (&warp, c);

    plane_clear (&picture->planes[c]);
    picture->planes[c] = warped;
  }
}
