/* Reads and writes the fields of MP4 and QuickTime files that GStreamer 1.22 does not.
 * ISO/IEC 14496-12 gives the boxes. */
#include "mp4.h"

#include <fcntl.h>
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
static gboolean
read_matrix (const guint8 *matrix, GstVideoOrientationMethod *turn)
{
  static const int abcd[][4] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { 1, 0, 0, 1 },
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
    if (memcmp (abcd[i], found, sizeof found) == 0) {
      *turn = i;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
read_turn (int fd, guint64 track_id, GstVideoOrientationMethod *turn)
{
  Box file, movie, track, header;
  guint8 fields[72];

  if (!open_file (fd, &file) || !find_first (fd, &file, "moov", &movie))
    return FALSE;
  for (track.end = movie.body; find_next (fd, &movie, "trak", &track);) {
    if (!find_first (fd, &track, "tkhd", &header) ||
        pread (fd, fields, sizeof fields, (off_t) header.body) != sizeof fields)
      continue;

    gboolean has_long_times = fields[0] == 1;
    if (GST_READ_UINT32_BE (fields + (has_long_times ? 20 : 12)) == track_id)
      return read_matrix (fields + (has_long_times ? 52 : 40), turn);
  }
  return FALSE;
}

gboolean
tool_mp4_read_turn (const char *path, guint64 track_id, GstVideoOrientationMethod *turn)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return FALSE;

  /* The movie has a matrix too, which a tag has taken into account. */
  gboolean found = read_turn (fd, track_id, turn) && *turn != GST_VIDEO_ORIENTATION_IDENTITY;
  close (fd);
  return found;
}

/* mvhd, tkhd and mdhd all start with a version, flags and the creation time. */
static gboolean
write_time (int fd, const Box *parent, const char *type, guint64 seconds)
{
  guint64 bytes = GUINT64_TO_BE (seconds);
  guint8 version;
  Box box;

  if (!find_first (fd, parent, type, &box) || pread (fd, &version, 1, (off_t) box.body) != 1)
    return FALSE;

  ssize_t size = version == 1 ? 8 : 4;
  return pwrite (fd, (guint8 *) &bytes + 8 - size, size, (off_t) box.body + 4) == size;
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
