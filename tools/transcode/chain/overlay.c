/* Draws subtitles as overlay compositions. */
#include "overlay.h"

#include "elements.h"

#include <gst/video/video.h>
#include <math.h>

typedef struct {
  ToolCues *cues;
  gint64 zero;
  double speed;
  gboolean is_drawn;
  GstVideoOverlayComposition *latest; /* NULL while nothing is shown */
} Overlay;

static void
overlay_free (gpointer data)
{
  Overlay *self = data;

  g_clear_pointer (&self->latest, gst_video_overlay_composition_unref);
  g_free (self);
}

static void
on_caps (GstElement *element, GstCaps *caps, guint window_width, guint window_height, Overlay *self)
{
  ASS_Renderer *renderer = self->cues->renderer;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return;
  ass_set_frame_size (renderer, info.width, info.height);
  ass_set_storage_size (renderer, info.width, info.height);
  /* Letters keep their shape on the screen, so wide pixels need fewer of them. */
  ass_set_pixel_aspect (renderer, (double) info.par_d / info.par_n);
  self->is_drawn = FALSE;
}

static GstVideoRectangle
find_bounds (const ASS_Image *image)
{
  int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (; image; image = image->next) {
    if (image->w == 0 || image->h == 0)
      continue;
    left = MIN (left, image->dst_x);
    top = MIN (top, image->dst_y);
    right = MAX (right, image->dst_x + image->w);
    bottom = MAX (bottom, image->dst_y + image->h);
  }
  return (GstVideoRectangle){ left, top, right - left, bottom - top };
}

/* Lays a mask of one colour over @pixels, which are ARGB words with straight alpha. */
static void
paint (const ASS_Image *image, const GstVideoRectangle *bounds, guint32 *pixels)
{
  double opacity = (255 - (image->color & 0xff)) / (255.0 * 255);

  for (int y = 0; y < image->h; y++) {
    guint32 *row =
        pixels + (gsize) (image->dst_y - bounds->y + y) * bounds->w + image->dst_x - bounds->x;

    for (int x = 0; x < image->w; x++) {
      double over = image->bitmap[y * image->stride + x] * opacity;
      double under = (row[x] >> 24) / 255.0 * (1 - over);
      guint32 mixed = (guint32) (255 * (over + under) + 0.5) << 24;

      for (int shift = 0; over > 0 && shift < 24; shift += 8) {
        double sum = over * (image->color >> (shift + 8) & 0xff) + under * (row[x] >> shift & 0xff);

        mixed |= (guint32) (sum / (over + under) + 0.5) << shift;
      }
      row[x] = over > 0 ? mixed : row[x];
    }
  }
}

static GstVideoOverlayComposition *
compose (const ASS_Image *images)
{
  GstVideoRectangle bounds = find_bounds (images);

  if (bounds.w <= 0)
    return NULL;

  gsize size = sizeof (guint32) * bounds.w * bounds.h;
  guint32 *pixels = g_malloc0 (size);
  for (const ASS_Image *image = images; image; image = image->next)
    paint (image, &bounds, pixels);

  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (pixels, size);
  gst_buffer_add_video_meta (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, bounds.w, bounds.h);

  g_autoptr (GstVideoOverlayRectangle) rectangle = gst_video_overlay_rectangle_new_raw (
      buffer, bounds.x, bounds.y, bounds.w, bounds.h, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  return gst_video_overlay_composition_new (rectangle);
}

/* One composition serves until the text changes, so that it is uploaded once. */
static GstVideoOverlayComposition *
on_draw (GstElement *element, GstSample *sample, Overlay *self)
{
  GstClockTime time = gst_segment_to_running_time (
      gst_sample_get_segment (sample), GST_FORMAT_TIME, gst_sample_get_buffer (sample)->pts);
  ToolCues *cues = self->cues;
  int changes = 0;

  if (GST_CLOCK_TIME_IS_VALID (time)) {
    double ms = ((double) self->zero + (double) time * self->speed) / GST_MSECOND;
    const ASS_Image *images =
        ass_render_frame (cues->renderer, cues->track, llround (ms), &changes);

    if (changes || !self->is_drawn) {
      g_clear_pointer (&self->latest, gst_video_overlay_composition_unref);
      self->latest = compose (images);
    }
    self->is_drawn = TRUE;
  }
  if (cues->lacks_glyph)
    tool_post_note (element, "No installed font has some of the subtitles' characters.");
  cues->lacks_glyph = FALSE;
  return self->latest ? gst_video_overlay_composition_ref (self->latest) : NULL;
}

GstElement *
tool_overlay_new (ToolCues *cues, gint64 zero, double speed, GError **error)
{
  GstElement *element = tool_element_new ("overlaycomposition", error);

  if (!element)
    return NULL;

  Overlay *self = g_new (Overlay, 1);
  *self = (Overlay){ cues, zero, speed };
  g_object_set_data_full (G_OBJECT (element), "overlay", self, overlay_free);
  g_signal_connect (element, "caps-changed", G_CALLBACK (on_caps), self);
  g_signal_connect (element, "draw", G_CALLBACK (on_draw), self);
  return element;
}
