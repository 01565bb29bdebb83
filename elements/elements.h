/* The filters of the plugin. */
#pragma once

#include "gst/settings/filter-info.h"

extern const GstCLFilterInfo gst_cl_background;
extern const GstCLFilterInfo gst_cl_boxblur;
extern const GstCLFilterInfo gst_cl_canny;
extern const GstCLFilterInfo gst_cl_chromakey;
extern const GstCLFilterInfo gst_cl_colorspace;
extern const GstCLFilterInfo gst_cl_combine;
extern const GstCLFilterInfo gst_cl_compositor;
extern const GstCLFilterInfo gst_cl_crop;
extern const GstCLFilterInfo gst_cl_deinterlace;
extern const GstCLFilterInfo gst_cl_denoise;
extern const GstCLFilterInfo gst_cl_deriche;
extern const GstCLFilterInfo gst_cl_diff;
extern const GstCLFilterInfo gst_cl_download;
extern const GstCLFilterInfo gst_cl_flip;
extern const GstCLFilterInfo gst_cl_gamma;
extern const GstCLFilterInfo gst_cl_gaussian;
extern const GstCLFilterInfo gst_cl_gray;
extern const GstCLFilterInfo gst_cl_histogram;
extern const GstCLFilterInfo gst_cl_history;
extern const GstCLFilterInfo gst_cl_integral;
extern const GstCLFilterInfo gst_cl_interpolate;
extern const GstCLFilterInfo gst_cl_ivtc;
extern const GstCLFilterInfo gst_cl_kernel;
extern const GstCLFilterInfo gst_cl_laplace;
extern const GstCLFilterInfo gst_cl_levels;
extern const GstCLFilterInfo gst_cl_lut;
extern const GstCLFilterInfo gst_cl_morphology;
extern const GstCLFilterInfo gst_cl_mt;
extern const GstCLFilterInfo gst_cl_onoff;
extern const GstCLFilterInfo gst_cl_pad;
extern const GstCLFilterInfo gst_cl_regions;
extern const GstCLFilterInfo gst_cl_retina;
extern const GstCLFilterInfo gst_cl_opticalflow;
extern const GstCLFilterInfo gst_cl_overlay;
extern const GstCLFilterInfo gst_cl_scenecut;
extern const GstCLFilterInfo gst_cl_script;
extern const GstCLFilterInfo gst_cl_sepia;
extern const GstCLFilterInfo gst_cl_sobel;
extern const GstCLFilterInfo gst_cl_stabilize;
extern const GstCLFilterInfo gst_cl_tensor;
extern const GstCLFilterInfo gst_cl_threshold;
extern const GstCLFilterInfo gst_cl_unsharp;
extern const GstCLFilterInfo gst_cl_upload;
extern const GstCLFilterInfo gst_cl_warp;

GType gst_cl_tracer_get_type (void);
/* clsplit and clswitch. */
gboolean gst_cl_split_register (GstPlugin *plugin);
gboolean gst_cl_adapt_register (GstPlugin *plugin);
