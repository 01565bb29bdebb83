/* Planes of floats for the kernels that follow motion, which then serve every format with one
 * program. */
#pragma once

#include "opencl/ops/flow/warp.h"

/* The geometry of @frame's components, each in a plane of unrounded codes. */
OclGeometry fields_get_float_geometry (const OclFrame *frame);

/* Queues what makes @frame, which has such a geometry. */
OclPlanes fields_get_planes (OclChain *chain, OclFrame *frame);

/* Returns @frame in that geometry. */
OclFrame *fields_unpack (OclChain *chain, OclFrame *frame);

/* The same with colour times alpha in 0..1, if it has alpha. */
OclFrame *fields_unpack_weighted (OclChain *chain, OclFrame *frame);

/* The same with, in each plane, the alpha that weights it. */
OclFrame *fields_unpack_opacity (OclChain *chain, OclFrame *frame);

/* Returns @frame's luma as floats from 0 to 255. */
OclFrame *fields_unpack_luma (OclChain *chain, OclFrame *frame);

/* Returns a stage that gives @planes the format of @model. */
OclFrame *fields_pack (OclChain *chain, OclFrame *model, const OclPlanes *planes);

/* Queues @kernel of @source, with stack.cl, for the samples of @width by @height. */
#define fields_call(chain, source, kernel, width, height, ...) \
  fields_call_with (                                           \
      chain, source, kernel, width, height, (OclKernelArg[OCL_MAX_CALL_ARGS]){ __VA_ARGS__ })
void fields_call_with (OclChain *chain, const char *source, const char *kernel, gint width,
    gint height, const OclKernelArg *args);

/* Returns @count planes of floats in one buffer. The extent is that of one. */
OclPlane fields_new_stack (OclChain *chain, gint width, gint height, gint count);

/* Returns such a @stack with its rows blurred by a Gaussian of sigma 2. The kernel comes from the
 * program of @source. */
OclPlane fields_blur_rows (OclChain *chain, const char *source, const OclPlane *stack, gint count);
