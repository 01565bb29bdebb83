/* Builds every program that a filter's next version needs before it takes over, by running it in
 * the background between copies of the stages that the stream fuses with it. Thread-safe. */
#pragma once

#include "opencl/chain/chain.h"

typedef struct _GstCLPrebuild GstCLPrebuild;

typedef void (*GstCLDescribeFunc) (gconstpointer data, OclChain *chain);

GstCLPrebuild *gst_cl_prebuild_new (void);
GstCLPrebuild *gst_cl_prebuild_ref (GstCLPrebuild *prebuild);
void gst_cl_prebuild_unref (GstCLPrebuild *prebuild);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPrebuild, gst_cl_prebuild_unref)

/* For the stream: calls @describe, the present version, and records the stages around it. */
void gst_cl_prebuild_observe (
    GstCLPrebuild *prebuild, GstCLDescribeFunc describe, gconstpointer data, OclChain *chain);

/* Waits until a frame has been observed on each device, and runs @describe on those. A @trial is
 * for code that may never end: see ocl_build_queue_enter (). */
gboolean gst_cl_prebuild_run (GstCLPrebuild *prebuild, GstCLDescribeFunc describe,
    gconstpointer data, gboolean trial, GError **error);

/* Makes that call return soon, since the result is no longer wanted. */
void gst_cl_prebuild_cancel (GstCLPrebuild *prebuild);
