/* Gives a frame another size by the nearest sample, which makes no new values: a mask stays one. */
#pragma once

#include "opencl/fusion/frame.h"

/* Returns @frame in @geometry, which has its format and its number of fields. */
OclFrame *ocl_frame_stretch (OclFrame *frame, const OclGeometry *geometry, GError **error);
