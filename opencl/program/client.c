/* On whose behalf a thread builds and launches. */
#include "client.h"

/* A stream counts as running once it is past its start, and until it pauses for this long. */
enum { STARTING_LAUNCHES = 16, PAUSE_US = G_USEC_PER_SEC };

static GPrivate current;
static GMutex lock; /* for the list, and the private fields of those in it */
static GSList *clients;

void
ocl_client_open (OclClient *client)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  client->launches = 0;
  clients = g_slist_prepend (clients, client);
}

void
ocl_client_close (OclClient *client)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  clients = g_slist_remove (clients, client);
}

OclClient *
ocl_client_enter (OclClient *client)
{
  g_private_set (&current, client);
  return client;
}

void
ocl_client_leave (OclClient *client)
{
  g_private_set (&current, NULL);
}

gboolean
ocl_client_check (GError **error)
{
  const OclClient *client = g_private_get (&current);

  if (!client || !client->is_cancelled (client->data))
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_CANCELLED, "The stream has stopped.");
  return FALSE;
}

void
ocl_client_note_launch (void)
{
  OclClient *client = g_private_get (&current);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!client)
    return;
  client->thread = g_thread_self ();
  client->last_launch_us = g_get_monotonic_time ();
  client->launches = MIN (client->launches + 1, STARTING_LAUNCHES);
}

gboolean
ocl_client_has_company (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 since_us = g_get_monotonic_time () - PAUSE_US;

  for (const GSList *link = clients; link; link = link->next) {
    const OclClient *other = link->data;

    if (other != g_private_get (&current) && other->thread != g_thread_self () &&
        other->launches == STARTING_LAUNCHES && other->last_launch_us > since_us)
      return TRUE;
  }
  return FALSE;
}
