/* Reads and writes the fields of MP4 and QuickTime files that GStreamer 1.22 does not. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  guint64 ticks;
  guint32 ticks_per_second;
  guint64 offset; /* of `ticks` in the file, big-endian */
  guint size;     /* 4 or 8 bytes */
} ToolMp4Duration;

typedef struct {
  guint32 id;
  guint32 handler; /* a fourcc, such as "soun" */
  GstVideoOrientationMethod turn;
  ToolMp4Duration duration, movie_duration;
} ToolMp4Track;

/* Returns the size that the file's outermost boxes add up to, or 0 if it is no such file. */
guint64 tool_mp4_get_declared_size (int fd);

/* Returns an array of ToolMp4Track, which is empty if it is no such file. */
GArray *tool_mp4_read_tracks (int fd);

/* These mend a file that a muxer has finished. On failure, errno tells why. */

/* The muxers leave a track that had no data half made, and players then refuse the whole file. */
gboolean tool_mp4_drop_empty_tracks (int fd);

/* The muxers give the movie and its tracks the present time. */
gboolean tool_mp4_write_date (int fd, GDateTime *date);
