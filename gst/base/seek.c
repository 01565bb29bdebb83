/* Sends a seek with no flush to all the inputs of an aggregator. */
#include "seek.h"

/* One seek on its way to several inputs. */
typedef struct {
  guint32 seqnum;
  GHashTable *seen; /* the pads upstream */
  GSList *joins;    /* Join */
} Route;

/* A pad that feeds more than one input, as a tee's sink pad does. */
typedef struct {
  GstPad *pad;
  gulong probe;
  guint32 seqnum;
  gint arrivals;
} Join;

static GstPadProbeReturn
drop_repeats (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Join *join = data;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_SEEK ||
      gst_event_get_seqnum (probe->data) != join->seqnum ||
      g_atomic_int_add (&join->arrivals, 1) == 0)
    return GST_PAD_PROBE_OK;
  gst_event_unref (probe->data);
  return GST_PAD_PROBE_HANDLED;
}

static gboolean
find_joins (GstPad *sink_pad, gpointer data)
{
  Route *route = data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (sink_pad);

  if (g_hash_table_add (route->seen, sink_pad)) {
    if (peer)
      gst_pad_forward (peer, find_joins, route);
  } else {
    Join *join = g_new (Join, 1);

    *join = (Join){ gst_object_ref (sink_pad), .seqnum = route->seqnum };
    join->probe =
        gst_pad_add_probe (sink_pad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, drop_repeats, join, g_free);
    route->joins = g_slist_prepend (route->joins, join);
  }
  return FALSE;
}

static void
remove_join (gpointer data)
{
  g_autoptr (GstPad) pad = ((Join *) data)->pad;

  gst_pad_remove_probe (pad, ((Join *) data)->probe);
}

/* A source obeys each copy of a seek, and without a flush it would play the segment twice. So where
 * the ways from the inputs meet, only the first copy goes on. */
gboolean
gst_cl_forward_seek (GstAggregator *self, GstEvent *seek, guint32 *last_seqnum)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Route route = { gst_event_get_seqnum (seek), seen };
  gboolean result;

  GST_OBJECT_LOCK (self);
  result = *last_seqnum == route.seqnum;
  *last_seqnum = route.seqnum;
  GST_OBJECT_UNLOCK (self);
  if (result) {
    gst_event_unref (seek);
    return TRUE;
  }
  gst_pad_forward (self->srcpad, find_joins, &route);
  result = gst_pad_event_default (self->srcpad, GST_OBJECT (self), seek);
  g_slist_free_full (route.joins, remove_join);
  return result;
}
