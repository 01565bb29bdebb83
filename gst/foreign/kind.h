/* Other APIs' device memory, as a table of kinds. Frames of any kind come in and, where no faster
 * way works, are mapped and copied like those in plain memory. Thread-safe. */
#pragma once

#include "opencl/memory/buffer.h"

#include <gst/video/video.h>

/* Rows of one plane of a foreign frame, and where they lie in one of our buffers. */
typedef struct {
  guint plane;
  gsize first_row, first_byte;
  gsize offset, stride;
  gsize row_bytes, rows;
} GstCLRows;

enum { GST_CL_MAX_ROWS = 2 * GST_VIDEO_MAX_PLANES };

typedef struct {
  const char *feature;
  const char *memory_type; /* of its GstMemory, if it has `read` */

  /* Optional: copy on the device, or return FALSE. See opencl/cuda/transfer.h. */
  gboolean (*read) (GstBuffer *buffer, const GstVideoInfo *info, const GstCLRows *rows, guint count,
      OclContext *context, OclBuffer *to, gboolean clears);
  gboolean (*write) (GstBuffer *buffer, const GstVideoInfo *info, const GstCLRows *rows,
      guint count, OclContext *context, OclBuffer *from);

  /* Optional, and then filters give this kind too: returns a pool for @element, with no
   * configuration, or NULL. @offered is downstream's, or NULL. */
  GstBufferPool *(*new_pool) (GstElement *element, GstBufferPool *offered);
} GstCLMemoryKind;

/* Best first, up to NULL. */
extern const GstCLMemoryKind *const gst_cl_memory_kinds[];

/* Both return NULL for plain memory and for ours. */
const GstCLMemoryKind *gst_cl_memory_kind_of_caps (const GstCaps *caps);
const GstCLMemoryKind *gst_cl_memory_kind_of_buffer (GstBuffer *buffer);
