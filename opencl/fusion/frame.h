/* A picture on a device. It never changes, and it need not exist yet: until somebody asks for its
 * pixels, it is a recipe, made of a stage and the frames that the stage reads. Thread-safe. */
#pragma once

#include "opencl/memory/buffer.h"
#include "stage.h"

/* Nobody may write to @buffer while a frame that wraps it is still to be read. */
OclFrame *ocl_frame_new (OclContext *context, const OclGeometry *geometry, OclBuffer *buffer);

/* Returns the frame that @stage makes of @input. Copies the stage, and launches nothing. */
OclFrame *ocl_frame_apply (OclFrame *input, const OclStage *stage);

OclFrame *ocl_frame_ref (OclFrame *frame);
void ocl_frame_unref (OclFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclFrame, ocl_frame_unref)

OclContext *ocl_frame_get_context (const OclFrame *frame);
const OclGeometry *ocl_frame_get_geometry (const OclFrame *frame);

/* @frame will be read again. A launch that passes through it on the way to a later frame stores it
 * too. */
void ocl_frame_keep (OclFrame *frame);

/* Queues the kernels that make @frame, as few as can be, unless that has been done. Waits only for
 * the compiler. The buffer lasts as long as the frame. */
OclBuffer *ocl_frame_realize (OclFrame *frame, GError **error);

/* Fails if one buffer of the device cannot hold such a frame. */
gboolean ocl_frame_check_size (OclContext *context, const OclGeometry *geometry, GError **error);

/* These serve to build, on the side, the programs that a stream would need if one of its filters
 * changed. */

/* Returns a frame that is made as @frame would be now, whatever happens to @frame later. */
OclFrame *ocl_frame_clone (OclFrame *frame);

/* From watch to unwatch, which must follow, @frame notes its sequel: the stages that come after it
 * in a launch. The caller owns the sequel, which may be NULL. */
void ocl_frame_watch (OclFrame *frame);
GPtrArray *ocl_frame_unwatch (OclFrame *frame);

/* Returns what the stages of @sequel make of @frame. */
OclFrame *ocl_frame_continue (OclFrame *frame, const GPtrArray *sequel);
