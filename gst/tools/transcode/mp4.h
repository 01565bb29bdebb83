/* Reads and writes the fields of MP4 and QuickTime files that GStreamer 1.22 does not. */
#pragma once

#include <gst/video/video.h>

/* Returns the size that the file's outermost boxes add up to, or 0 if it is no such file. */
guint64 tool_mp4_get_declared_size (int fd);

/* Returns FALSE unless @path is such a file, and has a track of that number with a plain matrix. */
gboolean tool_mp4_read_turn (const char *path, guint64 track_id, GstVideoOrientationMethod *turn);

/* Sets the creation time of the movie and its tracks. On failure, errno tells why. */
gboolean tool_mp4_write_date (int fd, GDateTime *date);
