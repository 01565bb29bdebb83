/* What a filter adds its stages to, once for each frame. One thread at a time. */
#pragma once

#include "frame.h"

/* All that one filter remembers from frame to frame on one device. */
typedef struct _OclChain OclChain;

OclChain *ocl_chain_new (void);
void ocl_chain_free (OclChain *chain);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclChain, ocl_chain_free)

/* For the filter. */

/* The geometry of the frame so far, until the next stage is added. */
const OclGeometry *ocl_chain_get_geometry (const OclChain *chain);

/* The geometry that the filter's result must have. */
const OclGeometry *ocl_chain_get_goal (const OclChain *chain);

/* Applies @stage to the frame so far. A neutral stage is left out, unless it has been active
 * before: then it stays in the program behind a flag, and a fade through neutral builds nothing. */
void ocl_chain_add (OclChain *chain, const OclStage *stage);

/* Returns what @stage makes of the frame so far, which stays as it is. The result is for the
 * arguments of later stages, and lasts until the chain ends. */
OclFrame *ocl_chain_branch (OclChain *chain, const OclStage *stage);

/* For whoever runs the filter. */

void ocl_chain_begin (OclChain *chain, OclFrame *input, const OclGeometry *goal);

/* Whether no stage since the beginning changes anything. */
gboolean ocl_chain_is_neutral (const OclChain *chain);

/* Returns a reference to the result, which may not have been made yet. */
OclFrame *ocl_chain_end (OclChain *chain);
