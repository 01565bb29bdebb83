/* Carries a buffer's timestamps, flags and metas over to the frame that was made of it. */
#pragma once

#include "import.h"

/* @info describes @output. */
void gst_cl_copy_metadata (
    GstBuffer *output, const GstVideoInfo *info, const GstCLImport *import, gboolean same_pixels);
