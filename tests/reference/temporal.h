/* References for the filters that read past frames. */
#pragma once

#include "tests/harness/picture.h"

/* The unrounded result of cldiff, clretina, clonoff or clmt for inputs[t]. last_output is the
 * filter's result for the frame before, or NULL. */
Picture *reference_temporal (
    const char *filter, Picture *const *inputs, int t, const Picture *last_output);
