/* An input file: its tracks, its timeline, and what to do about damage. */
#include "input.h"

#include "extent.h"

#include <libavutil/parseutils.h>

/* An encoder's start-up delay puts sound this far before 0, where it is not heard. */
#define MAX_PRIMING (TOOL_SECOND / 10)
#define RAGGED_END TOOL_SECOND

static gboolean
refuse_or_salvage (ToolInput *self, const char *flaw, const char *remedy, GError **error)
{
  if (!self->options.salvages)
    return tool_fail (error, "%s. %s, or add --salvage to keep what can be read.", flaw, remedy);
  if (!self->is_damaged)
    tool_note (self->monitor, "%s. Kept what can be read.", flaw);
  self->is_damaged = TRUE;
  return TRUE;
}

gboolean
tool_input_report_damage (ToolInput *self, GError **error, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_autofree char *damage = g_strdup_vprintf (format, values);
  va_end (values);

  return refuse_or_salvage (self, damage, "Copy it again", error);
}

/* MP4's demuxer drops the frames whose times it has seen, so no survey would find them. */
gboolean
tool_input_report_restart (ToolInput *self, gint64 from, gint64 time, GError **error)
{
  self->needs_survey = !self->survey && !tool_demuxer_is (self->demuxer, "mp4");
  if (self->needs_survey)
    return tool_fail (error, "Its clock starts again at %.1f s.", tool_seconds (from));
  return tool_input_report_damage (self, error,
      "It is damaged, or several files joined: its times go back from %.1f s to %.1f s",
      tool_seconds (from), tool_seconds (time));
}

/* This comes before the header, which an MP4 file may have lost with its end. */
static gboolean
check_extent (ToolInput *self, const ToolExtent *extent, GError **error)
{
  if (extent->declared > extent->size)
    return tool_input_report_damage (self, error,
        "It is cut short: it has %" G_GUINT64_FORMAT " bytes of at least %" G_GUINT64_FORMAT,
        extent->size, extent->declared);
  if (extent->broken_at)
    return tool_input_report_damage (self, error,
        "It is cut short or damaged: its fragments break off at byte %" G_GUINT64_FORMAT,
        extent->broken_at);
  if (!extent->joined_at)
    return TRUE;

  g_autofree char *flaw = g_strdup_printf (
      "It is several files joined end to end: the second starts at byte %" G_GUINT64_FORMAT,
      extent->joined_at);
  return refuse_or_salvage (self, flaw, "Give each one by itself", error);
}

/* These formats state no length, and their demuxers and decoders pass over zeros. */
static gboolean
check_zeros (ToolInput *self, const ToolExtent *extent, GError **error)
{
  const ToolDemuxer *demuxer = self->demuxer;
  gboolean is_unchecked = demuxer->format->iformat->flags & AVFMT_TS_DISCONT ||
      tool_demuxer_is (demuxer, "hevc") || tool_demuxer_is (demuxer, "ivf");

  return !is_unchecked || !extent->ends_in_zeros ||
      tool_input_report_damage (self, error, "It is cut short: its end is all zeros");
}

/* A cover or a preview may be an ordinary track, and come first. */
static gint64
rank_video (const AVStream *stream)
{
  const AVCodecParameters *parameters = stream->codecpar;
  gboolean is_moving = stream->nb_frames != 1 && parameters->codec_id != AV_CODEC_ID_MJPEG &&
      parameters->codec_id != AV_CODEC_ID_PNG;

  if (parameters->codec_type != AVMEDIA_TYPE_VIDEO || stream->discard == AVDISCARD_ALL ||
      stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
    return 0;
  return 1 + MIN ((gint64) parameters->width * parameters->height, G_MAXINT) +
      ((gint64) ((parameters->width > 0) << 2 | is_moving << 1 |
           !!(stream->disposition & AV_DISPOSITION_DEFAULT))
          << 32);
}

static void
choose_video (ToolInput *self)
{
  const AVFormatContext *format = self->demuxer->format;
  gint64 best = 0;

  for (guint i = 0; i < format->nb_streams; i++) {
    gint64 rank = rank_video (format->streams[i]);

    if (rank > best)
      self->video = format->streams[i];
    best = MAX (best, rank);
  }
}

gboolean
tool_input_has_stream (const ToolInput *self, const AVStream *stream)
{
  AVFormatContext *format = self->demuxer->format;
  const AVProgram *ours =
      self->video ? av_find_program_from_stream (format, NULL, self->video->index) : NULL;

  for (guint i = 0; ours && i < ours->nb_stream_indexes; i++) {
    if (ours->stream_index[i] == (guint) stream->index)
      return TRUE;
  }
  return !ours || !av_find_program_from_stream (format, NULL, stream->index);
}

static gboolean
survey (ToolInput *self, GError **error)
{
  const AVFormatContext *format = self->demuxer->format;

  for (guint i = 0; i < format->nb_streams; i++) {
    if (!tool_input_has_stream (self, format->streams[i]))
      format->streams[i]->discard = AVDISCARD_ALL;
  }
  self->is_demuxer_used = TRUE;
  self->survey = tool_survey_new (
      self->demuxer, self->options.end, self->options.reads_sound, self->monitor, error);
  if (!self->survey)
    return FALSE;
  if (!self->video)
    choose_video (self);

  guint jumps = tool_clock_count_jumps (self->survey->clock);
  if (jumps)
    tool_note (self->monitor, "Closed the jumps in its clock, of which it has %u.", jumps);
  return TRUE;
}

static gint64
find_origin (const AVFormatContext *format)
{
  gint64 origin = TOOL_FOREVER;

  for (guint i = 0; i < format->nb_streams; i++) {
    const AVStream *stream = format->streams[i];
    gint64 start = tool_av_to_nanoseconds (stream->start_time, stream->time_base);
    gboolean is_sound = stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;

    if (start != AV_NOPTS_VALUE && (is_sound || rank_video (stream)))
      origin = MIN (origin, is_sound && start < 0 && start > -MAX_PRIMING ? 0 : start);
  }
  return origin < TOOL_FOREVER ? origin : 0;
}

/* An MP4's index names every frame, so reading them is the better check. An AVI file that has no
 * size has no length either. */
static gboolean
is_duration_sure (const ToolInput *self, gboolean is_size_declared)
{
  const ToolDemuxer *demuxer = self->demuxer;

  return demuxer->format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
      (tool_demuxer_is (demuxer, "matroska") || tool_demuxer_is (demuxer, "flv") ||
          tool_demuxer_is (demuxer, "asf") || tool_demuxer_is (demuxer, "mxf") ||
          (tool_demuxer_is (demuxer, "avi") && is_size_declared) ||
          (tool_demuxer_is (demuxer, "mp4") && self->video->nb_frames == 0));
}

/* Reading adds to the index, so only a new demuxer has the file's own. */
static gint64
find_last_indexed (const ToolInput *self)
{
  g_autoptr (ToolDemuxer) demuxer = tool_demuxer_open (self->path, NULL);

  if (!demuxer || (guint) self->video->index >= demuxer->format->nb_streams)
    return AV_NOPTS_VALUE;

  AVStream *video = demuxer->format->streams[self->video->index];
  const AVIndexEntry *last =
      avformat_index_get_entry (video, avformat_index_get_entries_count (video) - 1);
  return last ? tool_av_to_nanoseconds (last->timestamp, video->time_base) : AV_NOPTS_VALUE;
}

/* A screen recording or an animation may end on a frame that is held for long. No packet says so:
 * demuxers drop the empty ones that repeat it, or give it the usual duration. */
static void
find_video_end (ToolInput *self)
{
  const ToolDemuxer *demuxer = self->demuxer;
  const AVStream *video = self->video;
  const char *tag = tool_av_get_tag (video->metadata, "DURATION");
  gint64 start = tool_av_to_nanoseconds (video->start_time, video->time_base);
  gint64 length = tool_av_to_nanoseconds (video->duration, video->time_base), end_us;
  /* An MP4 in fragments states the length of those that it has lost, too. */
  gboolean has_length = (tool_demuxer_is (demuxer, "mp4") && video->nb_frames > 0) ||
      tool_demuxer_is (demuxer, "ogg");
  /* These state only the length of the whole. */
  gboolean is_alone = (tool_demuxer_is (demuxer, "asf") || tool_demuxer_is (demuxer, "flv")) &&
      demuxer->format->nb_streams == 1;

  /* Its demuxer passes over damage in silence, which only the index tells from empty frames. */
  if (tool_demuxer_is (demuxer, "avi") && (self->last_frame = find_last_indexed (self)) >= 0) {
    self->last_frame -= self->origin;
    self->video_end = MAX (length, 0) - self->origin;
  } else if (has_length && start != AV_NOPTS_VALUE && length > 0) {
    self->video_end = start + length - self->origin;
  } else if (tool_demuxer_is (demuxer, "matroska") && tag && av_parse_time (&end_us, tag, 1) >= 0) {
    gint64 end = tool_av_to_nanoseconds (end_us, AV_TIME_BASE_Q);

    self->video_end = CLAMP (end, 0, self->duration) - self->origin;
  } else if (is_alone && self->is_duration_sure) {
    self->video_end = self->duration - self->origin;
  }
}

ToolInput *
tool_input_open (
    const char *path, const ToolInputOptions *options, const ToolMonitor *monitor, GError **error)
{
  g_autoptr (ToolInput) self = g_new (ToolInput, 1);
  ToolExtent extent = tool_extent_measure (path);

  *self = (ToolInput){ g_strdup (path), *options, monitor, .last_frame = AV_NOPTS_VALUE };
  if (!check_extent (self, &extent, error) ||
      !(self->demuxer = tool_demuxer_open_and_probe (path, error)) ||
      !check_zeros (self, &extent, error))
    return NULL;

  const AVFormatContext *format = self->demuxer->format;
  choose_video (self);
  if ((options->surveys || tool_survey_is_needed (self->demuxer)) && !survey (self, error))
    return NULL;
  if (!self->video || tool_av_is_tiled (format)) {
    tool_fail (error,
        self->video ? "It is a picture in tiles. Convert it to PNG first." : "It has no video.");
    return NULL;
  }

  gint64 declared = tool_av_to_nanoseconds (format->duration, AV_TIME_BASE_Q);
  gboolean has_jumps = self->survey && tool_clock_count_jumps (self->survey->clock) > 0;
  self->origin = find_origin (format);
  self->is_duration_sure =
      declared > 0 && !has_jumps && is_duration_sure (self, extent.declared > 0);
  self->duration = self->survey && !self->is_duration_sure ? self->survey->end : MAX (declared, 0);
  if (extent.declared > 0 && !extent.ends_in_zeros && !self->is_damaged && !has_jumps)
    find_video_end (self);
  return g_steal_pointer (&self);
}

gboolean
tool_input_is_ragged_at (const ToolInput *self, gint64 time)
{
  return self->demuxer->format->iformat->flags & AVFMT_TS_DISCONT && self->survey->is_whole &&
      time > self->duration - RAGGED_END;
}

void
tool_input_free (ToolInput *self)
{
  g_clear_pointer (&self->survey, tool_survey_free);
  g_clear_pointer (&self->demuxer, tool_demuxer_unref);
  g_free (self->path);
  g_free (self);
}
