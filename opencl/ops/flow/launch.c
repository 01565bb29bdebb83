/* Joins the flow's kernels into one program, and chooses their work sizes. */
#include "solver.h"

#include "opencl/ops/reduce.h"

#include "cut.cl.h"
#include "guide.cl.h"
#include "jacobi.cl.h"
#include "linearize.cl.h"
#include "median.cl.h"
#include "planes.cl.h"
#include "probe.cl.h"
#include "propagate.cl.h"
#include "pyramid.cl.h"
#include "refine.cl.h"
#include "relax.cl.h"

enum {
  HALO = 2 * FLOW_SWEEPS_PER_LAUNCH,
  WARP_ITEMS = 32,
  BAND_ROWS = 8,
  TILE_BYTES_PER_PIXEL = 2 * sizeof (float),

  REFINE_PIXELS = 1024, /* these two as in refine.cl */
  LEAST_REFINE_ITEMS = 256,
  REFINE_SIDE = 32,
  MEDIAN_RADIUS = 2,
  /* Any GPU runs this many work-groups at once. */
  LEAST_GROUPS = 16,
};

typedef struct {
  gboolean gpu;
  gint group_width, group_height;
  gint tile_width, tile_height, tile_items;
} WorkLayout;

static WorkLayout
get_layout (const OclChain *chain)
{
  OclLimits limits = ocl_chain_get_limits (chain);
  gint items = (gint) ocl_reduce_get_group_items (chain, 256);
  WorkLayout layout = { limits.gpu_shape, MIN (items, WARP_ITEMS), MAX (items / WARP_ITEMS, 1), 64,
    64, (gint) ocl_reduce_get_group_items (chain, 512) };

  /* On a CPU, a tile of this size and its equations fit a core's L2 cache. */
  if (!layout.gpu && limits.local_bytes >= (gsize) 128 * 80 * TILE_BYTES_PER_PIXEL) {
    layout.tile_width = 128;
    layout.tile_height = 80;
  }
  /* Embedded GPUs may have less than the 32 KiB of OpenCL's full profile. */
  if (limits.local_bytes < (gsize) 64 * 64 * TILE_BYTES_PER_PIXEL)
    layout.tile_height = 32;
  if (limits.local_bytes < (gsize) 64 * 32 * TILE_BYTES_PER_PIXEL)
    layout.tile_width = 32;
  /* A work-item has at least a pair of pixels in each of two rows. */
  layout.tile_items = MIN (layout.tile_items, layout.tile_width * layout.tile_height / 4);
  return layout;
}

OclCall
flow_call_group (const OclChain *chain, const char *kernel)
{
  WorkLayout layout = get_layout (chain);

  return (OclCall){
    .library = ocl_reduce_get_library (),
    .source = ocl_join_sources (planes_cl, pyramid_cl, jacobi_cl, linearize_cl, relax_cl, median_cl,
        refine_cl, guide_cl, propagate_cl, cut_cl, probe_cl),
    .kernel = kernel,
    .items = { layout.tile_items, 1 },
    .group = { layout.tile_items, 1 },
    .constants = { { "GROUP_ITEMS", (gssize) layout.group_width * layout.group_height },
        { "TILE_WIDTH", layout.tile_width }, { "TILE_HEIGHT", layout.tile_height },
        { "TILE_ITEMS", layout.tile_items } },
  };
}

OclCall
flow_call_pixels (const OclChain *chain, const char *kernel, gint width, gint height)
{
  WorkLayout layout = get_layout (chain);
  OclCall call = flow_call_group (chain, kernel);

  call.group[0] = layout.group_width;
  call.group[1] = layout.group_height;
  call.items[0] =
      layout.gpu ? (gsize) ocl_count_pieces (width, layout.group_width) * layout.group_width : 1;
  call.items[1] = (gsize) ocl_count_pieces (height, layout.gpu ? layout.group_height : BAND_ROWS) *
      call.group[1];
  return call;
}

OclCall
flow_call_tiles (const OclChain *chain, const FlowLevel *level)
{
  WorkLayout layout = get_layout (chain);
  OclCall call = flow_call_group (chain, "flow_relax");

  call.items[0] =
      (gsize) ocl_count_pieces (level->width, layout.tile_width - 2 * HALO) * layout.tile_items;
  call.items[1] = (gsize) ocl_count_pieces (level->height, layout.tile_height - 2 * HALO);
  return call;
}

/* Tiles have no halo at the level's edges. */
static gint
count_tiles (gint size, gint tile_size, gint halo)
{
  return MAX (ocl_count_pieces (MAX (size - 2 * halo, 0), tile_size - 2 * halo), 1);
}

FlowTiling
flow_get_tiling (const FlowLevel *level, gint sweeps, gboolean has_median)
{
  gint even_width = 2 * ocl_count_pieces (level->width, 2);

  if ((gint64) even_width * level->height <= REFINE_PIXELS)
    return (FlowTiling){ even_width, level->height, 0 };
  return (FlowTiling){ REFINE_SIDE, REFINE_SIDE, 2 * sweeps + (has_median ? MEDIAN_RADIUS : 0) };
}

OclCall
flow_call_refine (const OclChain *chain, const FlowLevel *level, const FlowTiling *tiling)
{
  OclCall call = flow_call_group (chain, "flow_refine");

  call.items[0] *= count_tiles (level->width, tiling->width, tiling->halo);
  call.items[1] = count_tiles (level->height, tiling->height, tiling->halo);
  return call;
}

gboolean
flow_can_refine (const OclChain *chain, const FlowLevel *level, gint sweeps)
{
  FlowTiling tiling = flow_get_tiling (level, sweeps, TRUE);
  OclCall call;

  if (get_layout (chain).tile_items < LEAST_REFINE_ITEMS || tiling.halo > HALO + MEDIAN_RADIUS)
    return FALSE;
  /* Most of a tile is halo. That costs no time while the tiles all run at about the same time. */
  call = flow_call_refine (chain, level, &tiling);
  return flow_call_count_groups (&call) <=
      MAX (2 * ocl_chain_get_limits (chain).compute_units, LEAST_GROUPS);
}

guint
flow_call_count_groups (const OclCall *call)
{
  return call->items[0] / call->group[0] * (call->items[1] / call->group[1]);
}

void
flow_launch_with (OclChain *chain, OclCall call, const OclKernelArg *args)
{
  ocl_plane_call_with (chain, &call, call.items[0], call.items[1], args);
}
