/* Shows a flow as a picture. */
#pragma once

#include "opencl/chain/chain.h"

typedef enum {
  FLOW_DISPLAY_MIDDLEBURY,
  FLOW_DISPLAY_IPOL,
  FLOW_DISPLAY_ARROWS,
  FLOW_DISPLAY_NONE,
} FlowDisplay;

/* Adds the stage that shows @flow. A @max_flow of 0 follows the stream. */
void flow_display (OclChain *chain, FlowDisplay display, double max_flow, OclFrame *flow);
