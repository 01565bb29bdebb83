/* Finds how much noise each plane has at each frequency, without waiting for the device. */
#include "denoise.h"

#include <math.h>

enum {
  NOISE_BYTES = (64 + 8 + 64) * sizeof (float),
  BLOCK = 8,
  SAMPLED_BLOCKS = 2048, /* in a plane, roughly */
  LEAST_SPACING = 4,
};

static OclBuffer *
new_noise (OclChain *chain, const OclPlanes *planes)
{
  return ocl_chain_new_buffer (chain, (gsize) ocl_planes_count (planes) * NOISE_BYTES);
}

OclBuffer *
denoise_assume_noise (OclChain *chain, const OclPlanes *planes, double sigma)
{
  OclBuffer *noise = new_noise (chain, planes);
  double variance = sigma * sigma / (ocl_chain_get_geometry (chain)->format.is_rgb ? 3 : 1);

  denoise_launch (chain, "denoise_assume_noise", 1, (gint) ocl_planes_count (planes),
      ocl_value (float, (float) variance), ocl_writes (noise));
  return noise;
}

static gint
get_spacing (const OclPlaneExtent *plane)
{
  return MAX (
      (gint) ceil (sqrt ((double) plane->width * plane->height / SAMPLED_BLOCKS)), LEAST_SPACING);
}

/* The blocks to sample in @plane, as an array that starts at @first. */
static OclPlaneExtent
lay_out_grid (const OclPlaneExtent *plane, gint first)
{
  gint columns = ocl_count_pieces (MAX (plane->width - BLOCK + 1, 0), get_spacing (plane));
  gint rows = ocl_count_pieces (MAX (plane->height - BLOCK + 1, 0), get_spacing (plane));

  return (OclPlaneExtent){ first, columns, columns, rows };
}

OclBuffer *
denoise_measure_noise (
    OclChain *chain, const OclPlanes *planes, const DenoisePrevious *previous, double strength)
{
  gint fields = planes->geometry.fields, count = (gint) ocl_planes_count (planes), blocks = 0;
  OclLevels levels = ocl_geometry_get_levels (&planes->geometry);
  cl_float2 limits = { { (float) levels.black, (float) (levels.black + levels.span) } };
  OclBuffer *noise = new_noise (chain, planes), *energies, *differences;
  /* With no frame before, the kernels see by the equal buffers that there is none. */
  OclPlanes before = previous ? ocl_flow_warp (chain, &previous->planes, previous->flow) : *planes;
  OclBuffer *cut_score = previous ? ocl_chain_realize (chain, previous->cut_score) : planes->buffer;
  OclPlane grids[8];
  cl_int8 ends = { { 0 } };

  for (gint i = 0; i < count; i++) {
    OclPlane plane = ocl_planes_get (planes, i);

    grids[i].extent = lay_out_grid (&plane.extent, blocks);
    ends.s[i] = blocks += grids[i].extent.width * grids[i].extent.height;
  }
  energies = ocl_chain_new_buffer (chain, (blocks + 1) * sizeof (cl_float4));
  differences = ocl_chain_new_buffer (chain, (blocks + 1) * sizeof (float[BLOCK][BLOCK]));
  for (gint i = 0; i < count; i++) {
    DenoiseComponent component = denoise_get_component (planes, i);
    OclPlane luma = ocl_planes_get (planes, i % fields);

    denoise_launch (chain, "denoise_sample_noise", 1, grids[i].extent.height,
        denoise_component_arg (&component), ocl_reads_plane (&luma),
        { .value = &limits, .size = sizeof limits }, ocl_reads (before.buffer),
        ocl_reads (cut_score), ocl_value (gint32, i % fields), ocl_plane_extent (&grids[i]),
        ocl_value (gint32, get_spacing (&component.plane)), ocl_writes (energies),
        ocl_writes (differences));
  }
  denoise_launch (chain, "denoise_update_noise", 1, count, { .value = &ends, .size = sizeof ends },
      ocl_reads (energies), ocl_reads (differences), ocl_reads (previous ? previous->noise : noise),
      ocl_reads (cut_score), ocl_value (gint32, fields),
      ocl_value (float, (float) (strength * strength)), ocl_writes (noise));
  if (previous)
    ocl_chain_drop_buffer (chain, before.buffer);
  return noise;
}
