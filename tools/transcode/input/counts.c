/* Counts what an input gives, for the progress bar and to tell whether it gave all that it has.
 * Demuxers and decoders pass over what is missing or damaged, and end as usual. */
#include "counts.h"

#include "pipeline.h"
#include "times.h"

#include <gst/video/video.h>

/* Muxers differ in what they count into a file's duration. */
#define TOLERANCE (GST_SECOND / 4)

struct _ToolCounts {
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

ToolCounts *
tool_counts_new (void)
{
  ToolCounts *counts = g_new0 (ToolCounts, 1);

  g_mutex_init (&counts->lock);
  return counts;
}

void
tool_counts_free (ToolCounts *counts)
{
  g_mutex_clear (&counts->lock);
  g_free (counts);
}

static GstClockTime
time_of (const GstBuffer *packet)
{
  return GST_BUFFER_PTS_IS_VALID (packet) ? packet->pts : packet->dts;
}

static GstPadProbeReturn
on_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolCounts *counts = user_data;
  const GstBuffer *packet = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime duration = GST_BUFFER_DURATION_IS_VALID (packet) ? packet->duration : 0;
  /* Muxers reckon a duration from either, and an edit list sets the two apart. */
  const GstClockTime times[] = { time_of (packet), tool_times_get_running (pad, time_of (packet)) };

  g_mutex_lock (&counts->lock);
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    if (GST_CLOCK_TIME_IS_VALID (times[i]))
      counts->tracks_end = MAX (counts->tracks_end, times[i] + duration);
  }
  g_mutex_unlock (&counts->lock);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_video_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolCounts *counts = user_data;
  const GstBuffer *packet = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime time = tool_times_get_running (pad, time_of (packet));

  g_mutex_lock (&counts->lock);
  if (GST_CLOCK_TIME_IS_VALID (time) &&
      !GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_DECODE_ONLY)) {
    counts->packets++;
    counts->last_packet = MAX (counts->last_packet, time);
  }
  g_mutex_unlock (&counts->lock);
  return GST_PAD_PROBE_OK;
}

static void
on_first_frame (ToolCounts *counts, GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) encoded = gst_pad_get_current_caps (counts->video);
  GstVideoInfo info;
  gint64 duration = 0;

  gst_pad_query_duration (counts->video, GST_FORMAT_TIME, &duration);
  g_mutex_lock (&counts->lock);
  counts->declared = MAX (duration, 0);
  counts->has_extra_packets =
      (caps && gst_video_info_from_caps (&info, caps) && GST_VIDEO_INFO_IS_INTERLACED (&info)) ||
      (encoded && gst_structure_has_name (gst_caps_get_structure (encoded, 0), "video/x-vp8"));
  g_mutex_unlock (&counts->lock);
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolCounts *counts = user_data;
  const GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (probe);

  if (counts->frames == 0)
    on_first_frame (counts, pad);
  g_mutex_lock (&counts->lock);
  if (counts->frames++ > 0)
    counts->longest_step = MAX (counts->longest_step, frame->pts - counts->last_frame);
  counts->last_frame = frame->pts;
  counts->frames_end = frame->pts + frame->duration;
  g_mutex_unlock (&counts->lock);
  return GST_PAD_PROBE_OK;
}

void
tool_counts_watch_track (ToolCounts *counts, GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_packet, counts, NULL);
}

void
tool_counts_watch_video (ToolCounts *counts, GstPad *pad)
{
  counts->video = pad;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_video_packet, counts, NULL);
}

void
tool_counts_watch_frames (ToolCounts *counts, GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_frame, counts, NULL);
}

void
tool_counts_miss_track (ToolCounts *counts)
{
  counts->misses_track = TRUE;
}

guint
tool_counts_get_progress (ToolCounts *counts, double *fraction)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&counts->lock);

  *fraction = counts->declared ? (double) counts->frames_end / (double) counts->declared : 0;
  return counts->frames;
}

static gboolean
check_end (const ToolCounts *counts, GstClockTime found, GstClockTime wanted, GError **error)
{
  /* The last frame may have no duration, and stay as long as any other did. */
  return found + counts->longest_step + TOLERANCE >= wanted ||
      tool_fail (error, "It is cut short or damaged: it should last %.1f s, but ends at %.1f s. %s",
          (double) wanted / GST_SECOND, (double) found / GST_SECOND, TOOL_TRUNCATION_REMEDY);
}

gboolean
tool_counts_check (
    const ToolCounts *counts, const ToolFileFacts *facts, GPtrArray *notes, GError **error)
{
  if (counts->frames == 0)
    return tool_fail (error, "Its video has no frames.");
  if (!check_end (counts, counts->frames_end, counts->last_packet, error))
    return FALSE;
  if (!facts->declares_duration)
    return TRUE;
  /* These containers have a packet for each frame. */
  if (!counts->has_extra_packets && counts->frames < counts->packets)
    g_ptr_array_add (notes,
        g_strdup_printf ("Left out %u of its %u frames, which could not be decoded.",
            counts->packets - counts->frames, counts->packets));
  return counts->misses_track ||
      check_end (counts, MAX (counts->tracks_end, counts->frames_end), counts->declared, error);
}
