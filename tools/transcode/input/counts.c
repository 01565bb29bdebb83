/* Counts what an input gives, for the progress bar and to tell whether it gave all that it has.
 * Demuxers and decoders pass over what is missing or damaged, and end as usual. */
#include "counts.h"

#include "pipeline.h"
#include "times.h"

#include <gst/video/video.h>

/* Muxers differ in what they count into a file's duration. */
#define TOLERANCE (GST_SECOND / 4)

struct _ToolTally {
  GMutex lock;
  GstPad *video;
  gboolean misses_track;
  gint64 declared;         /* the file's duration, or 0 */
  GstClockTime tracks_end; /* of the longest */
  guint packets, frames;
  GstClockTime last_packet, last_frame, frames_end; /* running times */
  GstClockTime longest_step;                        /* between two frames */
  gboolean has_extra_packets;                       /* for single fields, or VP8's hidden frames */
};

ToolTally *
tool_tally_new (void)
{
  ToolTally *tally = g_new0 (ToolTally, 1);

  g_mutex_init (&tally->lock);
  return tally;
}

void
tool_tally_free (ToolTally *tally)
{
  g_mutex_clear (&tally->lock);
  g_free (tally);
}

static GstClockTime
time_of (const GstBuffer *packet)
{
  return GST_BUFFER_PTS_IS_VALID (packet) ? packet->pts : packet->dts;
}

static GstPadProbeReturn
on_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolTally *tally = user_data;
  const GstBuffer *packet = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime duration = GST_BUFFER_DURATION_IS_VALID (packet) ? packet->duration : 0;
  /* Muxers reckon a duration from either, and an edit list sets the two apart. */
  const GstClockTime times[] = { time_of (packet), tool_times_get_running (pad, time_of (packet)) };

  g_mutex_lock (&tally->lock);
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    if (GST_CLOCK_TIME_IS_VALID (times[i]))
      tally->tracks_end = MAX (tally->tracks_end, times[i] + duration);
  }
  g_mutex_unlock (&tally->lock);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_video_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolTally *tally = user_data;
  const GstBuffer *packet = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime time = tool_times_get_running (pad, time_of (packet));

  g_mutex_lock (&tally->lock);
  if (GST_CLOCK_TIME_IS_VALID (time) &&
      !GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_DECODE_ONLY)) {
    tally->packets++;
    tally->last_packet = MAX (tally->last_packet, time);
  }
  g_mutex_unlock (&tally->lock);
  return GST_PAD_PROBE_OK;
}

static void
on_first_frame (ToolTally *tally, GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) encoded = gst_pad_get_current_caps (tally->video);
  GstVideoInfo info;
  gint64 duration = 0;

  gst_pad_query_duration (tally->video, GST_FORMAT_TIME, &duration);
  g_mutex_lock (&tally->lock);
  tally->declared = MAX (duration, 0);
  tally->has_extra_packets =
      (caps && gst_video_info_from_caps (&info, caps) && GST_VIDEO_INFO_IS_INTERLACED (&info)) ||
      (encoded && gst_structure_has_name (gst_caps_get_structure (encoded, 0), "video/x-vp8"));
  g_mutex_unlock (&tally->lock);
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolTally *tally = user_data;
  const GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (probe);

  if (tally->frames == 0)
    on_first_frame (tally, pad);
  g_mutex_lock (&tally->lock);
  if (tally->frames++ > 0)
    tally->longest_step = MAX (tally->longest_step, frame->pts - tally->last_frame);
  tally->last_frame = frame->pts;
  tally->frames_end = frame->pts + frame->duration;
  g_mutex_unlock (&tally->lock);
  return GST_PAD_PROBE_OK;
}

void
tool_tally_watch_track (ToolTally *tally, GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_packet, tally, NULL);
}

void
tool_tally_watch_video (ToolTally *tally, GstPad *pad)
{
  tally->video = pad;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_video_packet, tally, NULL);
}

void
tool_tally_watch_frames (ToolTally *tally, GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_frame, tally, NULL);
}

void
tool_tally_miss_track (ToolTally *tally)
{
  tally->misses_track = TRUE;
}

guint
tool_tally_get_progress (ToolTally *tally, double *fraction)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tally->lock);

  *fraction = tally->declared ? (double) tally->frames_end / (double) tally->declared : 0;
  return tally->frames;
}

static gboolean
check_end (const ToolTally *tally, GstClockTime found, GstClockTime wanted, GError **error)
{
  /* The last frame may have no duration, and stay as long as any other did. */
  return found + tally->longest_step + TOLERANCE >= wanted ||
      tool_fail (error, "It is cut short or damaged: it should last %.1f s, but ends at %.1f s. %s",
          (double) wanted / GST_SECOND, (double) found / GST_SECOND, TOOL_TRUNCATION_REMEDY);
}

gboolean
tool_tally_check (
    const ToolTally *tally, const ToolEnvelope *envelope, GPtrArray *notes, GError **error)
{
  if (tally->frames == 0)
    return tool_fail (error, "Its video has no frames.");
  if (!check_end (tally, tally->frames_end, tally->last_packet, error))
    return FALSE;
  if (!envelope->declares_duration)
    return TRUE;
  /* These containers have a packet for each frame. */
  if (!tally->has_extra_packets && tally->frames < tally->packets)
    g_ptr_array_add (notes,
        g_strdup_printf ("Left out %u of its %u frames, which could not be decoded.",
            tally->packets - tally->frames, tally->packets));
  return tally->misses_track ||
      check_end (tally, MAX (tally->tracks_end, tally->frames_end), tally->declared, error);
}
