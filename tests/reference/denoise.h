/* The reference for cldenoise within one frame, which is all that does not rest on the flow. */
#pragma once

#include "tests/harness/picture.h"

typedef struct {
  double sigma; /* of the input's white noise, in 8-bit codes */

  /* The shares of its variance that averaging has left for the first pass, and for the second. The
   * second has one for luma and one for chroma, and does not run if they are 0. */
  double first_share, second_shares[2];
} Shrinkage;

/* Denoises @picture in place. Samples that depend on a coefficient at its threshold become NAN. */
void reference_denoise (const Shrinkage *how, Picture *picture);
