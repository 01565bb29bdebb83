/* Makes the picture between two others, along their motion. between.cl has the method. */
#include "between.h"

#include "planes.h"

#include "opencl/chain/cache.h"
#include "opencl/ops/alpha.h"

#include "between.cl.h"

/* The same as in between.cl. */
enum { CARRIED_LAYERS = 5, CANDIDATES = 12, CHOICE_LAYERS = 8 };
enum { BAND_WIDTH = 128, BAND_HEIGHT = 8 };

/* Each frame is the second of one pair and the first of the next. */
static OclPlanes
get_cached (
    OclChain *chain, OclFrame *frame, const char *name, OclFrame *(*make) (OclChain *, OclFrame *) )
{
  OclCacheKey key = { frame, .name = name };
  OclFrame *known = ocl_chain_look_up (chain, &key);
  OclFrame *floats = known ? known : make (chain, frame);
  OclPlanes planes = fields_get_planes (chain, floats);

  if (!known)
    ocl_chain_store (chain, &key, floats);
  return planes;
}

static OclPlane
get_luma (OclChain *chain, OclFrame *frame)
{
  OclPlanes planes = get_cached (chain, frame, "between: luma", fields_unpack_luma);

  return ocl_planes_get (&planes, 0);
}

/* Returns the best horizontal shift for each band of the picture, as floats. */
static OclBuffer *
find_shifts (OclChain *chain, const OclPlane *before, const OclPlane *after, float phase)
{
  gint32 columns = ocl_count_pieces (before->extent.width, BAND_WIDTH);
  gint32 rows = ocl_count_pieces (before->extent.height, BAND_HEIGHT), count = columns * rows;
  gint32 reach = CLAMP (before->extent.width / 64, 24, 128), shifts = 2 * reach + 1;
  gint lanes = (gint) ocl_flow_get_lanes (chain); /* these work-items have none */
  OclBuffer *errors = ocl_chain_new_buffer (chain, sizeof (float) * count * shifts);
  OclBuffer *best = ocl_chain_new_buffer (chain, sizeof (float) * count);

  fields_call (chain, between_cl, "try_shifts", columns * shifts * lanes, rows,
      ocl_reads (before->buffer), ocl_reads_plane (after), ocl_value (float, phase),
      ocl_value (gint32, reach), ocl_value (gint32, columns), ocl_writes (errors));
  fields_call (chain, between_cl, "choose_shifts", count * lanes, 1, ocl_reads (errors),
      ocl_value (gint32, reach), ocl_value (gint32, count), ocl_writes (best));
  return best;
}

/* Returns two vectors for each pixel, and what each frame counts for along them. */
static OclPlane
choose_vectors (
    OclChain *chain, OclFrame *first, OclFrame *second, float phase, OclFlowQuality quality)
{
  OclFrame *forward = ocl_flow_get (chain, first, second, quality);
  OclFrame *backward = ocl_flow_get (chain, second, first, quality);
  OclFlowExtent flow = ocl_flow_get_extent (forward, NULL, 0);
  OclPlane before = get_luma (chain, first), after = get_luma (chain, second);
  gint width = flow.width, height = flow.height;
  /* Far enough to be past the blurred edge of a flow, which grows with the picture. */
  gint32 distance = MAX (MAX (width, height) / 64, 8);
  OclPlane carried = fields_new_stack (chain, width, height, CARRIED_LAYERS);
  OclPlane errors = fields_new_stack (chain, width, height, CANDIDATES), blurred;
  OclPlane choices = fields_new_stack (chain, width, height, CHOICE_LAYERS);
  OclBuffer *light = ocl_chain_new_buffer (chain, sizeof (float[2]));

  fields_call (chain, between_cl, "fit_light", 1, 1, ocl_reads_flow (chain, forward, &flow),
      ocl_reads (before.buffer), ocl_reads_plane (&after), ocl_writes (light));
  fields_call (chain, between_cl, "carry_flows", width, height,
      ocl_reads_flow (chain, forward, &flow), ocl_reads (ocl_chain_realize (chain, backward)),
      ocl_value (float, phase), ocl_reads (find_shifts (chain, &before, &after, phase)),
      ocl_value (gint32, ocl_count_pieces (width, BAND_WIDTH)), ocl_writes_plane (&carried));
  fields_call (chain, between_cl, "try_vectors", width, height, ocl_reads_plane (&carried),
      ocl_value (gint32, distance), ocl_reads (before.buffer), ocl_reads (after.buffer),
      ocl_reads (light), ocl_value (float, phase), ocl_writes (errors.buffer));
  blurred = fields_blur_rows (chain, between_cl, &errors, CANDIDATES);
  fields_call (chain, between_cl, "choose_vectors", width, height, ocl_reads_plane (&carried),
      ocl_value (gint32, distance), ocl_reads (blurred.buffer),
      ocl_reads_flow (chain, forward, &flow), ocl_reads (ocl_chain_realize (chain, backward)),
      ocl_reads (light), ocl_value (float, phase), ocl_writes (choices.buffer));
  return choices;
}

/* What all components of one output share. */
typedef struct {
  OclPlane choices;
  OclBuffer *cut_score;
  float phase;
} Paths;

/* Makes component @c of @to from that of two frames. Returns by how much they disagree. */
static OclPlane
mix (OclChain *chain, const Paths *paths, const OclPlanes from[2], guint c, const OclPlanes *to)
{
  const OclFormat *format = &to->geometry.format;
  OclPlane plane = ocl_planes_get (to, c);
  OclPlane disagreement = fields_new_stack (chain, plane.extent.width, plane.extent.height, 1);

  fields_call (chain, between_cl, "mix_frames", plane.extent.width, plane.extent.height,
      ocl_reads_plane (&paths->choices), ocl_value (gint32, format->sub_x[c]),
      ocl_value (gint32, format->sub_y[c]), ocl_reads (from[0].buffer), ocl_reads (from[1].buffer),
      ocl_value (float, paths->phase), ocl_reads (paths->cut_score),
      ocl_value (float, OCL_FLOW_CUT_SCORE), ocl_writes_plane (&plane),
      ocl_writes (disagreement.buffer));
  return disagreement;
}

/* Returns the energies of fine detail that say how much to soften @mixed. */
static OclPlane
measure_detail (OclChain *chain, const OclPlane *mixed, const OclPlane *disagreement)
{
  gint width = mixed->extent.width, height = mixed->extent.height;
  OclPlane energies = fields_new_stack (chain, width, height, 2);

  fields_call (chain, between_cl, "measure_detail", width, height, ocl_reads_plane (mixed),
      ocl_reads (disagreement->buffer), ocl_writes_plane (&energies));
  return fields_blur_rows (chain, between_cl, &energies, 2);
}

/* Returns the softened @plane, which has the same place in @to. */
static OclPlane
soften (OclChain *chain, const OclPlane *plane, const OclPlane *energies, OclBuffer *to)
{
  fields_call (chain, between_cl, "soften", plane->extent.width, plane->extent.height,
      ocl_reads_plane (plane), ocl_reads_plane (energies), ocl_writes (to));
  return (OclPlane){ to, plane->sample_bytes, plane->extent };
}

OclFrame *
between_frames (
    OclChain *chain, OclFrame *first, OclFrame *second, double phase, OclFlowQuality quality)
{
  OclBuffer *score = ocl_chain_realize (chain, ocl_flow_get_cut_score (chain, first, second));
  Paths paths = { choose_vectors (chain, first, second, (float) phase, quality), score,
    (float) phase };
  OclPlanes from[] = { get_cached (chain, first, "between: planes", fields_unpack_weighted),
    get_cached (chain, second, "between: planes", fields_unpack_weighted) };
  OclPlanes scratch = ocl_planes_new (chain, from, sizeof (float));
  OclPlanes result = ocl_planes_new (chain, from, sizeof (float));
  const OclFormat *format = &result.geometry.format;
  gboolean has_alpha = ocl_format_has_alpha (format);

  if (has_alpha)
    mix (chain, &paths, from, OCL_ALPHA, &result);
  if (ocl_format_needs_chroma_alpha (format))
    mix (chain, &paths,
        (OclPlanes[]){ get_cached (chain, first, "between: opacity", fields_unpack_opacity),
            get_cached (chain, second, "between: opacity", fields_unpack_opacity) },
        1, &scratch);

  for (guint c = 0; c < MIN (format->n_components, OCL_ALPHA); c++) {
    /* Chroma has too little fine detail to gain by softening. */
    gboolean softens = c == 0 || format->is_rgb;
    OclPlane disagreement = mix (chain, &paths, from, c, softens ? &scratch : &result);
    OclPlane plane = ocl_planes_get (softens ? &scratch : &result, c), energies, opacity;

    if (softens) {
      energies = measure_detail (chain, &plane, &disagreement);
      plane = soften (chain, &plane, &energies, result.buffer);
    }
    if (!has_alpha)
      continue;
    opacity =
        format->sub_x[c] > 0 ? ocl_planes_get (&scratch, 1) : ocl_planes_get (&result, OCL_ALPHA);
    if (softens)
      opacity = soften (chain, &opacity, &energies, scratch.buffer);
    fields_call (chain, between_cl, "unweight", plane.extent.width, plane.extent.height,
        ocl_writes_plane (&plane), ocl_reads_plane (&opacity),
        ocl_value (float, (float) ((1 << format->depth) - 1)));
  }
  return fields_pack (chain, first, &result);
}
