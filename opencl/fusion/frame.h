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

/* Fails if one buffer of the device cannot hold such a frame. */
gboolean ocl_frame_check_size (OclContext *context, const OclGeometry *geometry, GError **error);
