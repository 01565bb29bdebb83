/* clscript: the pixel language of Ono et al., for video. */
#include "elements/elements.h"

#include "export.h"
#include "launch.h"
#include "report.h"
#include "run.h"

#include "gst/base/filter.h"
#include "gst/parse/text.h"

typedef struct {
  GstCLLiveSettings live;
  char *entry, *images, *output, *files;
} Settings;

static const GstCLProperty properties[] = {
  GST_CL_LIVE_PROPERTIES,
  { "entry", "The function to run; by default main, or else the last",
      GST_CL_STRING (Settings, entry) },
  { "images", "Pictures for the script's images: img_name=path,img_name=path",
      GST_CL_STRING (Settings, images), .names_file = TRUE },
  { "output", "The image to show in place of the script's own output",
      GST_CL_STRING (Settings, output) },
  { "files", "Paths for the files that the script reads and writes: file_name=path,file_name=path",
      GST_CL_STRING (Settings, files), .names_file = TRUE },
  { NULL },
};

/* Every filter that only turns a picture into another of the same caps can be a step. The
 * one child with no info is the base class of the window filters. */
static const GstCLFilterInfo **
list_filters (void)
{
  guint n_types, count = 0;
  g_autofree GType *types = g_type_children (gst_cl_filter_get_type (), &n_types);
  const GstCLFilterInfo **filters = g_new0 (const GstCLFilterInfo *, n_types + 1);

  for (guint i = 0; i < n_types; i++) {
    const GstCLFilterInfo *info = gst_cl_element_type_get_info (types[i]);

    if (info && info->describe && !info->converter && !info->plan && !info->language)
      filters[count++] = info;
  }
  return filters;
}

static gboolean
prepare_files (Script *script, GError **error)
{
  FOR_EACH (Export, export, script->program.exports) {
    g_autofree char *shown = g_filename_display_name (export->path);

    if (!export_get_media_type (export->path)) {
      g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
          "Cannot write %s: in `files`, end its name with .png or .jpg.", shown);
      return FALSE;
    }
  }
  FOR_EACH (Step, step, script->program.steps) {
    if (step->kind != STEP_PICTURE)
      continue;
    script->pictures[step->index] = gst_cl_picture_load (step->path, error);
    if (!script->pictures[step->index])
      return FALSE;
  }
  return TRUE;
}

static const char *
unless_empty (const char *text)
{
  return text && *text ? text : NULL;
}

static gpointer
compile (
    const char *origin, const char *text, gconstpointer data, GArray *parameters, GError **error)
{
  const Settings *settings = data;
  g_autofree const GstCLFilterInfo **filters = list_filters ();
  g_autoptr (GHashTable) images = gst_cl_text_split_pairs ("images", settings->images, error);
  g_autoptr (GHashTable) files =
      images ? gst_cl_text_split_pairs ("files", settings->files, error) : NULL;
  ProgramOptions options = { unless_empty (settings->entry), unless_empty (settings->output),
    images, files, filters };
  Script *script;

  if (!files)
    return NULL;
  script = g_atomic_rc_box_new0 (Script);
  g_mutex_init (&script->lock);
  script->array_sizes = g_hash_table_new (NULL, NULL);
  if (!program_compile (&script->program, origin, text, &options, parameters, error) ||
      !prepare_files (script, error)) {
    g_atomic_rc_box_release_full (script, script_clear);
    return NULL;
  }
  script_link (script);
  return script;
}

static const GstCLLanguage language = { properties, sizeof (Settings), compile, script_clear,
  script_describe };

const GstCLFilterInfo gst_cl_script = {
  .name = "clscript",
  .title = "OpenCL script",
  .summary = "Runs a script in a small language for pixels, and takes edits while playing",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .report = script_report,
  .language = &language,
};
