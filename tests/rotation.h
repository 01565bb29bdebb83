/* Marks a QuickTime or MP4 file as rotated, which GStreamer's muxers cannot do. */
#pragma once

/* Its first track is then to be shown after a quarter turn clockwise. */
void tag_quarter_turn (const char *path);
