/* Makes the list of jobs, and refuses one in which a file would replace another. */
#include "batch.h"

#include "tools/transcode/input/sequence.h"
#include "tools/transcode/output.h"
#include "tools/transcode/monitor.h"

#include <glib/gstdio.h>

static void
job_clear (gpointer job)
{
  g_free (((ToolJob *) job)->output);
}

static const ToolContainer *
choose_container (const ToolOptions *options, GError **error)
{
  if (options->output_dir)
    return options->container ? options->container : tool_container_find ("mp4", error);

  const char *output = options->files[1];
  const char *dot = strrchr (output, '.');
  if (!dot || strchr (dot, '/')) {
    if (!options->container)
      tool_fail (
          error, "The output, %s, has no extension. End it in .mp4, or use --output-dir.", output);
    return options->container;
  }
  if (!options->container)
    return tool_container_find (dot + 1, error);

  const ToolContainer *named = tool_container_find (dot + 1, NULL);
  if (!named || named == options->container)
    return options->container;
  tool_fail (error, "--container %s contradicts the name %s. Leave it out.",
      options->container->extension, output);
  return NULL;
}

/* The same for every name of one file, or NULL if there is no such file. */
static char *
identify (const char *path)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return NULL;
  return g_strdup_printf (
      "%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, (guint64) status.st_dev, (guint64) status.st_ino);
}

static void
add_input (GHashTable *inputs, const char *input)
{
  int first;
  g_autoptr (GPtrArray) pictures =
      tool_sequence_is_pattern (input) ? tool_sequence_list (input, &first, NULL) : NULL;

  for (guint i = 0; i < (pictures ? pictures->len : 1); i++) {
    char *identity = identify (pictures ? pictures->pdata[i] : input);

    if (identity)
      g_hash_table_insert (inputs, identity, (gpointer) input);
  }
}

static gboolean
check_collisions (const GArray *jobs, GError **error)
{
  g_autoptr (GHashTable) inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) outputs = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < jobs->len; i++)
    add_input (inputs, g_array_index (jobs, ToolJob, i).input);
  for (guint i = 0; i < jobs->len; i++) {
    const ToolJob *job = &g_array_index (jobs, ToolJob, i);
    g_autofree char *identity = identify (job->output);
    const char *victim = identity ? g_hash_table_lookup (inputs, identity) : NULL;
    const char *rival = g_hash_table_lookup (outputs, job->output);

    if (victim)
      return tool_fail (error,
          "The output %s would replace the input %s. Choose another name or folder.", job->output,
          victim);
    if (rival)
      return tool_fail (error,
          "%s and %s would both be written to %s. Rename one, or give it alone with an output.",
          rival, job->input, job->output);
    g_hash_table_insert (outputs, job->output, (gpointer) job->input);
  }
  return TRUE;
}

GArray *
tool_batch_plan (const ToolOptions *options, GError **error)
{
  const ToolContainer *container = choose_container (options, error);

  if (!container)
    return NULL;

  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ToolJob));
  g_autofree char *ending =
      g_strconcat (options->settings.compare ? "-before-after." : ".", container->extension, NULL);
  guint count = options->output_dir ? g_strv_length (options->files) : 1;

  g_array_set_clear_func (jobs, job_clear);
  for (guint i = 0; i < count; i++) {
    const char *input = options->files[i];
    ToolJob job = { &options->settings, input,
      options->output_dir ? tool_output_path (options->output_dir, input, ending)
                          : g_strdup (options->files[1]),
      container };

    g_array_append_val (jobs, job);
  }
  return check_collisions (jobs, error) ? g_steal_pointer (&jobs) : NULL;
}
