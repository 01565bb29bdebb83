/* Comparing pictures, with failures that say enough to repeat them. */
#include "compare.h"
#include "suite.h"

#include <math.h>

static char *
describe (const Picture *picture)
{
  const GstVideoInfo *info = &picture->info;
  g_autofree char *colorimetry = gst_video_colorimetry_to_string (&info->colorimetry);

  return g_strdup_printf ("%s %dx%d %s%s", GST_VIDEO_INFO_NAME (info), info->width, info->height,
      colorimetry ? colorimetry : "untagged", picture->interlaced ? " interlaced" : "");
}

char *
picture_difference (const Picture *wanted, const Picture *found, double codes)
{
  const GstVideoInfo *info = &wanted->info;
  const char *letters = GST_VIDEO_INFO_IS_RGB (info) ? "RGBA" : "YUVA";
  g_autofree char *name = describe (wanted);

  if (info->finfo != found->info.finfo || info->width != found->info.width ||
      info->height != found->info.height) {
    g_autofree char *other = describe (found);

    return g_strdup_printf ("wanted %s, found %s", name, other);
  }

  for (int c = 0; c < wanted->n_planes; c++) {
    const Plane *plane = &wanted->planes[c];
    double tolerance = GST_VIDEO_INFO_COMP_DEPTH (info, c) > 12 ? 16 * codes : codes;

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++) {
        double want = SAMPLE (plane, x, y), have = SAMPLE (&found->planes[c], x, y);

        if (!isnan (want) && !(fabs (want - have) <= tolerance))
          return g_strdup_printf ("%s, %c at (%d, %d): wanted %.3f within %g, found %g", name,
              letters[c], x, y, want, tolerance, have);
      }
  }
  return NULL;
}

void
assert_picture_near_at (const char *file, int line, const Picture *wanted, const Picture *found,
    double codes, const char *format, ...)
{
  g_autofree char *difference = picture_difference (wanted, found, codes);
  va_list arguments;

  if (!difference)
    return;
  va_start (arguments, format);
  g_autofree char *what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  ck_abort_msg ("%s:%d: %s: %s (%s)", file, line, what, difference, test_conditions ());
}
