/* Reads and writes the fields of MP4 and QuickTime files that GStreamer 1.22 does not.
 * ISO/IEC 14496-12 gives the boxes. */
#include "mp4.h"

#include <sys/stat.h>
#include <unistd.h>

#define SECONDS_FROM_1904_TO_1970 G_GINT64_CONSTANT (2082844800)

typedef struct {
  char type[5];
  guint64 body, end; /* offsets in the file */
} Box;

/* Returns FALSE if no box's header is at @offset. The box may end after @limit. */
static gboolean
read_box (int fd, guint64 offset, guint64 limit, Box *box)
{
  guint8 header[16] = { 0 };

  if (offset >= limit || pread (fd, header, sizeof header, (off_t) offset) < 8)
    return FALSE;
  for (int i = 0; i < 4; i++) {
    box->type[i] = (char) header[4 + i];
    if (!g_ascii_isprint (box->type[i]))
      return FALSE;
  }
  box->type[4] = '\0';

  guint64 size = GST_READ_UINT32_BE (header);
  box->body = offset + (size == 1 ? 16 : 8);
  if (size <= 1)
    size = size ? GST_READ_UINT64_BE (header + 8) : limit - offset;
  return g_uint64_checked_add (&box->end, offset, size) && box->end >= box->body;
}

/* Finds the next box of @type inside @parent, after *@box; set box->end to parent->body first. */
static gboolean
find_next (int fd, const Box *parent, const char *type, Box *box)
{
  while (read_box (fd, box->end, parent->end, box)) {
    if (g_str_equal (box->type, type))
      return TRUE;
  }
  return FALSE;
}

static gboolean
find_first (int fd, const Box *parent, const char *type, Box *box)
{
  box->end = parent->body;
  return find_next (fd, parent, type, box);
}

/* Gives the whole file as a box, if it starts like a movie. */
static gboolean
open_file (int fd, Box *file)
{
  static const char *const first_types[] = { "ftyp", "moov", "mdat", "free", "wide", NULL };
  struct stat status;
  Box first;

  if (fstat (fd, &status) != 0)
    return FALSE;
  *file = (Box){ .end = status.st_size };
  return read_box (fd, 0, file->end, &first) && g_strv_contains (first_types, first.type);
}

guint64
tool_mp4_get_declared_size (int fd)
{
  /* Some phones append data of their own, which may look like a box of any other type. */
  static const char *const essential[] = { "moov", "mdat", "moof", NULL };
  Box file, box = { 0 };

  if (!open_file (fd, &file))
    return 0;
  while (read_box (fd, box.end, file.end, &box)) {
    if (box.end > file.end && g_strv_contains (essential, box.type))
      return box.end;
  }
  return file.end;
}

static int
read_sign (const guint8 *number)
{
  gint32 value = (gint32) GST_READ_UINT32_BE (number);

  return (value > 0) - (value < 0);
}

/* The matrix takes the point (x, y) to (ax + cy, bx + dy). */
static GstVideoOrientationMethod
read_matrix (const guint8 *matrix)
{
  static const int abcd[][4] = {
    [GST_VIDEO_ORIENTATION_90R] = { 0, 1, -1, 0 },
    [GST_VIDEO_ORIENTATION_180] = { -1, 0, 0, -1 },
    [GST_VIDEO_ORIENTATION_90L] = { 0, -1, 1, 0 },
    [GST_VIDEO_ORIENTATION_HORIZ] = { -1, 0, 0, 1 },
    [GST_VIDEO_ORIENTATION_VERT] = { 1, 0, 0, -1 },
    [GST_VIDEO_ORIENTATION_UL_LR] = { 0, 1, 1, 0 },
    [GST_VIDEO_ORIENTATION_UR_LL] = { 0, -1, -1, 0 },
  };
  const int found[] = { read_sign (matrix), read_sign (matrix + 4), read_sign (matrix + 12),
    read_sign (matrix + 16) };

  for (gsize i = 0; i < G_N_ELEMENTS (abcd); i++) {
    if (memcmp (abcd[i], found, sizeof found) == 0)
      return i;
  }
  return GST_VIDEO_ORIENTATION_IDENTITY;
}

typedef struct {
  guint64 offset;
  gboolean is_long; /* in version 1, times and durations have 8 bytes */
  guint8 bytes[72]; /* zeros after the file's end */
} Fields;

static gboolean
read_fields (int fd, const Box *parent, const char *type, Fields *fields)
{
  Box box;

  if (!find_first (fd, parent, type, &box))
    return FALSE;
  *fields = (Fields){ box.body };
  if (pread (fd, fields->bytes, sizeof fields->bytes, (off_t) box.body) <= 0)
    return FALSE;
  fields->is_long = fields->bytes[0] == 1;
  return TRUE;
}

/* From an mvhd or an mdhd. */
static ToolMp4Duration
read_duration (const Fields *header)
{
  gsize at = header->is_long ? 24 : 16;
  const guint8 *ticks = header->bytes + at;

  return (
      ToolMp4Duration){ header->is_long ? GST_READ_UINT64_BE (ticks) : GST_READ_UINT32_BE (ticks),
    GST_READ_UINT32_BE (ticks - 4), header->offset + at, header->is_long ? 8 : 4 };
}

static gboolean
read_track (int fd, const Box *trak, ToolMp4Track *track)
{
  Fields header, media_header, handler;
  Box media;

  if (!read_fields (fd, trak, "tkhd", &header) || !find_first (fd, trak, "mdia", &media) ||
      !read_fields (fd, &media, "mdhd", &media_header) ||
      !read_fields (fd, &media, "hdlr", &handler))
    return FALSE;
  track->id = GST_READ_UINT32_BE (header.bytes + (header.is_long ? 20 : 12));
  track->turn = read_matrix (header.bytes + (header.is_long ? 52 : 40));
  track->handler = GST_READ_UINT32_LE (handler.bytes + 8);
  track->duration = read_duration (&media_header);
  return TRUE;
}

GArray *
tool_mp4_read_tracks (int fd)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (ToolMp4Track));
  Box file, movie, trak;
  Fields header;

  if (!open_file (fd, &file) || !find_first (fd, &file, "moov", &movie) ||
      !read_fields (fd, &movie, "mvhd", &header))
    return tracks;
  for (trak.end = movie.body; find_next (fd, &movie, "trak", &trak);) {
    ToolMp4Track track = { .movie_duration = read_duration (&header) };

    if (read_track (fd, &trak, &track))
      g_array_append_val (tracks, track);
  }
  return tracks;
}

/* mvhd, tkhd and mdhd all start with a version, flags and the creation time. */
static gboolean
write_time (int fd, const Box *parent, const char *type, guint64 seconds)
{
  guint64 bytes = GUINT64_TO_BE (seconds);
  Fields header;

  if (!read_fields (fd, parent, type, &header))
    return FALSE;

  ssize_t size = header.is_long ? 8 : 4;
  return pwrite (fd, (guint8 *) &bytes + 8 - size, size, (off_t) header.offset + 4) == size;
}

gboolean
tool_mp4_write_date (int fd, GDateTime *date)
{
  guint64 seconds = MAX (0, g_date_time_to_unix (date) + SECONDS_FROM_1904_TO_1970);
  Box file, movie, track, media;

  if (!open_file (fd, &file) || !find_first (fd, &file, "moov", &movie) ||
      !write_time (fd, &movie, "mvhd", seconds))
    return FALSE;
  for (track.end = movie.body; find_next (fd, &movie, "trak", &track);) {
    if (!write_time (fd, &track, "tkhd", seconds) || !find_first (fd, &track, "mdia", &media) ||
        !write_time (fd, &media, "mdhd", seconds))
      return FALSE;
  }
  return TRUE;
}

gboolean
tool_mp4_drop_empty_tracks (int fd)
{
  Box file, movie, trak;
  ToolMp4Track track;

  if (!open_file (fd, &file) || !find_first (fd, &file, "moov", &movie))
    return FALSE;
  for (trak.end = movie.body; find_next (fd, &movie, "trak", &trak);) {
    if (read_track (fd, &trak, &track) && track.duration.ticks_per_second == 0 &&
        pwrite (fd, "free", 4, (off_t) trak.body - 4) != 4)
      return FALSE;
  }
  return TRUE;
}
