/* Canny's thin edges, for clcanny and clderiche. */
#pragma once

#include "gst/settings/property.h"
#include "opencl/ops/plane.h"

/* In 8-bit units of Sobel's gradient: a step of h codes has a strength of 4 h. */
typedef struct {
  double low, high;
} EdgeThresholds;

#define EDGE_THRESHOLD_PROPERTIES(type, field)                                               \
  { "low", "Edges stronger than this are kept where they join a strong one, in 8-bit units", \
    GST_CL_DOUBLE (type, field.low), .max = 2040, .initial = 50 },                           \
  {                                                                                          \
    "high", "Edges stronger than this are always kept, in 8-bit units",                      \
        GST_CL_DOUBLE (type, field.high), .max = 2040, .initial = 150                        \
  }

/* Makes the frame white edges on black. The gradient is Sobel's of the luma in @first, or, with a
 * @second, the two hold its x and y parts, in codes. */
void edges_add (
    OclChain *chain, const OclPlanes *first, const OclPlanes *second, EdgeThresholds thresholds);
