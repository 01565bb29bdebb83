/* The one OpenCL context of a device, shared by the whole process. Thread-safe. */
#pragma once

#include "queues.h"

/* How kernels divide a frame: many small work-items, or few with wide vectors. */
typedef enum { OCL_SHAPE_GPU, OCL_SHAPE_CPU } OclShape;

typedef struct _OclContext OclContext;

/* Returns a reference to the context of @device, and makes one unless a healthy one exists. */
OCL_PRIVATE_API OclContext *ocl_context_get (OclDevice *device, GError **error);

/* The same within the application's @handle, which has @device. Only those who ask for that handle
 * get this context. */
OclContext *ocl_context_adopt (OclDevice *device, cl_context handle, GError **error);

/* Returns a reference to @context, or to a replacement if it has failed. */
OclContext *ocl_context_renew (const OclContext *context, GError **error);

OclContext *ocl_context_ref (OclContext *context);

/* Dropping the last reference waits for the device. */
OCL_PRIVATE_API void ocl_context_unref (OclContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclContext, ocl_context_unref)

OclDevice *ocl_context_get_device (const OclContext *context);
OclQueues *ocl_context_get_queues (OclContext *context);

/* Whether the host and the device use the same memory, so that nothing crosses a bus. */
gboolean ocl_context_shares_memory (const OclContext *context);

/* Whether a call has failed in it. Its users may go on, but it takes no new ones. */
gboolean ocl_context_has_failed (OclContext *context);

/* Gives the memory that no frame uses back to the driver. */
void ocl_context_trim (OclContext *context);
