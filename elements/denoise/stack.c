/* quality=best: a stack of seven aligned frames, denoised twice. The first result, the guide, gives
 * better flows for the second, and tells it which coefficients are picture. */
#include "denoise.h"

enum { NEIGHBOURS = 2 * DENOISE_REACH, N_LAYERS = 4, WEIGHTED_MEAN = -1, SHARES_PER_CELL = 8 };

/* The variance of the noise in the difference of two inputs, and of two guides. */
#define NOISY_PAIR_VARIANCE 2.0f
#define GUIDE_PAIR_VARIANCE 0.1f

typedef struct {
  OclChain *chain;
  const DenoiseSettings *settings;
  GstCLWindow *window;
} Job;

/* A frame and its warped neighbours, in the order of mix.cl. The frame stands in for a missing one.
 */
typedef struct {
  OclPlanes middle;
  OclBuffer *warped[NEIGHBOURS];
} Stack;

typedef struct {
  OclPlanes trust[NEIGHBOURS];
  cl_float8 present;
} Alignment;

/* Returns the frame at @offset that flows are found on. */
typedef OclFrame *(*GetFrameFunc) (const Job *job, gint offset);

static gint
get_distance (gint neighbour)
{
  return (neighbour / 2 + 1) * (neighbour % 2 ? 1 : -1);
}

/* Returns the way from the frame at @offset to the one @distance from it, with no planes yet. */
static DenoiseNeighbour
find_neighbour (const Job *job, GetFrameFunc get_frame, gint offset, gint distance)
{
  gint direction = distance < 0 ? -1 : 1;
  DenoiseNeighbour neighbour = { .flow = NULL };

  for (gint i = 0; i < ABS (distance); i++) {
    gint from = offset + i * direction, to = from + direction;
    OclFrame *flow =
        ocl_flow_get (job->chain, get_frame (job, from), get_frame (job, to), OCL_FLOW_FAST);

    neighbour.flow = i == 0 ? flow : ocl_flow_join (job->chain, neighbour.flow, flow);
    neighbour.cut_scores[i] = denoise_get_cut_score (job->chain, job->window, MAX (from, to));
  }
  return neighbour;
}

static OclPlanes
find_trust (const Job *job, const OclPlanes *planes, const DenoiseNeighbour *neighbour,
    OclBuffer *noise, float variance, const float weights[4])
{
  OclPlanes differences = denoise_compare (job->chain, planes, neighbour);
  OclPlanes trust = denoise_new_map (job->chain, planes, 1);

  denoise_judge (job->chain, "denoise_find_trust", planes, &differences, noise, weights,
      ocl_value (float, variance), &trust, trust.buffer);
  ocl_chain_drop_buffer (job->chain, differences.buffer);
  return trust;
}

#define READ_SIX(buffers)                                                       \
  ocl_reads ((buffers)[0]), ocl_reads ((buffers)[1]), ocl_reads ((buffers)[2]), \
      ocl_reads ((buffers)[3]), ocl_reads ((buffers)[4]), ocl_reads ((buffers)[5])

/* Returns a map of each frame's share in @layer, and sets @variance to that of the mixture. */
static OclPlanes
find_shares (OclChain *chain, const Stack *stack, const Alignment *alignment, gint layer,
    OclPlanes *variance)
{
  OclPlanes shares = denoise_new_map (chain, &stack->middle, SHARES_PER_CELL);
  OclBuffer *trust[NEIGHBOURS];

  for (gint i = 0; i < NEIGHBOURS; i++)
    trust[i] = alignment->trust[i].buffer ? alignment->trust[i].buffer : stack->middle.buffer;
  *variance = denoise_new_map (chain, &stack->middle, 1);
  for (guint field = 0; field < ocl_planes_count (&shares); field++) {
    OclPlane map = ocl_planes_get (variance, field), wide = ocl_planes_get (&shares, field);

    denoise_launch (chain, "denoise_find_shares", 1, map.extent.height, READ_SIX (trust),
        ocl_plane_extent (&map), { .value = &alignment->present, .size = sizeof (cl_float8) },
        ocl_value (gint32, layer), ocl_writes_plane (&wide), ocl_writes (variance->buffer));
  }
  return shares;
}

static OclPlanes
mix_stack (OclChain *chain, const Stack *stack, const OclPlanes *shares)
{
  OclPlanes mixed = denoise_new_planes (chain, &stack->middle);

  for (guint i = 0; i < ocl_planes_count (&mixed); i++) {
    DenoiseComponent component = denoise_get_component (&mixed, i);
    OclPlane wide = ocl_planes_get (shares, i % mixed.geometry.fields);

    denoise_launch (chain, "denoise_mix_stack", 1, component.plane.height,
        denoise_component_arg (&component), ocl_reads (stack->middle.buffer),
        READ_SIX (stack->warped), ocl_reads_plane (&wide), ocl_writes (mixed.buffer));
  }
  return mixed;
}

static Stack
start_stack (OclPlanes middle)
{
  Stack stack = { middle };

  for (gint i = 0; i < NEIGHBOURS; i++)
    stack.warped[i] = middle.buffer;
  return stack;
}

static void
drop_stack (OclChain *chain, const Stack *stack)
{
  for (gint i = 0; i < NEIGHBOURS; i++) {
    if (stack->warped[i] != stack->middle.buffer)
      ocl_chain_drop_buffer (chain, stack->warped[i]);
  }
}

static OclFrame *
get_input (const Job *job, gint offset)
{
  return gst_cl_window_get (job->window, offset)->frame;
}

static OclPlanes
make_guide (const Job *job, gint offset)
{
  static const float weights[] = { 6, 2, 2, 2 };
  OclChain *chain = job->chain;
  OclBuffer *noise = denoise_get_noise (chain, job->settings, job->window, offset);
  Stack stack = start_stack (denoise_get_planes (chain, job->window, offset));
  Alignment alignment = { .present = { { 1 } } };
  DenoiseEstimate mean;
  OclPlanes shares;

  for (gint i = 0; i < NEIGHBOURS; i++) {
    DenoiseNeighbour neighbour;
    OclPlanes planes;

    if (!gst_cl_window_get (job->window, offset + get_distance (i)))
      continue;
    neighbour = find_neighbour (job, get_input, offset, get_distance (i));
    planes = denoise_get_planes (chain, job->window, offset + get_distance (i));
    neighbour.planes = ocl_flow_warp (chain, &planes, neighbour.flow);
    stack.warped[i] = neighbour.planes.buffer;
    alignment.trust[i] =
        find_trust (job, &stack.middle, &neighbour, noise, NOISY_PAIR_VARIANCE, weights);
    alignment.present.s[i + 1] = 1;
  }
  shares = find_shares (chain, &stack, &alignment, WEIGHTED_MEAN, &mean.variance);
  mean.planes = mix_stack (chain, &stack, &shares);
  drop_stack (chain, &stack);
  ocl_chain_drop_buffer (chain, shares.buffer);
  return denoise_threshold (chain, &mean, noise);
}

static OclFrame *
get_guide (const Job *job, gint offset)
{
  if (!gst_cl_window_recall (job->window, offset, SLOT_GUIDE)) {
    OclPlanes guide = make_guide (job, offset);

    gst_cl_window_keep_frame (
        job->window, offset, SLOT_GUIDE, ocl_planes_wrap (job->chain, &guide));
  }
  return gst_cl_window_recall (job->window, offset, SLOT_GUIDE);
}

static OclPlanes
shrink_layers (OclChain *chain, const Stack *noisy, const Stack *guides, const Alignment *alignment,
    OclBuffer *noise)
{
  static const float factors[] = { 0.65f, 0.7f };
  OclPlanes result = denoise_new_planes (chain, &noisy->middle);

  for (gint i = 0; i < N_LAYERS; i++) {
    DenoiseEstimate layer;
    OclPlanes shares = find_shares (chain, noisy, alignment, i, &layer.variance);
    OclPlanes guide = mix_stack (chain, guides, &shares);

    layer.planes = mix_stack (chain, noisy, &shares);
    denoise_wiener (chain, &layer, &guide, noise, i, factors, &result);
    ocl_chain_drop_buffer (chain, shares.buffer);
    ocl_chain_drop_buffer (chain, guide.buffer);
    ocl_chain_drop_buffer (chain, layer.planes.buffer);
  }
  return result;
}

OclPlanes
denoise_from_stack (OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window)
{
  static const float weights[] = { 2, 2, 1, 1 };
  Job job = { chain, settings, window };
  Alignment alignment = { .present = { { 1 } } };
  Stack noisy, guides;
  OclBuffer *noise;

  /* In order, since each frame's noise is measured from that of the one before. */
  for (gint offset = window->first; offset <= MIN (window->last, DENOISE_REACH); offset++)
    get_guide (&job, offset);
  noise = denoise_get_noise (chain, settings, window, 0);
  noisy = start_stack (denoise_get_planes (chain, window, 0));
  guides = start_stack (denoise_unwrap (chain, get_guide (&job, 0)));
  for (gint i = 0; i < NEIGHBOURS; i++) {
    DenoiseNeighbour neighbour;
    OclPlanes planes;

    if (!gst_cl_window_get (window, get_distance (i)))
      continue;
    neighbour = find_neighbour (&job, get_guide, 0, get_distance (i));
    planes = denoise_get_planes (chain, window, get_distance (i));
    noisy.warped[i] = ocl_flow_warp (chain, &planes, neighbour.flow).buffer;
    planes = denoise_unwrap (chain, get_guide (&job, get_distance (i)));
    neighbour.planes = ocl_flow_warp (chain, &planes, neighbour.flow);
    guides.warped[i] = neighbour.planes.buffer;
    alignment.trust[i] =
        find_trust (&job, &guides.middle, &neighbour, noise, GUIDE_PAIR_VARIANCE, weights);
    alignment.present.s[i + 1] = 1;
  }
  return shrink_layers (chain, &noisy, &guides, &alignment, noise);
}
