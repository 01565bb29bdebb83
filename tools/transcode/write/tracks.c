/* Takes all the tracks beside the video into the output, and notes those that it leaves out. */
#include "tracks.h"

#include "tags.h"
#include "tools/transcode/input/cursor.h"
#include "track.h"

#include <libavutil/avstring.h>

/* The tracks of a file lie within this of each other. */
#define MARGIN (10 * TOOL_SECOND)

struct ToolTracks {
  ToolInput *input;
  ToolMuxer *muxer;
  const ToolSpan *span;
  guint count;
  ToolTrack *all;     /* for each of the input's streams */
  ToolCursor *cursor; /* NULL once there is no more to read */
  AVPacket *next;     /* read, but not yet due */
  gboolean has_started;
};

gboolean
tool_tracks_exist (const ToolInput *input)
{
  const AVFormatContext *format = input->demuxer->format;

  for (guint i = 0; i < format->nb_streams; i++) {
    enum AVMediaType type = format->streams[i]->codecpar->codec_type;

    if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_cover (const AVStream *stream)
{
  return stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
}

/* Matroska keeps a cover as a file, and MP4 as a track of one packet. */
static void
add_file (ToolTrack *track)
{
  const ToolContainer *container = track->muxer->container;
  const AVCodecParameters *from = track->from->codecpar;
  const AVPacket *cover = &track->from->attached_pic;
  gboolean is_png = from->codec_id == AV_CODEC_ID_PNG;
  gboolean is_usual_cover =
      is_cover (track->from) && (is_png || from->codec_id == AV_CODEC_ID_MJPEG);

  if (!container->holds_files && !(container->holds_covers && is_usual_cover)) {
    tool_note (track->input->monitor, "Left out %s, which a .%s file cannot hold.",
        is_cover (track->from) ? "the cover art" : "the attached files", container->extension);
    return;
  }
  track->to = avformat_new_stream (track->muxer->format, NULL);
  tool_av_copy_parameters (track->to, track->from);
  if (!container->holds_files) {
    track->to->disposition = AV_DISPOSITION_ATTACHED_PIC;
    return;
  }

  AVCodecParameters *to = track->to->codecpar;
  av_dict_copy (&track->to->metadata, track->from->metadata, 0);
  av_dict_set (
      &track->to->metadata, "filename", is_png ? "cover.png" : "cover.jpg", AV_DICT_DONT_OVERWRITE);
  av_dict_set (&track->to->metadata, "mimetype",
      !is_usual_cover ? "application/octet-stream"
          : is_png    ? "image/png"
                      : "image/jpeg",
      AV_DICT_DONT_OVERWRITE);
  if (is_cover (track->from)) {
    to->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    av_free (to->extradata);
    to->extradata = av_memdup (cover->data, cover->size + AV_INPUT_BUFFER_PADDING_SIZE);
    to->extradata_size = cover->size;
  }
}

/* QuickTime's time codes and chapters are tracks, which FFmpeg has read into tags and chapters. */
static gboolean
is_read_already (const ToolTrack *track)
{
  guint32 tag = track->from->codecpar->codec_tag;

  return tag == MKTAG ('t', 'm', 'c', 'd') ||
      (track->from->codecpar->codec_id == AV_CODEC_ID_BIN_DATA &&
          tag == MKTAG ('t', 'e', 'x', 't'));
}

/* Returns NULL, after any note, for a track that is left out. */
static const ToolTrackKind *
choose_kind (const ToolTrack *track)
{
  const AVCodecParameters *from = track->from->codecpar;
  const ToolInput *input = track->input;
  const char *reason = "which is neither sound nor subtitles";

  if (!tool_input_has_stream (input, track->from)) {
    reason = "which belongs to another programme";
  } else if (from->codec_type == AVMEDIA_TYPE_VIDEO) {
    reason = "since only one video is kept";
  } else if (from->codec_type == AVMEDIA_TYPE_SUBTITLE) {
    return av_match_name (
               avcodec_get_name (from->codec_id), track->muxer->container->copied_subtitles)
        ? &tool_copied_subtitles
        : &tool_converted_subtitles;
  } else if (from->codec_type == AVMEDIA_TYPE_AUDIO) {
    if (from->sample_rate > 0 && from->ch_layout.nb_channels > 0)
      return tool_sound_can_be_copied (track) ? &tool_copied_sound : &tool_encoded_sound;
    reason = "which has no sound that FFmpeg can read";
  }
  if (!is_read_already (track))
    tool_note (input->monitor, "Left out %s, %s.", track->name, reason);
  return NULL;
}

static gboolean
open_track (ToolTrack *track, GError **error)
{
  const AVCodecParameters *from = track->from->codecpar;

  track->name = g_strdup_printf ("track %d (%s)", track->from->index + 1,
      from->codec_id && from->codec_id != AV_CODEC_ID_BIN_DATA ? avcodec_get_name (from->codec_id)
                                                               : av_fourcc2str (from->codec_tag));
  if (track->from == track->input->video || is_cover (track->from) ||
      from->codec_type == AVMEDIA_TYPE_ATTACHMENT || !(track->kind = choose_kind (track)))
    return TRUE;
  track->state = g_malloc0 (track->kind->state_size);
  if (!track->kind->open (track, error))
    return FALSE;
  if (track->to)
    tool_tags_copy_stream (track->to, track->from);
  return TRUE;
}

static gboolean
open_all (ToolTracks *self, GError **error)
{
  g_autofree gboolean *wanted = g_new0 (gboolean, self->count);
  gboolean wants_any = FALSE;

  for (guint i = 0; i < self->count; i++) {
    self->all[i] = (ToolTrack){ NULL, self->input, self->muxer, self->span,
      self->input->demuxer->format->streams[i] };
    if (!open_track (&self->all[i], error))
      return FALSE;
    wants_any |= wanted[i] = self->all[i].to != NULL;
  }
  for (guint i = 0; i < self->count; i++) {
    if (is_cover (self->all[i].from) ||
        self->all[i].from->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT)
      add_file (&self->all[i]);
  }
  return !wants_any ||
      ((self->cursor = tool_cursor_new (self->input, wanted, error)) &&
          tool_cursor_seek (self->cursor, self->span->zero - TOOL_LONGEST_CUE, error));
}

ToolTracks *
tool_tracks_new (ToolInput *input, ToolMuxer *muxer, const ToolSpan *span, GError **error)
{
  guint count = input->demuxer->format->nb_streams;
  ToolTracks *self = g_new (ToolTracks, 1);

  *self = (ToolTracks){ input, muxer, span, count, g_new0 (ToolTrack, count) };
  if (!open_all (self, error))
    g_clear_pointer (&self, tool_tracks_free);
  return self;
}

static gboolean
write_covers (ToolTracks *self, GError **error)
{
  for (const ToolTrack *track = self->all; track < self->all + self->count; track++) {
    if (!track->to || !is_cover (track->to))
      continue;

    g_autoptr (AVPacket) cover = av_packet_clone (&track->from->attached_pic);
    cover->pts = cover->dts = 0;
    if (!tool_muxer_write (self->muxer, track->to, cover, TOOL_NANOSECONDS, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
tool_tracks_write_until (ToolTracks *self, gint64 time, GError **error)
{
  if (!self->has_started && !write_covers (self, error))
    return FALSE;
  self->has_started = TRUE;
  while (self->cursor) {
    if (!self->next && !tool_cursor_read (self->cursor, &self->next, error))
      return FALSE;
    if (!self->next || self->next->pts > self->span->end + MARGIN) {
      g_clear_pointer (&self->cursor, tool_cursor_free);
      break;
    }
    if (self->next->pts != AV_NOPTS_VALUE && tool_span_map (self->span, self->next->pts) > time)
      break;

    g_autoptr (AVPacket) packet = g_steal_pointer (&self->next);
    ToolTrack *track = &self->all[packet->stream_index];
    if (!track->kind->write (track, packet, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
tool_tracks_finish (ToolTracks *self, GError **error)
{
  if (!tool_tracks_write_until (self, G_MAXINT64, error))
    return FALSE;
  for (ToolTrack *track = self->all; track < self->all + self->count; track++) {
    if (!track->kind || !track->to)
      continue;
    if (!track->kind->write (track, NULL, error))
      return FALSE;
    if (track->to->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
        tool_muxer_count_packets (self->muxer, track->to) == 0)
      tool_note (self->input->monitor, "Its %s has no sound.", track->name);
  }
  return TRUE;
}

guint
tool_tracks_count (const ToolTracks *self, enum AVMediaType type)
{
  guint count = 0;

  for (const ToolTrack *track = self->all; track < self->all + self->count; track++)
    count += track->to && track->to->codecpar->codec_type == type &&
        tool_muxer_count_packets (self->muxer, track->to) > 0;
  return count;
}

void
tool_tracks_free (ToolTracks *self)
{
  for (ToolTrack *track = self->all; track < self->all + self->count; track++) {
    if (track->state && track->kind->clear)
      track->kind->clear (track->state);
    g_free (track->state);
    g_free (track->name);
  }
  g_clear_pointer (&self->cursor, tool_cursor_free);
  av_packet_free (&self->next);
  g_free (self->all);
  g_free (self);
}
