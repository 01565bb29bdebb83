/* Results that hang on the frames that they were computed from. */
#include "derived.h"

#include "frame-private.h"

struct _OclDerived {
  OclFrame *sources[2]; /* not references; each lists this in its `derived` */
  GBytes *key;
  OclFrame *result; /* NULL once a source has been freed */
  guint leases;
};

/* Guards every OclDerived and every frame's list. No other lock is taken under it. */
static GMutex lock;

OclDerived *
ocl_derived_new (OclFrame *source, OclFrame *other, GBytes *key, OclFrame *result)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  OclDerived *derived = g_new (OclDerived, 1);

  *derived = (OclDerived){ { source, other }, g_bytes_ref (key), ocl_frame_ref (result), 1 };
  if (source)
    source->derived = g_slist_prepend (source->derived, derived);
  if (other)
    other->derived = g_slist_prepend (other->derived, derived);
  return derived;
}

OclDerived *
ocl_derived_find (const GSList *known, OclFrame *source, OclFrame *other, GBytes *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (const GSList *link = source ? source->derived : known; link; link = link->next) {
    OclDerived *derived = link->data;

    if (derived->result && derived->sources[0] == source && derived->sources[1] == other &&
        g_bytes_equal (derived->key, key)) {
      derived->leases++;
      return derived;
    }
  }
  return NULL;
}

OclFrame *
ocl_derived_get_result (const OclDerived *derived)
{
  return derived->result;
}

/* Needs the lock. The caller frees the result without it, since that may have results too. */
static OclFrame *
detach (OclDerived *derived)
{
  for (guint i = 0; i < G_N_ELEMENTS (derived->sources); i++) {
    OclFrame *source = g_steal_pointer (&derived->sources[i]);

    if (source)
      source->derived = g_slist_remove (source->derived, derived);
  }
  return g_steal_pointer (&derived->result);
}

void
ocl_derived_release (OclDerived *derived)
{
  g_autoptr (OclFrame) result = NULL;

  g_mutex_lock (&lock);
  if (--derived->leases == 0) {
    result = detach (derived);
    g_bytes_unref (derived->key);
    g_free (derived);
  }
  g_mutex_unlock (&lock);
}

void
ocl_derived_drop_all (OclFrame *frame)
{
  GSList *results = NULL;

  g_mutex_lock (&lock);
  while (frame->derived)
    results = g_slist_prepend (results, detach (frame->derived->data));
  g_mutex_unlock (&lock);
  g_slist_free_full (results, (GDestroyNotify) ocl_frame_unref);
}
