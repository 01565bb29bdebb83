/* What both ways to denoise need of each input: its planes, its noise and its cut. */
#include "denoise.h"

static OclFrame *
get_frame (const GstCLWindow *window, gint offset)
{
  return gst_cl_window_get (window, offset)->frame;
}

OclPlanes
denoise_get_planes (OclChain *chain, GstCLWindow *window, gint offset)
{
  OclFrame *known = gst_cl_window_recall (window, offset, SLOT_PLANES);
  OclPlanes planes =
      known ? denoise_unwrap (chain, known) : denoise_load (chain, get_frame (window, offset));

  if (!known)
    gst_cl_window_keep_frame (window, offset, SLOT_PLANES, ocl_planes_wrap (chain, &planes));
  return planes;
}

OclFrame *
denoise_get_cut_score (OclChain *chain, const GstCLWindow *window, gint offset)
{
  return ocl_flow_get_cut_score (chain, get_frame (window, offset), get_frame (window, offset - 1));
}

OclFrame *
denoise_get_flow_back (
    OclChain *chain, const DenoiseSettings *settings, const GstCLWindow *window, gint offset)
{
  OclFlowParams params = ocl_flow_get_preset (OCL_FLOW_ROBUST, OCL_FLOW_FAST);

  /* Leaving out the finest level halves the time, for about 0.15 dB. */
  if (settings->quality == DENOISE_FAST)
    params.last_level = 1;
  return ocl_flow_get_with (
      chain, get_frame (window, offset), get_frame (window, offset - 1), &params);
}

static OclBuffer *
measure (OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window, gint offset)
{
  OclPlanes planes = denoise_get_planes (chain, window, offset);
  DenoisePrevious previous = { .noise = gst_cl_window_recall (window, offset - 1, SLOT_NOISE) };

  if (settings->sigma > 0)
    return denoise_assume_noise (chain, &planes, settings->sigma * settings->strength);
  if (!previous.noise)
    return denoise_measure_noise (chain, &planes, NULL, settings->strength);
  previous.planes = denoise_get_planes (chain, window, offset - 1);
  previous.flow = denoise_get_flow_back (chain, settings, window, offset);
  previous.cut_score = denoise_get_cut_score (chain, window, offset);
  return denoise_measure_noise (chain, &planes, &previous, settings->strength);
}

OclBuffer *
denoise_get_noise (
    OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window, gint offset)
{
  if (!gst_cl_window_recall (window, offset, SLOT_NOISE))
    gst_cl_window_keep_buffer (
        window, offset, SLOT_NOISE, measure (chain, settings, window, offset));
  return gst_cl_window_recall (window, offset, SLOT_NOISE);
}
