/* Converts between the frames of two caps, at one size or through the resampler. */
#include "conversion.h"

#include "matrix.h"

#include "opencl/ops/alpha.h"

#include "convert.cl.h"
#include "scaled.cl.h"
#include "tonemap.cl.h"

enum { DITHER_SIZE = 12 }; /* in the matrix of convert.cl */

const GEnumValue gst_cl_resample_methods[] = {
  { OCL_RESAMPLE_NEAREST, "The nearest sample", "nearest" },
  { OCL_RESAMPLE_BILINEAR, "Bilinear", "bilinear" },
  { OCL_RESAMPLE_BICUBIC, "Bicubic (Catmull-Rom)", "bicubic" },
  { OCL_RESAMPLE_LANCZOS, "Lanczos, with three lobes", "lanczos" },
  { 0 },
};

static gboolean
mixes_components (const OclGeometry *from, const OclGeometry *to)
{
  if (from->format.is_rgb != to->format.is_rgb)
    return TRUE;
  return from->format.n_components > 1 && to->format.n_components > 1 &&
      (from->colour.kr != to->colour.kr || from->colour.kb != to->colour.kb);
}

static gboolean
check_transfers (const GstVideoColorimetry *from, const GstVideoColorimetry *to, GError **error)
{
  g_autofree char *had = gst_video_colorimetry_to_string (from);
  g_autofree char *wanted = gst_video_colorimetry_to_string (to);

  if (!tonemap_is_hdr (from) || !tonemap_is_hdr (to) || from->transfer == to->transfer)
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "Colorimetry %s cannot be converted to %s: PQ and HLG do not convert into each other. Ask "
      "for "
      "an SDR colorimetry, or correct a wrong tag with capssetter.",
      had, wanted);
  return FALSE;
}

GstCLConversion *
gst_cl_conversion_new (
    const GstCLSide *from, const GstCLSide *to, double peak_nits, gboolean dithers, GError **error)
{
  const OclGeometry *in = &from->geometry, *out = &to->geometry;
  GstCLConversion self = { *from, *to, tonemap_choose (&from->info, &to->info),
    .matrix = { OCL_ARG_FLOAT16, .reals[DITHER_SIZE] = (float) dithers } };
  Matrix matrix;

  if (!check_transfers (&from->info.colorimetry, &to->info.colorimetry, error))
    return NULL;
  self.from.caps = self.to.caps = NULL;
  self.mixes = self.light != LIGHT_KEPT || mixes_components (in, out);
  matrix = self.mixes ? matrix_to_rgb (in) : matrix_between_levels (in, out);
  if (self.light != LIGHT_KEPT)
    self.tones = ocl_table_new (tonemap_make_table (from, to, peak_nits));
  else if (self.mixes)
    matrix = matrix_compose (matrix, matrix_from_rgb (out));
  matrix_write (matrix, self.matrix.reals);
  return g_memdup2 (&self, sizeof self);
}

void
gst_cl_conversion_free (GstCLConversion *self)
{
  g_clear_pointer (&self->tones, ocl_table_unref);
  g_free (self);
}

GstVideoChromaSite
gst_cl_get_chroma_site (const GstVideoInfo *info)
{
  if (info->chroma_site != GST_VIDEO_CHROMA_SITE_UNKNOWN)
    return info->chroma_site;
  return info->height > 576 ? GST_VIDEO_CHROMA_SITE_MPEG2 : GST_VIDEO_CHROMA_SITE_JPEG;
}

OclSited
gst_cl_side_get_sited (const GstCLSide *side)
{
  const OclFormat *format = &side->geometry.format;
  GstVideoChromaSite site = gst_cl_get_chroma_site (&side->info);

  return (OclSited){ &side->geometry,
    site & GST_VIDEO_CHROMA_SITE_H_COSITED ? 0 : ((1 << format->sub_x[1]) - 1) / 2.0,
    site & GST_VIDEO_CHROMA_SITE_V_COSITED ? 0 : ((1 << format->sub_y[1]) - 1) / 2.0 };
}

OclResampling
gst_cl_conversion_get_resampling (
    const GstCLConversion *self, OclResampleMethod method, OclRectangle picture)
{
  return (OclResampling){ method, gst_cl_side_get_sited (&self->from),
    gst_cl_side_get_sited (&self->to), picture, .borders = TRUE, .mixes = self->mixes,
    .weighted = ocl_format_has_alpha (&self->from.geometry.format) &&
        ocl_format_has_alpha (&self->to.geometry.format) };
}

double
gst_cl_get_display_aspect (const GstVideoInfo *info)
{
  return (double) info->width * MAX (info->par_n, 1) / ((double) info->height * info->par_d);
}

static OclStage
complete_stage (
    const GstCLConversion *self, OclStage stage, const char *source, const char *function)
{
  gboolean dithers =
      self->tones || self->to.geometry.format.depth < self->from.geometry.format.depth;

  stage.source = ocl_join_sources (tonemap_cl, convert_cl, source);
  stage.function = function;
  stage.constants[0] = (OclConstant){ "MIXES", self->mixes };
  stage.constants[1] = (OclConstant){ "LIGHT", self->light };
  stage.constants[2] = (OclConstant){ "DITHERS", dithers };
  ocl_stage_add_arg (&stage, ocl_from ());
  ocl_stage_add_arg (&stage, ocl_to ());
  ocl_stage_add_arg (&stage, self->matrix);
  ocl_stage_add_arg (&stage, self->tones ? ocl_table (self->tones) : ocl_int (0));
  return stage;
}

OclStage
gst_cl_conversion_get_stage (const GstCLConversion *self, const char *source, const char *function)
{
  return complete_stage (
      self, (OclStage){ OCL_STAGE_BLOCK, .output = &self->to.geometry }, source, function);
}

OclStage
gst_cl_conversion_get_scaled_stage (const GstCLConversion *self, const OclResampler *resampler,
    const OclChain *chain, const char *source, const char *function)
{
  return complete_stage (self, ocl_resampler_get_stage (resampler, chain),
      ocl_join_sources (scaled_cl, source), function);
}
