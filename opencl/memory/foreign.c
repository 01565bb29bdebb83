/* Exchanges device memory with code that has queues of its own in our context. */
#include "foreign.h"

#include "opencl/device/context-private.h"

/* The widest vector that a kernel loads from an aligned address. */
enum { ALIGNMENT_BYTES = 128 };

typedef struct {
  OclAllocation allocation;
  OclContext *context;
  OclReleaseFunc release;
  gpointer user_data;
} Loan;

typedef struct {
  cl_context context;
  cl_mem_object_type type;
  cl_mem_flags flags;
  size_t size;
  void *host;
} Facts;

/* Needs the lock. Returns a reference to the command that all others on @allocation come before. */
static cl_event
retain_last_use (OclContext *context, const OclAllocation *allocation, GError **error)
{
  cl_event handle = ocl_event_get_unfinished (allocation->last_use[allocation->last_queue]);

  if (handle &&
      !ocl_queues_check (&context->queues, "clRetainEvent", clRetainEvent (handle), error))
    return NULL;
  return handle;
}

static void
end_loan (gpointer data)
{
  Loan *loan = data;
  OclContext *context = loan->context;
  g_autoptr (GError) error = NULL;
  cl_event done;

  g_mutex_lock (&context->queues.lock);
  done = retain_last_use (context, &loan->allocation, &error);
  g_mutex_unlock (&context->queues.lock);
  if (error)
    ocl_queues_wait (
        &context->queues, loan->allocation.last_use[loan->allocation.last_queue], NULL);
  if (loan->release)
    loan->release (loan->allocation.mem, done, loan->user_data);
  if (done)
    clReleaseEvent (done);
  clReleaseMemObject (loan->allocation.mem);
  for (int i = 0; i < OCL_N_QUEUES; i++)
    g_clear_pointer (&loan->allocation.last_use[i], ocl_event_unref);
  g_free (loan);
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, OCL_ERROR, OCL_ERROR_INPUT, message);
  return FALSE;
}

/* A wrong handle is the caller's mistake, and says nothing against the context. */
static gboolean
examine (const OclContext *context, const OclForeign *foreign, Facts *facts, GError **error)
{
  cl_mem mem = foreign->mem;
  cl_context owner = context->queues.context;

  if (clGetMemObjectInfo (mem, CL_MEM_CONTEXT, sizeof (cl_context), &facts->context, NULL) ||
      clGetMemObjectInfo (mem, CL_MEM_TYPE, sizeof facts->type, &facts->type, NULL) ||
      clGetMemObjectInfo (mem, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags, NULL) ||
      clGetMemObjectInfo (mem, CL_MEM_SIZE, sizeof facts->size, &facts->size, NULL) ||
      clGetMemObjectInfo (mem, CL_MEM_HOST_PTR, sizeof facts->host, &facts->host, NULL))
    return refuse (error, "The driver does not know this cl_mem. Give one from clCreateBuffer.");
  if (facts->type != CL_MEM_OBJECT_BUFFER)
    return refuse (error, "This cl_mem is an image. Copy it with clEnqueueCopyImageToBuffer.");
  if (foreign->ready &&
      clGetEventInfo (foreign->ready, CL_EVENT_CONTEXT, sizeof (cl_context), &owner, NULL))
    return refuse (error, "The driver does not know this cl_event. Give a live one, or NULL.");
  if (facts->context != context->queues.context || owner != context->queues.context)
    return refuse (error,
        "This cl_mem or its cl_event belongs to another OpenCL context. Wrap the context that they "
        "were made in.");
  return TRUE;
}

static gboolean
check_planes (const OclForeign *foreign, const OclGeometry *geometry, gsize size, GError **error)
{
  for (guint p = 0; p < ocl_geometry_count_planes (geometry); p++) {
    const OclPlaneLayout *plane = &foreign->planes[p];
    gint64 row_bytes = (gint64) ocl_format_get_row_bytes (&geometry->format, p, geometry->width);
    gint rows = ocl_geometry_get_rows (geometry, ocl_format_get_coarsest (&geometry->format, p));
    gint64 end = plane->offset_bytes + (gint64) (rows - 1) * plane->stride_bytes + row_bytes;

    if (plane->offset_bytes >= 0 && plane->stride_bytes >= row_bytes && end <= (gint64) size)
      continue;
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "A cl_mem of %" G_GSIZE_FORMAT " bytes cannot hold plane %u of a %dx%d frame, which has %d "
        "rows of %" G_GINT64_FORMAT " bytes, at a stride of %d from byte %d. Give its real offsets "
        "and strides.",
        size, p, geometry->width, geometry->height, rows, row_bytes, plane->stride_bytes,
        plane->offset_bytes);
    return FALSE;
  }
  return TRUE;
}

static gboolean
can_read_in_place (const OclForeign *foreign, const OclGeometry *geometry, const Facts *facts)
{
  for (guint p = 0; p < ocl_geometry_count_planes (geometry); p++) {
    if (foreign->planes[p].offset_bytes != geometry->planes[p].offset_bytes ||
        foreign->planes[p].stride_bytes != geometry->planes[p].stride_bytes)
      return FALSE;
  }
  return facts->size >= geometry->size_bytes + OCL_SLACK_BYTES &&
      GPOINTER_TO_SIZE (facts->host) % ALIGNMENT_BYTES == 0 &&
      !(facts->flags & (CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
}

/* Makes @ready the first use of @allocation, so that ours wait for it and its failure is seen. */
static gboolean
follow (OclContext *context, OclAllocation *allocation, cl_event ready, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->queues.lock);
  OclCommand command = { "clEnqueueMarkerWithWaitList", OCL_QUEUE_UPLOAD, "wait" };
  cl_event handle = NULL;
  cl_int status =
      clEnqueueMarkerWithWaitList (context->queues.handles[command.queue], 1, &ready, &handle);

  g_atomic_int_set (&context->queues.waits_outside, TRUE);
  return ocl_allocations_submit (&context->queues, &allocation, 1, &command, status, handle, error);
}

/* Needs the lock. Copies @rows rows of a plane from the first of @allocations to the second. */
static gboolean
copy_rows (OclContext *context, OclAllocation *const *allocations, OclPlaneLayout from,
    OclPlaneLayout to, gsize row_bytes, gsize rows, GError **error)
{
  OclCommand command = { "clEnqueueCopyBufferRect", OCL_QUEUE_COMPUTE, "copy" };
  cl_event storage[2 * OCL_N_QUEUES], handle = NULL;
  OclWaits waits = ocl_allocations_get_waits (allocations, 2, command.queue, storage);
  const size_t source[3] = { from.offset_bytes }, target[3] = { to.offset_bytes };
  const size_t region[3] = { row_bytes, rows, 1 };
  cl_int status = clEnqueueCopyBufferRect (context->queues.handles[command.queue],
      allocations[0]->mem, allocations[1]->mem, source, target, region, from.stride_bytes, 0,
      to.stride_bytes, 0, waits.count, waits.events, &handle);

  return ocl_allocations_submit (&context->queues, allocations, 2, &command, status, handle, error);
}

static gboolean
copy_planes (Loan *loan, const OclPlaneLayout *planes, const OclGeometry *geometry, OclBuffer *copy,
    GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&loan->context->queues.lock);
  OclAllocation *allocations[] = { &loan->allocation, ocl_buffer_bind (copy, TRUE, error) };
  gboolean queued = allocations[1] != NULL;

  for (guint p = 0; queued && p < ocl_geometry_count_planes (geometry); p++) {
    OclPlaneLayout from = planes[p], to = geometry->planes[p];
    gsize row_bytes = ocl_format_get_row_bytes (&geometry->format, p, geometry->width);
    gint rows = ocl_geometry_get_rows (geometry, ocl_format_get_coarsest (&geometry->format, p));

    queued = copy_rows (loan->context, allocations, from, to, row_bytes, rows, error);
    /* An interlaced frame's spare row of chroma repeats its field's last. */
    if (queued && p > 0 && rows < to.rows && geometry->fields == 2 && geometry->height % 4 == 2) {
      from.offset_bytes += MAX (rows - 2, 0) * from.stride_bytes;
      to.offset_bytes += rows * to.stride_bytes;
      queued = copy_rows (loan->context, allocations, from, to, row_bytes, 1, error);
    }
  }
  return queued;
}

OclBuffer *
ocl_foreign_borrow (
    OclContext *context, const OclForeign *foreign, const OclGeometry *geometry, GError **error)
{
  g_autoptr (OclBuffer) borrowed = NULL;
  g_autoptr (OclBuffer) copy = NULL;
  Facts facts = { NULL };
  Loan *loan;

  if (!examine (context, foreign, &facts, error) ||
      !check_planes (foreign, geometry, facts.size, error) ||
      !ocl_queues_check (
          &context->queues, "clRetainMemObject", clRetainMemObject (foreign->mem), error)) {
    if (foreign->release)
      foreign->release (foreign->mem, NULL, foreign->user_data);
    return NULL;
  }
  loan = g_new (Loan, 1);
  *loan = (Loan){ { .kind = OCL_ALLOCATION_DEVICE, .size = facts.size, .mem = foreign->mem },
    context, foreign->release, foreign->user_data };
  borrowed = ocl_buffer_new_borrowed (context, geometry->size_bytes, &loan->allocation, end_loan);
  if (foreign->ready && !follow (context, &loan->allocation, foreign->ready, error))
    return NULL;
  if (can_read_in_place (foreign, geometry, &facts))
    return g_steal_pointer (&borrowed);
  copy = ocl_buffer_new (context, geometry->size_bytes);
  if ((ocl_geometry_has_padding (geometry, 1) && !ocl_buffer_clear (copy, error)) ||
      !copy_planes (loan, foreign->planes, geometry, copy, error))
    return NULL;
  return g_steal_pointer (&copy);
}

cl_mem
ocl_foreign_lend (OclContext *context, OclBuffer *buffer, cl_event *ready, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->queues.lock);
  g_autoptr (GError) problem = NULL;
  const OclAllocation *allocation = ocl_buffer_bind (buffer, FALSE, error);

  /* The caller gets no event for a command that has ended, so a failed one is reported here. */
  ocl_queues_reap (&context->queues);
  if (!allocation || !ocl_queues_check_commands (&context->queues, error))
    return NULL;
  *ready = retain_last_use (context, allocation, &problem);
  if (!problem)
    return allocation->mem;
  g_propagate_error (error, g_steal_pointer (&problem));
  return NULL;
}
