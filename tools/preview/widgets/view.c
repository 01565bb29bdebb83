/* A widget that shows a picture as large as fits. It scales by itself: cairo is slow at shrinking,
 * and would send the whole frame to the display. */
#include "view.h"

#include <gst/video/video.h>

#define KEY "view"

enum { SMALLEST_SIDE = 120 };

typedef struct {
  GstSample *picture;
  GstVideoInfo from, to;
  GstVideoConverter *scaler; /* between those */
  GstBuffer *scaled;
  gboolean is_scaled;
} View;

static void
view_free (gpointer data)
{
  View *view = data;

  g_clear_pointer (&view->picture, gst_sample_unref);
  g_clear_pointer (&view->scaler, gst_video_converter_free);
  gst_clear_buffer (&view->scaled);
  g_free (view);
}

/* Makes the scaler for the picture, and for a room of @width by @height. */
static void
prepare (View *view, int width, int height)
{
  GstVideoInfo from, to;
  double aspect;

  gst_video_info_from_caps (&from, gst_sample_get_caps (view->picture));
  from.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  aspect = (double) from.width * from.par_n / ((double) from.height * from.par_d);
  gst_video_info_set_format (&to, GST_VIDEO_INFO_FORMAT (&from),
      (guint) CLAMP (height * aspect, 1, width), (guint) CLAMP (width / aspect, 1, height));
  to.fps_n = from.fps_n;
  to.fps_d = from.fps_d;
  if (view->scaler && gst_video_info_is_equal (&from, &view->from) &&
      gst_video_info_is_equal (&to, &view->to))
    return;

  view->from = from;
  view->to = to;
  g_clear_pointer (&view->scaler, gst_video_converter_free);
  view->scaler = gst_video_converter_new (&view->from, &view->to,
      gst_structure_new ("options", GST_VIDEO_CONVERTER_OPT_RESAMPLER_METHOD,
          GST_TYPE_VIDEO_RESAMPLER_METHOD, GST_VIDEO_RESAMPLER_METHOD_LINEAR,
          GST_VIDEO_CONVERTER_OPT_THREADS, G_TYPE_UINT, MIN (g_get_num_processors (), 4), NULL));
  gst_clear_buffer (&view->scaled);
  view->scaled = gst_buffer_new_allocate (NULL, to.size, NULL);
  view->is_scaled = FALSE;
}

static gboolean
draw (GtkWidget *widget, cairo_t *cairo, View *view)
{
  int zoom = gtk_widget_get_scale_factor (widget);
  int width = zoom * gtk_widget_get_allocated_width (widget);
  int height = zoom * gtk_widget_get_allocated_height (widget);
  cairo_surface_t *surface;
  GstVideoFrame from, to;

  cairo_set_source_rgb (cairo, 0.12, 0.12, 0.12);
  cairo_paint (cairo);
  if (!view->picture)
    return TRUE;
  prepare (view, width, height);
  if (!gst_video_frame_map (&to, &view->to, view->scaled, GST_MAP_READWRITE))
    return TRUE;
  if (!view->is_scaled &&
      gst_video_frame_map (
          &from, &view->from, gst_sample_get_buffer (view->picture), GST_MAP_READ)) {
    gst_video_converter_frame (view->scaler, &from, &to);
    gst_video_frame_unmap (&from);
    view->is_scaled = TRUE;
  }

  int left = (width - view->to.width) / 2, top = (height - view->to.height) / 2;
  surface = cairo_image_surface_create_for_data (GST_VIDEO_FRAME_PLANE_DATA (&to, 0),
      CAIRO_FORMAT_RGB24, view->to.width, view->to.height, view->to.stride[0]);
  cairo_scale (cairo, 1.0 / zoom, 1.0 / zoom);
  cairo_set_source_surface (cairo, surface, left, top);
  cairo_paint (cairo);
  cairo_surface_finish (surface);
  cairo_surface_destroy (surface);
  gst_video_frame_unmap (&to);
  return TRUE;
}

GtkWidget *
view_new (void)
{
  GtkWidget *widget = gtk_drawing_area_new ();
  View *view = g_new0 (View, 1);

  g_object_set_data_full (G_OBJECT (widget), KEY, view, view_free);
  g_signal_connect (widget, "draw", G_CALLBACK (draw), view);
  gtk_widget_set_size_request (widget, SMALLEST_SIDE, SMALLEST_SIDE);
  g_object_set (widget, "expand", TRUE, NULL);
  return widget;
}

void
view_show (GtkWidget *widget, GstSample *picture)
{
  View *view = g_object_get_data (G_OBJECT (widget), KEY);

  g_clear_pointer (&view->picture, gst_sample_unref);
  view->picture = gst_sample_ref (picture);
  view->is_scaled = FALSE;
  gtk_widget_queue_draw (widget);
}
