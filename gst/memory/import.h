/* Makes a device frame of any video buffer: ours as it is, and others by a copy. */
#pragma once

#include "format.h"
#include "memory.h"

typedef struct {
  OclFrame *frame;
  gboolean interlaced;
  gboolean needs_video_meta; /* the buffer is not in the default layout */
  gboolean crops;            /* the frame is the buffer's crop rectangle */

  gboolean copies; /* the frame is not the buffer's own */
  GstBuffer *buffer;
  const GstVideoInfo *info;

  /* Private. */
  OclBuffer *unfilled;
  guint left, top;
  gboolean plane_spans_memories;
} GstCLImport;

/* Checks @buffer against @info, and sets the public fields of a zeroed @import. Reads no pixel, so
 * a filter with nothing to do copies nothing. @buffer and @info must outlast @import. */
gboolean gst_cl_import_begin (GstCLImport *import, OclContext *context, const GstVideoInfo *info,
    GstBuffer *buffer, GError **error);

/* Makes the frame a strip of the picture: as many rows as @geometry has, from the even @first_row.
 */
void gst_cl_import_narrow (GstCLImport *import, gint first_row, const OclGeometry *geometry);

/* Gives the frame its pixels, and starts their upload if @upload is set. After this the frame does
 * not depend on the buffer, and further calls do nothing. */
gboolean gst_cl_import_fill (GstCLImport *import, gboolean upload, GError **error);

void gst_cl_import_clear (GstCLImport *import);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLImport, gst_cl_import_clear)

/* Whether @buffer stands for a gap in the stream, and has no picture to import. */
gboolean gst_cl_buffer_is_empty_gap (GstBuffer *buffer);
