/* Converts a single frame between two caps, for an element that does not usually convert. */
#pragma once

#include "conversion.h"

/* Returns @frame stretched over all of @to, whose interlacing is that of @from. */
OclFrame *gst_cl_convert_frame (
    OclFrame *frame, const GstCLSide *from, const GstCLSide *to, GError **error);
