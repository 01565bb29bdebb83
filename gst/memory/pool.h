/* A pool of video buffers in our memory, in GStreamer's default layout. */
#pragma once

#include "memory.h"

/* The buffer will be given a frame, so it needs no storage on the host. */
#define GST_CL_ACQUIRE_FLAG_EMPTY GST_BUFFER_POOL_ACQUIRE_FLAG_LAST

/* Returns an inactive pool that is configured for @caps, or NULL if they are not video. It has no
 * upper bound, since an encoder or an application may hold any number of frames. */
GstBufferPool *gst_cl_buffer_pool_new (OclContext *context, GstCLElementLink *link, GstCaps *caps);

/* The same for @size bytes that are no video. Its buffers are acquired empty. */
GstBufferPool *gst_cl_buffer_pool_new_for_data (
    OclContext *context, GstCLElementLink *link, GstCaps *caps, gsize size);
