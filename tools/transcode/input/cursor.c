/* A place in an input, from which packets are read. */
#include "cursor.h"

/* Muxers differ in what they count into a file's duration. */
#define TOLERANCE (TOOL_SECOND / 4)
#define MAX_TRAILER 64 /* bytes, too few for a frame */

struct ToolCursor {
  ToolInput *input;
  ToolDemuxer *demuxer;
  guint n_streams;
  gboolean *wanted;
  guint64 *counts;     /* of each stream's packets so far, which the survey's clock goes by */
  guint64 first_video; /* the number of the first video packet to give */
  gint64 end;          /* of all packets so far */
  gint64 last_video, longest_step;
  gint64 bytes_end; /* of the latest packet */
  gint64 next_dts;  /* after the latest video packet, in its own time base; or AV_NOPTS_VALUE */
  gboolean has_moved, has_ended;
};

static gboolean
rewind_file (ToolCursor *self, GError **error)
{
  ToolInput *input = self->input;

  g_clear_pointer (&self->demuxer, tool_demuxer_unref);
  self->demuxer = input->is_demuxer_used ? tool_demuxer_open_and_probe (input->path, error)
                                         : tool_demuxer_ref (input->demuxer);
  input->is_demuxer_used = TRUE;
  if (!self->demuxer)
    return FALSE;
  memset (self->counts, 0, self->n_streams * sizeof *self->counts);
  self->first_video = 0;
  self->has_moved = self->has_ended = FALSE;
  self->next_dts = AV_NOPTS_VALUE;

  const AVFormatContext *format = self->demuxer->format;
  gboolean checks_end = self->wanted[input->video->index] && input->is_duration_sure;
  for (guint i = 0; !checks_end && i < MIN (format->nb_streams, self->n_streams); i++)
    format->streams[i]->discard = self->wanted[i] ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  return TRUE;
}

ToolCursor *
tool_cursor_new (ToolInput *input, const gboolean *wanted, GError **error)
{
  guint count = input->demuxer->format->nb_streams;
  ToolCursor *self = g_new (ToolCursor, 1);

  *self = (ToolCursor){ input, NULL, count, g_memdup2 (wanted, count * sizeof *wanted),
    g_new (guint64, count), .last_video = TOOL_FOREVER };
  if (!rewind_file (self, error))
    g_clear_pointer (&self, tool_cursor_free);
  return self;
}

static void
place_on_timeline (ToolCursor *self, AVPacket *packet)
{
  const ToolInput *input = self->input;
  int index = packet->stream_index;
  guint64 number = self->counts[index]++;
  gint64 offset =
      input->survey ? tool_clock_get_offset (input->survey->clock, index, number) : -input->origin;

  tool_packet_convert_times (packet, self->demuxer->format);
  packet->pts += packet->pts != AV_NOPTS_VALUE ? offset : 0;
  packet->dts += packet->dts != AV_NOPTS_VALUE ? offset : 0;

  gint64 time = MAX (packet->pts, packet->dts);
  if (time == AV_NOPTS_VALUE)
    return;
  self->end = MAX (self->end, time + packet->duration);
  if (index == input->video->index) {
    self->longest_step = MAX (self->longest_step, time - self->last_video);
    self->last_video = time;
  }
}

/* The last frame may have no duration, and stay as long as any other did. Some containers count
 * their duration from the first packet, and others from their own 0. */
static gboolean
check_end (ToolCursor *self, GError **error)
{
  ToolInput *input = self->input;
  gboolean is_indexed = input->last_frame != AV_NOPTS_VALUE;
  gint64 end = MAX (self->end, is_indexed ? 0 : input->video_end);

  /* An AVI file's length counts the empty packets before late sound, and its times do not. */
  if (is_indexed && ABS (self->last_video - input->last_frame) <= TOLERANCE)
    return TRUE;
  return !input->is_duration_sure || !self->wanted[input->video->index] ||
      end + MAX (input->origin, 0) + self->longest_step + TOLERANCE >= input->duration ||
      tool_input_report_damage (input, error,
          "It is cut short or damaged: it should last %.1f s, but ends at %.1f s",
          tool_seconds (input->duration), tool_seconds (self->end));
}

/* Y4M's demuxer drops half a frame without a word. NUT's gives it, where a whole file has its
 * index. @packet is NULL at the end. */
static gboolean
ends_inside_frame (const ToolCursor *self, const AVPacket *packet)
{
  const ToolDemuxer *demuxer = self->demuxer;

  if (!packet)
    return tool_demuxer_is (demuxer, "yuv4mpegpipe") && self->bytes_end > 0 &&
        self->bytes_end < avio_size (demuxer->io);
  return tool_demuxer_is (demuxer, "nut") && demuxer->io->eof_reached &&
      packet->pos + packet->size == avio_size (demuxer->io);
}

/* MXF's demuxer skips to the next frame that it can read. Its rate is constant, so a gap is a loss.
 */
static gboolean
follows_gap (ToolCursor *self, const AVPacket *packet)
{
  gint64 expected = self->next_dts;

  if (packet->stream_index != self->input->video->index || packet->dts == AV_NOPTS_VALUE)
    return FALSE;
  self->next_dts = av_sat_add64 (packet->dts, MAX (packet->duration, 1));
  return expected != AV_NOPTS_VALUE && packet->dts > expected &&
      tool_demuxer_is (self->demuxer, "mxf");
}

/* A broadcast's packets are marked corrupt at any join too, so there the decoders judge. */
static gboolean
check_read (ToolCursor *self, int code, const AVPacket *packet, GError **error)
{
  g_autofree char *cause = tool_log_take (&self->demuxer->log, NULL);

  if (!cause && code < 0 && code != AVERROR_EOF)
    cause = g_strdup (av_err2str (code));
  if (!cause && code >= 0 && packet->flags & AV_PKT_FLAG_CORRUPT &&
      !(self->demuxer->format->iformat->flags & AVFMT_TS_DISCONT))
    cause = g_strdup ("a packet is incomplete");
  if (!cause && ends_inside_frame (self, code < 0 ? NULL : packet))
    cause = g_strdup ("the last frame is incomplete");
  if (!cause && code >= 0 && follows_gap (self, packet))
    cause = g_strdup ("frames are missing");
  self->bytes_end = code < 0 ? 0 : packet->pos + packet->size;
  return !cause ||
      tool_input_report_damage (self->input, error, "It is cut short or damaged (%s)", cause);
}

/* Many old formats, and a camera's multipart JPEG, end a whole file with an error. */
static int
read_packet (const ToolDemuxer *demuxer, AVPacket *packet)
{
  AVIOContext *io = demuxer->io;
  gint64 from = io ? avio_tell (io) : 0;
  int code = av_read_frame (demuxer->format, packet);
  gboolean may_be_end = io && !io->error && (code == AVERROR (EIO) || code == AVERROR_INVALIDDATA);

  return may_be_end && avio_size (io) - from <= MAX_TRAILER ? AVERROR_EOF : code;
}

gboolean
tool_cursor_read (ToolCursor *self, AVPacket **packet, GError **error)
{
  g_autoptr (AVPacket) next = av_packet_alloc ();

  self->has_moved = TRUE;
  for (*packet = NULL; !self->has_ended; av_packet_unref (next)) {
    int code = read_packet (self->demuxer, next), index = next->stream_index;

    if (!tool_monitor_check (self->input->monitor, error))
      return FALSE;
    if (code == AVERROR (EAGAIN))
      continue;
    if (!check_read (self, code, next, error))
      return FALSE;
    if ((self->has_ended = code < 0))
      return check_end (self, error);
    if ((guint) index >= self->n_streams)
      continue;
    place_on_timeline (self, next);
    if (self->wanted[index] &&
        (index != self->input->video->index || self->counts[index] > self->first_video)) {
      *packet = g_steal_pointer (&next);
      break;
    }
  }
  return TRUE;
}

/* A surveyed file has no index, and may have one time in many places. So it is read up to there. */
static gboolean
skip_to (ToolCursor *self, gint64 time, GError **error)
{
  const ToolInput *input = self->input;
  guint64 number = tool_survey_find_key_frame (input->survey, input->video->index, time);

  if (self->has_moved && self->counts[input->video->index] >= number && !rewind_file (self, error))
    return FALSE;
  self->first_video = number;
  return TRUE;
}

gboolean
tool_cursor_seek (ToolCursor *self, gint64 time, GError **error)
{
  const ToolInput *input = self->input;
  AVFormatContext *format = self->demuxer->format;

  if (input->survey)
    return skip_to (self, time, error);
  if (time > 0 && !(format->iformat->flags & AVFMT_NOTIMESTAMPS)) {
    gint64 target = av_rescale_q_rnd (
        time + input->origin, TOOL_NANOSECONDS, input->video->time_base, AV_ROUND_DOWN);

    self->has_moved = TRUE;
    self->has_ended = FALSE;
    self->last_video = TOOL_FOREVER;
    self->bytes_end = 0;
    self->next_dts = AV_NOPTS_VALUE;
    if (av_seek_frame (format, input->video->index, target, AVSEEK_FLAG_BACKWARD) >= 0)
      return TRUE;
  }
  return !self->has_moved || rewind_file (self, error);
}

gboolean
tool_cursor_is_at_start (const ToolCursor *self)
{
  return !self->has_moved && self->first_video == 0;
}

void
tool_cursor_free (ToolCursor *self)
{
  g_clear_pointer (&self->demuxer, tool_demuxer_unref);
  g_free (self->wanted);
  g_free (self->counts);
  g_free (self);
}
