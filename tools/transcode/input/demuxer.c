/* Opens one local file with libavformat, which may open nothing else for it. */
#include "demuxer.h"

#include "sequence.h"
#include "tools/transcode/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/avstring.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_SIZE 65536

/* Formats whose media lie elsewhere. Some of them open it without asking refuse_to_open (). */
static const char references[] =
    "avisynth,concat,dash,hls,imf,rtp,rtsp,sap,sdp,vapoursynth,vobsub,webm_dash_manifest";
/* FFmpeg draws these as pictures of text, and takes many files for them by the name alone. */
static const char texts[] = "adf,bin,idf,tty";

static int
read_bytes (void *opaque, uint8_t *bytes, int size)
{
  const ToolDemuxer *self = opaque;
  ssize_t count = read (self->fd, bytes, size);

  return count > 0 ? (int) count : count == 0 ? AVERROR_EOF : AVERROR (errno);
}

static int64_t
seek (void *opaque, int64_t offset, int whence)
{
  const ToolDemuxer *self = opaque;
  struct stat status;

  if (whence & AVSEEK_SIZE)
    return fstat (self->fd, &status) == 0 ? status.st_size : AVERROR (errno);
  offset = lseek (self->fd, offset, whence & ~AVSEEK_FORCE);
  return offset < 0 ? AVERROR (errno) : offset;
}

static int
refuse_to_open (
    AVFormatContext *format, AVIOContext **io, const char *url, int flags, AVDictionary **options)
{
  return AVERROR (EPERM);
}

static gboolean
read_header (ToolDemuxer *self, const char *url, const AVInputFormat *type, AVDictionary **options,
    GError **error)
{
  int code = avformat_open_input (&self->format, url, type, options);
  g_autofree char *cause = tool_log_explain (&self->log, code);

  return code >= 0 ||
      tool_fail (error, "It is cut short or damaged: FFmpeg cannot read its header (%s).", cause);
}

/* A few formats are known only by their extension. The rest of the name must not count: FFmpeg
 * would take it for a protocol or a pattern. */
static char *
make_url (const char *path)
{
  const char *dot = strrchr (path, '.');
  gboolean is_plain = dot != NULL;

  for (const char *at = dot ? dot + 1 : ""; *at; at++)
    is_plain &= g_ascii_isalnum (*at);
  return g_strconcat ("input", is_plain ? dot : "", NULL);
}

static gboolean
open_file (ToolDemuxer *self, const char *path, GError **error)
{
  g_autofree char *url = make_url (path);
  g_autoptr (AVDictionary) options = NULL;
  const AVInputFormat *type = NULL;
  struct stat status;

  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return tool_fail (error, "%s.", g_strerror (errno));
  if (S_ISDIR (status.st_mode))
    return tool_fail (error, "%s.", g_strerror (EISDIR));
  if (!S_ISREG (status.st_mode))
    return tool_fail (error, "It is a pipe or a device. Save it as a file first.");

  self->io =
      avio_alloc_context (av_malloc (BUFFER_SIZE), BUFFER_SIZE, 0, self, read_bytes, NULL, seek);
  int code = av_probe_input_buffer2 (self->io, &type, url, NULL, 0, 0);
  if (code < 0 && code != AVERROR_INVALIDDATA)
    return tool_fail (error, "%s.", av_err2str (code));
  if (code < 0 || status.st_size == 0 || av_match_name (type->name, texts))
    return tool_fail (error, "It is not a video or picture of a kind that FFmpeg knows.");
  if (av_match_name (type->name, references))
    return tool_fail (error,
        "It is a playlist or a script (%s), which only names other files. Give those instead.",
        type->name);

  self->format->pb = self->io;
  self->format->io_open = refuse_to_open;
  av_dict_set (&options, "protocol_whitelist", "none", 0);
  /* As in the ffmpeg command: a transport stream's later programs are found too. */
  av_dict_set (&options, "scan_all_pmts", "1", 0);
  return read_header (self, url, type, &options, error);
}

static gboolean
open_sequence (ToolDemuxer *self, const char *pattern, GError **error)
{
  g_autoptr (AVDictionary) options = NULL;
  int first;
  g_autoptr (GPtrArray) paths = tool_sequence_list (pattern, &first, error);

  if (!paths)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (pattern), *names = g_path_get_basename (pattern);
  g_autoptr (GString) url = g_string_new (folder);
  g_string_replace (url, "%", "%%", 0);
  g_string_prepend (url, "file:");
  g_string_append_printf (url, "/%s", names);
  av_dict_set (&options, "protocol_whitelist", "file", 0);
  av_dict_set (&options, "pattern_type", "sequence", 0);
  av_dict_set_int (&options, "start_number", first, 0);
  return read_header (self, url->str, av_find_input_format ("image2"), &options, error);
}

ToolDemuxer *
tool_demuxer_open (const char *path, GError **error)
{
  g_autoptr (ToolDemuxer) self = g_rc_box_new0 (ToolDemuxer);

  self->fd = -1;
  self->format = avformat_alloc_context ();
  self->format->opaque = &self->log;
  if (!(tool_sequence_is_pattern (path) ? open_sequence : open_file) (self, path, error))
    return NULL;
  return g_steal_pointer (&self);
}

/* Where probing fails, reading the packets will, and can say more. */
ToolDemuxer *
tool_demuxer_open_and_probe (const char *path, GError **error)
{
  ToolDemuxer *self = tool_demuxer_open (path, error);

  if (!self)
    return NULL;

  guint count = self->format->nb_streams;
  g_autofree AVDictionary **options = g_new0 (AVDictionary *, count);
  for (guint i = 0; i < count; i++)
    av_dict_set_int (&options[i], "max_pixels", TOOL_MAX_PIXELS, 0);
  avformat_find_stream_info (self->format, options);
  for (guint i = 0; i < count; i++)
    av_dict_free (&options[i]);
  return self;
}

gboolean
tool_demuxer_is (const ToolDemuxer *self, const char *name)
{
  return av_match_name (name, self->format->iformat->name);
}

ToolDemuxer *
tool_demuxer_ref (ToolDemuxer *self)
{
  return g_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  ToolDemuxer *self = data;

  avformat_close_input (&self->format);
  if (self->io)
    av_freep (&self->io->buffer);
  avio_context_free (&self->io);
  if (self->fd >= 0)
    close (self->fd);
}

void
tool_demuxer_unref (ToolDemuxer *self)
{
  g_rc_box_release_full (self, clear);
}
