/* Times a chain in a new process, which inherits no context, program or memory from this one. */
#include "fresh.h"

#include <gio/gio.h>
#include <stdio.h>
#include <string.h>

gboolean
bench_fresh_run (
    const Bench *bench, BenchSize size, double seconds, BenchResult *result, GError **error)
{
  char seconds_text[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *size_text = g_strdup_printf ("%dx%d", size.width, size.height);
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  g_autoptr (GBytes) answer = NULL;
  g_autoptr (GBytes) error_output = NULL;
  gsize length;

  if (!program)
    return FALSE;

  g_autoptr (GSubprocess) process =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error,
          program, "--" BENCH_FRESH_OPTION, "--size", size_text, "--format", bench->format,
          "--seconds", g_ascii_dtostr (seconds_text, sizeof seconds_text, seconds), "--chain",
          bench_default_work (bench).chain, NULL);
  if (!process || !g_subprocess_communicate (process, NULL, NULL, &answer, &error_output, error))
    return FALSE;
  if (!g_subprocess_get_successful (process) || g_bytes_get_size (answer) < sizeof *result) {
    const char *text = g_bytes_get_data (error_output, &length);

    return length ? bench_fail (error, "%.*s", (int) length, text)
                  : bench_fail (error, "the new process died");
  }

  /* A driver may have printed something first. */
  const guint8 *bytes = g_bytes_get_data (answer, &length);
  memcpy (result, bytes + length - sizeof *result, sizeof *result);
  return result->context_seconds > 0 || bench_fail (error, "the chain made no OpenCL context");
}

gboolean
bench_fresh_serve (const Bench *bench, GError **error)
{
  const BenchWork work = bench_default_work (bench);
  const BenchPlan plan = { bench->seconds, 4, .watch_memory = bench->seconds > 0 };
  BenchResult result;

  return bench_stream_run (bench, &work, &plan, &result, error) &&
      (fwrite (&result, sizeof result, 1, stdout) == 1 ||
          bench_fail (error, "standard output cannot be written"));
}
