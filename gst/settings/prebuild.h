/* Runs a filter's next version beside the stream, between copies of the stages that the stream
 * fuses with it, so that every program it needs is built before it takes over. Thread-safe. */
#pragma once

#include "opencl/chain/chain.h"

typedef struct _GstCLPrebuild GstCLPrebuild;

/* @others are the further input frames, or NULL. */
typedef void (*GstCLSceneFunc) (gconstpointer data, GPtrArray *others, OclChain *chain);

GstCLPrebuild *gst_cl_prebuild_new (void);
GstCLPrebuild *gst_cl_prebuild_ref (GstCLPrebuild *prebuild);
void gst_cl_prebuild_unref (GstCLPrebuild *prebuild);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPrebuild, gst_cl_prebuild_unref)

/* For the stream: calls @describe, the present version, and notes what comes before and after. */
void gst_cl_prebuild_observe (GstCLPrebuild *prebuild, GstCLSceneFunc describe, gconstpointer data,
    GPtrArray *others, OclChain *chain);

/* Waits until a frame has been observed on each device, and runs @describe on those. */
gboolean gst_cl_prebuild_run (
    GstCLPrebuild *prebuild, GstCLSceneFunc describe, gconstpointer data, GError **error);

/* Ends that wait, since no more frames will come. */
void gst_cl_prebuild_close (GstCLPrebuild *prebuild);
