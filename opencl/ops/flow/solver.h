/* The parts of clopticalflow: kernel launches, the solver and the display. */
#pragma once

#include "opencl/chain/call.h"
#include "opencl/chain/history.h"

/* The sizes of one level of a pyramid, in floats. The same as Level in planes.cl. */
typedef struct {
  gint32 width, height;
  gint32 pitch, plane_size;
  gint32 image_pitch, image_origin;
} FlowLevel;

/* A launch of @kernel over each pixel of @width by @height, with no arguments yet. */
OclCall flow_call_pixels (const OclChain *chain, const char *kernel, gint width, gint height);

/* The same for flow_relax, which does up to FLOW_SWEEPS_PER_LAUNCH sweeps over @level. */
OclCall flow_call_tiles (const OclChain *chain, const FlowLevel *level);
enum { FLOW_SWEEPS_PER_LAUNCH = 4 };

/* The same for one work-item. */
OclCall flow_call_single (const OclChain *chain, const char *kernel);

guint flow_call_count_groups (const OclCall *call);

/* Queues @call with these arguments. */
#define flow_launch(chain, call, ...) \
  flow_launch_with ((chain), (call), (OclKernelArg[OCL_MAX_CALL_ARGS]){ __VA_ARGS__ })
void flow_launch_with (OclChain *chain, OclCall call, const OclKernelArg *args);

#define flow_level_arg(level) ((OclKernelArg){ .value = (level), .size = sizeof (FlowLevel) })

/* Rows of @columns floats with nothing between them, and as many fields as @video has. */
OclGeometry flow_get_float_geometry (const OclGeometry *video, gint columns, gint rows);

typedef enum { FLOW_HORN_SCHUNCK, FLOW_MULTISCALE, FLOW_ROBUST } FlowMethod;

/* The work on one level. */
typedef struct {
  gint farthest; /* flow propagates from this distance, then from half of it, down to 2 */
  gint rounds;   /* each has some warps, then a median and a test of convergence */
  gint warps;    /* in a round */
  gint guided;   /* this many of the last rounds also move the flow's edges onto the picture's */
} FlowSchedule;

typedef struct {
  FlowMethod method;
  double alpha, epsilon;
  gint sweeps; /* after each warp */
  gint max_levels;
  FlowSchedule schedules[3]; /* on the finest level, the next, and the others */
  FlowSchedule coarsest;     /* optional: replaces the third on the level that starts from zero */
} FlowParams;

/* Returns the flow from @first to @second: u and v of each pixel, as floats. */
OclBuffer *flow_estimate (
    OclChain *chain, const FlowParams *params, OclFrame *first, OclFrame *second);

typedef enum {
  FLOW_DISPLAY_MIDDLEBURY,
  FLOW_DISPLAY_IPOL,
  FLOW_DISPLAY_ARROWS,
  FLOW_DISPLAY_NONE,
} FlowDisplay;

/* Adds the stage that shows @vectors. A @max_flow of 0 follows the stream. */
void flow_display (OclChain *chain, FlowDisplay display, double max_flow, OclBuffer *vectors);
