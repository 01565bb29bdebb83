/* Adaptive deinterlacing, in doubles. */
#include "fields.h"
#include "invisible.h"

#include <math.h>

/* One component of the frames that hold a field and the two on each side of it. */
typedef struct {
  const Plane *own, *near[2], *far[2];
  double unit;    /* the square of an 8-bit code, scaled down for chroma */
  gboolean alone; /* the stream has one frame */
} Sources;

/* Past an edge, the nearest row of the same field, if that has any. */
static double
read_row (const Plane *plane, int x, int y)
{
  while (y < 0)
    y += 2;
  while (y >= plane->height)
    y -= 2;
  return SAMPLE (plane, x, MAX (y, 0));
}

static double
fill_in (const Sources *from, int x, int y)
{
  double above = read_row (from->own, x, y - 1), below = read_row (from->own, x, y + 1);
  double bend = above + below - read_row (from->own, x, y - 3) - read_row (from->own, x, y + 3);
  double there[2], detail[2], change[2];

  for (int side = 0; side < 2; side++) {
    there[side] = read_row (from->near[side], x, y);
    detail[side] = 2 * there[side] - read_row (from->near[side], x, y - 2) -
        read_row (from->near[side], x, y + 2);
    change[side] = from->alone ? 1e8 * from->unit
                               : pow (read_row (from->far[side], x, y - 1) - above, 2) +
            pow (read_row (from->far[side], x, y + 1) - below, 2);
  }

  /* The detail is a mean of both sides' and of none, each weighted by the inverse of its error. */
  double texture = pow (above - below, 2) + bend * bend / 2 + 1.2 * fabs (detail[0] * detail[1]) +
      110 * from->unit;
  double borrowed = 0, weights = 1 / texture;
  for (int side = 0; side < 2; side++) {
    borrowed += detail[side] / (6 * change[side] + 500 * from->unit);
    weights += 1 / (6 * change[side] + 500 * from->unit);
  }

  /* So is the result, of that interpolation and of weaving. */
  double moving = (above + below) / 2 + 0.08 * bend + 0.16 * borrowed / weights;
  double still = (there[0] + there[1]) / 2;
  double comb = 8 * still - (detail[0] + detail[1]) / 2 - 4 * (above + below);
  double motion = (5 * pow (there[0] - there[1], 2) + 1.3 * (change[0] + change[1])) *
      (1 + 0.18 * comb * comb / texture);
  return (still * texture + moving * motion) / (texture + motion);
}

/* At the stream's ends, the field as far away on the other side stands in. */
static const Plane *
get_plane (const GPtrArray *frames, int index, int distance, int c)
{
  int count = 2 * (int) frames->len, wanted = index + distance;

  if (wanted < 0 || wanted >= count)
    wanted = CLAMP (index - distance, 0, count - 1);
  return &((Picture *) frames->pdata[wanted / 2])->planes[c];
}

/* Frames count as woven, so a sample of chroma has the alpha of both fields. */
static gpointer
cover (gconstpointer frame, gpointer unused)
{
  Picture *covered = picture_copy (frame);

  covered->interlaced = FALSE;
  reference_cover (covered, 3, 2);
  return covered;
}

Picture *
reference_deinterlace (const GPtrArray *inputs, int index, gboolean top_first)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_copy ((GPtrArray *) inputs, cover, NULL);
  Picture *result = picture_copy (frames->pdata[index / 2]);

  for (int c = 0; c < result->n_planes; c++) {
    Plane *plane = &result->planes[c];
    double most = picture_max_code (result, c);
    gboolean is_chroma = GST_VIDEO_INFO_IS_YUV (&result->info) && (c == 1 || c == 2);
    Sources from = { get_plane (frames, index, 0, c),
      { get_plane (frames, index, -1, c), get_plane (frames, index, 1, c) },
      { get_plane (frames, index, -2, c), get_plane (frames, index, 2, c) },
      pow ((most + 1) / 256, 2) * (is_chroma ? 0.15 : 1), frames->len == 1 };

    for (int y = (index + top_first) % 2; y < plane->height; y += 2)
      for (int x = 0; x < plane->width; x++)
        SAMPLE (plane, x, y) = fmin (fmax (fill_in (&from, x, y), 0), most);
  }
  reference_uncover (result, inputs->pdata[index / 2]);
  return result;
}
