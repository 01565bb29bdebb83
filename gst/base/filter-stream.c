/* What a filter does with one buffer: describe its work, and wrap the outcome. */
#include "filter.h"

#include "gst/memory/history-meta.h"
#include "gst/memory/metadata.h"

static gboolean
fill (gpointer import, GError **error)
{
  return gst_cl_import_fill (import, TRUE, error);
}

static gboolean
describe (GstCLFilter *self, GstCLImport *import, OclOutcome *outcome, GError **error)
{
  g_autoptr (GstCLSnapshot) snapshot = gst_cl_filter_take_snapshot (
      self, import->buffer, &self->parent.segment, import->interlaced, error);
  OclChainInput input = { import->frame, fill, import,
    .past = gst_cl_history_meta_get (import->buffer, import->frame) };

  return snapshot && gst_cl_snapshot_describe (snapshot, self->chain, &input, outcome, error);
}

/* Whether downstream can have the very buffer that came in, if its pixels are the result. */
static gboolean
can_pass (const GstCLFilter *self, const GstCLImport *import)
{
  const GstCLFilterInfo *info = GST_CL_FILTER_GET_INFO (self);

  return info->transfer != GST_CL_TRANSFER_UPLOAD && !info->attach && !import->crops &&
      !(import->copies && self->promises_cl_memory) &&
      (!import->needs_video_meta || self->peer_reads_video_meta);
}

static gboolean
start_upload (OclFrame *frame, GError **error)
{
  OclBuffer *buffer = ocl_frame_realize (frame, error);

  return buffer && ocl_buffer_start_upload (buffer, error);
}

GstBuffer *
gst_cl_filter_process (GstCLFilter *self, GstBuffer *input, GError **error)
{
  const GstCLFilterInfo *info = GST_CL_FILTER_GET_INFO (self);
  gboolean uploads = info->transfer == GST_CL_TRANSFER_UPLOAD, passes;
  GstCLRunner *runner = &self->runner;
  g_auto (GstCLImport) import = { NULL };
  g_auto (OclOutcome) outcome = { NULL };
  g_autoptr (GstBuffer) output = NULL;

  if (GST_BUFFER_FLAG_IS_SET (input, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (input) == 0)
    return gst_buffer_ref (input);
  if (!gst_cl_import_begin (&import, runner->sharing.context, &self->from.info, input, error) ||
      !describe (self, &import, &outcome, error))
    return NULL;

  passes = outcome.frame == import.frame && can_pass (self, &import);
  if ((!passes || outcome.reads_input) &&
      !gst_cl_import_fill (&import, uploads || outcome.reads_input, error))
    return NULL;
  if (uploads && !start_upload (outcome.frame, error))
    return NULL;

  output = passes ? gst_buffer_ref (input) : gst_cl_runner_wrap (runner, outcome.frame);
  if (!passes)
    gst_cl_copy_metadata (output, &self->to.info, &import, outcome.frame == import.frame);
  if (info->attach)
    info->attach (output, &outcome);

  if (!gst_cl_reporter_add (
          runner->reporter, info->report, outcome.products, input, &self->parent.segment, error) ||
      !gst_cl_runner_launch (runner, GST_BASE_TRANSFORM_SRC_PAD (self), output,
          info->transfer == GST_CL_TRANSFER_DOWNLOAD, error))
    return NULL;
  return g_steal_pointer (&output);
}
