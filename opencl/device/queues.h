/* A device's command queues. Each queued command is followed to its end, so that no failure among
 * them goes unseen. */
#pragma once

#include "device.h"
#include "profile.h"

typedef struct {
  /* Constant once open. */
  OclDevice *device;
  cl_context context;
  cl_command_queue handles[OCL_N_QUEUES];
  cl_command_queue map_queue; /* pins new host memory, which must not wait behind any frame */
  gboolean maps;              /* the host and the device take turns with the same memory */
  gboolean profiles;

  gint failed;        /* atomic: a call or a command has failed */
  gint waits_outside; /* atomic: some command has waited for an event of the application's */

  /* Guards what follows, the allocator, every buffer's state and every kernel's arguments. It is
   * held from choosing a command's dependencies until its event is recorded, never over a wait. */
  GMutex lock;
  GQueue pending[OCL_N_QUEUES]; /* OclEvent, oldest first */
  GError *lost;                 /* a queued command failed, so no later result is trusted */
  gboolean hung;                /* a command has not ended, and may still write to our memory */
} OclQueues;

/* Fills in @queues, of which `device` and `maps` are set, within @adopted or else a new cl_context.
 * They have to be closed even if this fails. */
gboolean ocl_queues_open (OclQueues *queues, cl_context adopted, GError **error);
void ocl_queues_close (OclQueues *queues);

/* Waits for the device, and forgets all commands. Returns FALSE if it hangs. */
gboolean ocl_queues_drain (OclQueues *queues);

/* Returns whether @status is a success. If not, sets the error and marks @queues as failed. */
gboolean ocl_queues_check (OclQueues *queues, const char *call, cl_int status, GError **error);

/* A queued command. It may outlive its queue. */
typedef struct _OclEvent OclEvent;

OclEvent *ocl_event_ref (OclEvent *event);
void ocl_event_unref (OclEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclEvent, ocl_event_unref)

/* Waits for @event, which may be NULL. Fails if any command has failed by then. */
gboolean ocl_queues_wait (OclQueues *queues, OclEvent *event, GError **error);

/* Returns a reference to the newest unfinished command of @queue, or NULL. */
OclEvent *ocl_queues_get_newest (OclQueues *queues, OclQueue queue);

/* Waits for everything that has been queued so far. */
gboolean ocl_queues_finish (OclQueues *queues, GError **error);

/* Takes over the @handle of a command on a @queue that is none of these, and waits for it. */
gboolean ocl_queues_wait_outside (
    OclQueues *queues, cl_command_queue queue, const char *call, cl_event handle, GError **error);

/* The rest needs the lock. */

typedef struct {
  const char *call; /* static */
  OclQueue queue;
  const char *name; /* static or interned; NULL keeps it out of the profile */
  gsize bytes;
  const char *owners; /* interned or NULL; for the profile */
} OclCommand;

/* Takes over the @handle of a command that was just queued. The result lasts while the lock is
 * held. */
OclEvent *ocl_queues_track (OclQueues *queues, const OclCommand *command, cl_event handle);

/* Returns NULL once the command is known to have ended, and for a NULL @event. */
cl_event ocl_event_get_unfinished (const OclEvent *event);

/* Asks the driver which commands have ended. */
void ocl_queues_reap (OclQueues *queues);

/* Records @status as that of a queued command. The first failure is the one reported. */
void ocl_queues_note (OclQueues *queues, const char *call, cl_int status);

/* Takes over an @error that no caller can be told of, and reports it as that of a command. */
void ocl_queues_lose (OclQueues *queues, GError *error);

/* Fails if a queued command is known to have failed. */
gboolean ocl_queues_check_commands (OclQueues *queues, GError **error);
