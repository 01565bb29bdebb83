/* On whose behalf a thread builds and launches. That lets a stream stop while it waits for the
 * compiler, and lets a build spare the other streams. Thread-safe. */
#pragma once

#include "opencl/device/context.h"

typedef struct {
  gboolean (*is_cancelled) (gpointer data);
  gpointer data;

  /* Private. */
  GThread *thread;
  gint64 last_launch_us;
  guint launches;
} OclClient;

/* From open to close, @client counts as a stream that others must not hold up. */
void ocl_client_open (OclClient *client);
void ocl_client_close (OclClient *client);

/* This thread works for @client until it leaves. */
OclClient *ocl_client_enter (OclClient *client);
void ocl_client_leave (OclClient *client);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclClient, ocl_client_leave)

/* Fails with OCL_ERROR_CANCELLED if this thread's client is stopping. */
gboolean ocl_client_check (GError **error);

void ocl_client_note_launch (void);

/* Whether another thread is running a stream at the moment. */
gboolean ocl_client_has_company (void);
