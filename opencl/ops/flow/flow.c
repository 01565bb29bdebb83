/* The flow between two frames and the score of a cut, from the cache or from the solver. */
#include "solver.h"

#include "opencl/chain/cache.h"
#include "opencl/device/context.h"

enum {
  /* The equations, two flows, the result, and two pyramids of 4/3 of a plane each. */
  ALL_PLANES = FLOW_EQUATION_PLANES + 4 + 2 + 3,
  /* A thumbnail is the finest level that has at most this many pixels. */
  THUMBNAIL_PIXELS = 2 * 88 * 72,
  CUT_PLANES = 4, /* as in cut.cl */
};

#define DEFAULT_EPSILON 0.001f

static const OclFlowParams plain_presets[] = {
  [OCL_FLOW_HORN_SCHUNCK] = { .alpha = 0.05f, .sweeps = 200, .max_levels = 1 },
  [OCL_FLOW_MULTISCALE] = { .alpha = 0.02f,
      .sweeps = 12,
      .max_levels = FLOW_MAX_LEVELS,
      .schedules = { { 0, 5, 1 }, { 0, 5, 1 }, { 0, 5, 1 } } },
};

static const OclFlowParams robust_presets[] = {
  [OCL_FLOW_FAST] = { .alpha = 0.9f,
      .sweeps = 4,
      .max_levels = FLOW_MAX_LEVELS,
      .schedules = { { 0, 1, 2 }, { 4, 1, 3 }, { 8, 2, 2 } },
      .coarsest = { 0, 6, 2 } },
  [OCL_FLOW_BALANCED] = { .alpha = 0.95f,
      .sweeps = 4,
      .max_levels = FLOW_MAX_LEVELS,
      .schedules = { { 4, 2, 2, 2 }, { 16, 3, 3, 2 }, { 16, 3, 4 } } },
  [OCL_FLOW_BEST] = { .alpha = 1.1f,
      .sweeps = 8,
      .max_levels = FLOW_MAX_LEVELS,
      .schedules = { { 16, 6, 2, 4 }, { 16, 6, 2, 4 }, { 16, 5, 2, 1 } } },
};

OclFlowParams
ocl_flow_get_preset (OclFlowMethod method, OclFlowQuality quality)
{
  OclFlowParams params =
      method == OCL_FLOW_ROBUST ? robust_presets[quality] : plain_presets[method];

  params.method = method;
  params.epsilon = DEFAULT_EPSILON;
  return params;
}

OclGeometry
ocl_flow_get_float_geometry (const OclGeometry *video, gint columns, gint rows)
{
  gint stride_bytes = columns * (gint) sizeof (float);

  return (OclGeometry){
    .format = { .n_components = 1, .depth = 8, .sample_bytes = 4, .step = { 4 } },
    .colour = { .full_range = TRUE },
    .width = columns,
    .height = rows,
    .fields = video->fields,
    .planes = { { 0, stride_bytes, rows } },
    .size_bytes = (guint64) stride_bytes * rows,
  };
}

/* Returns how many fields of @frame have rows, or 0 if it is too large. Kernels address a flow in
 * bytes with 32-bit integers. */
static gint
count_fields (OclChain *chain, const OclFrame *frame)
{
  const OclGeometry *video = ocl_frame_get_geometry (frame);
  const OclDevice *device = ocl_context_get_device (ocl_frame_get_context (frame));
  guint64 plane_bytes = sizeof (float) * (video->width + 3 * FLOW_MARGIN_COLUMNS) *
      (video->height + 4 * FLOW_MARGIN_ROWS);

  if (2 * plane_bytes <= OCL_MAX_FRAME_BYTES && ALL_PLANES * plane_bytes <= device->memory_bytes &&
      FLOW_EQUATION_PLANES * plane_bytes <= device->max_buffer_bytes)
    return MIN (video->fields, video->height);
  ocl_chain_fail (chain, OCL_ERROR_LIMIT,
      "The flow of a %dx%d frame needs %" G_GUINT64_FORMAT " bytes, which is too large for %s. "
      "Scale the video down first.",
      video->width, video->height, ALL_PLANES * plane_bytes, device->name);
  return 0;
}

/* A result in the cache keeps its frames' pyramids too, since the next flow will need one. */
static OclFrame *
look_up (OclChain *chain, const OclCacheKey *key)
{
  flow_pyramid_keep (chain, key->source);
  flow_pyramid_keep (chain, key->other);
  return ocl_chain_look_up (chain, key);
}

/* Sets up @pair, and returns the flow between its thumbnails. */
static FlowState
start_field (OclChain *chain, OclFrame *from, OclFrame *to, const OclFlowParams *params, gint field,
    FlowPair *pair)
{
  struct {
    OclFlowParams params;
    gint field;
  } settings = { *params, field };
  OclCacheKey key = { from, to, "flow: thumbnail", &settings, sizeof settings };
  const FlowLevel *levels = pair->from.levels;
  OclFrame *known;
  FlowState state;
  gint level = 0;

  pair->from = flow_pyramid_get (chain, from, field, params->max_levels);
  pair->to = flow_pyramid_get (chain, to, field, params->max_levels);
  while (level + 1 < pair->from.n_levels &&
      (level < params->last_level || levels[level].width * levels[level].height > THUMBNAIL_PIXELS))
    level++;
  settings.params.last_level = level;
  known = ocl_chain_look_up (chain, &key);
  if (known)
    return (FlowState){ ocl_chain_realize (chain, known), level };
  state = flow_solve (chain, params, pair, (FlowState){ NULL, pair->from.n_levels }, level, NULL);
  ocl_chain_store (chain, &key, flow_wrap_floats (chain, state.planes));
  return state;
}

/* Writes @state, the flow of one @field, into @vectors at the finest level's size. */
static void
pack_field (OclChain *chain, const FlowPair *pair, FlowState state, gint field, gint fields,
    OclBuffer *vectors)
{
  const FlowLevel *level = pair->from.levels;

  flow_launch (chain, flow_call_pixels (chain, "flow_pack", level->width, level->height),
      flow_level_arg (level), flow_level_arg (level + state.level), ocl_value (gint32, state.level),
      ocl_reads (state.planes), ocl_value (gint32, field), ocl_value (gint32, fields),
      ocl_writes (vectors));
  ocl_chain_drop_buffer (chain, state.planes);
}

OclFrame *
ocl_flow_probe (
    OclChain *chain, OclFrame *from, OclFrame *to, const OclFlowParams *params, OclFlowProbe *probe)
{
  const OclGeometry *video = ocl_frame_get_geometry (from);
  OclGeometry pairs = ocl_flow_get_float_geometry (video, 2 * video->width, video->height);
  OclBuffer *vectors = ocl_chain_new_buffer (chain, pairs.size_bytes);

  /* The first field goes last, so that its records are the ones that stay. */
  for (gint field = count_fields (chain, from) - 1; field >= 0; field--) {
    FlowPair pair = { flow_pyramid_get (chain, from, field, params->max_levels),
      flow_pyramid_get (chain, to, field, params->max_levels) };
    gint levels = pair.from.n_levels;

    probe->first_level = MIN (params->last_level, levels - 1);
    probe->records =
        ocl_chain_new_buffer (chain, sizeof (OclFlowRecord) * (levels - probe->first_level));
    pack_field (chain, &pair,
        flow_solve (chain, params, &pair, (FlowState){ NULL, levels }, probe->first_level, probe),
        field, video->fields, vectors);
  }
  return ocl_chain_wrap (chain, &pairs, vectors);
}

OclFrame *
ocl_flow_get_with (OclChain *chain, OclFrame *from, OclFrame *to, const OclFlowParams *params)
{
  const OclGeometry *video = ocl_frame_get_geometry (from);
  OclGeometry pairs = ocl_flow_get_float_geometry (video, 2 * video->width, video->height);
  OclCacheKey key = { from, to, "flow", params, sizeof *params };
  OclFrame *known = look_up (chain, &key);
  gint fields = count_fields (chain, from);
  OclBuffer *vectors;

  if (known)
    return known;
  vectors = ocl_chain_new_buffer (chain, pairs.size_bytes);
  for (gint field = 0; field < fields; field++) {
    FlowPair pair;
    FlowState state = start_field (chain, from, to, params, field, &pair);

    state = flow_solve (chain, params, &pair, state, MIN (params->last_level, state.level), NULL);
    pack_field (chain, &pair, state, field, video->fields, vectors);
  }
  return ocl_chain_store (chain, &key, ocl_chain_wrap (chain, &pairs, vectors));
}

OclFrame *
ocl_flow_get (OclChain *chain, OclFrame *from, OclFrame *to, OclFlowQuality quality)
{
  OclFlowParams params = ocl_flow_get_preset (OCL_FLOW_ROBUST, quality);

  return ocl_flow_get_with (chain, from, to, &params);
}

OclFrame *
ocl_flow_get_cut_score (OclChain *chain, OclFrame *from, OclFrame *to)
{
  const OclGeometry *video = ocl_frame_get_geometry (from);
  OclGeometry geometry = ocl_flow_get_float_geometry (video, 1, video->fields);
  OclFlowParams params = ocl_flow_get_preset (OCL_FLOW_ROBUST, OCL_FLOW_FAST);
  OclCacheKey key = { from, to, "flow: cut score" };
  OclFrame *known = look_up (chain, &key);
  gint fields = count_fields (chain, from);
  OclBuffer *scores;

  if (known)
    return known;
  scores = ocl_chain_new_buffer (chain, geometry.size_bytes);
  for (gint field = 0; field < fields; field++) {
    FlowPair pair;
    FlowState state = start_field (chain, from, to, &params, field, &pair);
    const FlowLevel *level = &pair.from.levels[state.level];

    flow_launch (chain, flow_call_group (chain, "flow_score_cut"), flow_level_arg (level),
        ocl_reads (state.planes), ocl_reads (flow_pyramid_get_image (&pair.from, state.level)),
        ocl_reads (flow_pyramid_get_image (&pair.to, state.level)),
        ocl_writes (flow_new_floats (chain, CUT_PLANES * (gsize) level->plane_size)),
        ocl_value (gint32, field), ocl_value (gint32, video->fields), ocl_writes (scores));
  }
  return ocl_chain_store (chain, &key, ocl_chain_wrap (chain, &geometry, scores));
}
