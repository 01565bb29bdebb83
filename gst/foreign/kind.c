/* The table of other APIs' device memory. */
#include "kind.h"

#include "cuda.h"

/* A map of these gives the right pixels, or fails. Tiled dmabufs have a format of their own from
 * GStreamer 1.24 on, which filters do not take. VA comes before dmabuf so that a decoder which can
 * give either chooses the one that it can always map. */
const GstCLMemoryKind *const gst_cl_memory_kinds[] = {
  &gst_cl_cuda_kind,
  &(const GstCLMemoryKind){ "memory:GLMemory" },
  &(const GstCLMemoryKind){ "memory:VAMemory" },
  &(const GstCLMemoryKind){ "memory:DMABuf" },
  NULL,
};

const GstCLMemoryKind *
gst_cl_memory_kind_of_caps (const GstCaps *caps)
{
  const GstCapsFeatures *features =
      gst_caps_get_size (caps) > 0 ? gst_caps_get_features (caps, 0) : NULL;

  for (guint i = 0; features && !gst_caps_features_is_any (features) && gst_cl_memory_kinds[i];
       i++) {
    if (gst_caps_features_contains (features, gst_cl_memory_kinds[i]->feature))
      return gst_cl_memory_kinds[i];
  }
  return NULL;
}

const GstCLMemoryKind *
gst_cl_memory_kind_of_buffer (GstBuffer *buffer)
{
  for (guint i = 0; gst_buffer_n_memory (buffer) > 0 && gst_cl_memory_kinds[i]; i++) {
    const char *type = gst_cl_memory_kinds[i]->memory_type;

    if (type && gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), type))
      return gst_cl_memory_kinds[i];
  }
  return NULL;
}
