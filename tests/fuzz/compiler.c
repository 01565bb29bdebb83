/* A libFuzzer target for all that reads users' code on the host. tests/fuzz/run builds it. */
#include "gst/snippet/analysis.h"
#include "gst/snippet/log.h"
#include "elements/script/compiler/program.h"
#include "gst/settings/parameters.h"
#include "gst/parse/text.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static const GEnumValue modes[] = { { 0, "", "sharpen" }, { 1, "", "thin-edges" }, { 0 } };

static const GstCLProperty properties[] = {
  { "sigma", "", GST_CL_PROPERTY_DOUBLE, .max = 64 },
  { "mode", "", GST_CL_PROPERTY_ENUM, .choices = modes },
  { "rings", "", GST_CL_PROPERTY_STRING },
  { NULL },
};

static const GstCLFilterInfo filter = { "clgaussian", .properties = properties };

static void
compile_script (const char *text)
{
  g_autoptr (GHashTable) images = gst_cl_text_split_pairs (
      "images", g_strrstr (text, "img_back") ? "img_back=back.png" : NULL, NULL);
  g_autoptr (GHashTable) files = gst_cl_text_split_pairs (
      "files", g_strrstr (text, "file_tp") ? "file_tp=tp.png" : NULL, NULL);
  g_autoptr (GArray) parameters = gst_cl_parameter_list_new ();
  g_autoptr (GError) error = NULL;
  const GstCLFilterInfo *const filters[] = { &filter, NULL };
  ProgramOptions options = { NULL, NULL, images, files, filters };
  Program program;

  if (program_compile (&program, "fuzz", text, &options, parameters, &error)) {
    g_assert_true (g_ptr_array_find (program.order, program.output, NULL));
  } else {
    g_assert_true (g_utf8_validate (error->message, -1, NULL));
    g_assert_true (g_regex_match_simple ("^(fuzz:[1-9]\\d*:[1-9]\\d*: |`)", error->message, 0, 0));
  }
  program_clear (&program);
}

static guint
count_lines (const char *text)
{
  guint lines = 0;

  for (; *text; text++)
    lines += *text == '\n';
  return lines;
}

static void
rewrite_snippet (const char *text)
{
  g_autoptr (GArray) parameters = gst_cl_parameter_list_new ();
  g_autoptr (GArray) insertions = g_array_new (FALSE, FALSE, sizeof (SnippetInsertion));
  g_autofree char *alone = NULL;
  g_auto (SnippetAnalysis) analysis = { NULL };

  if (!snippet_analyse (&analysis, "fuzz", text, 0, parameters, NULL))
    return;
  g_free (snippet_rewrite (&analysis, text, parameters));
  alone = snippet_write_alone (&analysis, text, insertions);
  /* The driver's errors must come on the user's lines. */
  g_assert_cmpuint (count_lines (alone), ==, count_lines (text));
  gst_cl_parameter_list_check (parameters, strrchr (text, '\n'), NULL);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = gst_cl_text_decode ("fuzz", (const char *) data, size, NULL);

  if (text) {
    compile_script (text);
    rewrite_snippet (text);
  }
  return 0;
}
