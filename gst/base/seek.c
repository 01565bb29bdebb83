/* Sends a seek to all the inputs of an aggregator, and once to each source. */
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
  gint arrivals, has_flushed; /* atomic */
} Join;

/* A dropped copy counts as obeyed, and GstAggregator then waits for its flush. So that of a
 * flushing seek is dropped only if the flush has come. */
static GstPadProbeReturn
drop_repeats (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Join *join = data;

  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_FLUSH_STOP)
    g_atomic_int_set (&join->has_flushed, TRUE);
  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_SEEK ||
      gst_event_get_seqnum (probe->data) != join->seqnum ||
      g_atomic_int_add (&join->arrivals, 1) == 0 ||
      (gst_cl_seek_flushes (probe->data) && !g_atomic_int_get (&join->has_flushed)))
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
    join->probe = gst_pad_add_probe (sink_pad,
        GST_PAD_PROBE_TYPE_EVENT_UPSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH, drop_repeats, join,
        g_free);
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

gboolean
gst_cl_seek_flushes (GstEvent *seek)
{
  GstSeekFlags flags;

  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  return (flags & GST_SEEK_FLAG_FLUSH) != 0;
}

static gboolean
forward_once (GstAggregator *self, GstEvent *seek, guint32 *last_seqnum)
{
  gboolean is_repeat;

  GST_OBJECT_LOCK (self);
  is_repeat = *last_seqnum == gst_event_get_seqnum (seek);
  *last_seqnum = gst_event_get_seqnum (seek);
  GST_OBJECT_UNLOCK (self);
  if (!is_repeat)
    return gst_pad_event_default (self->srcpad, GST_OBJECT (self), seek);
  gst_event_unref (seek);
  return TRUE;
}

/* A source obeys each copy of a seek. It would play the segment twice, or despite a flush report
 * its end twice. So where the ways from the inputs meet, only the first copy goes on. */
gboolean
gst_cl_forward_seek (
    GstAggregator *self, GstAggregatorClass *parent, GstEvent *seek, guint32 *last_seqnum)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Route route = { gst_event_get_seqnum (seek), seen };
  gboolean result;

  gst_pad_forward (self->srcpad, find_joins, &route);
  result = gst_cl_seek_flushes (seek) ? parent->src_event (self, seek)
                                      : forward_once (self, seek, last_seqnum);
  g_slist_free_full (route.joins, remove_join);
  return result;
}
