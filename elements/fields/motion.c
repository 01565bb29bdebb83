/* Motion-compensated deinterlacing of one field. motion.cl has the method. */
#include "fields.h"
#include "planes.h"

#include "opencl/ops/invisible.h"

#include "bob.cl.h"
#include "motion.cl.h"

enum { NEIGHBOURS = 4, ERROR_LAYERS = NEIGHBOURS + 2, WEIGHT_LAYERS = NEIGHBOURS + 1, ROUNDS = 3 };

/* Each is the first of three slots, one for each field of an input. */
enum { SLOT_BOBBED = 0, SLOT_GUIDE = 3 };

/* The fields before and after, and then those two away. */
static const gint distances[NEIGHBOURS] = { -1, 1, -2, 2 };

/* The same as Neighbours in motion.cl. */
typedef struct {
  gint32 parities[NEIGHBOURS];
  gint32 present[NEIGHBOURS];
} Neighbours;

/* For a neighbour that is not present, the buffers are those of its opposite, or of any. */
typedef struct {
  Neighbours neighbours;
  OclPlanes own;
  OclBuffer *bobbed[NEIGHBOURS], *to[NEIGHBOURS], *from[NEIGHBOURS], *cut_scores[NEIGHBOURS];
  OclFrame *flow;
  gint32 parity;
} Scene;

#define READS_EACH(buffers)                                                     \
  ocl_reads ((buffers)[0]), ocl_reads ((buffers)[1]), ocl_reads ((buffers)[2]), \
      ocl_reads ((buffers)[3])
#define BY_VALUE(pointer) ((OclKernelArg){ .value = (pointer), .size = sizeof *(pointer) })

/* Returns the field at @position with its missing rows interpolated: all components, or a smooth
 * guide for the flow. Five outputs share it. */
static OclFrame *
get_bobbed (OclChain *chain, GstCLWindow *window, gint position, guint slot)
{
  Field field = fields_get (window, position);
  const OclGeometry *video = ocl_frame_get_geometry (field.frame);
  OclFrame *frame = gst_cl_window_recall (window, field.offset, slot + field.index);
  OclGeometry geometry = slot == SLOT_GUIDE
      ? ocl_flow_get_float_geometry (video, video->width, video->height)
      : fields_get_float_geometry (field.frame);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = fields_get_library (),
    .source = bob_cl,
    .function = slot == SLOT_GUIDE ? "bob_guide" : "bob",
    .args = { ocl_place (), ocl_input (), ocl_int (field.parity) },
    .output = &geometry,
  };

  if (frame)
    return frame;
  ocl_geometry_lay_out (&geometry, sizeof (float));
  frame = ocl_chain_apply (chain, fields_get_covered (chain, window, field.offset), &stage);
  gst_cl_window_keep_frame (window, field.offset, slot + field.index, frame);
  return frame;
}

static void
find_motion (OclChain *chain, GstCLWindow *window, gint position, Scene *scene)
{
  OclFrame *to[NEIGHBOURS] = { NULL }, *from[NEIGHBOURS] = { NULL };

  for (guint n = 0; n < NEIGHBOURS; n++) {
    gint there = position + distances[n], step = distances[n] < 0 ? -1 : 1;
    Field field = fields_get (window, there);
    OclFrame *near, *far;

    if (!field.frame)
      continue;
    near = get_bobbed (chain, window, there - step, SLOT_GUIDE);
    far = get_bobbed (chain, window, there, SLOT_GUIDE);
    to[n] = ocl_flow_get (chain, near, far, OCL_FLOW_FAST);
    from[n] = ocl_flow_get (chain, far, near, OCL_FLOW_FAST);
    if (n >= 2) {
      to[n] = ocl_flow_join (chain, to[n - 2], to[n]);
      from[n] = ocl_flow_join (chain, from[n], from[n - 2]);
    }
    scene->flow = to[n];
    scene->neighbours.parities[n] = field.parity;
    scene->neighbours.present[n] = TRUE;
    scene->bobbed[n] = ocl_chain_realize (chain, get_bobbed (chain, window, there, SLOT_BOBBED));
    scene->to[n] = ocl_chain_realize (chain, to[n]);
    scene->from[n] = ocl_chain_realize (chain, from[n]);
    scene->cut_scores[n] = ocl_chain_realize (
        chain, ocl_flow_get_cut_score (chain, step < 0 ? far : near, step < 0 ? near : far));
  }
  for (guint n = 0; n < NEIGHBOURS; n++) {
    guint other = to[n ^ 1] ? n ^ 1 : to[0] ? 0 : 1;

    if (to[n])
      continue;
    scene->bobbed[n] = scene->bobbed[other];
    scene->to[n] = scene->to[other];
    scene->from[n] = scene->from[other];
    scene->cut_scores[n] = scene->cut_scores[other];
  }
}

/* Returns what each neighbour, and the first guess, counts for in the missing rows of component @c.
 */
static OclPlane
weigh (OclChain *chain, const Scene *scene, guint c)
{
  OclPlane own = ocl_planes_get (&scene->own, c), blurred;
  OclFlowExtent flow = ocl_flow_get_extent (scene->flow, &scene->own, c);
  gint width = own.extent.width, rows = ocl_count_pieces (own.extent.height, 2);
  OclPlane errors = fields_new_stack (chain, width, rows, ERROR_LAYERS);
  OclPlane weights = fields_new_stack (chain, width, rows, WEIGHT_LAYERS);
  const OclFormat *format = &scene->own.geometry.format;
  float per_code = 1.0f / (float) (1 << (format->depth - 8));
  /* Chroma is smooth, so the first guess is seldom far off. */
  float least_trust = !format->is_rgb && (c == 1 || c == 2) ? 0.22f : 0.08f;

  fields_call (chain, motion_cl, "compare_fields", width, rows, ocl_reads_plane (&own),
      BY_VALUE (&scene->parity), READS_EACH (scene->bobbed), READS_EACH (scene->to),
      BY_VALUE (&flow), BY_VALUE (&per_code), ocl_writes_plane (&errors));
  blurred = fields_blur_rows (chain, motion_cl, &errors, ERROR_LAYERS);
  fields_call (chain, motion_cl, "weigh_fields", width, rows, ocl_reads_plane (&blurred),
      BY_VALUE (&scene->parity), BY_VALUE (&scene->neighbours), READS_EACH (scene->to),
      READS_EACH (scene->from), BY_VALUE (&flow), READS_EACH (scene->cut_scores),
      ocl_value (float, OCL_FLOW_CUT_SCORE), BY_VALUE (&least_trust), ocl_writes (weights.buffer));
  return weights;
}

/* Writes component @c of @result: the @guess, corrected by how @last differs from the neighbours.
 */
static void
refine (OclChain *chain, const Scene *scene, guint c, const OclPlane *weights,
    const OclPlanes *guess, const OclPlanes *last, const OclPlanes *result)
{
  OclPlane plane = ocl_planes_get (last, c);
  OclFlowExtent flow = ocl_flow_get_extent (scene->flow, last, c);
  gint width = weights->extent.width, rows = weights->extent.height;
  OclPlane residuals = fields_new_stack (chain, width, rows, NEIGHBOURS);

  fields_call (chain, motion_cl, "find_residuals", width, rows, ocl_reads_plane (&plane),
      BY_VALUE (&scene->neighbours), READS_EACH (scene->bobbed), READS_EACH (scene->from),
      BY_VALUE (&flow), ocl_writes_plane (&residuals));
  fields_call (chain, motion_cl, "apply_residuals", width, rows, ocl_reads_plane (&plane),
      BY_VALUE (&scene->parity), BY_VALUE (&scene->neighbours), READS_EACH (scene->to),
      BY_VALUE (&flow), ocl_reads_plane (&residuals), ocl_reads (weights->buffer),
      ocl_reads (guess->buffer), ocl_writes (result->buffer));
}

OclFrame *
fields_fill_by_motion (OclChain *chain, GstCLWindow *window, gint position)
{
  Field field = fields_get (window, position);
  Scene scene = { .parity = field.parity };
  OclPlane weights[OCL_MAX_COMPONENTS];
  OclPlanes guess, last;

  if (!fields_get (window, position - 1).frame && !fields_get (window, position + 1).frame)
    return fields_fill_adaptively (chain, window, position, NULL);
  find_motion (chain, window, position, &scene);
  scene.own = fields_get_planes (chain, get_bobbed (chain, window, position, SLOT_BOBBED));
  last = guess = fields_get_planes (
      chain, fields_fill_adaptively (chain, window, position, &scene.own.geometry));
  for (guint c = 0; c < ocl_planes_count (&guess); c++)
    weights[c] = weigh (chain, &scene, c);
  for (gint round = 0; round < ROUNDS; round++) {
    OclPlanes result = ocl_planes_new (chain, &guess, sizeof (float));

    for (guint c = 0; c < ocl_planes_count (&guess); c++)
      refine (chain, &scene, c, &weights[c], &guess, &last, &result);
    last = result;
  }
  return ocl_invisible_uncover (chain, fields_pack (chain, field.frame, &last), field.frame);
}
