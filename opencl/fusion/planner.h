/* Turns a frame's recipe into launches. Thread-safe. */
#pragma once

#include "frame.h"

/* Queues the kernels that make @frame, as few as can be, unless that has been done. Waits only for
 * the compiler. The buffer lasts as long as the frame. */
OclBuffer *ocl_frame_realize (OclFrame *frame, GError **error);

/* Queues the last stage of @frame, which has not been made, to store into @canvas. */
gboolean ocl_frame_paint (OclFrame *frame, OclBuffer *canvas, GError **error);
