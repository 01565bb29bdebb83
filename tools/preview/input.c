/* Plays a file or a camera at its own pace, and hands out its frames, upright. */
#include "input.h"

#include "gst/memory/format.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/app/gstappsink.h>

#define FIRST_STEP_BACK (GST_SECOND / 2)

struct _Input {
  const Listener *listener;
  SampleSlotFunc on_frame;
  gpointer user_data;
  GstElement *pipeline;
  GstPad *entry; /* the sink pad of INPUT_CONVERSION */
  SampleSlot *frames;
  guint watch;
  gboolean playing, failed;

  /* Only one seek runs at a time, or dragging the slider would show no frame until it rests. */
  GstClockTime position;
  gboolean seeking, seeks_again;
  GstClockTime step_back; /* for when this seek fails */
  GstClockTime duration;  /* as it began, since a file that is being opened again tells none */

  gboolean prerolled; /* for the streaming thread: the next sample repeats the preroll */
  gint count;         /* atomic: frames handed out so far */
};

char *
input_make_uri (const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  GStatBuf status;

  if (g_stat (path, &status) != 0) {
    int cause = errno;

    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause), "%s.", g_strerror (cause));
    return NULL;
  }
  return S_ISCHR (status.st_mode) ? g_strconcat ("v4l2://", absolute, NULL)
                                  : g_filename_to_uri (absolute, NULL, error);
}

/* Frames are copied, since a camera or a hardware decoder has only a few buffers to lend. */
static GstFlowReturn
post_copy (Input *input, GstSample *sample)
{
  g_autoptr (GstBuffer) copy =
      sample ? gst_buffer_copy_deep (gst_sample_get_buffer (sample)) : NULL;

  if (copy) {
    g_atomic_int_inc (&input->count);
    sample_slot_post (input->frames,
        gst_sample_new (copy, gst_sample_get_caps (sample), gst_sample_get_segment (sample), NULL));
  }
  return GST_FLOW_OK;
}

static GstFlowReturn
on_preroll (GstAppSink *sink, gpointer user_data)
{
  Input *input = user_data;
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_preroll (sink, 0);

  input->prerolled = TRUE;
  return post_copy (input, sample);
}

static GstFlowReturn
on_sample (GstAppSink *sink, gpointer user_data)
{
  Input *input = user_data;
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (sink, 0);
  gboolean repeats = input->prerolled;

  input->prerolled = FALSE;
  return repeats ? GST_FLOW_OK : post_copy (input, sample);
}

static void
deliver (GstSample *frame, gpointer user_data)
{
  Input *input = user_data;
  const GstSegment *segment = gst_sample_get_segment (frame);
  /* A seek may land in the middle of a frame. */
  GstClockTime time = MAX (gst_sample_get_buffer (frame)->pts, segment->start);

  if (!input->seeking && segment->format == GST_FORMAT_TIME)
    input->position = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, time);
  input->on_frame (frame, input->user_data);
}

/* Only the first video pad can link. The others stay unlinked, which decoders allow. */
static void
on_pad_added (GstElement *decoder, GstPad *pad, Input *input)
{
  gst_pad_link (pad, input->entry);
}

static void
on_no_more_pads (GstElement *decoder, Input *input)
{
  if (!gst_pad_is_linked (input->entry))
    GST_ELEMENT_ERROR (decoder, STREAM, WRONG_TYPE,
        ("It has no video that the installed plugins can decode."), (NULL));
}

static void
start_seek (Input *input)
{
  input->seeks_again = FALSE;
  input->seeking = gst_element_seek_simple (input->pipeline, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, (gint64) input->position);
}

void
input_seek (Input *input, GstClockTime position)
{
  GstClockTime duration = input_get_duration (input);

  if (!GST_CLOCK_TIME_IS_VALID (duration))
    return;
  /* The very end has no frame. */
  input->position = MIN (position, duration - MIN (duration, GST_MSECOND));
  input->duration = duration;
  input->step_back = FIRST_STEP_BACK;
  input->seeks_again = TRUE;
  if (!input->seeking)
    start_seek (input);
}

/* A demuxer with no index, as for MPEG-PS, may start after the last key frame, which is an error to
 * the decoder. So the file is opened again, and once it has prerolled the seek is tried earlier. */
static void
retry_seek (Input *input)
{
  input->position -= MIN (input->position, input->step_back);
  input->step_back *= 2;
  input->seeks_again = TRUE;
  gst_element_set_state (input->pipeline, GST_STATE_NULL);
  input_set_playing (input, input->playing);
}

static void
on_end (Input *input)
{
  gint count = g_atomic_int_get (&input->count);

  if (count == 0)
    GST_ELEMENT_ERROR (input->pipeline, STREAM, DECODE, ("Its video has no frames."), (NULL));
  if (count > 1 && !input->seeking)
    input_seek (input, 0);
  if (!input->seeking)
    input_set_playing (input, FALSE);
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer user_data)
{
  Input *input = user_data;

  switch (GST_MESSAGE_TYPE (message)) {
    case GST_MESSAGE_ASYNC_DONE:
      input->seeking = FALSE;
      if (input->seeks_again)
        start_seek (input);
      break;
    case GST_MESSAGE_EOS:
      on_end (input);
      break;
    case GST_MESSAGE_LATENCY:
      gst_bin_recalculate_latency (GST_BIN (input->pipeline));
      break;
    case GST_MESSAGE_ERROR:
      if (input->seeking && input->position > 0) {
        retry_seek (input);
        break;
      }
      input->failed = TRUE;
      input->playing = input->seeking = FALSE;
      gst_element_set_state (input->pipeline, GST_STATE_NULL);
      /* Drops the errors that only echo this one. */
      gst_bus_set_flushing (bus, TRUE);
      G_GNUC_FALLTHROUGH;
    case GST_MESSAGE_WARNING:
      input->listener->show_message (input->listener->user_data, NULL, message);
      break;
    default:
      break;
  }
  return G_SOURCE_CONTINUE;
}

Input *
input_new (const char *uri, const Listener *listener, SampleSlotFunc on_frame, gpointer user_data,
    GError **error)
{
  g_autoptr (GstElement) decoder = gst_parse_launch ("uridecodebin", error);
  GstElement *tail = decoder
      ? gst_parse_bin_from_description_full (
            INPUT_CONVERSION " ! appsink name=sink", TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error)
      : NULL;

  if (!tail)
    return NULL;

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (tail), "sink");
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (GST_PAD_UNKNOWN);
  GstAppSinkCallbacks callbacks = { .new_preroll = on_preroll, .new_sample = on_sample };
  Input *input = g_new (Input, 1);

  *input = (Input){ listener, on_frame, user_data, gst_object_ref_sink (gst_pipeline_new (NULL)),
    gst_element_get_static_pad (tail, "sink"), sample_slot_new (deliver, input) };
  gst_bin_add_many (GST_BIN (input->pipeline), gst_object_ref_sink (decoder), tail, NULL);
  g_object_set (decoder, "uri", uri, NULL);
  g_signal_connect (decoder, "pad-added", G_CALLBACK (on_pad_added), input);
  g_signal_connect (decoder, "no-more-pads", G_CALLBACK (on_no_more_pads), input);
  g_object_set (sink, "caps", caps, "enable-last-sample", FALSE, NULL);
  gst_app_sink_set_callbacks (GST_APP_SINK (sink), &callbacks, input, NULL);
  input->watch = gst_bus_add_watch (GST_ELEMENT_BUS (input->pipeline), on_message, input);
  return input;
}

void
input_free (Input *input)
{
  gst_element_set_state (input->pipeline, GST_STATE_NULL);
  g_source_remove (input->watch);
  gst_object_unref (input->entry);
  gst_object_unref (input->pipeline);
  sample_slot_free (input->frames);
  g_free (input);
}

void
input_set_playing (Input *input, gboolean playing)
{
  if (input->failed)
    return;
  input->playing = playing;
  /* An element that fails to start posts its own error. */
  gst_element_set_state (input->pipeline, playing ? GST_STATE_PLAYING : GST_STATE_PAUSED);
}

gboolean
input_is_playing (const Input *input)
{
  return input->playing;
}

GstClockTime
input_get_duration (const Input *input)
{
  gint64 duration;

  if (input->seeking)
    return input->duration;
  return gst_pad_peer_query_duration (input->entry, GST_FORMAT_TIME, &duration) && duration > 0
      ? (GstClockTime) duration
      : GST_CLOCK_TIME_NONE;
}

GstClockTime
input_get_position (const Input *input)
{
  return input->position;
}
