/* Times whole commands in a scratch folder. */
#include "command.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

gboolean
bench_run (const char *folder, BenchCost *cost, GError **error, const char *format, ...)
{
  g_auto (GStrv) words = NULL;
  struct rusage usage;
  va_list values;
  int status;
  GPid pid;

  va_start (values, format);
  g_autofree char *line = g_strdup_vprintf (format, values);
  va_end (values);
  if (!g_shell_parse_argv (line, NULL, &words, error))
    return FALSE;
  if (g_str_equal (words[0], "ours")) {
    if (!*TRANSCODE_PATH)
      return bench_fail (error, "gst-cl-transcode is not built");
    g_free (words[0]);
    words[0] = g_strdup (TRANSCODE_PATH);
  }

  double start = bench_now ();
  if (!g_spawn_async (folder, words, NULL,
          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
              G_SPAWN_STDERR_TO_DEV_NULL,
          NULL, NULL, &pid, error))
    return FALSE;
  if (wait4 (pid, &status, 0, &usage) != pid || status != 0)
    return bench_fail (error, "this failed: %s", line);
  if (cost)
    *cost = (BenchCost){ bench_now () - start,
      (double) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
          (double) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC,
      (double) usage.ru_maxrss / 1024 };
  return TRUE;
}

void
bench_remove_folder (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const char *name; listing && (name = g_dir_read_name (listing));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    g_unlink (path);
  }
  g_rmdir (folder);
}
