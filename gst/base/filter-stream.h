/* What a filter does with one buffer. */
#pragma once

#include "runner.h"

/* Returns the buffer to push for @input, which may be a new reference to @input. */
GstBuffer *gst_cl_filter_process (
    GstCLRunner *runner, GstBuffer *input, const GstSegment *segment, GError **error);
