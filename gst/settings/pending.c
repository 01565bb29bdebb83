/* Settings whose kernels are being built in the background. */
#include "pending.h"

#include <gst/base/gstbasesink.h>

struct _GstCLPending {
  GstCLSnapshot *snapshot;
  GstCLPrebuild *prebuild;
  GThread *thread;
  guint takeovers; /* when it began */
  gint done;       /* atomic */
};

/* How often settings have taken over on this thread, which filters that fuse all share. */
static _Thread_local guint takeovers;

static gpointer
build (gpointer data)
{
  GstCLPending *pending = data;

  gst_cl_prebuild_run (pending->prebuild, gst_cl_snapshot_add, pending->snapshot, FALSE, NULL);
  g_atomic_int_set (&pending->done, TRUE);
  return NULL;
}

GstCLPending *
gst_cl_pending_start (GstCLSnapshot *snapshot)
{
  GstCLPending *pending = g_new (GstCLPending, 1);

  *pending = (GstCLPending){ gst_cl_snapshot_ref (snapshot), gst_cl_prebuild_new (),
    .takeovers = takeovers };
  pending->thread = g_thread_new ("cl-prebuild", build, pending);
  return pending;
}

void
gst_cl_pending_free (GstCLPending *pending)
{
  gst_cl_prebuild_cancel (pending->prebuild);
  g_thread_join (pending->thread);
  gst_cl_prebuild_unref (pending->prebuild);
  gst_cl_snapshot_unref (pending->snapshot);
  g_free (pending);
}

GstCLPrebuild *
gst_cl_pending_get_observer (GstCLPending *pending)
{
  return gst_cl_prebuild_ref (pending->prebuild);
}

GstCLSnapshot *
gst_cl_pending_collect (GstCLPending **pending)
{
  GstCLSnapshot *snapshot = NULL;

  if (!*pending || !g_atomic_int_get (&(*pending)->done))
    return NULL;
  if ((*pending)->takeovers == takeovers) {
    snapshot = gst_cl_snapshot_ref ((*pending)->snapshot);
    takeovers++;
  }
  g_clear_pointer (pending, gst_cl_pending_free);
  return snapshot;
}

static gint
compare_syncing_sink (gconstpointer item, gconstpointer unused)
{
  GstElement *element = g_value_get_object (item);

  return !(GST_IS_BASE_SINK (element) && gst_base_sink_get_sync (GST_BASE_SINK (element)));
}

static gboolean
has_syncing_clock (GstElement *element, gboolean or_soon)
{
  g_autoptr (GstObject) top = gst_object_ref (element);
  g_autoptr (GstIterator) elements = NULL;
  g_autoptr (GstClock) clock = NULL;
  g_auto (GValue) found = G_VALUE_INIT;

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  if (!GST_IS_BIN (top))
    return FALSE;
  if (GST_STATE (top) == GST_STATE_PLAYING)
    clock = gst_element_get_clock (GST_ELEMENT (top));
  else if (or_soon && GST_STATE_TARGET (top) == GST_STATE_PLAYING)
    clock = gst_element_provide_clock (GST_ELEMENT (top));
  if (!clock)
    return FALSE;
  elements = gst_bin_iterate_recurse (GST_BIN (top));
  return gst_iterator_find_custom (elements, compare_syncing_sink, &found, NULL);
}

gboolean
gst_cl_element_is_clocked (GstElement *element)
{
  return has_syncing_clock (element, FALSE);
}

gboolean
gst_cl_element_is_soon_clocked (GstElement *element)
{
  return has_syncing_clock (element, TRUE);
}
