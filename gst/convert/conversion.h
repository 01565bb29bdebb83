/* Converts between the frames of two caps, at one size or through the resampler: range, matrix,
 * primaries, tones and dither. See convert.cl. */
#pragma once

#include "tonemap.h"

#include "opencl/ops/resample/resample.h"

/* OclResampleMethod, as the choices of a property. */
extern const GEnumValue gst_cl_resample_methods[];

/* Immutable. */
typedef struct {
  GstCLSide from, to; /* without their caps */
  Light light;
  gboolean mixes; /* an output component depends on other input components than its own */
  OclArg matrix;
  OclTable *tones; /* NULL if the light is kept */
} GstCLConversion;

/* SDR goes into HDR as graphics do. Fails only between PQ and HLG. A @peak_nits of 0 stands for the
 * stream's own. The caps of both sides may be NULL. */
GstCLConversion *gst_cl_conversion_new (
    const GstCLSide *from, const GstCLSide *to, double peak_nits, gboolean dithers, GError **error);
void gst_cl_conversion_free (GstCLConversion *conversion);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLConversion, gst_cl_conversion_free)

/* The siting that the caps give, or else the usual one for their size. */
GstVideoChromaSite gst_cl_get_chroma_site (const GstVideoInfo *info);
OclSited gst_cl_side_get_sited (const GstCLSide *side);

/* What is known of resampling into @picture. Colour is weighted if both sides have alpha. It
 * points into @conversion. */
OclResampling gst_cl_conversion_get_resampling (
    const GstCLConversion *conversion, OclResampleMethod method, OclRectangle picture);

/* Width over height, as the frames are shown. */
double gst_cl_get_display_aspect (const GstVideoInfo *info);

/* Both return a stage that points into their arguments. Its source is convert.cl, and then the
 * static @source, which has @function. That takes the formats, the matrix and the tones of
 * convert.cl, and then any arguments that the caller adds, which may add a constant too.
 * The second has scaled.cl before @source, and its function first takes the resampler's Tile, input
 * and table. */
OclStage gst_cl_conversion_get_stage (
    const GstCLConversion *conversion, const char *source, const char *function);
OclStage gst_cl_conversion_get_scaled_stage (const GstCLConversion *conversion,
    const OclResampler *resampler, const OclChain *chain, const char *source, const char *function);

enum { GST_CL_CONVERSION_FREE_CONSTANT = 3 };
