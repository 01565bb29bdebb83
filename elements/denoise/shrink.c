/* Takes noise from within a frame, in a sliding DCT. */
#include "denoise.h"

enum {
  BAND_COLUMNS = 2 * (64 - 6), /* that a work-group of shrink.cl completes */
  GPU_BAND_ROWS = 16,
  CPU_BAND_ROWS = 64,
};

typedef struct {
  const char *kernel;
  const OclPlanes *guide;
  const float *factors; /* of the noise's variance, for luma and for chroma */
  gboolean is_detail;
} Shrinkage;

static void
shrink (OclChain *chain, const Shrinkage *how, const DenoiseEstimate *estimate, OclBuffer *noise,
    const OclPlanes *result)
{
  gint fields = result->geometry.fields;
  /* Bands overlap, but a GPU needs many of them. */
  gint band_rows = ocl_chain_get_limits (chain).gpu_shape ? GPU_BAND_ROWS : CPU_BAND_ROWS;

  for (gint i = 0; i < (gint) ocl_planes_count (result); i++) {
    DenoiseComponent component = denoise_get_component (result, i);
    OclPlane variance = ocl_planes_get (&estimate->variance, i % fields);

    denoise_launch (chain, how->kernel, ocl_count_pieces (component.plane.width, BAND_COLUMNS),
        ocl_count_pieces (component.plane.height, band_rows), denoise_component_arg (&component),
        ocl_reads (estimate->planes.buffer), ocl_reads (how->guide->buffer),
        ocl_reads_plane (&variance), ocl_reads (noise),
        ocl_value (float, how->factors[i >= fields]), ocl_value (gint32, how->is_detail),
        ocl_value (gint32, band_rows), ocl_writes (result->buffer));
  }
}

OclPlanes
denoise_threshold (OclChain *chain, const DenoiseEstimate *estimate, OclBuffer *noise)
{
  /* Thresholds of 2.8 and 3 standard deviations. */
  static const float factors[] = { 2.8f * 2.8f, 3 * 3 };
  OclPlanes result = denoise_new_planes (chain, &estimate->planes);

  shrink (chain, &(Shrinkage){ "denoise_threshold", &estimate->planes, factors }, estimate, noise,
      &result);
  return result;
}

void
denoise_wiener (OclChain *chain, const DenoiseEstimate *estimate, const OclPlanes *guide,
    OclBuffer *noise, gint layer, const float factors[2], const OclPlanes *result)
{
  shrink (
      chain, &(Shrinkage){ "denoise_wiener", guide, factors, layer > 0 }, estimate, noise, result);
}
