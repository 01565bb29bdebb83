/* Copies the stages around a filter, so that the fused kernels which the filter would need after a
 * change can be built in the background. Thread-safe. */
#pragma once

#include "frame.h"

/* Returns a frame with the recipe that @frame has now, even if @frame is made later. */
OclFrame *ocl_frame_clone (OclFrame *frame);

/* From watch to unwatch, which must follow, @frame records its followers: the stages that come
 * after it in a launch. The caller owns them, and they may be NULL. */
void ocl_frame_watch (OclFrame *frame);
GPtrArray *ocl_frame_unwatch (OclFrame *frame);

/* Returns what the stages of @followers make of @frame. */
OclFrame *ocl_frame_apply_followers (OclFrame *frame, const GPtrArray *followers);
