/* Decides what becomes of each of the input's tracks, and leads it to the muxer. */
#include "tracks.h"

#include "tools/transcode/input/colourtags.h"
#include "tools/transcode/input/extras.h"
#include "tools/transcode/input/pipeline.h"
#include "tools/transcode/input/qtdemux.h"
#include "sound.h"
#include "tools/transcode/input/source.h"
#include "subtitles.h"
#include "tools/transcode/input/times.h"
#include "video.h"

#include <gst/pbutils/pbutils.h>

/* The muxer waits for its slowest track, and an encoder holds seconds of input: any limit on the
 * other tracks' packets could stop the demuxer that feeds them all. */
#define PACKET_QUEUE "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0"
/* Whole ticks for a frame at every common rate, NTSC's too, and for a millisecond. */
#define VIDEO_TIMESCALE 120000

typedef struct {
  ToolRun *run;
  guint number;
  GstPad *pad;
  GstCaps *caps;
  GstPad *outlet; /* takes the track's packets to the muxer */
} Track;

static void
track_free (gpointer data)
{
  Track *track = data;

  gst_object_unref (track->pad);
  gst_caps_unref (track->caps);
  gst_clear_object (&track->outlet);
  g_free (track);
}

static gboolean
is_of_kind (const Track *track, const char *prefix)
{
  return g_str_has_prefix (
      gst_structure_get_name (gst_caps_get_structure (track->caps, 0)), prefix);
}

static Track *
track_new (ToolRun *run, GstPad *pad)
{
  Track *track = g_new (Track, 1);

  *track = (Track){ run, run->tracks->len + 1, gst_object_ref (pad), tool_source_get_caps (pad) };
  tool_counts_watch_track (run->counts, pad);
  return track;
}

static char *
describe (const Track *track)
{
  g_autoptr (GstCaps) caps = gst_caps_fixate (gst_caps_copy (track->caps));
  g_autofree char *codec = gst_pb_utils_get_codec_description (caps);

  return g_strdup_printf ("track %u (%s)", track->number, codec);
}

/* At a gap before the first packet, parsers and decoders make up caps, which a muxer then keeps. */
static GstPadProbeReturn
drop_gaps (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  return GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (probe)) == GST_EVENT_GAP ? GST_PAD_PROBE_DROP
                                                                            : GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_audio_track (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Track *track = user_data;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER)
    g_atomic_int_inc (&track->run->result->audio_tracks);
  else if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (probe)) == GST_EVENT_EOS)
    tool_post_note (track->run->pipeline, "Track %u has no sound in it.", track->number);
  else
    return GST_PAD_PROBE_OK;
  return GST_PAD_PROBE_REMOVE;
}

/* A muxer takes no new pad once it has data, so each is asked for before any decoder runs. */
static gboolean
open_outlet (Track *track, const char *pad_template, GError **error)
{
  ToolRun *run = track->run;
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (run->muxer, pad_template);
  GstElement *queue = tool_bin_new (error, PACKET_QUEUE);

  if (!queue)
    return FALSE;

  g_autoptr (GstPad) source = gst_element_get_static_pad (queue, "src");
  gst_bin_add (GST_BIN (run->pipeline), queue);
  if (!pad || GST_PAD_LINK_FAILED (gst_pad_link (source, pad)))
    return tool_fail (error, "The muxer refuses track %u.", track->number);
  if (run->job->container->is_mp4 && g_str_has_prefix (pad_template, "video"))
    g_object_set (pad, "trak-timescale", VIDEO_TIMESCALE, NULL);
  track->outlet = gst_element_get_static_pad (queue, "sink");
  gst_element_sync_state_with_parent (queue);
  return TRUE;
}

static gboolean
link_to_outlet (Track *track, GstPad *tail, GError **error)
{
  return GST_PAD_LINK_SUCCESSFUL (
             gst_pad_link_full (tail, track->outlet, GST_PAD_LINK_CHECK_HIERARCHY)) ||
      tool_fail (error, "Track %u cannot be linked to the muxer.", track->number);
}

/* Leads @pad through @element, which is floating, or NULL if making it set @error. */
static gboolean
send_through (Track *track, GstPad *pad, GstElement *element, GError **error)
{
  g_autoptr (GstPad) tail = gst_object_ref (pad);

  return tool_append (track->run->pipeline, &tail, element, error) &&
      link_to_outlet (track, tail, error);
}

static gboolean
leave_out (Track *track, const char *reason, GError **error)
{
  g_autoptr (GstPad) tail = gst_object_ref (track->pad);
  g_autofree char *name = describe (track);
  GstElement *pipeline = track->run->pipeline;

  tool_post_note (pipeline, "Left out %s: %s.", name, reason);
  return tool_append (
      pipeline, &tail, tool_bin_new (error, "fakesink async=false sync=false"), error);
}

/* By the first decoded frame, the demuxer has sent all that it knows of the file. */
static void
take_file_tags (Track *video, const GstTagList *tags)
{
  ToolRun *run = video->run;
  g_autoptr (GstEvent) chapters = gst_pad_get_sticky_event (video->pad, GST_EVENT_TOC, 0);
  gboolean is_mp4 = run->job->container->is_mp4;

  if (gst_tag_list_get_date_time (tags, GST_TAG_DATE_TIME, &run->date) && !is_mp4) {
    g_autoptr (GDateTime) date = gst_date_time_to_g_date_time (run->date);

    g_object_set (run->muxer, "creation-time", date, NULL);
  }
  if (gst_tag_list_get_tag_size (tags, GST_TAG_ATTACHMENT))
    tool_post_note (run->pipeline, "Left out the attached files.");
  if (!is_mp4 &&
      (gst_tag_list_get_tag_size (tags, GST_TAG_IMAGE) ||
          gst_tag_list_get_tag_size (tags, GST_TAG_PREVIEW_IMAGE)))
    tool_post_note (run->pipeline, "Left out the cover art.");
  if (chapters)
    tool_post_note (run->pipeline, "Left out the chapters.");
}

static gboolean
on_video_decoded (GstPad *pad, gpointer user_data, GError **error)
{
  Track *track = user_data;
  g_autoptr (GstTagList) tags = tool_source_get_tags (track->pad);
  g_autoptr (GstPad) tail = gst_object_ref (pad);
  g_autoptr (GstCaps) caps = tool_colour_tags_restore (track->caps, pad);

  take_file_tags (track, tags);
  return tool_video_append (track->run, &tail, caps, tags, error) &&
      link_to_outlet (track, tail, error);
}

static gboolean
on_audio_decoded (GstPad *pad, gpointer user_data, GError **error)
{
  Track *track = user_data;
  g_autoptr (GstPad) tail = gst_object_ref (pad);

  return tool_sound_append (
             track->run->pipeline, &tail, track->run->job->container->audio_codec, error) &&
      link_to_outlet (track, tail, error);
}

static gboolean
route_video (Track *track, GError **error)
{
  g_autofree char *name = describe (track);

  if (!tool_source_can_decode (track->caps))
    return tool_fail (error,
        "No installed plugin decodes %s. Install gst-libav (on Debian, gstreamer1.0-libav).", name);
  tool_counts_watch_video (track->run->counts, track->pad);
  tool_extras_note_dynamic_hdr (track->caps, track->pad);
  tool_colour_tags_hide (track->caps, track->pad);
  return open_outlet (track, "video_%u", error) &&
      tool_source_decode (track->run->pipeline, track->pad, on_video_decoded, track, error);
}

static gboolean
route_audio (Track *track, GError **error)
{
  ToolRun *run = track->run;
  const ToolContainer *container = run->job->container;
  gboolean is_copied = tool_sound_can_copy (track->caps, container);
  g_autofree char *name = describe (track);

  if (!is_copied && !tool_source_can_decode (track->caps))
    return leave_out (track, "no decoder for it is installed", error);
  if (!open_outlet (track, "audio_%u", error))
    return FALSE;
  gst_pad_add_probe (track->pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_gaps, NULL, NULL);
  gst_pad_add_probe (track->outlet, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      count_audio_track, track, NULL);
  if (is_copied)
    return send_through (track, track->pad, tool_sound_copier_new (track->caps, error), error);
  tool_post_note (run->pipeline, "Encoded %s as %s: a .%s file cannot hold it as it is.", name,
      container->audio_codec->name, container->extension);
  return tool_source_decode (run->pipeline, track->pad, on_audio_decoded, track, error);
}

static gboolean
route_other (Track *track, GError **error)
{
  const ToolContainer *container = track->run->job->container;

  if (is_of_kind (track, "video/") || is_of_kind (track, "image/"))
    return leave_out (track, "only one video is kept", error);
  if (!tool_subtitles_can_copy (track->caps, container)) {
    g_autofree char *reason = g_strdup_printf ("a .%s file cannot hold it", container->extension);

    return leave_out (track, reason, error);
  }
  track->run->result->subtitle_tracks++;
  return open_outlet (track, "subtitle_%u", error) &&
      send_through (track, track->pad, tool_subtitles_copier_new (container, error), error);
}

/* A track of JPEG or PNG pictures is the video only if there is no other: it may be cover art. */
static Track *
find_video (GPtrArray *tracks)
{
  static const char *const kinds[] = { "video/", "image/" };

  for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++) {
    for (guint i = 0; i < tracks->len; i++) {
      if (is_of_kind (tracks->pdata[i], kinds[k]))
        return tracks->pdata[i];
    }
  }
  return NULL;
}

gboolean
tool_tracks_route (GPtrArray *pads, gpointer user_data, GError **error)
{
  ToolRun *run = user_data;

  if (run->facts.is_matroska)
    tool_times_share_segment (pads);
  if (tool_qtdemux_note_hidden_tracks (run->facts.mp4_tracks, pads, run->pipeline))
    tool_counts_miss_track (run->counts);
  run->tracks = g_ptr_array_new_with_free_func (track_free);
  for (guint i = 0; i < pads->len; i++)
    g_ptr_array_add (run->tracks, track_new (run, pads->pdata[i]));

  Track *video = find_video (run->tracks);
  if (!video)
    return tool_fail (error, "It has no video that the installed plugins can read.");

  gboolean ok = route_video (video, error);
  for (guint i = 0; ok && i < run->tracks->len; i++) {
    Track *track = run->tracks->pdata[i];

    if (track != video)
      ok = is_of_kind (track, "audio/") ? route_audio (track, error) : route_other (track, error);
  }
  return ok;
}
