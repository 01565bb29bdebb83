/* clivtc: undoes 3:2 pulldown. Each field is measured as it arrives. For each output, cadence.cl
 * finds how the fields around it pair up, and a stage weaves those that it names. So the host waits
 * for nothing. */
#include "elements/elements.h"
#include "fields.h"

#include "gst/window/rate-caps.h"

#include "opencl/ops/alpha.h"
#include "opencl/ops/flow/warp.h"
#include "opencl/ops/invisible.h"

#include "cadence.cl.h"
#include "weave.cl.h"

/* The same as in cadence.cl and weave.cl. */
enum { BLOCK_PIXELS = 16, HISTORY_FIELDS = 32, CANDIDATES = 6, FIRST_CANDIDATE = -2, AROUND = 10 };
enum { FIRST_FRAME = -2, FRAMES = 6, FRAME_BITS = 3 };

/* The first is the first of three, one for each field of an input. */
enum { SLOT_BLOCKS = 0, SLOT_LUMA = 3, SLOT_HISTORY };

enum { BEHIND = 2, AHEAD = 4, GROUP_ITEMS = 256 };

/* The same as Request in cadence.cl. */
typedef struct {
  gint32 newer, older; /* how many fields the history has after and before the current one */
  float phase;
  gint32 sources[CANDIDATES];
} Request;

static GstCaps *
widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_caps_widen_by_ratio (direction, caps, 4, 5, FALSE);
}

static GstCLWindowPlan
plan (gconstpointer settings, const GstVideoInfo *input, gboolean live)
{
  return (GstCLWindowPlan){ BEHIND, AHEAD, GST_CL_PACE_FIELDS, .half_fields = 5, .weaves = TRUE };
}

static OclCall
describe_call (const OclChain *chain, const char *kernel, const OclPlane *luma)
{
  return ocl_plane_describe_call (
      chain, cadence_cl, kernel, luma, ocl_flow_get_lanes (chain), GROUP_ITEMS);
}

static OclPlane
get_luma (OclChain *chain, const GstCLWindow *window, gint offset)
{
  OclFrame *frame = gst_cl_window_recall (window, offset, SLOT_LUMA);

  return ocl_planes_get (
      &(OclPlanes){ *ocl_frame_get_geometry (frame), ocl_chain_realize (chain, frame) }, 0);
}

/* Returns the measures of the field at @position, or those of the field at @stand_in. */
static OclBuffer *
get_blocks (const GstCLWindow *window, gint position, gint stand_in)
{
  Field field = fields_get (window, fields_get (window, position).frame ? position : stand_in);

  return gst_cl_window_recall (window, field.offset, SLOT_BLOCKS + field.index);
}

static OclGeometry
get_block_geometry (const OclChain *chain, gint more_rows)
{
  const OclGeometry *video = ocl_chain_get_geometry (chain);

  return ocl_flow_get_float_geometry (video, ocl_count_pieces (video->width, BLOCK_PIXELS),
      ocl_count_pieces (video->height, BLOCK_PIXELS) + more_rows);
}

/* Measures the field at @position, and returns @history with that field added. */
static OclBuffer *
measure_field (OclChain *chain, GstCLWindow *window, gint position, OclBuffer *history)
{
  Field field = fields_get (window, position);
  Field last = fields_get (window, position - 1), same = fields_get (window, position - 2);
  OclPlane own = get_luma (chain, window, 0);
  OclGeometry grid = get_block_geometry (chain, 0);
  OclBuffer *blocks = ocl_chain_new_buffer (chain, 2 * grid.size_bytes);
  OclBuffer *longer = ocl_chain_new_buffer (chain, sizeof (float[HISTORY_FIELDS][2]));
  OclCall measure = describe_call (chain, "measure_blocks", &own);
  OclCall compare = describe_call (chain, "compare_blocks", &own);
  float per_code = 1.0f / (float) (1 << (ocl_chain_get_geometry (chain)->format.depth - 8));
  gint32 older = 0;

  while (older < 3 && fields_get (window, position - older - 1).frame)
    older++;
  ocl_plane_call (chain, &measure, (gsize) grid.width * grid.height, 1, ocl_reads_plane (&own),
      ocl_reads (get_luma (chain, window, last.offset).buffer),
      ocl_reads (get_luma (chain, window, same.offset).buffer), ocl_value (gint32, field.parity),
      ocl_value (gint32, older), ocl_value (float, per_code), ocl_value (gint32, grid.width),
      ocl_value (gint32, grid.height), ocl_writes (blocks));
  gst_cl_window_keep_buffer (window, 0, SLOT_BLOCKS + field.index, blocks);
  ocl_plane_call (chain, &compare, 1, 1, ocl_reads (blocks),
      ocl_reads (get_blocks (window, position - 1, position)),
      ocl_value (gint32, grid.width * grid.height), ocl_value (gint32, older),
      ocl_reads (history ? history : blocks), ocl_writes (longer));
  return longer;
}

static void
analyse (gconstpointer settings, GstCLWindow *window, OclChain *chain)
{
  OclPlanes luma = ocl_planes_of_luma (chain);
  OclBuffer *history = gst_cl_window_recall (window, -1, SLOT_HISTORY);

  gst_cl_window_keep_frame (window, 0, SLOT_LUMA, ocl_planes_wrap (chain, &luma));
  for (guint i = 0; i < gst_cl_window_get (window, 0)->n_fields; i++)
    history = measure_field (chain, window, (gint) i, history);
  gst_cl_window_keep_buffer (window, 0, SLOT_HISTORY, history);
}

/* The frames that fill in the field at @position, as weave.cl unpacks them, or -1 if the stage does
 * not get them all. */
static gint32
pack_sources (const GstCLWindow *window, gint position)
{
  Field field = fields_get (window, position);
  FieldSources sources;
  gint32 packed;

  if (!field.frame || field.offset < FIRST_FRAME || field.offset >= FIRST_FRAME + FRAMES)
    return -1;
  sources = fields_find_sources (window, position, FIRST_FRAME, FIRST_FRAME + FRAMES - 1);
  packed = sources.alone << 1 | field.parity;
  for (guint i = G_N_ELEMENTS (sources.offsets); i-- > 0;)
    packed = packed << FRAME_BITS | (sources.offsets[i] - FIRST_FRAME);
  return packed << FRAME_BITS | (field.offset - FIRST_FRAME);
}

/* Returns a mark for each block that holds video, and below those two rows with the fields to use.
 */
static OclFrame *
decide (OclChain *chain, const GstCLWindow *window)
{
  gint position = (gint) window->field;
  OclGeometry grid = get_block_geometry (chain, 0), geometry = get_block_geometry (chain, 2);
  OclBuffer *decision = ocl_chain_new_buffer (chain, geometry.size_bytes);
  OclPlane luma = get_luma (chain, window, 0);
  OclCall call = describe_call (chain, "decide", &luma);
  Request request = { .phase = (float) window->phase };
  OclKernelArg args[OCL_MAX_CALL_ARGS] = {
    ocl_reads (gst_cl_window_recall (window, window->last, SLOT_HISTORY)),
    { .value = &request, .size = sizeof request },
    ocl_value (gint32, grid.width),
    ocl_value (gint32, grid.height),
    ocl_writes (ocl_chain_new_buffer (chain, grid.size_bytes)),
    ocl_writes (decision),
  };

  while (fields_get (window, position + request.newer + 1).frame)
    request.newer++;
  while (fields_get (window, position - request.older - 1).frame)
    request.older++;
  for (gint i = 0; i < CANDIDATES; i++)
    request.sources[i] = pack_sources (window, position + FIRST_CANDIDATE + i);
  for (gint i = 0; i < AROUND; i++)
    args[6 + i] = ocl_reads (get_blocks (window, position + 1 - AROUND / 2 + i, position));
  ocl_plane_call_with (chain, &call, 1, 1, args);
  return ocl_chain_wrap (chain, &geometry, decision);
}

static OclFrame *
weave (OclChain *chain, GstCLWindow *window, OclFrame *decision, gboolean covered)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = fields_get_library (),
    .source = weave_cl,
    .function = "weave",
    .args = { ocl_place (), ocl_frames (frames), ocl_frame (decision) },
  };

  for (gint i = 0; i < FRAMES; i++)
    g_ptr_array_add (frames,
        ocl_frame_ref (covered ? fields_get_covered (chain, window, FIRST_FRAME + i)
                               : gst_cl_window_get_nearest (window, FIRST_FRAME + i)));
  return ocl_chain_branch (chain, &stage);
}

/* Invisible pixels are woven too, so that film keeps all its bytes. */
static void
describe (gconstpointer settings, GstCLWindow *window, OclChain *chain)
{
  OclFrame *decision = decide (chain, window), *woven = weave (chain, window, decision, FALSE);

  if (ocl_format_has_alpha (&ocl_chain_get_geometry (chain)->format))
    woven = ocl_invisible_uncover (chain, weave (chain, window, decision, TRUE), woven);
  ocl_chain_set_frame (chain, woven);
}

const GstCLFilterInfo gst_cl_ivtc = {
  .name = "clivtc",
  .title = "OpenCL inverse telecine",
  .summary = "Gives back the frames of a film that 3:2 pulldown has spread over fields",
  .converter = &(GstCLConverter){ widen },
  .window = &(GstCLWindowInfo){ plan, analyse, describe },
};
