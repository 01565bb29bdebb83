/* Makes up for what qtdemux 1.22 passes over in silence. */
#include "qtdemux.h"

#include "pipeline.h"

/* qtdemux ends a stream's name with the track's number. */
static gboolean
carries (GstPad *pad, const ToolMp4Track *track)
{
  g_autofree char *stream = gst_pad_get_stream_id (pad);
  const char *number = stream ? strrchr (stream, '/') : NULL;

  return number && g_ascii_strtoull (number + 1, NULL, 10) == track->id;
}

GstVideoOrientationMethod
tool_qtdemux_get_orientation (const GArray *tracks, GstPad *pad)
{
  for (guint i = 0; i < tracks->len; i++) {
    const ToolMp4Track *track = &g_array_index (tracks, ToolMp4Track, i);

    if (carries (pad, track))
      return track->turn;
  }
  return GST_VIDEO_ORIENTATION_IDENTITY;
}

/* Shows the demuxer a short track as lasting as long as the movie. Its samples keep their times. */
static GstPadProbeReturn
stretch_durations (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  const GArray *tracks = user_data;

  for (guint i = 0; i < tracks->len; i++) {
    const ToolMp4Track *track = &g_array_index (tracks, ToolMp4Track, i);
    const ToolMp4Duration *own = &track->duration, *movie = &track->movie_duration;
    GstBuffer *bytes = GST_PAD_PROBE_INFO_BUFFER (probe);

    if (own->offset < bytes->offset || movie->ticks_per_second == 0 ||
        own->offset + own->size > bytes->offset + gst_buffer_get_size (bytes))
      continue;

    guint64 whole =
        gst_util_uint64_scale (movie->ticks, own->ticks_per_second, movie->ticks_per_second);
    guint64 field = GUINT64_TO_BE (own->size == 4 ? MIN (whole, G_MAXINT32) : whole);
    if (own->ticks > 0 && own->ticks < whole / 4) {
      GST_PAD_PROBE_INFO_DATA (probe) = bytes = gst_buffer_make_writable (bytes);
      gst_buffer_fill (bytes, own->offset - bytes->offset,
          (guint8 *) &field + sizeof field - own->size, own->size);
    }
  }
  return GST_PAD_PROBE_OK;
}

void
tool_qtdemux_keep_short_tracks (const GArray *tracks, GstPad *file)
{
  gst_pad_add_probe (file, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_PULL, stretch_durations,
      (gpointer) tracks, NULL);
}

gboolean
tool_qtdemux_note_hidden_tracks (const GArray *tracks, GPtrArray *pads, GstElement *pipeline)
{
  gboolean has_any = FALSE;

  for (guint i = 0; i < tracks->len; i++) {
    const ToolMp4Track *track = &g_array_index (tracks, ToolMp4Track, i);
    gboolean is_shown = FALSE;

    for (guint p = 0; p < pads->len; p++)
      is_shown |= carries (pads->pdata[p], track);
    if (!is_shown)
      tool_post_note (pipeline,
          "Left out a track of the type %" GST_FOURCC_FORMAT ", which GStreamer does not read.",
          GST_FOURCC_ARGS (track->handler));
    has_any |= !is_shown;
  }
  return has_any;
}
