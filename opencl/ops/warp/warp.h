/* Resamples a frame through a projective map and a lens, at the same size. */
#pragma once

#include "opencl/chain/call.h"

typedef enum { OCL_WARP_BICUBIC, OCL_WARP_BILINEAR, OCL_WARP_NEAREST } OclWarpMethod;

/* What lies outside the input. The values are those of warp-tile.cl. */
typedef enum { OCL_BORDER_COLOUR, OCL_BORDER_REPLICATE, OCL_BORDER_MIRROR } OclBorder;

/* Positions are in pixels of the whole frame, from its centre. An output pixel goes through the
 * matrix, and then through the lens, to its place in the input. */
typedef struct {
  OclTransform matrix;
  /* Optional: nine floats, row by row, that stand for `matrix`. See
   * ocl_chain_note_device_move () for who may give them. */
  OclBuffer *device_matrix;

  /* The lens multiplies a position by 1 + k1 r^2 + k2 r^4, where r is 1 at half the width. */
  double k1, k2;
  double pixel_aspect; /* a pixel's width over its height */

  OclWarpMethod method;
  OclBorder border;
  guint32 colour;      /* 0xAARRGGBB */
  gboolean cosited[2]; /* whether chroma lies on its block's first column, and on its first row */
} OclWarp;

/* Applies @warp to the frame so far. One that moves nothing is neutral. */
void ocl_warp_add (OclChain *chain, const OclWarp *warp);
