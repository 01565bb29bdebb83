/* Converts video to one format, size and orientation. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  GstVideoFormat format;
  GstVideoColorimetry colorimetry;
  /* With either, pixels are square, and the other follows from the display aspect ratio. With
   * both, black borders keep that ratio. With neither, the first frame's size stays. */
  int width, height;
  gboolean square_pixels;
  gboolean deinterlace;
  GstVideoOrientationMethod orientation; /* comes last */
} ToolPicture;

/* Returns a floating bin whose output is as @picture says, and of even size. The first frame
 * settles its shape, and frames of another are scaled to fit. Tiny pictures are enlarged, and alpha
 * is dropped. */
GstElement *tool_picture_new (const ToolPicture *picture, GError **error);
