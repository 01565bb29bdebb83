/* Settings whose kernels are being built in the background, while the stream goes on with the
 * earlier ones. For the streaming thread. */
#pragma once

#include "snapshot.h"

typedef struct _GstCLPending GstCLPending;

GstCLPending *gst_cl_pending_start (GstCLSnapshot *snapshot);

/* Stops the build, without waiting for the compiler. */
void gst_cl_pending_free (GstCLPending *pending);

/* Returns a reference to what has to observe the stream's frames. */
GstCLPrebuild *gst_cl_pending_get_observer (GstCLPending *pending);

/* Once the build has ended, frees *@pending and clears it. Then it returns a reference to the
 * settings, which are to take over; or NULL if a neighbour's have done so meanwhile, since the two
 * together may need yet another kernel. A failed build counts too, so that the stream reports it.
 */
GstCLSnapshot *gst_cl_pending_collect (GstCLPending **pending);

/* Whether the pipeline of @element is playing against its clock, so that waiting would lose frames.
 */
gboolean gst_cl_element_is_clocked (GstElement *element);

/* The same, or it is on its way there: behind a queue, a sink can start during a filter's wait. */
gboolean gst_cl_element_is_soon_clocked (GstElement *element);
