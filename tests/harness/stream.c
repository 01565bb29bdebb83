/* A launch description between an appsrc and an appsink, which a test feeds frame by frame. */
#include "stream.h"
#include "driver.h"
#include "suite.h"

#include <gst/app/app.h>
#include <math.h>

#define POLL_INTERVAL (5 * GST_MSECOND)
/* The first frame waits for the compiler, on a machine that may be busy. */
#define TIMEOUT_SECONDS 180

static void
keep_error (GstBus *bus, GstMessage *message, GAsyncQueue *errors)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;

  gst_message_parse_error (message, &error, &debug);
  g_async_queue_push (errors,
      g_error_new (error->domain, error->code, "%s\n%s", error->message, debug ? debug : ""));
}

Stream *
stream_new (const char *description)
{
  Stream *stream = g_new0 (Stream, 1);
  g_autofree char *line =
      g_strdup_printf ("appsrc name=source format=time max-bytes=0 ! %s ! "
                       "appsink name=sink sync=false async=false enable-last-sample=false",
          description);

  stream->description = g_strdup (description);
  stream->pipeline = test_parse_launch (line);
  stream->source = stream_element (stream, "source");
  stream->sink = stream_element (stream, "sink");
  stream->errors = g_async_queue_new_full ((GDestroyNotify) g_error_free);

  /* Messages stay on the bus too, for the tests that read them. */
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);
  gst_bus_enable_sync_message_emission (bus);
  g_signal_connect (bus, "sync-message::error", G_CALLBACK (keep_error), stream->errors);
  return stream;
}

gboolean
stream_start (Stream *stream)
{
  return gst_element_set_state (stream->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
}

void
stream_free (Stream *stream)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);

  if (stream->n_pushed > 0)
    test_hold_driver ();
  fail_unless_equals_int (
      gst_element_set_state (stream->pipeline, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
  g_signal_handlers_disconnect_by_data (bus, stream->errors);
  /* A pipeline that never left NULL has not flushed its bus, whose messages hold its elements. */
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (stream->pipeline);
  g_async_queue_unref (stream->errors);
  g_free (stream->description);
  g_free (stream);
}

GstElement *
stream_element (Stream *stream, const char *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (stream->pipeline), name);

  fail_unless (element != NULL, "%s has no element named %s", stream->description, name);
  gst_object_unref (element);
  return element;
}

void
stream_push_buffer (Stream *stream, GstBuffer *buffer, GstCaps *caps)
{
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);

  gst_buffer_unref (buffer);
  if (stream->n_pushed++ == 0 && GST_STATE (stream->pipeline) == GST_STATE_NULL)
    stream_start (stream);
  /* A refusal follows an error, which the next pull reports. */
  gst_app_src_push_sample (GST_APP_SRC (stream->source), sample);
}

static void
push_with_info (Stream *stream, GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);

  stream_push_buffer (stream, buffer, caps);
}

static GstBuffer *
next_frame (Stream *stream, const Picture *picture, Layout layout)
{
  GstBuffer *buffer = picture_to_buffer (picture, layout);

  GST_BUFFER_PTS (buffer) = stream->n_pushed * STREAM_FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = STREAM_FRAME_DURATION;
  return buffer;
}

void
stream_push (Stream *stream, const Picture *picture, Layout layout)
{
  push_with_info (stream, next_frame (stream, picture, layout), &picture->info);
}

GstSample *
stream_pull_from (Stream *stream, GstElement *appsink, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + TIMEOUT_SECONDS * G_TIME_SPAN_SECOND;

  while (g_get_monotonic_time () < deadline) {
    GstSample *sample = gst_app_sink_try_pull_sample (GST_APP_SINK (appsink), POLL_INTERVAL);

    if (sample)
      return sample;

    /* An error is posted before the EOS that follows it, so look in this order. */
    gboolean ended = gst_app_sink_is_eos (GST_APP_SINK (appsink));
    GError *posted = g_async_queue_try_pop (stream->errors);
    if (posted) {
      fail_unless (
          error != NULL, "%s: %s (%s)", stream->description, posted->message, test_conditions ());
      g_propagate_error (error, posted);
    }
    if (posted || ended)
      return NULL;
  }
  ck_abort_msg ("%s: no frame, error or end in %d s (%s)", stream->description, TIMEOUT_SECONDS,
      test_conditions ());
  return NULL;
}

GstSample *
stream_pull (Stream *stream, GError **error)
{
  return stream_pull_from (stream, stream->sink, error);
}

Picture *
stream_pull_picture (Stream *stream)
{
  g_autoptr (GstSample) sample = stream_pull (stream, NULL);

  fail_unless (sample != NULL, "%s ended early (%s)", stream->description, test_conditions ());
  return picture_from_sample (sample);
}

static GBytes *
bytes_of (GstBuffer *buffer)
{
  gpointer data;
  gsize size;

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &data, &size);
  return g_bytes_new_take (data, size);
}

Picture *
stream_filter (Stream *stream, const Picture *picture, Layout layout)
{
  g_autoptr (GstBuffer) buffer = next_frame (stream, picture, layout);
  g_autoptr (GBytes) before = bytes_of (buffer);

  push_with_info (stream, gst_buffer_ref (buffer), &picture->info);

  Picture *result = stream_pull_picture (stream);
  g_autoptr (GBytes) after = bytes_of (buffer);
  fail_unless (g_bytes_equal (before, after), "%s wrote to its %s input, in the %s layout (%s)",
      stream->description, GST_VIDEO_INFO_NAME (&picture->info), layout_name (layout),
      test_conditions ());
  return result;
}

static GstPadProbeReturn
note_pointer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  double *position = data;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_NAVIGATION)
    gst_navigation_event_get_coordinates (info->data, &position[0], &position[1]);
  return GST_PAD_PROBE_OK;
}

void
stream_send_pointer (Stream *stream, double position[2])
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->source, "src");
  GstEvent *event = gst_navigation_event_new_mouse_move (position[0], position[1], 0);
  gulong probe =
      gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, note_pointer, position, NULL);

  position[0] = position[1] = NAN;
  gst_element_send_event (stream->sink, event);
  gst_pad_remove_probe (pad, probe);
}

gboolean
stream_finish (Stream *stream, GError **error)
{
  GstSample *sample;

  gst_app_src_end_of_stream (GST_APP_SRC (stream->source));
  while ((sample = stream_pull (stream, error)))
    gst_sample_unref (sample);
  return !error || !*error;
}

Picture *
filter_picture (const char *description, const Picture *picture, Layout layout)
{
  g_autoptr (Stream) stream = stream_new (description);
  Picture *result = stream_filter (stream, picture, layout);

  stream_finish (stream, NULL);
  return result;
}
