/* Adaptive deinterlacing, in doubles. */
#pragma once

#include "tests/harness/picture.h"

/* The unrounded frame for field @index of @frames, which are interlaced Pictures. */
Picture *reference_deinterlace (const GPtrArray *frames, int index, gboolean top_first);
