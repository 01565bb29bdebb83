/* Reports what each finished command cost on its device. */
#include "profile.h"

typedef struct {
  OclProfileFunc func;
  gpointer user_data;
} Listener;

static GMutex lock;
static GSList *listeners; /* written under the lock, and atomically */

void
ocl_profile_add_listener (OclProfileFunc func, gpointer user_data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Listener listener = { func, user_data };

  g_atomic_pointer_set (
      &listeners, g_slist_prepend (listeners, g_memdup2 (&listener, sizeof listener)));
}

void
ocl_profile_remove_listener (OclProfileFunc func, gpointer user_data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GSList *link = listeners; link; link = link->next) {
    Listener *listener = link->data;

    if (listener->func == func && listener->user_data == user_data) {
      g_atomic_pointer_set (&listeners, g_slist_delete_link (listeners, link));
      g_free (listener);
      return;
    }
  }
}

gboolean
ocl_profile_has_listener (void)
{
  return g_atomic_pointer_get (&listeners) != NULL;
}

void
ocl_profile_report (const OclProfileEntry *entry)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (const GSList *link = listeners; link; link = link->next) {
    const Listener *listener = link->data;

    listener->func (entry, listener->user_data);
  }
}
