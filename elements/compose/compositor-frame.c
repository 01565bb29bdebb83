/* Makes one output of clcompositor: the background, and then a launch for each layer that shows. */
#include "compositor.h"

#include "gst/memory/metadata.h"

#include "opencl/ops/alpha.h"

#include "checker.cl.h"

#define FIELD_FLAGS (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF)

/* The largest block of chroma, in both fields. */
enum { BLOCK_PIXELS = 4 };

static void
paint_background (OclChain *chain, OclBuffer *canvas, int background)
{
  static const guint32 colours[] = { [BACKGROUND_CHECKER] = 0xff000000,
    [BACKGROUND_BLACK] = 0xff000000,
    [BACKGROUND_WHITE] = 0xffffffff,
    [BACKGROUND_TRANSPARENT] = 0 };
  static const int checker_codes[] = { 80, 160 }; /* compositor's, at 8 bits and in any range */
  const OclGeometry *geometry = ocl_chain_get_geometry (chain);
  OclStage stage = { OCL_STAGE_COMPONENT, .source = checker_cl, .function = "checker",
    .args = { ocl_place (), { OCL_ARG_FLOAT16 }, ocl_canvas () } };

  for (gsize i = 0; i < G_N_ELEMENTS (checker_codes); i++) {
    float *codes = stage.args[1].reals + OCL_MAX_COMPONENTS * i;

    ocl_geometry_encode_colour (geometry, colours[background], codes);
    for (int c = 0; background == BACKGROUND_CHECKER && c < (geometry->format.is_rgb ? 3 : 1); c++)
      codes[c] = (float) (checker_codes[i] << (geometry->format.depth - 8));
  }
  if (geometry->has_gaps)
    ocl_chain_clear (chain, canvas);
  ocl_chain_paint (chain, canvas, ocl_chain_get_frame (chain), &stage);
}

/* Whether the opaque side of @length from @start covers every block of chroma that @first to @end
 * touches, in a frame of @limit. */
static gboolean
covers_side (gint start, gint length, gint first, gint end, gint limit)
{
  return start <= GST_ROUND_DOWN_N (first, BLOCK_PIXELS) &&
      start + length >= MIN (GST_ROUND_UP_N (end, BLOCK_PIXELS), limit);
}

/* A layer that does not show is not even uploaded. */
static gboolean
shows (const GArray *layers, guint index, const GstVideoInfo *output)
{
  const Layer *layer = &g_array_index (layers, Layer, index);
  OclRectangle seen;

  if (!layer->buffer || layer->alpha == 0 ||
      !paint_intersect (layer->place, (OclRectangle){ 0, 0, output->width, output->height }, &seen))
    return FALSE;
  for (guint i = index + 1; i < layers->len; i++) {
    const Layer *above = &g_array_index (layers, Layer, i);
    const OclRectangle *place = &above->place;

    if (above->buffer && above->alpha == 1 && !GST_VIDEO_INFO_HAS_ALPHA (&above->info) &&
        covers_side (place->x, place->width, seen.x, seen.x + seen.width, output->width) &&
        covers_side (place->y, place->height, seen.y, seen.y + seen.height, output->height))
      return FALSE;
  }
  return TRUE;
}

/* The output has fields if any layer has, in the order of the lowest such. */
static gboolean
take_field_flags (GstBuffer *output, const GArray *layers, const GstVideoInfo *info)
{
  for (guint i = 0; i < layers->len; i++) {
    const Layer *layer = &g_array_index (layers, Layer, i);

    if (layer->buffer && layer_is_interlaced (layer)) {
      GST_BUFFER_FLAG_SET (output, GST_BUFFER_FLAGS (layer->buffer) & FIELD_FLAGS);
      return TRUE;
    }
  }
  return info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
}

static void
paint_layers (GstCLCompositorBase *self, OclBuffer *canvas, const GstCLSide *output,
    OclResampleMethod method, GstBuffer *metas)
{
  for (guint i = 0; i < self->layers->len; i++) {
    const Layer *layer = &g_array_index (self->layers, Layer, i);
    OclTransform move;

    if (!shows (self->layers, i, &output->info)) {
      compositor_pad_forget_frame (layer->pad);
      continue;
    }
    layer_paint (layer, self->runner.chain, canvas, output, method);
    move = layer_get_move (layer);
    gst_cl_copy_regions (metas, &output->info, layer->buffer, &move);
  }
}

GstBuffer *
compositor_make_frame (GstCLCompositorBase *self, GstBuffer *times, GError **error)
{
  GstCLRunner *runner = &self->runner;
  const GstVideoInfo *info = &runner->output_info;
  CompositorSettings settings = compositor_get_settings (self);
  GstCLSide output = { NULL, *info,
    gst_cl_format_get_geometry (info, take_field_flags (times, self->layers, info)) };
  g_autoptr (OclClient) client = ocl_client_enter (&runner->client);
  g_autoptr (GstCLSnapshot) snapshot = gst_cl_snapshot_new (
      GST_ELEMENT (self), runner->config.info, g_memdup2 (&settings, sizeof settings));
  g_autoptr (OclBuffer) canvas =
      ocl_buffer_new (runner->sharing.context, output.geometry.size_bytes);
  g_autoptr (OclFrame) frame = ocl_frame_new (runner->sharing.context, &output.geometry, canvas);
  g_auto (OclOutcome) outcome = { NULL };

  /* Nobody else sees the frame until all of its launches are queued. */
  ocl_chain_begin (runner->chain, &(OclChainInput){ frame, .owner = snapshot->owner });
  paint_background (runner->chain, canvas, settings.background);
  paint_layers (self, canvas, &output, settings.method, times);
  if (!ocl_chain_end (runner->chain, &outcome, error))
    return NULL;
  return gst_cl_runner_emit (runner,
      &(GstCLOutput){ &(GstCLImport){ .buffer = times, .info = info },
          &GST_AGGREGATOR_PAD (runner->src_pad)->segment, .count = 1, &snapshot, &outcome },
      error);
}
