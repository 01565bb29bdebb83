/* quality=fast and balanced: a running average along the motion, whose last noise a DCT takes. */
#include "denoise.h"

static DenoiseEstimate
recall_average (OclChain *chain, const GstCLWindow *window, gint offset)
{
  return (DenoiseEstimate){
    denoise_unwrap (chain, gst_cl_window_recall (window, offset, SLOT_AVERAGE)),
    denoise_unwrap (chain, gst_cl_window_recall (window, offset, SLOT_VARIANCE)),
  };
}

static DenoiseEstimate
start_average (OclChain *chain, const OclPlanes *planes)
{
  DenoiseEstimate average = { *planes, denoise_new_map (chain, planes, 1) };

  for (guint i = 0; i < ocl_planes_count (&average.variance); i++) {
    OclPlane map = ocl_planes_get (&average.variance, i);

    denoise_launch (chain, "denoise_fill_map", 1, map.extent.height, ocl_value (float, 1),
        ocl_writes_plane (&map));
  }
  return average;
}

static DenoiseEstimate
continue_average (OclChain *chain, const DenoiseSettings *settings, const GstCLWindow *window,
    const OclPlanes *planes, OclBuffer *noise)
{
  static const float weights[] = { 3, 1.5f, 1, 1 };
  DenoiseEstimate last = recall_average (chain, window, -1);
  OclFrame *flow = denoise_get_flow_back (chain, settings, window, 0);
  DenoiseNeighbour past = { ocl_flow_warp (chain, &last.planes, flow), flow,
    { denoise_get_cut_score (chain, window, 0) } };
  OclPlanes old_variance = ocl_flow_warp (chain, &last.variance, flow);
  OclPlanes differences = denoise_compare (chain, planes, &past);
  OclPlanes gains = denoise_new_map (chain, planes, 1);
  DenoiseEstimate average = { past.planes, denoise_new_map (chain, planes, 1) };

  denoise_judge (chain, "denoise_find_gains", planes, &differences, noise, weights,
      ocl_reads (old_variance.buffer), &gains, average.variance.buffer);
  for (guint i = 0; i < ocl_planes_count (planes); i++) {
    DenoiseComponent component = denoise_get_component (planes, i);
    OclPlane map = ocl_planes_get (&gains, i % planes->geometry.fields);

    denoise_launch (chain, "denoise_update_average", 1, component.plane.height,
        denoise_component_arg (&component), ocl_reads (planes->buffer), ocl_reads_plane (&map),
        ocl_writes (average.planes.buffer));
  }
  return average;
}

void
denoise_update_average (OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window)
{
  OclPlanes planes = denoise_get_planes (chain, window, 0);
  OclBuffer *noise = denoise_get_noise (chain, settings, window, 0);
  DenoiseEstimate average = window->first < 0
      ? continue_average (chain, settings, window, &planes, noise)
      : start_average (chain, &planes);

  gst_cl_window_keep_frame (window, 0, SLOT_AVERAGE, ocl_planes_wrap (chain, &average.planes));
  gst_cl_window_keep_frame (window, 0, SLOT_VARIANCE, ocl_planes_wrap (chain, &average.variance));
}

OclPlanes
denoise_from_average (OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window)
{
  static const float factors[] = { 1, 1.2f };
  DenoiseEstimate average = recall_average (chain, window, 0);
  OclBuffer *noise = denoise_get_noise (chain, settings, window, 0);
  OclPlanes guide = denoise_threshold (chain, &average, noise), result;

  if (settings->quality == DENOISE_FAST)
    return guide;
  result = denoise_new_planes (chain, &guide);
  denoise_wiener (chain, &average, &guide, noise, 0, factors, &result);
  return result;
}
