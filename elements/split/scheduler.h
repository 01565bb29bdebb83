/* The devices of a clsplit or a clswitch: which does what with each frame, and which has the
 * history. One thread at a time, unless a function says otherwise. */
#pragma once

#include "balance.h"
#include "worker.h"

typedef enum {
  MODE_SPLIT_AUTO,
  MODE_STRIPS,
  MODE_FRAMES,
  MODE_SWITCH_AUTO,
  MODE_BENCHMARK,
  MODE_FORCED,
} Mode;

/* The work on one frame. */
typedef struct {
  Request *request;
  Mode mode;
  gboolean live;
  GstBufferPool *pool; /* for strips to be put together in; not owned */

  /* From scheduler_dispatch (). */
  GPtrArray *tasks;  /* Task */
  GstBuffer *joined; /* for strips, and mapped until the tasks are dropped */
  GstMapInfo map;
  guint ticket;
  gint64 exchange_us;
} Work;

/* Waits for the tasks, and returns the first error among them, or NULL. */
const GError *work_wait (const Work *work);

/* Waits for the tasks, and drops them. Returns the frame that strips have made, or NULL. */
GstBuffer *work_finish (Work *work);

typedef struct _Scheduler Scheduler;

/* Opens @devices. One that cannot be opened is a warning on @element, as long as another can. */
Scheduler *scheduler_new (
    GstElement *element, GstCLRunner *runner, const char *devices, guint n_filters, GError **error);
void scheduler_free (Scheduler *scheduler);

/* The first device's. Any thread. */
OclContext *scheduler_get_primary (const Scheduler *scheduler);
guint scheduler_get_size (const Scheduler *scheduler);

/* Starts @work, which may first have to wait for the frames before it. */
gboolean scheduler_dispatch (Scheduler *scheduler, Work *work, GError **error);

/* For filters that the first device runs by itself, because of @filter: says so, and counts each
 * frame. */
void scheduler_stand_aside (Scheduler *scheduler, const char *filter);
void scheduler_note_bypass (Scheduler *scheduler);

/* Waits for all tasks, and empties the history. */
void scheduler_forget (Scheduler *scheduler);

/* Any thread: forgets the measured times; and records those of finished work. */
void scheduler_retime (Scheduler *scheduler);
void scheduler_note (Scheduler *scheduler, const Work *work);

/* Any thread: how many frames are worked on side by side. */
guint scheduler_get_parallel_frames (Scheduler *scheduler);

/* Any thread. */
GstStructure *scheduler_get_stats (Scheduler *scheduler);
