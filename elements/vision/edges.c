/* Canny's thin edges, for clcanny and clderiche. */
#include "edges.h"

#include "edges.cl.h"

/* As in edges.cl. */
enum { GPU_TILE_WIDTH = 64, CPU_TILE_WIDTH = 128, TILE_HEIGHT = 16, WORD_BYTES = 4 };

/* Queues @call with a group for each tile of @plane. */
#define call_on_tiles(chain, call, plane, ...)                                      \
  ocl_plane_call (chain, call, count_tiles_along (chain, plane) * (call)->group[0], \
      ocl_count_pieces ((plane)->extent.height, TILE_HEIGHT), __VA_ARGS__)

static gint
count_tiles_along (const OclChain *chain, const OclPlane *plane)
{
  return ocl_count_pieces (plane->extent.width,
      ocl_chain_get_limits (chain).gpu_shape ? GPU_TILE_WIDTH : CPU_TILE_WIDTH);
}

static void
hysteresis_across_tiles (OclChain *chain, const OclPlane *marks, OclBuffer *parents)
{
  OclCall call = ocl_plane_describe_call (chain, edges_cl, "join_edges", marks, 1, 64);
  gsize columns = call.group[0] > 1 ? ocl_count_pieces (marks->extent.width, WORD_BYTES) : 1;

  call_on_tiles (chain, &call, marks, ocl_reads_plane (marks), ocl_writes (parents));
  call.kernel = "settle_edges";
  ocl_plane_call (
      chain, &call, columns, marks->extent.height, ocl_writes_plane (marks), ocl_writes (parents));
}

void
edges_add (
    OclChain *chain, const OclPlanes *first, const OclPlanes *second, EdgeThresholds thresholds)
{
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  double unit = ocl_geometry_get_levels (&first->geometry).span / 255;
  OclPlanes edges = ocl_planes_new (chain, first, 1);
  OclBuffer *parents = ocl_chain_new_buffer (chain, edges.geometry.size_bytes * sizeof (cl_int));
  OclStage show = { .kind = OCL_STAGE_GREY, .source = edges_cl, .function = "edges" };

  for (guint i = 0; i < ocl_planes_count (first); i++) {
    OclPlane from = ocl_planes_get (first, i), marks = ocl_planes_get (&edges, i);
    OclCall call =
        ocl_plane_describe_call (chain, edges_cl, "mark_ridges", &from, gpu ? 1 : 8, 128);

    call.constants[3] = (OclConstant){ "SOBEL", !second };
    call_on_tiles (chain, &call, &from, ocl_reads ((second ? second : first)->buffer),
        ocl_reads_plane (&from), ocl_writes_plane (&marks), ocl_writes (parents),
        ocl_value (cl_float, (float) (unit * MIN (thresholds.low, thresholds.high))),
        ocl_value (cl_float, (float) (unit * MAX (thresholds.low, thresholds.high))));
    hysteresis_across_tiles (chain, &marks, parents);
  }
  show.args[0] = ocl_place ();
  show.args[1] = ocl_frame (ocl_planes_wrap (chain, &edges));
  ocl_chain_add (chain, &show);
}
