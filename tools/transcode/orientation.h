/* What makes a picture upright. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  GstVideoOrientationMethod method;
  int degrees; /* clockwise, for a turn that is no multiple of 90; the method is then identity */
} ToolOrientation;
