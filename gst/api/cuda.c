/* Copies a buffer into an application's CUDA memory, such as a PyTorch tensor. */
#include "gst/memory/memory.h"

#include "opencl/cuda/transfer.h"
#include "opencl/fusion/planner.h"

#include <gst/opencl/opencl.h>

static gboolean
upload (GstBuffer *buffer, guint64 pointer, GError **error)
{
  gboolean copied = FALSE;
  GstMapInfo map;

  if (gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    copied = ocl_cuda_upload (pointer, map.data, map.size);
    gst_buffer_unmap (buffer, &map);
  }
  if (!copied)
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The buffer could not be copied to 0x%" G_GINT64_MODIFIER
        "x. Give the address of CUDA memory.",
        pointer);
  return copied;
}

gboolean
gst_cl_buffer_copy_to_cuda (GstBuffer *buffer, guint64 pointer, gsize size, GError **error)
{
  g_autoptr (OclFrame) frame = NULL;
  OclBuffer *pixels;

  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);

  if (size != gst_buffer_get_size (buffer) || size == 0) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The buffer has %" G_GSIZE_FORMAT " bytes, and the CUDA memory %" G_GSIZE_FORMAT
        ". Give memory of the buffer's size.",
        gst_buffer_get_size (buffer), size);
    return FALSE;
  }
  if (gst_buffer_n_memory (buffer) == 1)
    frame = gst_cl_memory_recall_frame (gst_buffer_peek_memory (buffer, 0));
  if (!frame || ocl_frame_get_geometry (frame)->size_bytes != size)
    return upload (buffer, pointer, error);
  pixels = ocl_frame_realize (frame, error);
  if (pixels &&
      ocl_cuda_write (ocl_frame_get_context (frame),
          &(OclCudaRows){ pointer, size, 0, size, size, 1 }, 1, pixels))
    return TRUE;
  /* Reading reports a failed device, where a map would give zeros. */
  return pixels && ocl_buffer_read (pixels, error) && upload (buffer, pointer, error);
}
