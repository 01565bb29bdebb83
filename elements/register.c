/* Registers the elements. It touches no device, so the plugin loads without a driver. */
#include "elements.h"
#include "elements/compose/compositor.h"
#include "elements/flow/floenc.h"

#include "gst/aggregator/aggregator.h"
#include "gst/window/window-filter.h"

#include <gst/opencl/opencl.h>

static const GstCLFilterInfo *const filters[] = {
  &gst_cl_background,
  &gst_cl_boxblur,
  &gst_cl_canny,
  &gst_cl_chromakey,
  &gst_cl_colorspace,
  &gst_cl_crop,
  &gst_cl_deinterlace,
  &gst_cl_denoise,
  &gst_cl_deriche,
  &gst_cl_diff,
  &gst_cl_download,
  &gst_cl_flip,
  &gst_cl_gamma,
  &gst_cl_gaussian,
  &gst_cl_gray,
  &gst_cl_histogram,
  &gst_cl_history,
  &gst_cl_integral,
  &gst_cl_interpolate,
  &gst_cl_ivtc,
  &gst_cl_kernel,
  &gst_cl_laplace,
  &gst_cl_levels,
  &gst_cl_lut,
  &gst_cl_morphology,
  &gst_cl_mt,
  &gst_cl_onoff,
  &gst_cl_opticalflow,
  &gst_cl_overlay,
  &gst_cl_pad,
  &gst_cl_regions,
  &gst_cl_retina,
  &gst_cl_scenecut,
  &gst_cl_script,
  &gst_cl_sepia,
  &gst_cl_sobel,
  &gst_cl_stabilize,
  &gst_cl_tensor,
  &gst_cl_threshold,
  &gst_cl_unsharp,
  &gst_cl_upload,
  &gst_cl_warp,
};

static gpointer
register_all (gpointer plugin)
{
  gboolean registered = gst_cl_split_register (plugin) && gst_cl_adapt_register (plugin);

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++)
    registered &= gst_cl_element_register (plugin,
        filters[i]->window ? gst_cl_window_filter_get_type () : gst_cl_filter_get_type (),
        filters[i]);
  registered &= gst_cl_element_register (plugin, gst_cl_aggregator_get_type (), &gst_cl_combine);
  registered &=
      gst_cl_element_register (plugin, gst_cl_compositor_base_get_type (), &gst_cl_compositor);
  registered &= gst_tracer_register (plugin, "opencl", gst_cl_tracer_get_type ());
  registered &= gst_cl_flo_enc_register (plugin);
  return GINT_TO_POINTER (registered);
}

gboolean
gst_cl_register_elements (GstPlugin *plugin)
{
  /* Both the plugin and a program may call this, and a type can have only one factory. */
  static GOnce once = G_ONCE_INIT;

  return GPOINTER_TO_INT (g_once (&once, register_all, plugin));
}
