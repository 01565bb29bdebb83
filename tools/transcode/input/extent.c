/* Finds how long a file should be, by its container's own sizes. Demuxers end a truncated file as
 * they do a whole one, and may stop in silence where a second file is joined on. */
#define _GNU_SOURCE
#include "extent.h"

#include <fcntl.h>
#include <gst/gst.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE 1024
#define ZEROS_SIZE 8192 /* more than a disc pads a file with */
#define TS_SYNC 0x47

typedef struct {
  int fd;
  guint64 size;
  guint8 head[HEAD_SIZE]; /* zeros after the file's end */
  guint64 broken_at, joined_at;
} File;

static gboolean
read_at (const File *file, guint64 offset, guint8 *bytes, gsize size)
{
  return offset < file->size && pread (file->fd, bytes, size, (off_t) offset) == (ssize_t) size;
}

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

/* One written to a pipe has no size, but the demuxer complains of a cut inside a cluster. */
static guint64
get_matroska_size (File *file)
{
  gsize at = 4;
  guint64 header = read_ebml_size (file->head, &at);

  if (header > HEAD_SIZE / 2 || memcmp (file->head + at + header, "\x18\x53\x80\x67", 4) != 0)
    return 0;
  at += header + 4;

  guint64 segment = read_ebml_size (file->head, &at);
  guint8 next[4];

  if (segment && read_at (file, at + segment, next, sizeof next) &&
      memcmp (next, file->head, sizeof next) == 0)
    file->joined_at = at + segment;
  return segment ? at + segment : 0;
}

/* Goes through the boxes of ISO/IEC 14496-12, and returns where they end or stop making sense. Some
 * phones append data of their own, which may look like a box of any type but the essential ones.
 * A stream in fragments may repeat its header. */
static guint64
get_mp4_size (File *file)
{
  static const char *const essential[] = { "moov", "mdat", "moof", NULL };
  gboolean has_movie = FALSE, has_fragments = FALSE;
  guint8 header[16];
  guint64 start = 0;

  for (guint64 end; read_at (file, start, header, 8); start = end) {
    const char type[] = { (char) header[4], (char) header[5], (char) header[6], (char) header[7],
      0 };
    gboolean is_essential = g_strv_contains (essential, type);
    guint64 size = GST_READ_UINT32_BE (header);

    if (size == 1 && read_at (file, start, header, 16))
      size = GST_READ_UINT64_BE (header + 8);
    else if (size == 0 && is_essential)
      size = file->size - start;
    if (size < 8 || !g_uint64_checked_add (&end, start, size) ||
        (end > file->size && !is_essential))
      break;
    if (g_str_equal (type, "ftyp") && has_movie && !has_fragments) {
      file->joined_at = start;
      break;
    }
    has_movie |= g_str_equal (type, "moov");
    has_fragments |= g_str_equal (type, "moof");
  }
  file->broken_at = has_fragments && start < file->size ? start : 0;
  return start;
}

/* The header and the data are followed by optional indexes. One written to a pipe has no size. */
static guint64
get_asf_size (File *file)
{
  enum { GUID = 16, EMPTY_DATA = 50 };
  guint8 header[GUID + 8];
  guint64 end = 0, data_end = 0;

  for (int i = 0; read_at (file, end, header, sizeof header); i++) {
    guint64 size = GST_READ_UINT64_LE (header + GUID);

    if (i > 0 && memcmp (header, file->head, GUID) == 0) {
      file->joined_at = end;
      break;
    }
    if (size <= (i == 1 ? EMPTY_DATA : sizeof header) || !g_uint64_checked_add (&end, end, size))
      break;
    data_end = i == 1 ? end : data_end;
  }
  return data_end;
}

/* Editors leave a stale size in its metadata, so only one that fits counts. */
static guint64
get_flv_size (File *file)
{
  enum { AUDIO = 8, VIDEO = 9, SCRIPT = 18, TAG_FRAME = 15 };
  static const char key[] = "\010filesize"; /* its zero stands for the value's type, a double */
  const guint8 *stated = memmem (file->head, HEAD_SIZE - sizeof (double), key, sizeof key);
  guint64 end = GST_READ_UINT32_BE (file->head + 5) + (guint64) 4;
  guint8 header[4] = { 0 };

  if (stated && GST_READ_DOUBLE_BE (stated + sizeof key) == (double) file->size)
    return file->size;
  while (read_at (file, end, header, sizeof header) &&
      (*header == AUDIO || *header == VIDEO || *header == SCRIPT))
    end += TAG_FRAME + GST_READ_UINT24_BE (header + 1);
  file->joined_at = memcmp (header, file->head, sizeof header) == 0 ? end : 0;
  return 0;
}

/* Past a gigabyte, an AVI file is several RIFF chunks. One written to a pipe has no size. */
static guint64
get_avi_size (File *file)
{
  guint8 header[8];
  guint64 end = 0;

  while (read_at (file, end, header, sizeof header) && memcmp (header, "RIFF", 4) == 0 &&
      GST_READ_UINT32_LE (header + 4) != G_MAXUINT32)
    end += sizeof header + GST_READ_UINT32_LE (header + 4);
  return end;
}

static guint64
get_png_size (File *file)
{
  enum { SIGNATURE = 8, CHUNK_FRAME = 12 };
  guint8 header[8];
  guint64 end = SIGNATURE;

  while (read_at (file, end, header, sizeof header) && memcmp (header + 4, "IEND", 4) != 0)
    end += CHUNK_FRAME + (guint64) GST_READ_UINT32_BE (header);
  return end + CHUNK_FRAME;
}

static guint
get_gif_palette_size (guint8 flags)
{
  return flags & 0x80 ? 6U << (flags & 7) : 0;
}

/* Many whole files lack the trailer, so only a cut inside a block counts. */
static guint64
get_gif_size (File *file)
{
  enum { HEADER = 13, EXTENSION = 0x21, IMAGE = 0x2c };
  guint64 end = HEADER + get_gif_palette_size (file->head[10]);
  guint8 type, flags, length;

  while (read_at (file, end, &type, 1) && (type == EXTENSION || type == IMAGE)) {
    if (type == IMAGE && read_at (file, end + 9, &flags, 1))
      end += get_gif_palette_size (flags);
    end += type == IMAGE ? 11 : 2;
    while (read_at (file, end++, &length, 1) && length > 0)
      end += length;
  }
  /* Zeros end a block too, and some versions of the demuxer then stop without a word. */
  if (read_at (file, end, &type, 1) && type == 0 && read_at (file, file->size - 1, &type, 1) &&
      type == 0)
    return file->size + 1;
  return end;
}

/* Its decoder takes zeros for pixels. A camera's stream may start the next picture without ending
 * the first. */
static guint64
get_jpeg_size (File *file)
{
  enum { FIRST_SEGMENT = 0xc0, FIRST_RESTART = 0xd0, START = 0xd8, END = 0xd9, MARK = 0xff };
  guint8 block[HEAD_SIZE], length[2];
  guint64 at = 2;

  for (ssize_t count; (count = pread (file->fd, block, sizeof block, (off_t) at)) >= 2;) {
    const guint8 *mark = memchr (block, MARK, count - 1);
    guint8 type = mark ? mark[1] : 0;

    at += mark ? mark - block + 1 : count - 1;
    if (type == START || type == END)
      return at + 1;
    if (type >= FIRST_SEGMENT && type != MARK && (type < FIRST_RESTART || type > END) &&
        read_at (file, at + 1, length, sizeof length))
      at += 1 + GST_READ_UINT16_BE (length);
  }
  return file->size + 2;
}

/* Taggers append data of their own, but only after a page that ends its stream. */
static guint64
get_ogg_size (File *file)
{
  enum { HEADER = 27, FLAGS = 5, ENDS_STREAM = 4 };
  gboolean has_ended = FALSE;
  guint8 header[HEADER], lengths[G_MAXUINT8];
  guint64 end = 0;

  while (read_at (file, end, header, HEADER) && memcmp (header, "OggS", 4) == 0) {
    guint count = header[HEADER - 1];
    gboolean is_read = read_at (file, end + HEADER, lengths, count);

    has_ended = header[FLAGS] & ENDS_STREAM;
    end += HEADER + count;
    for (guint i = 0; is_read && i < count; i++)
      end += lengths[i];
  }
  file->broken_at = end < file->size && !has_ended ? end : 0;
  return end;
}

/* Follows a program stream's packs and packets from @at, and returns where they end or stop making
 * sense. The @size bytes must be followed by enough zeros for a header. */
static guint64
walk_packs (const guint8 *bytes, gsize size, gsize at)
{
  enum { END = 0xb9, PACK = 0xba, HEADER = 6, MPEG1_PACK = 12, MPEG2_PACK = 14 };

  while (at < size && memcmp (bytes + at, "\0\0\1", MIN (size - at, 3)) == 0 &&
      (at + 3 >= size || bytes[at + 3] >= END)) {
    if (bytes[at + 3] == END)
      at += 4;
    else if (bytes[at + 3] != PACK)
      at += HEADER + GST_READ_UINT16_BE (bytes + at + 4);
    else if (bytes[at + 4] >> 6 == 1)
      at += MPEG2_PACK + (bytes[at + MPEG2_PACK - 1] & 7);
    else
      at += MPEG1_PACK;
  }
  return at;
}

/* A program stream says nothing of its length, so only its last packets are looked at. Sound may
 * hold bytes that look like a pack, so the earliest one that leads to the end counts. */
static guint64
get_program_stream_size (File *file)
{
  enum { TAIL = 1 << 17, LONGEST_HEADER = 14 };
  gsize size = MIN (file->size, TAIL);
  g_autofree guint8 *tail = g_malloc0 (size + LONGEST_HEADER);

  if (!read_at (file, file->size - size, tail, size))
    return 0;
  for (gsize at = 0; at + 4 <= size; at++) {
    gsize end = memcmp (tail + at, "\0\0\1\xba", 4) == 0 ? walk_packs (tail, size, at) : at;

    if (end >= size)
      return file->size - size + end;
    at = MAX (at + 1, end) - 1;
  }
  return 0;
}

/* A transport stream says nothing of its length, but its packets are all alike. */
static guint64
get_transport_stream_size (File *file)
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

/* Its demuxer fills half a frame up with the one before. Frames of every kind of DV are a multiple
 * of these sizes, for 50 and for 60 fields a second. */
static guint64
get_dv_size (File *file)
{
  enum { BLOCK = 80 };
  guint64 frame = file->head[3] & 0x80 ? 144000 : 120000;

  /* A camera's transport stream starts with a time, which may look like DV's first block. */
  if (memcmp (file->head + BLOCK, "\x3f\x07", 2) != 0)
    return get_transport_stream_size (file);
  return (file->size + frame - 1) / frame * frame;
}

#define BYTES(text) text, sizeof (text) - 1

static const struct {
  gsize offset;
  const char *signature;
  gsize length;
  guint64 (*get_size) (File *file);
} containers[] = {
  { 0, BYTES ("\x1a\x45\xdf\xa3"), get_matroska_size },
  { 0, BYTES ("RIFF"), get_avi_size },
  { 0, BYTES ("\x89PNG"), get_png_size },
  { 0, BYTES ("\xff\xd8\xff"), get_jpeg_size },
  { 0, BYTES ("GIF8"), get_gif_size },
  { 0, BYTES ("OggS"), get_ogg_size },
  { 0, BYTES ("\x30\x26\xb2\x75"), get_asf_size },
  { 0, BYTES ("FLV\1"), get_flv_size },
  { 4, BYTES ("ftyp"), get_mp4_size },
  { 4, BYTES ("moov"), get_mp4_size },
  { 4, BYTES ("mdat"), get_mp4_size },
  { 4, BYTES ("free"), get_mp4_size },
  { 4, BYTES ("wide"), get_mp4_size },
  { 0, BYTES ("\0\0\1\xba"), get_program_stream_size },
  { 0, BYTES ("\x1f\x07"), get_dv_size },
};

static gboolean
ends_in_zeros (const File *file)
{
  static const guint8 zeros[ZEROS_SIZE];
  guint8 tail[ZEROS_SIZE];

  return read_at (file, file->size - ZEROS_SIZE, tail, ZEROS_SIZE) &&
      memcmp (tail, zeros, ZEROS_SIZE) == 0;
}

ToolExtent
tool_extent_measure (const char *path)
{
  File file = { open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
  ToolExtent extent = { 0 };
  struct stat status;
  gsize i = 0;

  if (file.fd < 0)
    return extent;
  if (fstat (file.fd, &status) == 0 && S_ISREG (status.st_mode) &&
      pread (file.fd, file.head, HEAD_SIZE, 0) > 0) {
    extent.size = file.size = status.st_size;
    while (i < G_N_ELEMENTS (containers) &&
        memcmp (file.head + containers[i].offset, containers[i].signature, containers[i].length) !=
            0)
      i++;
    extent.declared = (i < G_N_ELEMENTS (containers) ? containers[i].get_size
                                                     : get_transport_stream_size) (&file);
    extent.broken_at = file.broken_at;
    extent.joined_at = file.joined_at;
    extent.ends_in_zeros = ends_in_zeros (&file);
  }
  close (file.fd);
  return extent;
}
