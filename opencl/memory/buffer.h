/* Bytes that live on the host, on the device or on both, and move only when they must.
 * Thread-safe. Whoever holds a buffer must also hold its context. */
#pragma once

#include "opencl/device/allocation.h"
#include "opencl/device/context.h"
#include "geometry.h"

typedef struct _OclBuffer OclBuffer;

/* Allocates nothing yet. The contents are undefined until one side writes them. */
OclBuffer *ocl_buffer_new (OclContext *context, gsize size);

/* For this folder: a buffer whose contents are in somebody else's @allocation, and never change.
 * Calls
 * @give_back with the allocation when it is freed, without the context's lock. */
OclBuffer *ocl_buffer_new_borrowed (
    OclContext *context, gsize size, OclAllocation *allocation, GDestroyNotify give_back);

/* Returns a buffer that holds @data on the device. */
OclBuffer *ocl_buffer_new_from_bytes (OclContext *context, GBytes *data, GError **error);

/* The same, shared by all who ask for those bytes. Each call compares them, so large data belongs
 * in an OclTable. */
OclBuffer *ocl_buffer_new_constant (OclContext *context, GBytes *data, GError **error);

OclBuffer *ocl_buffer_ref (OclBuffer *buffer);
void ocl_buffer_unref (OclBuffer *buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclBuffer, ocl_buffer_unref)

gsize ocl_buffer_get_size (const OclBuffer *buffer);

/* Whether the contents are the caller's alone, so that it may change them. */
gboolean ocl_buffer_is_exclusive (OclBuffer *buffer);

/* Waits until the contents are on the host. The pointer lasts until they are written or moved to
 * the device. Contents that have been read once stay readable if the device fails. */
const guint8 *ocl_buffer_read (OclBuffer *buffer, GError **error);

/* The same, but the caller may change the contents. The pointer lasts until any other call. */
guint8 *ocl_buffer_write (OclBuffer *buffer, GError **error);

/* Fills it with zeros on the device, without waiting. */
gboolean ocl_buffer_clear (OclBuffer *buffer, GError **error);

/* Waits until the @count @spans of the contents are at @to. Nothing else crosses the bus. */
gboolean ocl_buffer_extract (
    OclBuffer *buffer, const OclSpan *spans, guint count, guint8 *to, GError **error);

/* These start a transfer if one is needed, and do not wait for it. */
gboolean ocl_buffer_start_upload (OclBuffer *buffer, GError **error);
gboolean ocl_buffer_start_download (OclBuffer *buffer, GError **error);

/* Uploads, and gives up the host's copy: earlier pointers to it become invalid. */
gboolean ocl_buffer_move_to_device (OclBuffer *buffer, GError **error);

/* For opencl/, with the context's lock held: readies @buffer for a kernel. */
OclAllocation *ocl_buffer_bind (OclBuffer *buffer, gboolean writes, GError **error);
