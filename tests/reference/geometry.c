/* References for the filters that move pixels: clcrop, clflip and clpad. */
#include "samples.h"
#include "filters.h"

#include <math.h>

/* Output pixel (x, y) is the input's (x0 + xx * x + xy * y, y0 + yx * x + yy * y). */
typedef struct {
  int width, height;
  int x0, xx, xy, y0, yx, yy;
  gboolean averages; /* chroma is the mean over its block, and not that of its first pixel */
  double border[4];
} Move;

static void
move_pixels (Picture *picture, const Move *move)
{
  const GstVideoInfo *in = &picture->info;
  gboolean interlaced = picture->interlaced && move->xx != 0;
  GstVideoInfo info;

  gst_video_info_set_interlaced_format (&info, GST_VIDEO_INFO_FORMAT (in),
      interlaced ? in->interlace_mode : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE, move->width,
      move->height);
  info.colorimetry = in->colorimetry;

  Picture *result = picture_new (&info);
  result->interlaced = interlaced;
  for (int c = 0; c < picture->n_planes; c++) {
    g_auto (Plane) full = plane_new (move->width, move->height);
    int sub_x = in->finfo->w_sub[c], sub_y = in->finfo->h_sub[c];

    for (int y = 0; y < move->height; y++)
      for (int x = 0; x < move->width; x++) {
        int first_row = interlaced ? 2 * (y / 2 >> sub_y << sub_y) + y % 2 : y >> sub_y << sub_y;
        int across = move->averages ? x : x >> sub_x << sub_x;
        int down = move->averages ? y : first_row;
        int from_x = move->x0 + move->xx * across + move->xy * down;
        int from_y = move->y0 + move->yx * across + move->yy * down;
        gboolean inside = from_x >= 0 && from_x < in->width && from_y >= 0 && from_y < in->height;

        SAMPLE (&full, x, y) =
            inside ? picture_code_at (picture, c, from_x, from_y) : move->border[c];
      }
    plane_clear (&result->planes[c]);
    result->planes[c] = block_means (result, c, &full);
  }
  picture_replace (picture, result);
}

static Move
move_edges (const Picture *picture, const char *filter, int outward)
{
  int left = (int) setting_number (filter, "left", 0),
      top = (int) setting_number (filter, "top", 0);

  return (Move){
    picture->info.width + outward * (left + (int) setting_number (filter, "right", 0)),
    picture->info.height + outward * (top + (int) setting_number (filter, "bottom", 0)),
    -outward * left,
    1,
    0,
    -outward * top,
    0,
    1,
  };
}

void
reference_crop (Picture *picture, const char *filter)
{
  Move move = move_edges (picture, filter, -1);

  move_pixels (picture, &move);
}

void
reference_pad (Picture *picture, const char *filter)
{
  Move move = move_edges (picture, filter, 1);

  move.averages = TRUE;
  picture_encode_colour (
      picture, (guint32) setting_number (filter, "color", 0xff000000), move.border);
  move_pixels (picture, &move);
}

void
reference_flip (Picture *picture, const char *filter)
{
  const GstVideoFormatInfo *format = picture->info.finfo;
  int width = picture->info.width, height = picture->info.height;
  int right = width - 1, bottom = height - 1;
  gboolean cuts_blocks =
      format->w_sub[1] != format->h_sub[1] || (picture->interlaced && format->h_sub[1] > 0);
  const struct {
    const char *direction;
    Move move;
  } moves[] = {
    { "90r", { height, width, 0, 0, 1, bottom, -1, 0, cuts_blocks } },
    { "180", { width, height, right, -1, 0, bottom, 0, -1 } },
    { "90l", { height, width, right, 0, -1, 0, 1, 0, cuts_blocks } },
    { "horiz", { width, height, right, -1, 0, 0, 0, 1 } },
    { "vert", { width, height, 0, 1, 0, bottom, 0, -1 } },
    { "ul-lr", { height, width, 0, 0, 1, 0, 1, 0, cuts_blocks } },
    { "ur-ll", { height, width, right, 0, -1, bottom, -1, 0, cuts_blocks } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++) {
    if (setting_is (filter, "video-direction", moves[i].direction))
      move_pixels (picture, &moves[i].move);
  }
}
