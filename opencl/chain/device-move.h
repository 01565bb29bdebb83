/* A move of pixels that a kernel decides, such as a stabilizer's. The host learns it only by
 * waiting for that kernel, so it is read only when a region or a pointer has to follow it.
 * Thread-safe. */
#pragma once

#include "chain.h"

typedef struct _OclDeviceMove OclDeviceMove;

/* Like ocl_chain_note_move (), for the last move of a filter that runs alone, as one with a window
 * does. An output's position goes through @before, @matrix and @after to its place in the input.
 * @matrix has nine floats, row by row, which no later call may write. */
void ocl_chain_note_device_move (
    OclChain *chain, const OclTransform *before, OclBuffer *matrix, const OclTransform *after);

/* Waits for the matrix, and adds the move to the end of @move. A singular one adds nothing. */
gboolean ocl_device_move_append (const OclDeviceMove *self, OclTransform *move, GError **error);

OclDeviceMove *ocl_device_move_ref (OclDeviceMove *self);
void ocl_device_move_unref (OclDeviceMove *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclDeviceMove, ocl_device_move_unref)
