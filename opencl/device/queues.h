/* Follows queued commands to their end, so that no failure among them goes unseen. */
#pragma once

#include "context.h"

/* A queued command. It may outlive its context. */
typedef struct _OclEvent OclEvent;

OclEvent *ocl_event_ref (OclEvent *event);
void ocl_event_unref (OclEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclEvent, ocl_event_unref)

/* Waits for @event, which may be NULL. Fails if any command of the context has failed by then. */
gboolean ocl_event_wait (OclContext *context, OclEvent *event, GError **error);

/* Returns a reference to the newest unfinished command of @queue, or NULL. */
OclEvent *ocl_events_newest (OclContext *context, OclQueue queue);

/* Waits for everything that has been queued so far. */
gboolean ocl_events_finish (OclContext *context, GError **error);

/* Takes over the @handle of a command on a @queue that is not the context's, and waits for it. */
gboolean ocl_event_follow_alone (
    OclContext *context, cl_command_queue queue, const char *call, cl_event handle, GError **error);

/* The rest is for this folder, and needs the context's lock. */

typedef struct {
  const char *call; /* static */
  OclQueue queue;
  const char *name; /* static or interned; for the profile */
  gsize bytes;
  const char *owners; /* interned or NULL; for the profile */
} OclCommand;

/* Takes over the @handle of a command that was just queued. The context owns the result, which
 * lasts while the lock is held. */
OclEvent *ocl_event_track (OclContext *context, const OclCommand *command, cl_event handle);

/* Returns NULL once the command is known to have ended, and for a NULL @event. */
cl_event ocl_event_get_unfinished (const OclEvent *event);

/* Learns which commands have ended. */
void ocl_events_reap (OclContext *context);

/* Forgets all commands, after the queues have been finished. */
void ocl_events_drop (OclContext *context);

/* Fails if a queued command is known to have failed. */
gboolean ocl_events_check (OclContext *context, GError **error);
