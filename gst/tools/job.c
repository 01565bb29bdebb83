/* Takes one video through filters into an MP4 file, before and after side by side. */
#include "job.h"

#include "output.h"
#include "picture.h"
#include "pipeline.h"
#include "sidebyside.h"
#include "sound.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/video/video.h>
#include <unistd.h>

#define FRAME_QUEUE "queue max-size-buffers=3 max-size-bytes=0 max-size-time=0"
/* The muxer waits for its slowest track, and an encoder holds seconds of input: any limit on the
 * other tracks' packets could stop the demuxer that feeds them all. */
#define PACKET_QUEUE "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0"

static const char generated_clip[] =
    "videotestsrc num-buffers=120 horizontal-speed=4"
    " ! video/x-raw, format=I420, width=1280, height=720, framerate=30/1 ! identity";

/* x264enc treats its bit rate as a ceiling even at constant quality, unless its buffer is off. */
static const char video_branch[] =
    "tee name=split ! " FRAME_QUEUE " ! join.left"
    " split. ! " FRAME_QUEUE " ! %s ! " FRAME_QUEUE " ! join.right"
    " sidebyside name=join"
    " ! x264enc pass=qual quantizer=20 vbv-buf-capacity=0 speed-preset=veryfast"
    " ! video/x-h264, profile=high ! " PACKET_QUEUE;

typedef struct {
  const ToolJob *job;
  ToolJobResult *result;
  GstElement *pipeline, *muxer;
  guint encoded_frames;
  gint64 declared_ns, written_ns; /* of the video */
  GMutex lock;                    /* for what follows, and for result's notes and audio_tracks */
  GstPad *video;                  /* the decoded track in use */
  gboolean has_all_tracks;
} Run;

static void
post_error (Run *run, GError *error)
{
  gst_element_post_message (
      run->pipeline, gst_message_new_error (GST_OBJECT (run->pipeline), error, NULL));
}

/* Puts @branch after @pad, in a pipeline that may be running, and before @next unless NULL. */
static gboolean
attach (Run *run, GstPad *pad, GstElement *branch, GstElement *next, GError **error)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (branch, "sink");

  gst_bin_add (GST_BIN (run->pipeline), branch);
  if ((next && !gst_element_link (branch, next)) ||
      (pad && GST_PAD_LINK_FAILED (gst_pad_link (pad, sink)))) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "A track is in a format that cannot be converted.");
    return FALSE;
  }
  /* An element that fails to start posts its own error. */
  gst_element_sync_state_with_parent (branch);
  return TRUE;
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolJobResult *result = user_data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);

  if (result->frames++ > 0)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstBuffer) copy = gst_buffer_new_allocate (NULL, gst_buffer_get_size (buffer), NULL);
  GstMapInfo map;
  if (gst_buffer_map (copy, &map, GST_MAP_WRITE)) {
    gst_buffer_extract (buffer, 0, map.data, map.size);
    gst_buffer_unmap (copy, &map);
  }
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  if (meta)
    gst_buffer_add_video_meta_full (copy, meta->flags, meta->format, meta->width, meta->height,
        meta->n_planes, (gsize *) meta->offset, (gint *) meta->stride);
  result->first_frame = gst_sample_new (copy, caps, NULL, NULL);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Run *run = user_data;
  const GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (run->encoded_frames++ == 0)
    gst_pad_query_duration (run->video, GST_FORMAT_TIME, &run->declared_ns);
  gst_event_parse_segment (event, &segment);
  gint64 end =
      gst_segment_to_running_time (segment, GST_FORMAT_TIME, buffer->pts + buffer->duration);
  run->written_ns = MAX (run->written_ns, end);
  return GST_PAD_PROBE_OK;
}

static gboolean
add_video (Run *run, GstPad *pad, GError **error)
{
  g_autofree char *description = g_strdup_printf (video_branch, run->job->filters);
  GstElement *branch = tool_bin_new (description, error);

  run->video = gst_object_ref (pad);
  if (!branch || !attach (run, NULL, branch, run->muxer, error))
    return FALSE;
  tool_add_probe (branch, NULL, "sink", GST_PAD_PROBE_TYPE_BUFFER, count_frame, run->result);
  tool_add_probe (branch, NULL, "src", GST_PAD_PROBE_TYPE_BUFFER, count_packet, run);

  GstElement *picture = tool_picture_new (error);
  return picture && attach (run, pad, picture, branch, error);
}

static gboolean
add_audio (Run *run, GstPad *pad, GError **error)
{
  GstElement *packets = tool_bin_new (PACKET_QUEUE, error);

  if (!packets || !attach (run, NULL, packets, run->muxer, error))
    return FALSE;
  run->result->audio_tracks++;

  GstElement *sound = tool_sound_new (error);
  return sound && attach (run, pad, sound, packets, error);
}

static void
note_dropped_track (Run *run, const GstCaps *caps, const char *reason)
{
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));

  g_ptr_array_add (
      run->result->notes, g_strdup_printf ("Left out a track (%s): %s.", type, reason));
}

static gboolean
add_track (Run *run, GstPad *pad, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (!caps)
    caps = gst_pad_query_caps (pad, NULL);
  if (run->has_all_tracks) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Its tracks change midway. Cut it there, and give each part alone.");
    return FALSE;
  }

  const GstStructure *type = gst_caps_get_structure (caps, 0);
  if (gst_structure_has_name (type, "video/x-raw") && !run->video)
    return add_video (run, pad, error);
  if (gst_structure_has_name (type, "audio/x-raw"))
    return add_audio (run, pad, error);

  note_dropped_track (run, caps, "only the first video and the audio are kept");
  GstElement *sink = tool_bin_new ("fakesink async=false", error);
  return sink && attach (run, pad, sink, NULL, error);
}

static void
on_pad_added (GstElement *decoder, GstPad *pad, Run *run)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);
  g_autoptr (GError) error = NULL;

  if (!add_track (run, pad, &error))
    post_error (run, error);
}

static void
on_unknown_type (GstElement *decoder, GstPad *pad, GstCaps *caps, Run *run)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);

  if (gst_caps_get_size (caps) > 0)
    note_dropped_track (run, caps, "no decoder for it is installed");
}

static void
on_no_more_pads (GstElement *decoder, Run *run)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);

  run->has_all_tracks = TRUE;
  if (!run->video) {
    g_autoptr (GError) error = g_error_new_literal (GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
        "It has no video that the installed plugins can decode.");

    post_error (run, error);
  }
}

/* GStreamer 1.22's GIF demuxer never ends its stream. */
static gboolean
on_autoplug_continue (GstElement *decoder, GstPad *pad, GstCaps *caps, Run *run)
{
  if (gst_caps_get_size (caps) == 0 ||
      !gst_structure_has_name (gst_caps_get_structure (caps, 0), "image/gif"))
    return TRUE;

  g_autoptr (GError) error = g_error_new_literal (GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
      "GIF is not supported. Convert it to a video first.");
  post_error (run, error);
  return FALSE;
}

static gboolean
add_generated_clip (Run *run, GError **error)
{
  GstElement *source = tool_bin_new (generated_clip, error);

  if (!source)
    return FALSE;

  g_autoptr (GstPad) pad = gst_element_get_static_pad (source, "src");
  gst_bin_add (GST_BIN (run->pipeline), source);
  return add_video (run, pad, error);
}

/* GStreamer 1.22's pngdec shifts 16-bit colour by one channel, so let gdkpixbufdec go first. */
static void
demote_pngdec (void)
{
  g_autoptr (GstElementFactory) png = gst_element_factory_find ("pngdec");
  g_autoptr (GstElementFactory) pixbuf = gst_element_factory_find ("gdkpixbufdec");

  if (png && pixbuf) {
    gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (pixbuf), GST_RANK_SECONDARY);
    gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (png), GST_RANK_SECONDARY - 1);
  }
}

static gboolean
add_file (Run *run, GError **error)
{
  GstElement *source = gst_element_factory_make ("filesrc", NULL);
  GstElement *decoder = gst_element_factory_make ("decodebin", NULL);

  gst_bin_add (GST_BIN (run->pipeline), source);
  if (!decoder) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "GStreamer has no decodebin. Install its base plugins.");
    return FALSE;
  }
  gst_bin_add (GST_BIN (run->pipeline), decoder);
  demote_pngdec ();
  g_object_set (source, "location", run->job->input, NULL);
  g_signal_connect (decoder, "autoplug-continue", G_CALLBACK (on_autoplug_continue), run);
  g_signal_connect (decoder, "pad-added", G_CALLBACK (on_pad_added), run);
  g_signal_connect (decoder, "unknown-type", G_CALLBACK (on_unknown_type), run);
  g_signal_connect (decoder, "no-more-pads", G_CALLBACK (on_no_more_pads), run);
  return gst_element_link (source, decoder);
}

static gboolean
add_muxer (Run *run, const ToolOutput *output, GError **error)
{
  GstElement *sink = gst_element_factory_make ("fdsink", NULL);

  g_object_set (sink, "fd", output->fd, "sync", FALSE, NULL);
  gst_bin_add (GST_BIN (run->pipeline), sink);
  run->muxer = gst_element_factory_make ("mp4mux", NULL);
  if (!run->muxer) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "GStreamer has no mp4mux. Install its good plugins.");
    return FALSE;
  }
  gst_bin_add (GST_BIN (run->pipeline), run->muxer);
  return gst_element_link (run->muxer, sink);
}

/* Demuxers end a truncated file as they do a whole one. */
static void
note_truncation (Run *run)
{
  gint64 declared = run->declared_ns, written = run->written_ns;

  if (declared - written > (gint64) GST_SECOND + declared / 20)
    g_ptr_array_add (run->result->notes,
        g_strdup_printf (
            "The input declares %.1f s but its video ends at %.1f s: it may have been cut short.",
            (double) declared / GST_SECOND, (double) written / GST_SECOND));
}

/* filesrc leaves the reason out of its message. */
static gboolean
check_readable (const char *path, GError **error)
{
  int code = g_access (path, R_OK) == 0 ? 0 : errno;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    code = EISDIR;
  if (code)
    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code), "%s.", g_strerror (code));
  return code == 0;
}

gboolean
tool_job_run (const ToolJob *job, ToolJobResult *result, GError **error)
{
  result->notes = g_ptr_array_new_with_free_func (g_free);
  if (job->input && !check_readable (job->input, error))
    return FALSE;

  g_autoptr (ToolOutput) output = tool_output_open (job->output, job->input, error);
  if (!output)
    return FALSE;

  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  Run run = { job, result, pipeline };
  GST_ELEMENT_REGISTER (sidebyside, NULL);
  g_mutex_init (&run.lock);
  gboolean ok = add_muxer (&run, output, error) &&
      (job->input ? add_file (&run, error) : add_generated_clip (&run, error)) &&
      tool_pipeline_play (pipeline, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_mutex_clear (&run.lock);
  gst_clear_object (&run.video);
  note_truncation (&run);

  if (error && g_error_matches (*error, GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND))
    g_prefix_error (error, "It is not a video or picture of a kind that GStreamer knows. ");
  if (error && g_error_matches (*error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE))
    g_prefix_error (error, "Cannot write %s; see if its disk has room. ", job->output);
  if (ok && result->frames == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "Its video has no frames.");
    return FALSE;
  }
  if (ok && run.encoded_frames != result->frames) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_ENCODE,
        "The encoder gave back %u of %u frames. GST_DEBUG=2 shows why.", run.encoded_frames,
        result->frames);
    return FALSE;
  }
  return ok && tool_output_commit (output, error);
}

void
tool_job_result_clear (ToolJobResult *result)
{
  g_clear_pointer (&result->first_frame, gst_sample_unref);
  g_clear_pointer (&result->notes, g_ptr_array_unref);
}
