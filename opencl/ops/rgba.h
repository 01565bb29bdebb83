/* Frames of any format as RGBA, for users' code. */
#pragma once

#include "opencl/chain/call.h"

/* Returns rgba.cl followed by the static or interned @more. */
const char *rgba_make_library (const char *more);

/* Packed RGBA of @depth 8 or 16, in rows with no padding. */
OclGeometry rgba_make_geometry (gint width, gint height, gint fields, guint depth);

/* Returns @frame in the format of @geometry, which has its size and fields. */
OclFrame *rgba_convert (OclChain *chain, OclFrame *frame, const OclGeometry *geometry);
