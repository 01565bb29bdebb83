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
  Turn *turn;
  Mode mode;
  gboolean live;
  GstBufferPool *pool; /* for strips to be put together in; not owned */

  /* From team_dispatch (). */
  GPtrArray *parts;  /* Part */
  GstBuffer *joined; /* for strips, and mapped until the parts are dropped */
  GstMapInfo map;
  guint ticket;
  gint64 exchange_us;
} Work;

/* Waits for the parts, and returns the first error among them, or NULL. */
const GError *work_wait (const Work *work);

/* Waits for the parts, and drops them. Returns the frame that strips have made, or NULL. */
GstBuffer *work_finish (Work *work);

typedef struct _Team Team;

/* Opens @devices. One that cannot be opened is a warning on @element, as long as another can. */
Team *team_new (
    GstElement *element, GstCLOrigin *origin, const char *devices, guint n_filters, GError **error);
void team_free (Team *team);

/* The first device's. Any thread. */
OclContext *team_get_home (const Team *team);
guint team_get_size (const Team *team);

/* Starts @work, which may first have to wait for the frames before it. */
gboolean team_dispatch (Team *team, Work *work, GError **error);

/* Waits for all parts, and empties the history. */
void team_forget (Team *team);

/* Any thread: times the devices anew, and takes note of finished work. */
void team_retime (Team *team);
void team_note (Team *team, const Work *work);

/* Any thread: how many frames are worked on side by side. */
guint team_get_frames_abreast (Team *team);

/* Any thread. */
GstStructure *team_get_stats (Team *team);
