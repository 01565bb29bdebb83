/* Runs a line of elements inside one that is no bin, linked between two hidden pads. They stream as
 * they would in a pipeline, so they may hold frames back or change the rate. They run on the
 * owner's device, and post to its bus. */
#pragma once

#include "runner.h"

/* Part of an element, which has a runner. */
typedef struct {
  GstPad *outer_sink, *outer_src; /* the owner's */
  GstPad *feed, *tail;            /* linked to the first and the last element */
  GPtrArray *elements;            /* while open; set under the owner's object lock */

  /* Sends each output on through `outer_src`. The owner may replace it. */
  GstFlowReturn (*push) (GstPad *outer_src, GstBuffer *buffer);
} GstCLInnerChain;

void gst_cl_inner_chain_init (GstCLInnerChain *chain, GstPad *outer_sink, GstPad *outer_src);
void gst_cl_inner_chain_clear (GstCLInnerChain *chain);

/* Links and starts @elements, which have one sink and one source pad each. Call it once the owner
 * has its device. After a failure, which the element that failed has posted, it still has to be
 * closed. */
gboolean gst_cl_inner_chain_open (GstCLInnerChain *chain, GPtrArray *elements);

/* Any thread: makes the streaming thread return soon, also from a wait for the compiler. Call it
 * before the owner's pads are deactivated. */
void gst_cl_inner_chain_interrupt (GstCLInnerChain *chain);

/* Stops and unlinks the elements, if it is open. */
void gst_cl_inner_chain_close (GstCLInnerChain *chain);

/* Any thread. */
gboolean gst_cl_inner_chain_is_open (GstCLInnerChain *chain);

/* While it is open, the owner hands over all that reaches its pad of @direction. What comes out at
 * the other end goes on through the owner's other pad. */
GstFlowReturn gst_cl_inner_chain_push (GstCLInnerChain *chain, GstBuffer *buffer);
gboolean gst_cl_inner_chain_send_event (
    GstCLInnerChain *chain, GstPadDirection direction, GstEvent *event);
gboolean gst_cl_inner_chain_query (
    GstCLInnerChain *chain, GstPadDirection direction, GstQuery *query);
