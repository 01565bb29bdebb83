/* What every element does to run on a device: start and stop, negotiate, and send frames on. */
#include "runner.h"

#include "filter.h"
#include "gst/memory/pool.h"

static void
drop_pool (GstCLRunner *runner)
{
  if (runner->pool)
    gst_buffer_pool_set_active (runner->pool, FALSE);
  gst_clear_object (&runner->pool);
}

void
gst_cl_runner_stop (GstCLRunner *runner)
{
  g_clear_pointer (&runner->reporter, gst_cl_reporter_free);
  drop_pool (runner);
  for (guint i = 0; i < GST_CL_FRAMES_IN_FLIGHT; i++)
    g_clear_pointer (&runner->in_flight[i], ocl_event_unref);
  g_clear_pointer (&runner->link, gst_cl_element_link_close);
  gst_cl_sharing_close (&runner->sharing);
}

gboolean
gst_cl_runner_start (GstCLRunner *runner)
{
  g_autoptr (GError) error = NULL;

  runner->link = gst_cl_element_link_new (runner->sharing.element);
  runner->reporter = gst_cl_reporter_new (runner->sharing.element, runner->link);
  if (gst_cl_sharing_open (&runner->sharing, &error)) {
    gst_cl_element_link_set_device (
        runner->link, ocl_context_get_device (runner->sharing.context)->name);
    return TRUE;
  }
  gst_cl_element_link_fail (runner->link, error);
  gst_cl_runner_stop (runner);
  return FALSE;
}

static gboolean
read_caps (GstCLRunner *runner, GstCaps *caps, GstVideoInfo *info, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  g_autofree char *text = NULL;
  OclGeometry geometry = { .size_bytes = 0 };

  gst_video_info_init (info);
  if (gst_video_info_from_caps (info, caps)) {
    geometry = gst_cl_format_get_geometry (info, FALSE);
    if (!ocl_frame_check_size (runner->sharing.context, &geometry, error))
      return FALSE;
    if (info->interlace_mode != GST_VIDEO_INTERLACE_MODE_FIELDS &&
        info->interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE)
      return TRUE;
  } else if (gst_structure_get (fields, "width", G_TYPE_INT, &geometry.width, "height", G_TYPE_INT,
                 &geometry.height, NULL) &&
      info->finfo) {
    /* GStreamer gives no layout for a frame of 4 GiB or more. */
    for (guint c = 0; c < info->finfo->n_components; c++)
      geometry.size_bytes +=
          (guint64) geometry.width * geometry.height * (info->finfo->depth[c] > 8 ? 2 : 1) >>
          (info->finfo->w_sub[c] + info->finfo->h_sub[c]);
    if (!ocl_frame_check_size (runner->sharing.context, &geometry, error))
      return FALSE;
  }
  text = gst_caps_to_string (caps);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "These caps do not describe whole frames: %s. Give a format, a width and a height, and put "
      "deinterlace or interlace before separate fields.",
      text);
  return FALSE;
}

gboolean
gst_cl_runner_read_caps (GstCLRunner *runner, GstCaps *caps, GstVideoInfo *info)
{
  g_autoptr (GError) error = NULL;

  if (!read_caps (runner, caps, info, &error))
    gst_cl_element_link_fail (runner->link, error);
  return !error;
}

gboolean
gst_cl_runner_set_output (GstCLRunner *runner, GstCaps *caps)
{
  /* The frames of the earlier caps have left their memory behind. */
  if (runner->pool)
    ocl_context_trim (runner->sharing.context);
  drop_pool (runner);
  runner->pool = gst_cl_buffer_pool_new (runner->sharing.context, runner->link, caps);
  return runner->pool && gst_buffer_pool_set_active (runner->pool, TRUE);
}

gboolean
gst_cl_runner_propose_allocation (GstCLRunner *runner, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean wants_pool;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &wants_pool);
  if (!runner->link || !caps || !gst_video_info_from_caps (&info, caps))
    return FALSE;
  if (wants_pool)
    pool = gst_cl_buffer_pool_new (runner->sharing.context, runner->link, caps);
  gst_query_add_allocation_pool (query, pool, info.size, 0, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

GstBuffer *
gst_cl_runner_wrap (GstCLRunner *runner, OclFrame *frame)
{
  GstBuffer *buffer = NULL;
  GstFlowReturn flow = gst_buffer_pool_acquire_buffer (runner->pool, &buffer, NULL);

  g_assert (flow == GST_FLOW_OK); /* the pool is ours, active and unbounded */
  gst_cl_memory_set_frame (gst_buffer_peek_memory (buffer, 0), frame);
  return buffer;
}

GstPad *
gst_cl_pad_get_real_peer (GstPad *pad)
{
  GstPad *peer = gst_pad_get_peer (pad);

  while (peer && GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstPad) outer = peer;
    g_autoptr (GstPad) inner = GST_PAD (gst_proxy_pad_get_internal (GST_PROXY_PAD (outer)));

    peer = inner ? gst_pad_get_peer (inner) : NULL;
  }
  return peer;
}

/* Only the next element itself can tell: caps and queries pass through a tee or a queue. */
static gboolean
next_can_fuse (GstCLRunner *runner, GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_cl_pad_get_real_peer (pad);
  g_autoptr (GstElement) next = peer ? gst_pad_get_parent_element (peer) : NULL;

  return next && GST_CL_IS_FILTER (next) &&
      gst_cl_sharing_uses (&GST_CL_FILTER (next)->runner.sharing, runner->sharing.context);
}

/* Keeps a source that nothing slows from queueing work without end. */
static gboolean
bound_work (GstCLRunner *runner, GError **error)
{
  OclEvent **slot = &runner->in_flight[runner->launches++ % GST_CL_FRAMES_IN_FLIGHT];
  g_autoptr (OclEvent) oldest = *slot;

  *slot =
      ocl_queues_get_newest (ocl_context_get_queues (runner->sharing.context), OCL_QUEUE_COMPUTE);
  return ocl_queues_wait (ocl_context_get_queues (runner->sharing.context), oldest, error);
}

gboolean
gst_cl_runner_launch (
    GstCLRunner *runner, GstPad *pad, GstBuffer *buffer, gboolean download, GError **error)
{
  gboolean leaves_it = !download && next_can_fuse (runner, pad);

  for (guint i = 0; !leaves_it && i < gst_buffer_n_memory (buffer); i++) {
    if (!gst_cl_memory_launch (gst_buffer_peek_memory (buffer, i), download, error))
      return FALSE;
  }
  return bound_work (runner, error);
}

gboolean
gst_cl_runner_finish (GstCLRunner *runner)
{
  g_autoptr (GError) error = NULL;

  gst_cl_reporter_drain (runner->reporter);
  if (!ocl_queues_finish (ocl_context_get_queues (runner->sharing.context), &error))
    gst_cl_element_link_fail (runner->link, error);
  return !error;
}
