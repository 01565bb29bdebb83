/* cldenoise: takes noise from luma and chroma, along the motion and within the frame. */
#include "denoise.h"

#include "elements/elements.h"

static const GEnumValue qualities[] = {
  { DENOISE_FAST, "An average of past frames, and one pass within the frame", "fast" },
  { DENOISE_BALANCED, "The same with a second pass, which keeps more detail", "balanced" },
  { DENOISE_BEST, "Three frames from each side, in two passes; looks six frames ahead", "best" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "sigma", "The standard deviation of white noise, in 8-bit codes (0 = measure the noise)",
      GST_CL_DOUBLE (DenoiseSettings, sigma), .max = 255 },
  { "strength", "Multiplies the noise, as given or measured (0 = pass the video)",
      GST_CL_DOUBLE (DenoiseSettings, strength), .max = 10, .initial = 1 },
  { "quality", "How much work to do", GST_CL_ENUM (DenoiseSettings, quality, qualities),
      .initial = DENOISE_BALANCED },
  { NULL },
};

static GstCLWindowPlan
plan (gconstpointer snapshot, const GstVideoInfo *input, gboolean live)
{
  const DenoiseSettings *settings = snapshot;
  gboolean stacks = settings->quality == DENOISE_BEST;

  return (GstCLWindowPlan){
    .behind = stacks ? DENOISE_REACH : 1,
    .ahead = stacks ? 2 * DENOISE_REACH : 0,
    .passes = settings->strength == 0,
  };
}

static void
analyse (gconstpointer snapshot, GstCLWindow *window, OclChain *chain)
{
  const DenoiseSettings *settings = snapshot;

  if (settings->quality != DENOISE_BEST)
    denoise_update_average (chain, settings, window);
}

static void
describe (gconstpointer snapshot, GstCLWindow *window, OclChain *chain)
{
  const DenoiseSettings *settings = snapshot;
  OclPlanes result = settings->quality == DENOISE_BEST
      ? denoise_from_stack (chain, settings, window)
      : denoise_from_average (chain, settings, window);

  denoise_store (chain, &result);
}

const GstCLFilterInfo gst_cl_denoise = {
  .name = "cldenoise",
  .title = "OpenCL denoiser",
  .summary = "Takes noise from luma and chroma, along the motion and within the frame",
  .properties = properties,
  .settings_size = sizeof (DenoiseSettings),
  .window = &(GstCLWindowInfo){ plan, analyse, describe },
};
