/* One device, and the threads that run parts of frames on it, in order. */
#pragma once

#include "filter-list.h"

#include "opencl/chain/history-transfer.h"

typedef struct _Lane Lane;

/* One device's work on one frame. */
typedef struct {
  Lane *lane;
  Turn *turn;
  OclRows held, owned;
  guint8 *output;    /* where a strip's owned rows go; NULL for a whole frame */
  gboolean forgets;  /* the lane's history is out of date */
  GPtrArray *missed; /* Turn: the frames that the lane has to catch up on first */

  /* Once it is done. */
  GError *error;
  GArray *outcomes;  /* OclOutcome, one for each filter */
  GstMemory *memory; /* a whole frame's result */
  gint64 time_us;    /* that it kept the device busy, transfers included */

  /* Private. */
  gint64 begun_us;
  OclEvent *last_kernel;
  gboolean done;
} Part;

/* Takes a reference to @turn. */
Part *part_new (Lane *lane, Turn *turn, OclRows held, OclRows owned);

/* Waits until a part that has been pushed is done. */
void part_wait (Part *part);
void part_free (Part *part);

/* Unless it is @alone, a whole frame is done only once it is on the host, where no later failure of
 * the device can take it away. */
Lane *lane_new (OclContext *context, GstCLOrigin *origin, guint n_filters, gboolean alone);
void lane_free (Lane *lane);

OclContext *lane_get_context (const Lane *lane);

void lane_push (Part *part);

/* Waits until all parts are done. Until the next push, the caller may use the chains. */
void lane_drain (Lane *lane);
OclChain *lane_get_chain (const Lane *lane, guint filter);

/* Drains it, and empties its history. */
void lane_forget (Lane *lane);

/* After its first error, which the lane owns, all of its parts fail with that. */
void lane_fail (Lane *lane, const GError *error);
const GError *lane_get_error (Lane *lane);

/* Of the @rows of a picture of @info. */
OclGeometry strip_get_geometry (const GstVideoInfo *info, OclRows rows, gboolean interlaced);
