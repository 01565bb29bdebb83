/* Keeps the colour of invisible pixels out of a filter that cannot weight colour by alpha, since it
 * chooses its weights from the colours. Without alpha, both functions add no work. */
#pragma once

#include "opencl/chain/chain.h"

/* Returns @frame with the colour of each invisible pixel replaced: by that of the nearest visible
 * one within @reach steps along its column, row or diagonals, or else by black. A step down is
 * @row_step rows. */
OclFrame *ocl_invisible_cover (OclChain *chain, OclFrame *frame, gint reach, gint row_step);

/* Returns @filtered with the colours of @plain where it is invisible. */
OclFrame *ocl_invisible_uncover (OclChain *chain, OclFrame *filtered, OclFrame *plain);
