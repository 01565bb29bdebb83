/* Runs a line of elements inside one that is no bin. */
#include "inner-chain.h"

/* The owner's pad on the side of the hidden @pad. */
static GstPad *
get_outer (GstPad *pad)
{
  const GstCLInnerChain *chain = gst_pad_get_element_private (pad);

  return pad == chain->feed ? chain->outer_sink : chain->outer_src;
}

static GstFlowReturn
pass_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  const GstCLInnerChain *chain = gst_pad_get_element_private (pad);

  return chain->push (chain->outer_src, buffer);
}

static gboolean
pass_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  return gst_pad_push_event (get_outer (pad), event);
}

static gboolean
pass_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPad *outer = get_outer (pad);

  return gst_cl_sharing_answer (&gst_cl_runner_of (GST_PAD_PARENT (outer))->sharing, query) ||
      gst_pad_peer_query (outer, query);
}

static GstPad *
make_pad (const char *name, GstPadDirection direction, GstCLInnerChain *chain)
{
  GstPad *pad = gst_object_ref_sink (gst_pad_new (name, direction));

  gst_pad_set_element_private (pad, chain);
  gst_pad_set_event_function (pad, pass_event);
  gst_pad_set_query_function (pad, pass_query);
  if (direction == GST_PAD_SINK)
    gst_pad_set_chain_function (pad, pass_buffer);
  return pad;
}

void
gst_cl_inner_chain_init (GstCLInnerChain *chain, GstPad *outer_sink, GstPad *outer_src)
{
  *chain = (GstCLInnerChain){ outer_sink, outer_src, make_pad ("feed", GST_PAD_SRC, chain),
    make_pad ("tail", GST_PAD_SINK, chain), .push = gst_pad_push };
}

void
gst_cl_inner_chain_clear (GstCLInnerChain *chain)
{
  gst_clear_object (&chain->feed);
  gst_clear_object (&chain->tail);
}

static GstElement *
get_owner (const GstCLInnerChain *chain)
{
  return GST_PAD_PARENT (chain->outer_sink);
}

/* Returns a reference to the elements, or NULL. */
static GPtrArray *
get_elements (GstCLInnerChain *chain)
{
  GPtrArray *elements;

  GST_OBJECT_LOCK (get_owner (chain));
  elements = chain->elements ? g_ptr_array_ref (chain->elements) : NULL;
  GST_OBJECT_UNLOCK (get_owner (chain));
  return elements;
}

static void
set_links (const GstCLInnerChain *chain, const GPtrArray *elements, gboolean linked)
{
  for (guint i = 0; i <= elements->len; i++) {
    g_autoptr (GstPad) from = i > 0 ? gst_element_get_static_pad (elements->pdata[i - 1], "src")
                                    : gst_object_ref (chain->feed);
    g_autoptr (GstPad) to = i < elements->len
        ? gst_element_get_static_pad (elements->pdata[i], "sink")
        : gst_object_ref (chain->tail);

    /* Negotiation finds caps that do not fit, and the pads have no bin in common. */
    if (linked)
      gst_pad_link_full (from, to, GST_PAD_LINK_CHECK_NOTHING | GST_PAD_LINK_CHECK_NO_RECONFIGURE);
    else
      gst_pad_unlink (from, to);
  }
}

/* Downstream first, as a bin does it. */
static gboolean
set_states (const GPtrArray *elements, GstState state)
{
  for (guint i = elements->len; i-- > 0;) {
    if (gst_element_set_state (elements->pdata[i], state) == GST_STATE_CHANGE_FAILURE)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_inner_chain_open (GstCLInnerChain *chain, GPtrArray *elements)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (get_owner (chain));

  set_links (chain, elements, TRUE);
  for (guint i = 0; i < elements->len; i++)
    gst_element_set_bus (elements->pdata[i], bus);
  gst_pad_set_active (chain->tail, TRUE);
  gst_pad_set_active (chain->feed, TRUE);
  GST_OBJECT_LOCK (get_owner (chain));
  chain->elements = g_ptr_array_ref (elements);
  GST_OBJECT_UNLOCK (get_owner (chain));
  return set_states (elements, GST_STATE_PAUSED);
}

void
gst_cl_inner_chain_interrupt (GstCLInnerChain *chain)
{
  g_autoptr (GPtrArray) elements = get_elements (chain);

  for (guint i = elements ? elements->len : 0; i-- > 0;) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (elements->pdata[i], "src");

    GST_OBJECT_LOCK (pad);
    GST_PAD_SET_FLUSHING (pad);
    GST_OBJECT_UNLOCK (pad);
  }
}

void
gst_cl_inner_chain_close (GstCLInnerChain *chain)
{
  g_autoptr (GPtrArray) elements = NULL;

  GST_OBJECT_LOCK (get_owner (chain));
  elements = g_steal_pointer (&chain->elements);
  GST_OBJECT_UNLOCK (get_owner (chain));
  if (!elements)
    return;
  gst_pad_set_active (chain->tail, FALSE);
  gst_pad_set_active (chain->feed, FALSE);
  set_states (elements, GST_STATE_NULL);
  set_links (chain, elements, FALSE);
}

gboolean
gst_cl_inner_chain_is_open (GstCLInnerChain *chain)
{
  g_autoptr (GPtrArray) elements = get_elements (chain);

  return elements != NULL;
}

GstFlowReturn
gst_cl_inner_chain_push (GstCLInnerChain *chain, GstBuffer *buffer)
{
  return gst_pad_push (chain->feed, buffer);
}

gboolean
gst_cl_inner_chain_send_event (GstCLInnerChain *chain, GstPadDirection direction, GstEvent *event)
{
  return gst_pad_push_event (direction == GST_PAD_SINK ? chain->feed : chain->tail, event);
}

gboolean
gst_cl_inner_chain_query (GstCLInnerChain *chain, GstPadDirection direction, GstQuery *query)
{
  return gst_pad_peer_query (direction == GST_PAD_SINK ? chain->feed : chain->tail, query);
}
