/* Makes the list of workers. */
#include "workers.h"

#include "opencl/device/device.h"

#include <stdio.h>

static void
worker_free (gpointer data)
{
  Worker *worker = data;

  g_strfreev (worker->launcher);
  g_free (worker->device);
  g_free (worker->name);
  g_free (worker);
}

static Worker *
add_worker (GPtrArray *workers, const char *name, char *device)
{
  Worker *worker = g_new (Worker, 1);

  *worker = (Worker){ g_utf8_make_valid (name, -1), device };
  g_ptr_array_add (workers, worker);
  return worker;
}

gboolean
workers_print_devices (const char *names, GError **error)
{
  g_autoptr (GPtrArray) devices = ocl_device_find_all (names, error);

  for (guint i = 0; devices && i < devices->len; i++) {
    const OclDevice *device = devices->pdata[i];

    printf ("%u:%s (device %u)\n", device->index, device->name, device->index);
  }
  return devices != NULL;
}

/* In another process, since a driver that is once loaded keeps its threads and its device files. */
static gboolean
add_devices (GPtrArray *workers, const char *names, GError **error)
{
  static const char option[] = "--" WORKERS_LIST_OPTION;
  const char *argv[] = { "/proc/self/exe", option, "--devices", names, NULL };
  g_autofree char *output = NULL;

  if (!g_spawn_sync (NULL, (char **) argv, NULL, 0, NULL, NULL, &output, NULL, NULL, error))
    return FALSE;

  g_auto (GStrv) lines = g_strsplit (output, "\n", 0);
  for (char **line = lines; *line; line++) {
    gsize digits = strspn (*line, G_CSET_DIGITS);

    if (digits > 0 && (*line)[digits] == ':')
      add_worker (workers, *line + digits + 1, g_strndup (*line, digits));
  }
  return workers->len > 0 || server_fail (error, 0, "There is no device to run jobs on.");
}

/* Only the machine that gets the job knows which of its devices is free. */
static gboolean
add_launcher (GPtrArray *workers, const char *command, GError **error)
{
  Worker *worker = add_worker (workers, command, g_strdup ("free"));

  if (!g_shell_parse_argv (command, NULL, &worker->launcher, error)) {
    g_prefix_error (error, "--launcher cannot be \"%s\": ", worker->name);
    return FALSE;
  }

  g_autofree char *path = g_find_program_in_path (worker->launcher[0]);
  return path || server_fail (error, 0, "The launcher %s is not installed.", worker->launcher[0]);
}

GPtrArray *
workers_new (const char *devices, char **launchers, GError **error)
{
  g_autoptr (GPtrArray) workers = g_ptr_array_new_with_free_func (worker_free);

  for (char **launcher = launchers; launcher && *launcher; launcher++) {
    if (!add_launcher (workers, *launcher, error))
      return NULL;
  }
  return launchers || add_devices (workers, devices, error) ? g_steal_pointer (&workers) : NULL;
}

Worker *
workers_choose (const GPtrArray *workers)
{
  Worker *best = workers->pdata[0];

  for (guint i = 1; i < workers->len; i++) {
    if (((Worker *) workers->pdata[i])->jobs < best->jobs)
      best = workers->pdata[i];
  }
  return best;
}
