/* The earlier frames that a video buffer carries, as buffers. */
#include "gst/memory/history-meta.h"
#include "gst/memory/memory.h"

#include <gst/opencl/opencl.h>

GstBuffer *
gst_cl_buffer_get_past (GstBuffer *buffer, guint age)
{
  g_autoptr (OclFrame) frame = NULL;
  const GPtrArray *past;
  GstMemory *memory;

  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  if (gst_buffer_n_memory (buffer) != 1)
    return NULL;
  memory = gst_buffer_peek_memory (buffer, 0);
  frame = gst_cl_memory_recall_frame (memory);
  past = frame ? gst_cl_history_meta_get (buffer, frame) : NULL;
  if (!past || age < 1 || age > past->len)
    return NULL;
  return gst_cl_buffer_new_from_frame (past->pdata[age - 1], memory);
}
