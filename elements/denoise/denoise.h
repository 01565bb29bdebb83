/* The parts of cldenoise.
 *
 * They work on planes of floats, in 8-bit codes: luma and chroma as they are, and RGB turned into
 * one luma and two differences. What varies slowly is in maps, which have a value for each cell of
 * 2 by 2 pixels. A variance in a map is relative to that of the input's noise. */
#pragma once

#include "gst/window/window.h"

#include "opencl/ops/flow/warp.h"

/* planes.c */

/* Returns @frame as planes, without the colour of its invisible pixels. */
OclPlanes denoise_load (OclChain *chain, OclFrame *frame);

/* Replaces the frame so far, but for its alpha and its invisible pixels, by @planes. */
void denoise_store (OclChain *chain, const OclPlanes *planes);

/* These return undefined planes like @model, and an undefined map for them with @floats in a cell.
 */
OclPlanes denoise_new_planes (OclChain *chain, const OclPlanes *model);
OclPlanes denoise_new_map (OclChain *chain, const OclPlanes *model, gint floats);

/* Returns the planes of a frame that ocl_planes_wrap () made. */
OclPlanes denoise_unwrap (OclChain *chain, OclFrame *frame);

/* Queues @groups by @rows work-groups of @kernel. Most kernels have one for each row. */
#define denoise_launch(chain, kernel, groups, rows, ...) \
  denoise_launch_with (                                  \
      chain, kernel, groups, rows, (OclKernelArg[OCL_MAX_CALL_ARGS]){ __VA_ARGS__ })
void denoise_launch_with (
    OclChain *chain, const char *kernel, gint groups, gint rows, const OclKernelArg *args);

/* Plane @index, as the argument of a kernel. The same as Component in common.cl. */
typedef struct {
  OclPlaneExtent plane;
  gint32 index, sub_x, sub_y;
} DenoiseComponent;

DenoiseComponent denoise_get_component (const OclPlanes *planes, guint index);

#define denoise_component_arg(component) \
  ((OclKernelArg){ .value = (component), .size = sizeof (DenoiseComponent) })

/* noise.c: a buffer of noise has a Noise of common.cl for each plane. */

/* Returns white noise of @sigma, in codes of the input that @planes were loaded from. */
OclBuffer *denoise_assume_noise (OclChain *chain, const OclPlanes *planes, double sigma);

/* The frame before, and how to get there. */
typedef struct {
  OclPlanes planes;
  OclFrame *flow, *cut_score;
  OclBuffer *noise;
} DenoisePrevious;

/* Returns the noise of @planes, times @strength. @previous may be NULL. */
OclBuffer *denoise_measure_noise (
    OclChain *chain, const OclPlanes *planes, const DenoisePrevious *previous, double strength);

/* shrink.c */

/* A picture, and how much noise is left in it. */
typedef struct {
  OclPlanes planes, variance;
} DenoiseEstimate;

/* Returns @estimate without the DCT coefficients that noise explains. */
OclPlanes denoise_threshold (OclChain *chain, const DenoiseEstimate *estimate, OclBuffer *noise);

/* Scales the DCT coefficients of @estimate by Wiener's gains, taking those of @guide for the truth,
 * and writes @result. A @layer after the first is detail in time, which is added to it.
 * @factors multiply the variance of the noise, in luma and in chroma. */
void denoise_wiener (OclChain *chain, const DenoiseEstimate *estimate, const OclPlanes *guide,
    OclBuffer *noise, gint layer, const float factors[2], const OclPlanes *result);

/* compare.c */

enum { DENOISE_REACH = 3 };

/* Another frame, warped onto the current one. */
typedef struct {
  OclPlanes planes;
  OclFrame *flow;
  OclFrame *cut_scores[DENOISE_REACH]; /* of the steps to it; NULL after the last */
} DenoiseNeighbour;

/* Returns a map of how far @planes and @neighbour differ: see compare.cl. */
OclPlanes denoise_compare (
    OclChain *chain, const OclPlanes *planes, const DenoiseNeighbour *neighbour);

/* Queues @kernel for each field of a result of denoise_compare (). Its arguments are COMPARISON of
 * compare.cl, then @input, @map with its Plane, and @second_map. @weights say how much each part of
 * a Difference counts. */
void denoise_judge (OclChain *chain, const char *kernel, const OclPlanes *planes,
    const OclPlanes *differences, OclBuffer *noise, const float weights[4], OclKernelArg input,
    const OclPlanes *map, OclBuffer *second_map);

/* The two ways to denoise. */

typedef struct {
  double sigma, strength;
  int quality;
} DenoiseSettings;

enum { DENOISE_FAST, DENOISE_BALANCED, DENOISE_BEST };

/* What is kept beside each frame of the window. */
enum { SLOT_PLANES, SLOT_NOISE, SLOT_AVERAGE, SLOT_VARIANCE, SLOT_GUIDE };

/* inputs.c: each makes what it returns once, and keeps it in the window. */
OclPlanes denoise_get_planes (OclChain *chain, GstCLWindow *window, gint offset);
OclBuffer *denoise_get_noise (
    OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window, gint offset);

/* These return the flow from the frame at @offset to the one before, and the score of their cut. */
OclFrame *denoise_get_flow_back (
    OclChain *chain, const DenoiseSettings *settings, const GstCLWindow *window, gint offset);
OclFrame *denoise_get_cut_score (OclChain *chain, const GstCLWindow *window, gint offset);

/* recursive.c: fast and balanced. */
void denoise_update_average (OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window);
OclPlanes denoise_from_average (
    OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window);

/* stack.c: best. */
OclPlanes denoise_from_stack (
    OclChain *chain, const DenoiseSettings *settings, GstCLWindow *window);
