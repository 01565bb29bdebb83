/* Scales a frame by any ratio into a rectangle of another, in one launch. The resampler makes
 * unrounded samples of the input's components, and the stage that it is part of converts them: see
 * resample.cl. */
#pragma once

#include "opencl/chain/call.h"

typedef enum {
  OCL_RESAMPLE_NEAREST,
  OCL_RESAMPLE_BILINEAR,
  OCL_RESAMPLE_BICUBIC,
  OCL_RESAMPLE_LANCZOS,
} OclResampleMethod;

/* In pixels. */
typedef struct {
  gint x, y, width, height;
} OclRectangle;

/* A frame, and where its first chroma sample is: in pixels from the first pixel's centre. */
typedef struct {
  const OclGeometry *geometry;
  double site_x, site_y;
} OclSited;

typedef struct {
  OclResampleMethod method;
  OclSited from, to;    /* with as many fields */
  OclRectangle picture; /* where all of the input goes; at least one pixel of it is in the output */
  gboolean borders;  /* the launch makes all of the output, not only the tiles under the picture */
  gboolean mixes;    /* each output sample needs all three colour components */
  gboolean weighted; /* by the input's alpha, which is resampled too */
} OclResampling;

/* Immutable, and for any device. Sizes and places are not compiled in. */
typedef struct _OclResampler OclResampler;

OclResampler *ocl_resampler_new (const OclResampling *resampling);
void ocl_resampler_free (OclResampler *resampler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclResampler, ocl_resampler_free)

/* Starts a stage for the device of @chain. It has a library, a tiling, an output and two arguments:
 * the input and a table. It points into @resampler. */
OclStage ocl_resampler_get_stage (const OclResampler *resampler, const OclChain *chain);
