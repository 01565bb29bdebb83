/* Builds a frame's pyramid of luma, once for all the flows that it takes part in. */
#include "solver.h"

#include "opencl/chain/cache.h"

#include "luma.cl.h"

enum { ROW_UNIT = 8, LEAST_SIDE = 12 };

static const char finest_name[] = "flow: finest image", coarser_name[] = "flow: coarser images";

static FlowLevel
make_level (gint width, gint height)
{
  gint pitch = ocl_count_pieces (width, ROW_UNIT) * ROW_UNIT;
  gint image_pitch = pitch + 2 * FLOW_MARGIN_COLUMNS;

  return (FlowLevel){ width, height, pitch, pitch * height, image_pitch,
    FLOW_MARGIN_ROWS * image_pitch + FLOW_MARGIN_COLUMNS };
}

OclFrame *
flow_wrap_floats (OclChain *chain, OclBuffer *buffer)
{
  OclGeometry row = ocl_flow_get_float_geometry (
      &(OclGeometry){ .fields = 1 }, (gint) (ocl_buffer_get_size (buffer) / sizeof (float)), 1);

  return ocl_chain_wrap (chain, &row, buffer);
}

/* Returns @frame's luma as floats with margins. Each field has its own, in alternate rows. */
static OclBuffer *
get_finest (OclChain *chain, OclFrame *frame, gint image_pitch)
{
  const OclGeometry *video = ocl_frame_get_geometry (frame);
  OclGeometry geometry = ocl_flow_get_float_geometry (
      video, image_pitch, video->height + 2 * FLOW_MARGIN_ROWS * video->fields);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = luma_cl,
    .function = "flow_luma",
    .args = { ocl_place (), ocl_input (), ocl_int (FLOW_MARGIN_COLUMNS),
        ocl_int (FLOW_MARGIN_ROWS) },
    .output = &geometry,
  };
  OclCacheKey key = { frame, .name = finest_name };
  OclFrame *image = ocl_chain_look_up (chain, &key);

  if (!image) {
    image = ocl_chain_apply (chain, frame, &stage);
    ocl_chain_realize (chain, image);
    ocl_chain_store (chain, &key, image);
  }
  return ocl_chain_realize (chain, image);
}

/* Adds the levels after the first, and returns how many floats they have. */
static gsize
lay_out (FlowPyramid *pyramid)
{
  gint floats = 0;

  for (; pyramid->n_levels < FLOW_MAX_LEVELS; pyramid->n_levels++) {
    const FlowLevel *fine = &pyramid->levels[pyramid->n_levels - 1];
    FlowLevel level = make_level ((fine->width + 1) / 2, (fine->height + 1) / 2);

    if (MIN (level.width, level.height) < LEAST_SIDE)
      break;
    level.image_origin += floats;
    floats += level.image_pitch * (level.height + 2 * FLOW_MARGIN_ROWS);
    pyramid->levels[pyramid->n_levels] = level;
  }
  return floats;
}

static void
build_coarser (OclChain *chain, const FlowPyramid *pyramid)
{
  for (gint i = 1; i < pyramid->n_levels; i++) {
    const FlowLevel *level = &pyramid->levels[i];

    flow_launch (chain,
        flow_call_pixels (
            chain, "flow_halve", level->image_pitch, level->height + 2 * FLOW_MARGIN_ROWS),
        flow_level_arg (level), flow_level_arg (level - 1),
        ocl_reads (flow_pyramid_get_image (pyramid, i - 1)), ocl_writes (pyramid->coarser));
  }
}

FlowPyramid
flow_pyramid_get (OclChain *chain, OclFrame *frame, gint field, gint max_levels)
{
  const OclGeometry *video = ocl_frame_get_geometry (frame);
  FlowPyramid pyramid = { 1,
    { make_level (video->width, ocl_count_pieces (video->height - field, video->fields)) } };
  FlowLevel *finest = pyramid.levels;
  gsize floats = max_levels > 1 ? lay_out (&pyramid) : 0;
  OclCacheKey key = { frame, NULL, coarser_name, &field, sizeof field };
  OclFrame *known;

  pyramid.finest = pyramid.coarser = get_finest (chain, frame, finest->image_pitch);
  finest->image_origin =
      (FLOW_MARGIN_ROWS * video->fields + field) * finest->image_pitch + FLOW_MARGIN_COLUMNS;
  finest->image_pitch *= video->fields;
  if (floats == 0)
    return pyramid;

  known = ocl_chain_look_up (chain, &key);
  pyramid.coarser = known ? ocl_chain_realize (chain, known) : flow_new_floats (chain, floats);
  if (!known) {
    build_coarser (chain, &pyramid);
    ocl_chain_store (chain, &key, flow_wrap_floats (chain, pyramid.coarser));
  }
  pyramid.n_levels = MIN (pyramid.n_levels, max_levels);
  return pyramid;
}

void
flow_pyramid_keep (OclChain *chain, OclFrame *frame)
{
  ocl_chain_look_up (chain, &(OclCacheKey){ frame, .name = finest_name });
  for (gint field = 0; field < ocl_frame_get_geometry (frame)->fields; field++)
    ocl_chain_look_up (chain, &(OclCacheKey){ frame, NULL, coarser_name, &field, sizeof field });
}
