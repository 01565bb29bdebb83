/* Checks that an input can be read, and is as long as its container says. Demuxers end a truncated
 * file as they do a whole one. */
#include "truncation.h"

#include "mp4.h"
#include "pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE 1024
#define TS_SYNC 0x47
#define MATROSKA "\x1a\x45\xdf\xa3"

typedef struct {
  int fd;
  guint64 size;
  guint8 head[HEAD_SIZE]; /* zeros after the file's end */
} File;

/* Reads an EBML number, and moves *@at past it. Returns 0 for "unknown". */
static guint64
read_ebml_size (const guint8 *head, gsize *at)
{
  int length = 9 - (int) g_bit_storage (head[*at]);
  guint64 value = head[(*at)++] & (0xff >> length);

  for (int i = 1; i < length; i++)
    value = value << 8 | head[(*at)++];
  return value == (G_GUINT64_CONSTANT (1) << 7 * length) - 1 ? 0 : value;
}

static guint64
get_matroska_size (const File *file)
{
  gsize at = 4;
  guint64 header = read_ebml_size (file->head, &at);

  if (header > HEAD_SIZE / 2 || memcmp (file->head + at + header, "\x18\x53\x80\x67", 4) != 0)
    return 0;
  at += header + 4;

  guint64 segment = read_ebml_size (file->head, &at);
  return segment ? at + segment : 0;
}

/* Past a gigabyte, an AVI file is several RIFF chunks. One written to a pipe has no size. */
static guint64
get_avi_size (const File *file)
{
  guint8 header[8];
  guint64 end = 0;

  while (pread (file->fd, header, sizeof header, (off_t) end) == sizeof header &&
      memcmp (header, "RIFF", 4) == 0 && GST_READ_UINT32_LE (header + 4) != G_MAXUINT32)
    end += sizeof header + GST_READ_UINT32_LE (header + 4);
  return end;
}

/* A transport stream says nothing of its length, but its packets are all alike. */
static guint64
get_transport_stream_size (const File *file)
{
  static const struct {
    gsize size, sync;
  } packets[] = { { 188, 0 }, { 192, 4 } };

  for (gsize i = 0; i < G_N_ELEMENTS (packets); i++) {
    gsize size = packets[i].size, at = packets[i].sync;

    while (at < HEAD_SIZE && file->head[at] == TS_SYNC)
      at += size;
    if (at >= HEAD_SIZE)
      return (file->size + size - 1) / size * size;
  }
  return 0;
}

static const struct {
  const char *signature;
  guint64 (*get_size) (const File *file); /* or NULL */
} containers[] = {
  { MATROSKA, get_matroska_size }, { "RIFF", get_avi_size }, { "FLV\x01" },
  { "\x30\x26\xb2\x75" }, /* ASF */
  { "\x06\x0e\x2b\x34" }, /* MXF */
};

static guint64
get_declared_size (const File *file, ToolFileFacts *facts)
{
  guint64 size = tool_mp4_get_declared_size (file->fd);

  *facts = (ToolFileFacts){ TRUE, memcmp (file->head, MATROSKA, 4) == 0 };
  if (size)
    return size;
  for (gsize i = 0; i < G_N_ELEMENTS (containers); i++) {
    if (memcmp (file->head, containers[i].signature, 4) == 0)
      return containers[i].get_size ? containers[i].get_size (file) : 0;
  }
  facts->declares_duration = FALSE;
  return get_transport_stream_size (file);
}

static gboolean
check_file (File *file, ToolFileFacts *facts, GError **error)
{
  struct stat status;

  if (file->fd < 0 || fstat (file->fd, &status) != 0)
    return tool_fail (error, "%s.", g_strerror (errno));
  if (!S_ISREG (status.st_mode) && !S_ISDIR (status.st_mode))
    return tool_fail (error, "It is a pipe or a device. Save it as a file first.");
  if (pread (file->fd, file->head, HEAD_SIZE, 0) < 0)
    return tool_fail (error, "%s.", g_strerror (errno));
  file->size = status.st_size;

  guint64 declared = get_declared_size (file, facts);
  return declared <= file->size ||
      tool_fail (error,
          "It is cut short: it has %" G_GUINT64_FORMAT " bytes of at least %" G_GUINT64_FORMAT
          ". " TOOL_TRUNCATION_REMEDY,
          file->size, declared);
}

gboolean
tool_truncation_check (const char *path, ToolFileFacts *facts, GError **error)
{
  File file = { open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
  gboolean ok = check_file (&file, facts, error);

  if (ok)
    facts->mp4_tracks = tool_mp4_read_tracks (file.fd);
  if (file.fd >= 0)
    close (file.fd);
  return ok;
}
