/* What every element does to run on a device: start and stop, negotiate, and send frames on. */
#include "runner.h"

#include "format-watch.h"

#include "gst/memory/metadata.h"
#include "gst/memory/pool.h"

static G_DEFINE_QUARK (gst_cl_runner, runner);

static GstPadProbeReturn
move_pointer (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstCLRunner *runner = data;
  g_autoptr (OclDeviceMove) device_move = NULL;
  OclTransform move;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_NAVIGATION)
    return GST_PAD_PROBE_OK;
  GST_OBJECT_LOCK (runner->sharing.element);
  move = runner->move;
  device_move = runner->device_move ? ocl_device_move_ref (runner->device_move) : NULL;
  GST_OBJECT_UNLOCK (runner->sharing.element);
  /* The streaming thread reports a device's failure. */
  if (device_move && !ocl_device_move_append (device_move, &move, NULL))
    return GST_PAD_PROBE_DROP;
  probe->data = gst_cl_move_pointer_back (probe->data, &move);
  return GST_PAD_PROBE_OK;
}

static void
set_move (GstCLRunner *runner, const OclTransform *move, OclDeviceMove *device_move)
{
  g_autoptr (OclDeviceMove) earlier = NULL;

  GST_OBJECT_LOCK (runner->sharing.element);
  runner->move = *move;
  earlier = runner->device_move;
  runner->device_move = device_move ? ocl_device_move_ref (device_move) : NULL;
  GST_OBJECT_UNLOCK (runner->sharing.element);
}

void
gst_cl_runner_init (GstCLRunner *runner, gpointer element, GstPad *src_pad)
{
  runner->sharing.element = element;
  runner->src_pad = src_pad;
  runner->move = OCL_TRANSFORM_IDENTITY;
  gst_pad_add_probe (src_pad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, move_pointer, runner, NULL);
  gst_cl_watch_formats (element);
  g_object_set_qdata (element, runner_quark (), runner);
}

GstCLRunner *
gst_cl_runner_of (gpointer element)
{
  return g_object_get_qdata (element, runner_quark ());
}

static void
drop_pool (GstCLRunner *runner)
{
  if (runner->pool)
    gst_buffer_pool_set_active (runner->pool, FALSE);
  gst_clear_object (&runner->pool);
  g_clear_pointer (&runner->exporter, gst_cl_exporter_free);
  gst_clear_object (&runner->peer_pool);
  gst_clear_caps (&runner->foreign_caps);
}

/* Returns the link that it had. The lock is for gst_cl_runner_propose_allocation (). */
static GstCLElementLink *
swap_link (GstCLRunner *runner, GstCLElementLink *link)
{
  GstCLElementLink *earlier;

  GST_OBJECT_LOCK (runner->sharing.element);
  earlier = runner->link;
  runner->link = link;
  GST_OBJECT_UNLOCK (runner->sharing.element);
  return earlier;
}

void
gst_cl_runner_stop (GstCLRunner *runner)
{
  GstCLElementLink *link;

  ocl_client_close (&runner->client);
  g_clear_pointer (&runner->reporter, gst_cl_reporter_free);
  if (runner->config.info)
    gst_cl_config_stop (&runner->config);
  g_clear_pointer (&runner->chain, ocl_chain_free);
  set_move (runner, &OCL_TRANSFORM_IDENTITY, NULL);
  drop_pool (runner);
  for (guint i = 0; i < GST_CL_FRAMES_IN_FLIGHT; i++)
    g_clear_pointer (&runner->in_flight[i], ocl_event_unref);
  if ((link = swap_link (runner, NULL)))
    gst_cl_element_link_close (link);
  gst_cl_sharing_close (&runner->sharing);
}

static gboolean
is_stopping (gpointer runner)
{
  return GST_PAD_IS_FLUSHING (((const GstCLRunner *) runner)->src_pad);
}

GstFlowReturn
gst_cl_runner_fail (GstCLRunner *runner, const GError *error)
{
  gst_cl_element_link_fail (runner->link, error);
  return error->code == OCL_ERROR_CANCELLED ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;
}

void
gst_cl_runner_start (GstCLRunner *runner)
{
  runner->client = (OclClient){ is_stopping, runner };
  ocl_client_open (&runner->client);
  swap_link (runner, gst_cl_element_link_new (runner->sharing.element));
  runner->reporter = gst_cl_reporter_new (runner->sharing.element, runner->link);
  runner->chain = ocl_chain_new ();
}

gboolean
gst_cl_runner_open_device (GstCLRunner *runner)
{
  const GstCLConfig *config = &runner->config;
  g_autoptr (GError) error = NULL;

  /* An element that cannot run without code reports a mistake in it as it starts. */
  if (gst_cl_sharing_open (&runner->sharing, &error) &&
      (!config->live || config->info->describe || gst_cl_live_start (config->live, &error))) {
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
  if (gst_cl_format_read_caps (info, caps)) {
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

static void
forget_output (GstCLRunner *runner)
{
  /* Memory of the earlier caps' size would never be used again. */
  if (runner->pool)
    ocl_context_trim (runner->sharing.context);
  drop_pool (runner);
}

gboolean
gst_cl_runner_set_data_output (GstCLRunner *runner, const GstCLSide *side)
{
  g_autoptr (GError) error = NULL;

  if (!ocl_frame_check_size (runner->sharing.context, &side->geometry, &error)) {
    gst_cl_element_link_fail (runner->link, error);
    return FALSE;
  }
  runner->output_info = side->info;
  forget_output (runner);
  runner->pool = gst_cl_buffer_pool_new_for_data (
      runner->sharing.context, runner->link, side->caps, side->geometry.size_bytes);
  return runner->pool && gst_buffer_pool_set_active (runner->pool, TRUE);
}

gboolean
gst_cl_runner_set_output (GstCLRunner *runner, GstCaps *caps, gboolean in_system_memory)
{
  gst_cl_format_read_caps (&runner->output_info, caps);
  runner->promises_cl_memory =
      gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CL_CAPS_FEATURE_MEMORY);
  forget_output (runner);
  if (gst_cl_memory_kind_of_caps (caps))
    runner->foreign_caps = gst_caps_ref (caps);
  if (in_system_memory && !runner->promises_cl_memory) {
    GstStructure *config;

    runner->pool = gst_buffer_pool_new ();
    config = gst_buffer_pool_get_config (runner->pool);
    gst_buffer_pool_config_set_params (config, caps, runner->output_info.size, 0, 0);
    gst_buffer_pool_set_config (runner->pool, config);
  } else {
    runner->pool = gst_cl_buffer_pool_new (runner->sharing.context, runner->link, caps);
  }
  return runner->pool && gst_buffer_pool_set_active (runner->pool, TRUE);
}

gboolean
gst_cl_runner_propose_allocation (GstCLRunner *runner, GstQuery *query)
{
  g_autoptr (GstCLElementLink) link = NULL;
  g_autoptr (OclContext) context = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean wants_pool;
  GstVideoInfo info;
  GstCaps *caps;

  /* GStreamer hands a query even to a pad that is shut, so the element may be stopping. */
  GST_OBJECT_LOCK (runner->sharing.element);
  if (runner->link && runner->sharing.context) {
    link = gst_cl_element_link_ref (runner->link);
    context = ocl_context_ref (runner->sharing.context);
  }
  GST_OBJECT_UNLOCK (runner->sharing.element);
  gst_query_parse_allocation (query, &caps, &wants_pool);
  if (!link || !caps || !gst_cl_format_read_caps (&info, caps))
    return FALSE;
  if (wants_pool && !gst_cl_memory_kind_of_caps (caps))
    pool = gst_cl_buffer_pool_new (context, link, caps);
  /* At neutral settings upstream's own buffers go on, and a camera has only as many as it is told.
   */
  gst_query_add_allocation_pool (query, pool, info.size, runner->holds + runner->peer_holds, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

/* Results are in the runner's own pool or its exporter's, so the base class gets none. */
gboolean
gst_cl_runner_decide_allocation (GstCLRunner *runner, GstQuery *query)
{
  runner->peer_reads_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (runner->foreign_caps && !runner->exporter && gst_query_get_n_allocation_pools (query) > 0) {
    gst_clear_object (&runner->peer_pool);
    gst_query_parse_nth_allocation_pool (query, 0, &runner->peer_pool, NULL, NULL, NULL);
  }
  for (runner->peer_holds = 0; gst_query_get_n_allocation_pools (query) > 0;) {
    guint least;

    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &least, NULL);
    runner->peer_holds = MAX (runner->peer_holds, least);
    gst_query_remove_nth_allocation_pool (query, 0);
  }
  return TRUE;
}

gboolean
gst_cl_runner_can_pass (const GstCLRunner *runner, const GstCLImport *import)
{
  return !import->crops && !(import->copies && runner->promises_cl_memory) &&
      (!import->needs_video_meta || runner->peer_reads_video_meta);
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

gboolean
gst_cl_answer_position (GstQuery *query, GstClockTime position)
{
  GstFormat format;

  gst_query_parse_position (query, &format, NULL);
  if (format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (position))
    return FALSE;
  gst_query_set_position (query, format, (gint64) position);
  return TRUE;
}

/* The next element is looked at directly, since caps and queries pass through a tee or a queue. */
static gboolean
next_can_fuse (GstCLRunner *runner)
{
  g_autoptr (GstPad) peer = gst_cl_pad_get_real_peer (runner->src_pad);
  g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;
  GstCLRunner *next = element ? gst_cl_runner_of (element) : NULL;

  return next && next->fuses_input && gst_cl_sharing_uses (&next->sharing, runner->sharing.context);
}

/* Waits for the oldest frame in flight, or a fast source would queue work without end. */
static gboolean
bound_work (GstCLRunner *runner, GError **error)
{
  OclEvent **slot = &runner->in_flight[runner->launches++ % GST_CL_FRAMES_IN_FLIGHT];
  g_autoptr (OclEvent) oldest = *slot;

  *slot =
      ocl_queues_get_newest (ocl_context_get_queues (runner->sharing.context), OCL_QUEUE_COMPUTE);
  return ocl_queues_wait (ocl_context_get_queues (runner->sharing.context), oldest, error);
}

static gboolean
launch (GstCLRunner *runner, GstBuffer *buffer, GError **error)
{
  gboolean download =
      runner->config.info && runner->config.info->transfer == GST_CL_TRANSFER_DOWNLOAD;
  gboolean defers = !download && next_can_fuse (runner);

  for (guint i = 0; !defers && i < gst_buffer_n_memory (buffer); i++) {
    if (!gst_cl_memory_launch (gst_buffer_peek_memory (buffer, i), download, error))
      return FALSE;
  }
  return bound_work (runner, error);
}

/* Replaces *@buffer by a copy in the foreign memory that the output's caps name. */
static gboolean
copy_to_foreign (GstCLRunner *runner, GstBuffer **buffer, GError **error)
{
  g_autoptr (GstBuffer) ours = g_steal_pointer (buffer);

  if (!runner->exporter)
    runner->exporter = gst_cl_exporter_new (
        runner->sharing.element, runner->foreign_caps, runner->peer_pool, error);
  *buffer = runner->exporter ? gst_cl_exporter_copy (runner->exporter, ours, error) : NULL;
  return *buffer != NULL;
}

/* The filter's regions are those of its own frame, whose pixels later filters may have moved. */
static void
attach (GstCLRunner *runner, const GstCLOutput *output, guint filter, GstBuffer *buffer)
{
  guint earlier = gst_buffer_get_n_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  OclTransform move = OCL_TRANSFORM_IDENTITY;

  output->snapshots[filter]->info->attach (buffer, &output->outcomes[filter]);
  for (guint i = filter + 1; i < output->count; i++)
    move = ocl_transform_chain (move, output->outcomes[i].move);
  gst_cl_move_regions (buffer, &runner->output_info, &move, earlier);
}

/* Gives @move from the source to the output, as far as the source's metas need it. */
static gboolean
follow_moves (GstCLRunner *runner, const GstCLOutput *output, OclTransform *move, GError **error)
{
  OclDeviceMove *device_move = NULL;

  *move = OCL_TRANSFORM_IDENTITY;
  for (guint i = 0; i < output->count; i++) {
    device_move = output->outcomes[i].device_move;
    g_assert (!device_move || output->count == 1);
    if (move->n_lenses + output->outcomes[i].move.n_lenses > OCL_MAX_LENSES) {
      g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
          "One element can hold at most %d filters that correct a lens. Divide them between two.",
          OCL_MAX_LENSES);
      return FALSE;
    }
    *move = ocl_transform_chain (*move, output->outcomes[i].move);
  }
  set_move (runner, move, device_move);
  return !device_move || !gst_cl_buffer_has_positions (output->source->buffer) ||
      ocl_device_move_append (device_move, move, error);
}

GstBuffer *
gst_cl_runner_emit (GstCLRunner *runner, const GstCLOutput *output, GError **error)
{
  g_autoptr (GstBuffer) buffer = output->buffer;
  OclFrame *frame = buffer ? NULL : output->outcomes[output->count - 1].frame;
  gboolean swaps_fields = FALSE;
  OclTransform move;

  if (!follow_moves (runner, output, &move, error))
    return NULL;
  for (guint i = 0; i < output->count; i++)
    swaps_fields ^= output->outcomes[i].swaps_fields;
  if (!buffer) {
    GstFlowReturn flow = gst_buffer_pool_acquire_buffer (
        runner->pool, &buffer, &(GstBufferPoolAcquireParams){ .flags = GST_CL_ACQUIRE_FLAG_EMPTY });

    g_assert (flow == GST_FLOW_OK); /* the pool is ours, active and unbounded */
    gst_cl_memory_set_frame (gst_buffer_peek_memory (buffer, 0), frame);
  }
  if (runner->foreign_caps &&
      gst_cl_memory_kind_of_buffer (buffer) != gst_cl_memory_kind_of_caps (runner->foreign_caps) &&
      !copy_to_foreign (runner, &buffer, error))
    return NULL;
  if (buffer != output->source->buffer) {
    gst_cl_copy_metadata (buffer, &runner->output_info, output->source, &move,
        frame && frame == output->source->frame);
    gst_cl_update_field_flags (buffer, &runner->output_info, output->source, swaps_fields);
  }
  if (output->times) {
    GST_BUFFER_PTS (buffer) = output->times[0];
    GST_BUFFER_DURATION (buffer) = output->times[1];
    GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  }
  for (guint i = 0; i < output->count; i++) {
    const GstCLFilterInfo *info = output->snapshots[i]->info;

    if (info->attach)
      attach (runner, output, i, buffer);
    if (!output->repeats &&
        !gst_cl_reporter_add (runner->reporter, info->report, output->outcomes[i].products, buffer,
            output->segment, error))
      return NULL;
  }
  return output->launched || launch (runner, buffer, error) ? g_steal_pointer (&buffer) : NULL;
}

gboolean
gst_cl_runner_finish (GstCLRunner *runner)
{
  g_autoptr (GError) error = NULL;

  gst_cl_reporter_drain (runner->reporter);
  if (!ocl_queues_finish (ocl_context_get_queues (runner->sharing.context), &error))
    gst_cl_element_link_fail (runner->link, error);
  return !gst_cl_element_link_has_failed (runner->link);
}
