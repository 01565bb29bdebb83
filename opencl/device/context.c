/* Makes, shares and frees the context of each device. */
#include "context-private.h"

enum { MAX_PROGRAMS = 512, MAX_CONSTANTS = 256 };

static GMutex contexts_lock;
static GList *contexts;

static void
context_free (OclContext *context)
{
  ocl_lru_free (context->constants);
  ocl_lru_free (context->programs);
  /* Commands that never end may still write to our memory, so all of it has to stay. */
  if (!ocl_queues_drain (&context->queues))
    return;

  ocl_allocator_trim (&context->allocator, 0);
  if (context->slots)
    context->trim_slots (context->slots, TRUE);
  ocl_queues_close (&context->queues);
  g_mutex_clear (&context->queues.lock);
  g_mutex_clear (&context->programs_lock);
  g_free (context->build_options);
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
  OclQueues *queues = &context->queues;
  /* Mesa runs work-items side by side in the lanes of a CPU, as a GPU does. */
  gboolean cpu_shape = queues->device->is_cpu && !queues->device->is_rusticl;

  queues->maps = queues->device->shares_memory;
  if (!read_switch ("GST_CL_SHAPE", "gpu", "cpu", &cpu_shape, error) ||
      !read_switch ("GST_CL_TRANSFER", "copy", "map", &queues->maps, error))
    return FALSE;
  context->shape = cpu_shape ? OCL_SHAPE_CPU : OCL_SHAPE_GPU;
  return ocl_queues_open (queues, context->adopted, error);
}

/* PoCL before 7 miscounts the users of a kernel's machine code, and aborts, if two queues run that
 * kernel at once over ranges of different sizes. It tells kernels apart by their source and
 * options, so each living context puts a number of its own into its options. With other drivers
 * that is 0. Needs the list's lock. */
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

/* No fast maths: rounding must be the same in every program that a stage is part of.
 *
 * Rusticl runs none of LLVM's passes but its inliner, which turns the address of a struct's first
 * member into a cast, and so keeps the struct in memory. Mesa's own inliner does no such harm. */
static char *
write_build_options (const OclDevice *device, guint salt)
{
  return g_strdup_printf ("-cl-std=CL1.2 -w -DOCL_SALT=%u -DOCL_HAS_FMA=%d%s", salt,
      device->has_fma, device->is_rusticl ? " -DOCL_RUSTICL=1 -disable-llvm-passes" : "");
}

OclContext *
ocl_context_adopt (OclDevice *device, cl_context handle, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&contexts_lock);
  OclContext *context;

  for (GList *link = contexts; link; link = link->next) {
    context = link->data;
    /* An application may also wrap a context that it got from us. */
    if (context->queues.device == device &&
        (handle ? context->queues.context == handle : !context->adopted) &&
        !ocl_context_has_failed (context))
      return ocl_context_ref (context);
  }

  context = g_new0 (OclContext, 1);
  context->references = 1;
  context->queues.device = device;
  context->allocator.queues = &context->queues;
  context->adopted = handle;
  context->salt = choose_salt (device);
  context->build_options = write_build_options (device, context->salt);
  context->programs = ocl_lru_new (MAX_PROGRAMS);
  context->constants = ocl_lru_new (MAX_CONSTANTS);
  g_mutex_init (&context->queues.lock);
  g_mutex_init (&context->programs_lock);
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
  return ocl_context_adopt (context->queues.device, context->adopted, error);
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
  return context->queues.device;
}

OclQueues *
ocl_context_get_queues (OclContext *context)
{
  return &context->queues;
}

gboolean
ocl_context_shares_memory (const OclContext *context)
{
  return context->queues.maps;
}

gboolean
ocl_context_has_failed (OclContext *context)
{
  return g_atomic_int_get (&context->queues.failed);
}

void
ocl_context_trim (OclContext *context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->queues.lock);

  ocl_queues_reap (&context->queues);
  ocl_allocator_trim (&context->allocator, 0);
  if (context->slots)
    context->trim_slots (context->slots, FALSE);
}
