/* Colour weighted by alpha, for the filters that mix neighbouring pixels. */
#pragma once

#include "plane.h"

/* See alpha.cl. */
const char *ocl_alpha_get_library (void);

static inline gboolean
ocl_format_has_alpha (const OclFormat *format)
{
  return format->n_components > OCL_ALPHA;
}

/* Whether colour is subsampled, so that it needs alpha on a grid of its own. */
static inline gboolean
ocl_format_needs_chroma_alpha (const OclFormat *format)
{
  return ocl_format_has_alpha (format) && format->sub_x[1] > 0;
}

/* For the frame so far, which has alpha: planes of floats, of its colour times alpha in 0..1, and
 * of its alpha in codes, both times @scale. The second has a plane for each grid: one for pixels,
 * and one for subsampled chroma. */
OclPlanes ocl_planes_of_weighted_colour (OclChain *chain, double scale);
OclPlanes ocl_planes_of_opacity (OclChain *chain, double scale);
