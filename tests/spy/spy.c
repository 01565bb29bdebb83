/* The spy's records: counts of calls, live objects, and the failures that a test has asked for. */
#include "spy-private.h"

typedef struct {
  const char *maker;
  guint references;
  gboolean lost;
  gconstpointer device; /* of a context */
} Object;

typedef struct {
  guint kernels, commands, losing_nth;
  gulong delay_us;
} DeviceState;

static GMutex lock;
static GCond hold_changed;
static GHashTable *counts;        /* call name to its count */
static GHashTable *objects;       /* handle to Object */
static GHashTable *device_states; /* device to DeviceState */
static GHashTable *options_seen;
static struct {
  const char *failing_call;
  guint failing_nth, losing_nth, commands, peak_objects;
  cl_int code;
  GThread *only_thread;
  gboolean for_good, struck, only_read_maps;
  const char *held_call;
  GThread *exempt_thread;
  gboolean holding;
} state;

static GMutexLocker *
lock_records (void)
{
  GMutexLocker *locker = g_mutex_locker_new (&lock);

  if (!counts) {
    counts = g_hash_table_new (g_str_hash, g_str_equal);
    objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
    device_states = g_hash_table_new_full (NULL, NULL, NULL, g_free);
    options_seen = g_hash_table_new (NULL, NULL);
  }
  return locker;
}

#define WITH_RECORDS G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock_records ()

void
spy_reset (void)
{
  WITH_RECORDS;
  g_hash_table_remove_all (counts);
  g_hash_table_remove_all (device_states);
  g_hash_table_remove_all (options_seen);
  state = (__typeof__ (state)){ 0 };
  g_cond_broadcast (&hold_changed);
  spy_reset_acquired ();
}

const char *
spy_note_options (const char *options)
{
  WITH_RECORDS;
  g_hash_table_add (options_seen, (gpointer) g_intern_string (options));
  return options;
}

guint
spy_count_build_options (void)
{
  WITH_RECORDS;
  return g_hash_table_size (options_seen);
}

guint
spy_count (const char *call)
{
  g_assert_true (spy_intercepts (call));
  WITH_RECORDS;
  return GPOINTER_TO_UINT (g_hash_table_lookup (counts, call));
}

void
spy_count_only (GThread *thread)
{
  WITH_RECORDS;
  state.only_thread = thread;
}

guint
spy_count_commands (void)
{
  WITH_RECORDS;
  return state.commands;
}

GPtrArray *
spy_calls (void)
{
  WITH_RECORDS;
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (counts), (GCompareFunc) g_strcmp0);
  GPtrArray *calls = g_ptr_array_new ();

  for (const GList *name = names; name; name = name->next)
    g_ptr_array_add (calls, name->data);
  return calls;
}

void
spy_fail (const char *call, guint nth, cl_int code, gboolean for_good)
{
  g_assert_true (spy_intercepts (call));
  WITH_RECORDS;
  state.failing_call = call;
  state.failing_nth = nth;
  state.code = code;
  state.for_good = for_good;
}

void
spy_lose_device (guint nth)
{
  WITH_RECORDS;
  state.losing_nth = nth;
}

static DeviceState *
get_device_state (gconstpointer device)
{
  if (!g_hash_table_contains (device_states, device))
    g_hash_table_insert (device_states, (gpointer) device, g_new0 (DeviceState, 1));
  return g_hash_table_lookup (device_states, device);
}

guint
spy_count_kernels_on (const SpyDevice *device)
{
  WITH_RECORDS;
  return get_device_state (device)->kernels;
}

void
spy_slow_down (const SpyDevice *device, gulong microseconds)
{
  WITH_RECORDS;
  get_device_state (device)->delay_us = microseconds;
}

void
spy_lose_one (const SpyDevice *device, guint nth)
{
  WITH_RECORDS;
  get_device_state (device)->losing_nth = nth;
}

void
spy_hold (const char *call, GThread *exempt)
{
  g_assert_true (!call || spy_intercepts (call));
  WITH_RECORDS;
  state.held_call = call;
  state.exempt_thread = exempt;
  state.holding = FALSE;
  g_cond_broadcast (&hold_changed);
}

gboolean
spy_is_holding (void)
{
  WITH_RECORDS;
  return state.holding;
}

gboolean
spy_fault_happened (void)
{
  WITH_RECORDS;
  return state.struck;
}

char *
spy_live_objects (void)
{
  WITH_RECORDS;
  g_autoptr (GList) live = g_hash_table_get_values (objects);

  if (!live)
    return NULL;

  GString *text = g_string_new ("objects from");
  for (const GList *object = live; object; object = object->next)
    g_string_append_printf (text, " %s", ((const Object *) object->data)->maker);
  return g_string_free (text, FALSE);
}

void
spy_count_only_read_maps (void)
{
  g_atomic_int_set (&state.only_read_maps, TRUE);
}

gboolean
spy_counts_map (cl_map_flags flags)
{
  return flags == CL_MAP_READ || !g_atomic_int_get (&state.only_read_maps);
}

guint
spy_peak_objects (void)
{
  WITH_RECORDS;
  return state.peak_objects;
}

cl_int
spy_enter (const char *call)
{
  WITH_RECORDS;
  guint nth;

  while (g_strcmp0 (call, state.held_call) == 0 && state.exempt_thread != g_thread_self ()) {
    state.holding = TRUE;
    g_cond_wait (&hold_changed, &lock);
  }
  nth = GPOINTER_TO_UINT (g_hash_table_lookup (counts, call)) + 1;
  if (state.only_thread && state.only_thread != g_thread_self ())
    return CL_SUCCESS;
  g_hash_table_insert (counts, (gpointer) call, GUINT_TO_POINTER (nth));
  if (g_strcmp0 (call, state.failing_call) != 0 || nth < state.failing_nth ||
      (nth > state.failing_nth && !state.for_good))
    return CL_SUCCESS;
  state.struck = TRUE;
  return state.code;
}

gpointer
spy_follow (const char *maker, gpointer handle, gboolean lost)
{
  WITH_RECORDS;
  if (handle) {
    g_hash_table_insert (objects, handle, g_memdup2 (&(Object){ maker, 1, lost }, sizeof (Object)));
    state.peak_objects = MAX (state.peak_objects, g_hash_table_size (objects));
  }
  return handle;
}

void
spy_set_device (cl_context context, cl_device_id device)
{
  WITH_RECORDS;
  ((Object *) g_hash_table_lookup (objects, context))->device = device;
}

void
spy_change_references (const char *call, gpointer handle, int change)
{
  WITH_RECORDS;
  Object *object = g_hash_table_lookup (objects, handle);

  if (!object)
    g_error ("%s of %p, which is no live object", call, handle);
  object->references += change;
  if (object->references == 0)
    g_hash_table_remove (objects, handle);
}

gboolean
spy_is_lost (gpointer handle)
{
  WITH_RECORDS;
  const Object *object = g_hash_table_lookup (objects, handle);

  return object && object->lost;
}

gboolean
spy_enter_command (const char *call, cl_context context)
{
  g_autoptr (GMutexLocker) locker = lock_records ();
  Object *object = g_hash_table_lookup (objects, context);
  DeviceState *device_state = get_device_state (object ? object->device : NULL);
  gboolean is_kernel = g_str_equal (call, "clEnqueueNDRangeKernel"), lost;
  gulong delay_us = is_kernel ? device_state->delay_us : 0;

  device_state->kernels += is_kernel;
  device_state->commands++;
  if ((++state.commands == state.losing_nth ||
          device_state->commands == device_state->losing_nth) &&
      object)
    object->lost = state.struck = TRUE;
  lost = object && object->lost;
  g_clear_pointer (&locker, g_mutex_locker_free);
  if (delay_us > 0)
    g_usleep (delay_us);
  return lost;
}
