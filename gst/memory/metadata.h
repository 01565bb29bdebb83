/* Carries a buffer's timestamps, flags and metas over to the frame that was made of it, and pointer
 * events back. */
#pragma once

#include "import.h"

#include "opencl/memory/transform.h"

/* @info describes @output, and @move says where the input's pixels are in it. If it has no format,
 * the output is no video, and gets no meta that is for video. */
void gst_cl_copy_metadata (GstBuffer *output, const GstVideoInfo *info, const GstCLImport *import,
    const OclTransform *move, gboolean same_pixels);

/* Whether that depends on @move, for an input in @buffer. */
gboolean gst_cl_buffer_has_positions (GstBuffer *buffer);

/* Copies and moves the regions of interest alone. */
void gst_cl_copy_regions (
    GstBuffer *output, const GstVideoInfo *info, GstBuffer *input, const OclTransform *move);

/* Takes the regions of interest of @output, but for the first @skipped, through @move. */
void gst_cl_move_regions (
    GstBuffer *output, const GstVideoInfo *info, const OclTransform *move, guint skipped);

/* Corrects the flags that @output got from an interlaced @import, if it has no fields now or they
 * have @swapped places. */
void gst_cl_update_field_flags (
    GstBuffer *output, const GstVideoInfo *info, const GstCLImport *import, gboolean swapped);

/* Takes over any upstream @event, and returns it with a pointer's position as it was before @move.
 */
GstEvent *gst_cl_move_pointer_back (GstEvent *event, const OclTransform *move);
