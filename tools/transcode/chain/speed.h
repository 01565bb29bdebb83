/* Times filters on their own, with no decoder or encoder competing for the machine. */
#pragma once

#include "tools/transcode/monitor.h"

#include <gst/gst.h>

typedef struct {
  int width, height;
  double frames_per_second; /* from ordinary memory, through the filters, back to the host */
  double kernel_ms;         /* the device's own time per frame, without transfers */
} ToolSpeed;

/* Returns a copy in ordinary memory. A frame on the device would keep its context open, whose
 * kernels are not timed. */
GstSample *tool_speed_copy_frame (GstSample *frame, GError **error);

/* Runs @frame, which is such a copy, through @filters, a description, over and over for half a
 * second. No other pipeline may be using the device. */
gboolean tool_speed_measure (const char *filters, GstSample *frame, const ToolMonitor *monitor,
    ToolSpeed *speed, GError **error);
