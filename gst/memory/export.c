/* Gives frames to downstream in another API's memory. */
#include "export.h"

#include "format.h"

#include "opencl/fusion/planner.h"

struct _GstCLExporter {
  const GstCLMemoryKind *kind;
  GstBufferPool *pool;
  GstVideoInfo info;
};

GstCaps *
gst_cl_export_choose_memory (GstPad *pad, GstCaps *caps)
{
  g_autoptr (GstCaps) liked = gst_pad_peer_query_caps (pad, NULL);
  const GstCLMemoryKind *kind = gst_cl_memory_kind_of_caps (liked);
  g_autoptr (GstCaps) foreign = NULL;
  g_autoptr (GstCaps) ours = NULL;

  if (!kind || !kind->new_pool || gst_caps_is_empty (caps))
    return caps;
  foreign = gst_caps_copy (caps);
  ours = gst_pad_get_pad_template_caps (pad);
  gst_caps_set_features_simple (foreign, gst_caps_features_new_single (kind->feature));
  if (gst_caps_can_intersect (foreign, liked) && gst_caps_can_intersect (foreign, ours))
    gst_caps_replace (&caps, foreign);
  return caps;
}

static gboolean
configure (GstBufferPool *pool, GstCaps *caps, gsize size)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE);
}

GstCLExporter *
gst_cl_exporter_new (GstElement *element, GstCaps *caps, GstBufferPool *offered, GError **error)
{
  GstCLExporter exporter = { gst_cl_memory_kind_of_caps (caps) };

  gst_cl_format_read_caps (&exporter.info, caps);
  exporter.pool = exporter.kind->new_pool (element, offered);
  if (exporter.pool && configure (exporter.pool, caps, exporter.info.size))
    return g_memdup2 (&exporter, sizeof exporter);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "The next element asks for %s in %s, which cannot be allocated here. Install that API's "
      "driver and GStreamer plugin, or ask for another format or for plain video/x-raw.",
      GST_VIDEO_INFO_NAME (&exporter.info), exporter.kind->feature);
  gst_clear_object (&exporter.pool);
  return NULL;
}

void
gst_cl_exporter_free (GstCLExporter *exporter)
{
  gst_buffer_pool_set_active (exporter->pool, FALSE);
  gst_object_unref (exporter->pool);
  g_free (exporter);
}

static gboolean
copy_on_device (const GstCLExporter *exporter, GstBuffer *input, GstBuffer *output, GError **error)
{
  g_autoptr (OclFrame) frame = gst_buffer_n_memory (input) == 1
      ? gst_cl_memory_recall_frame (gst_buffer_peek_memory (input, 0))
      : NULL;
  OclBuffer *pixels = frame ? ocl_frame_realize (frame, error) : NULL;
  const OclGeometry *geometry = frame ? ocl_frame_get_geometry (frame) : NULL;
  GstCLRows rows[GST_VIDEO_MAX_PLANES];

  if (!pixels)
    return FALSE;
  for (guint p = 0; p < ocl_geometry_count_planes (geometry); p++)
    rows[p] =
        (GstCLRows){ p, 0, 0, geometry->planes[p].offset_bytes, geometry->planes[p].stride_bytes,
          ocl_format_get_row_bytes (&geometry->format, p, geometry->width),
          ocl_geometry_get_rows (geometry, ocl_format_get_coarsest (&geometry->format, p)) };
  return exporter->kind->write (output, &exporter->info, rows, ocl_geometry_count_planes (geometry),
      ocl_frame_get_context (frame), pixels);
}

static gboolean
copy_on_host (const GstCLExporter *exporter, GstBuffer *input, GstBuffer *output)
{
  GstVideoFrame from, to;
  gboolean copied = FALSE;

  if (!gst_video_frame_map (&from, &exporter->info, input, GST_MAP_READ))
    return FALSE;
  if (gst_video_frame_map (&to, &exporter->info, output, GST_MAP_WRITE)) {
    copied = gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return copied;
}

GstBuffer *
gst_cl_exporter_copy (GstCLExporter *exporter, GstBuffer *input, GError **error)
{
  g_autoptr (GstBuffer) output = NULL;
  g_autoptr (GError) problem = NULL;

  if (gst_buffer_pool_acquire_buffer (exporter->pool, &output, NULL) == GST_FLOW_OK &&
      (copy_on_device (exporter, input, output, &problem) ||
          (!problem && copy_on_host (exporter, input, output))))
    return g_steal_pointer (&output);
  if (problem)
    g_propagate_error (error, g_steal_pointer (&problem));
  else
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "A frame could not be put into %s. Free some of that device's memory, or ask for plain "
        "video/x-raw.",
        exporter->kind->feature);
  return NULL;
}
