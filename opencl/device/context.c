/* Makes, shares and frees the context of each device. */
#include "context-private.h"

#include "allocation.h"
#include "opencl/memory/buffer.h"
#include "opencl/program/program.h"

enum { MAX_PROGRAMS = 512, MAX_CONSTANTS = 256 };

/* No fast maths: rounding must be the same in every program that a stage is part of. */
#define BUILD_OPTIONS "-cl-std=CL1.2 -w"

static GMutex contexts_lock;
static GList *contexts;

gboolean
ocl_context_check (OclContext *context, const char *call, cl_int status, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;
  g_atomic_int_set (&context->failed, TRUE);
  ocl_error_set_call (error, call, context->device->name, status);
  return FALSE;
}

static void
context_free (OclContext *context)
{
  /* Commands that never end may still write to our memory, so all of it has to stay. */
  if (context->hung)
    return;

  for (int i = 0; i < OCL_N_QUEUES && context->queues[i]; i++)
    clFinish (context->queues[i]);
  if (context->profiles)
    ocl_events_reap (context);
  ocl_events_drop (context);
  ocl_lru_free (context->constants);
  ocl_lru_free (context->programs);
  ocl_allocations_trim (context, 0);
  for (int i = 0; i < OCL_N_QUEUES && context->queues[i]; i++)
    clReleaseCommandQueue (context->queues[i]);
  g_clear_pointer (&context->map_queue, clReleaseCommandQueue);
  if (context->handle)
    clReleaseContext (context->handle);
  g_free (context->build_options);
  g_clear_error (&context->lost);
  g_mutex_clear (&context->lock);
  g_mutex_clear (&context->build_lock);
  g_free (context);
}

/* Reads a variable that is unset, @no or @yes. */
static gboolean
read_switch (const char *variable, const char *no, const char *yes, gboolean *value, GError **error)
{
  const char *text = g_getenv (variable);

  if (!text || !*text)
    return TRUE;
  *value = g_str_equal (text, yes);
  if (*value || g_str_equal (text, no))
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "%s is \"%s\". Set it to %s or %s, or unset it.",
      variable, text, no, yes);
  return FALSE;
}

static gboolean
context_open (OclContext *context, GError **error)
{
  const OclDevice *device = context->device;
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  gboolean cpu_shape = device->is_cpu;
  cl_int status;

  context->maps = device->shares_memory;
  if (!read_switch ("GST_CL_SHAPE", "gpu", "cpu", &cpu_shape, error) ||
      !read_switch ("GST_CL_TRANSFER", "copy", "map", &context->maps, error))
    return FALSE;
  context->shape = cpu_shape ? OCL_SHAPE_CPU : OCL_SHAPE_GPU;

  if (context->adopted)
    context->handle = (status = clRetainContext (context->adopted)) ? NULL : context->adopted;
  else
    context->handle = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  if (!ocl_context_check (
          context, context->adopted ? "clRetainContext" : "clCreateContext", status, error))
    return FALSE;
  for (int i = 0; i < OCL_N_QUEUES; i++) {
    context->queues[i] = clCreateCommandQueue (
        context->handle, device->id, context->profiles ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (!ocl_context_check (context, "clCreateCommandQueue", status, error))
      return FALSE;
  }
  context->map_queue = clCreateCommandQueue (context->handle, device->id, 0, &status);
  return ocl_context_check (context, "clCreateCommandQueue", status, error);
}

/* PoCL before 7 miscounts the users of a kernel's machine code, and aborts, if two queues run that
 * kernel at once over ranges of different sizes. It tells kernels apart by their source and
 * options, so each living context gets an salt of its own. The others all have 0. Needs the
 * list's lock. */
static guint
choose_salt (const OclDevice *device)
{
  guint salt = 1;

  if (device->pocl_version == 0 || device->pocl_version >= 7)
    return 0;
  for (const GList *link = contexts; link;) {
    gboolean taken = ((const OclContext *) link->data)->salt == salt;

    salt += taken;
    link = taken ? contexts : link->next;
  }
  return salt;
}

OclContext *
ocl_context_adopt (OclDevice *device, cl_context handle, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&contexts_lock);
  OclContext *context;

  for (GList *link = contexts; link; link = link->next) {
    context = link->data;
    /* An application may also wrap a context that it got from us. */
    if (context->device == device && (handle ? context->handle == handle : !context->adopted) &&
        !ocl_context_has_failed (context))
      return ocl_context_ref (context);
  }

  context = g_new0 (OclContext, 1);
  context->references = 1;
  context->device = device;
  context->adopted = handle;
  context->salt = choose_salt (device);
  context->build_options = g_strdup_printf (BUILD_OPTIONS " -DOCL_SALT=%u", context->salt);
  context->profiles = ocl_profile_has_listener ();
  context->programs =
      ocl_lru_new (MAX_PROGRAMS, (OclRefFunc) ocl_program_ref, (GDestroyNotify) ocl_program_unref);
  context->constants =
      ocl_lru_new (MAX_CONSTANTS, (OclRefFunc) ocl_buffer_ref, (GDestroyNotify) ocl_buffer_unref);
  g_mutex_init (&context->lock);
  g_mutex_init (&context->build_lock);
  if (!context_open (context, error)) {
    context_free (context);
    return NULL;
  }
  contexts = g_list_prepend (contexts, context);
  return context;
}

OclContext *
ocl_context_get (OclDevice *device, GError **error)
{
  return ocl_context_adopt (device, NULL, error);
}

OclContext *
ocl_context_renew (const OclContext *context, GError **error)
{
  return ocl_context_adopt (context->device, context->adopted, error);
}

OclContext *
ocl_context_ref (OclContext *context)
{
  g_atomic_int_inc (&context->references);
  return context;
}

void
ocl_context_unref (OclContext *context)
{
  gboolean last;

  /* Only the last reference takes the lock, which another device's slow start may be holding. */
  for (gint seen; (seen = g_atomic_int_get (&context->references)) > 1;) {
    if (g_atomic_int_compare_and_exchange (&context->references, seen, seen - 1))
      return;
  }
  g_mutex_lock (&contexts_lock);
  last = g_atomic_int_dec_and_test (&context->references);
  if (last)
    contexts = g_list_remove (contexts, context);
  g_mutex_unlock (&contexts_lock);
  if (last)
    context_free (context);
}

OclDevice *
ocl_context_get_device (const OclContext *context)
{
  return context->device;
}

cl_context
ocl_context_get_handle (const OclContext *context)
{
  return context->handle;
}

gboolean
ocl_context_shares_memory (const OclContext *context)
{
  return context->maps;
}

gboolean
ocl_context_has_failed (OclContext *context)
{
  return g_atomic_int_get (&context->failed);
}

void
ocl_context_trim (OclContext *context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->lock);

  ocl_events_reap (context);
  ocl_allocations_trim (context, 0);
}
