/* What a filter does with one buffer: describe its work, and wrap the outcome. */
#include "filter-stream.h"

#include "gst/memory/history-meta.h"

#include "opencl/fusion/planner.h"

static gboolean
fill (gpointer import, GError **error)
{
  return gst_cl_import_fill (import, TRUE, error);
}

static gboolean
start_upload (OclFrame *frame, GError **error)
{
  OclBuffer *buffer = ocl_frame_realize (frame, error);

  return buffer && ocl_buffer_start_upload (buffer, error);
}

static gboolean
drop_overlays (GstBuffer *buffer, GstMeta **meta, gpointer unused)
{
  if ((*meta)->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

GstBuffer *
gst_cl_filter_process (
    GstCLRunner *runner, GstBuffer *input, const GstSegment *segment, GError **error)
{
  GstCLConfig *config = &runner->config;
  gboolean uploads = config->info->transfer == GST_CL_TRANSFER_UPLOAD, passes;
  g_auto (GstCLImport) import = { NULL };
  g_autoptr (GstCLSnapshot) snapshot = NULL;
  g_auto (OclOutcome) outcome = { NULL };
  g_autoptr (OclClient) client = ocl_client_enter (&runner->client);
  gboolean has_overlays =
      config->info->takes_overlays && gst_buffer_get_video_overlay_composition_meta (input);
  OclChainInput chain_input;
  GstBuffer *output;

  if (gst_cl_buffer_is_empty_gap (input))
    return gst_buffer_ref (input);
  if (!gst_cl_import_begin (&import, runner->sharing.context, &config->from.info, input, error))
    return NULL;
  chain_input = (OclChainInput){ import.frame, fill, &import,
    .carrier = has_overlays ? input : NULL, .past = gst_cl_history_meta_get_for (&import) };
  snapshot = gst_cl_config_take_snapshot (
      config, GST_BUFFER_PTS (input), segment, runner->chain, &chain_input, error);
  if (!snapshot ||
      !gst_cl_snapshot_describe (snapshot, runner->chain, &chain_input, &outcome, error))
    return NULL;

  /* An observer has to see the next filter fuse with this very frame. */
  passes = outcome.frame == import.frame && !uploads && !config->info->attach && !has_overlays &&
      !snapshot->observer && gst_cl_runner_can_pass (runner, &import);
  if ((!passes || outcome.reads_input) &&
      !gst_cl_import_fill (&import, uploads || outcome.reads_input, error))
    return NULL;
  if (uploads && !start_upload (outcome.frame, error))
    return NULL;
  output = gst_cl_runner_emit (runner,
      &(GstCLOutput){ &import, segment, .count = 1, &snapshot, &outcome,
          passes ? gst_buffer_ref (input) : NULL },
      error);
  if (output && has_overlays)
    gst_buffer_foreach_meta (output, drop_overlays, NULL);
  return output;
}
