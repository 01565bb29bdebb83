/* Makes the picture between two others, along their motion. */
#pragma once

#include "opencl/ops/flow/flow.h"

/* Returns the picture at @phase, above 0 and below 1, of the way from @first to @second. If there
 * is a cut between them it is the nearer one. Both are progressive. */
OclFrame *between_frames (
    OclChain *chain, OclFrame *first, OclFrame *second, double phase, OclFlowQuality quality);
