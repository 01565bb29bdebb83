/* Gives frames to downstream in another API's memory. For the streaming thread. */
#pragma once

#include "memory.h"

#include "gst/foreign/kind.h"

typedef struct _GstCLExporter GstCLExporter;

/* Takes over the fixed output @caps. Returns them in the memory that the peer of @pad likes best,
 * if that is a kind that we give: an encoder would otherwise get frames through the host. */
GstCaps *gst_cl_export_choose_memory (GstPad *pad, GstCaps *caps);

/* For @caps of a kind that we give. @offered is downstream's pool, or NULL. */
GstCLExporter *gst_cl_exporter_new (
    GstElement *element, GstCaps *caps, GstBufferPool *offered, GError **error);
void gst_cl_exporter_free (GstCLExporter *exporter);

/* Returns a buffer with the picture of @input, and nothing else of it. Waits for the device. */
GstBuffer *gst_cl_exporter_copy (GstCLExporter *exporter, GstBuffer *input, GError **error);
