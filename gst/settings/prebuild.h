/* Runs a filter's next version beside the stream, between copies of the stages that the stream
 * fuses with it, so that every program it needs is built before it takes over. Thread-safe. */
#pragma once

#include "opencl/chain/chain.h"

typedef struct _GstCLRehearsal GstCLRehearsal;

/* @others are the further input frames, or NULL. */
typedef void (*GstCLSceneFunc) (gconstpointer data, GPtrArray *others, OclChain *chain);

GstCLRehearsal *gst_cl_rehearsal_new (void);
GstCLRehearsal *gst_cl_rehearsal_ref (GstCLRehearsal *rehearsal);
void gst_cl_rehearsal_unref (GstCLRehearsal *rehearsal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLRehearsal, gst_cl_rehearsal_unref)

/* For the stream: calls @describe, the present version, and notes what comes before and after. */
void gst_cl_rehearsal_observe (GstCLRehearsal *rehearsal, GstCLSceneFunc describe,
    gconstpointer data, GPtrArray *others, OclChain *chain);

/* Waits until a frame has been observed on each device, and runs @describe on those. */
gboolean gst_cl_rehearsal_run (
    GstCLRehearsal *rehearsal, GstCLSceneFunc describe, gconstpointer data, GError **error);

/* Ends that wait, since no more frames will come. */
void gst_cl_rehearsal_close (GstCLRehearsal *rehearsal);
