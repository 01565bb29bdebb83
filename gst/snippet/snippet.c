/* A user's OpenCL C function of one pixel, as a stage. */
#include "snippet.h"

#include "log.h"
#include "opencl/ops/rgba.h"
#include "analysis.h"

#include "alone.cl.h"
#include "effect.cl.h"
#include "snippet.cl.h"

#include <string.h>

typedef struct {
  char *origin;
  const char *library, *alone, *source; /* interned */
  guint n_values;
  gboolean whole[SNIPPET_MAX_PARAMETERS];
  gboolean reads_around, reads_feedback, feedback_moves, has_loop;
  gint depth_read, depth_kept, reach;
} Snippet;

static const char *
intern_joined (const char *first, const char *second)
{
  g_autofree char *joined = g_strconcat (first, second, NULL);

  return g_intern_string (joined);
}

static gpointer
snippet_compile (const char *origin, const char *text, gconstpointer settings, GArray *parameters,
    GError **error)
{
  gint history = ((const SnippetSettings *) settings)->history;
  g_auto (SnippetAnalysis) analysis = { NULL };
  g_autofree char *rewritten = NULL;
  Snippet *snippet;

  if (!snippet_analyse (&analysis, origin, text, history, parameters, error))
    return NULL;
  rewritten = snippet_rewrite (&analysis, text, parameters);
  snippet = g_atomic_rc_box_new (Snippet);
  *snippet = (Snippet){
    .origin = g_strdup (origin),
    .library = rgba_make_library (snippet_cl),
    .alone = intern_joined (alone_cl, text),
    .source = intern_joined (rewritten, effect_cl),
    .n_values = parameters->len,
    .reads_around = analysis.reads_around,
    .reads_feedback = analysis.reads_feedback,
    .feedback_moves = analysis.feedback_moves,
    .depth_read = analysis.depth,
    .depth_kept = MAX (history, analysis.depth),
    .reach = analysis.reach,
    .has_loop = g_regex_match_simple ("\\b(for|while|goto)\\b", text, 0, 0),
  };
  for (guint i = 0; i < parameters->len; i++)
    snippet->whole[i] = g_array_index (parameters, GstCLParameter, i).whole;
  return snippet;
}

static void
snippet_clear (gpointer code)
{
  g_free (((Snippet *) code)->origin);
}

/* @message has the driver's log after its first line. */
static void
report_log (const Snippet *snippet, const char *message, OclChain *chain)
{
  const char *log = strchr (message, '\n');
  g_autofree char *translated = NULL;
  guint own_lines = 0;

  for (const char *at = alone_cl; *at; at++)
    own_lines += *at == '\n';
  translated = snippet_translate_log (log ? log + 1 : "", snippet->origin, own_lines);
  ocl_chain_fail (chain, OCL_ERROR_BUILD, "%s", translated);
}

static char *
copy_source (gconstpointer source)
{
  return g_strdup (source);
}

/* After the first time this only looks the program up. */
static gboolean
builds_alone (const Snippet *snippet, OclChain *chain)
{
  g_autoptr (GBytes) key = g_bytes_new_static (&snippet->alone, sizeof snippet->alone);
  g_autoptr (GError) error = NULL;
  g_autoptr (OclProgram) program =
      ocl_program_get (ocl_frame_get_context (ocl_chain_get_frame (chain)), key, copy_source,
          snippet->alone, &error);

  if (error && error->code == OCL_ERROR_BUILD)
    report_log (snippet, error->message, chain);
  else if (error)
    ocl_chain_fail (chain, error->code, "%s", error->message);
  return program != NULL;
}

static void
add_values (const Snippet *snippet, const double *values, OclArg *args)
{
  for (guint i = 0; i < snippet->n_values; i++) {
    OclArg value = snippet->whole[i] ? ocl_int ((gint32) values[i]) : ocl_float (values[i]);

    args[i / 16].kind = OCL_ARG_FLOAT16;
    memcpy (&args[i / 16].reals[i % 16], &value.integer, sizeof value.integer);
  }
}

/* An input keeps its number while it has no frame, and then reads as the first. */
static OclFrame *
get_input (OclChain *chain, guint index)
{
  OclFrame *frame = ocl_chain_get_inputs (chain)->pdata[index];

  return frame ? frame : ocl_chain_get_frame (chain);
}

/* Returns the inputs after the first in one format, as a stage's list of frames needs them. */
static GPtrArray *
get_other_inputs (OclChain *chain)
{
  guint count = ocl_chain_get_inputs (chain) ? ocl_chain_get_inputs (chain)->len : 1;
  OclGeometry common =
      *ocl_frame_get_geometry (count > 1 ? get_input (chain, 1) : ocl_chain_get_frame (chain));
  GPtrArray *others = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);

  for (guint i = 2; i < count; i++) {
    if (!ocl_geometry_equal (&common, ocl_frame_get_geometry (get_input (chain, i))))
      common = rgba_make_geometry (common.width, common.height, common.fields, 16);
  }
  for (guint i = 1; i < count; i++)
    g_ptr_array_add (others, ocl_frame_ref (rgba_convert (chain, get_input (chain, i), &common)));
  return others;
}

static void
snippet_describe (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain)
{
  const Snippet *snippet = code;
  OclStrip strip = ocl_chain_get_strip (chain);
  GPtrArray *past = snippet->depth_kept ? ocl_chain_get_past (chain, snippet->depth_kept) : NULL;
  g_autoptr (GPtrArray) read = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  g_autoptr (GPtrArray) others = get_other_inputs (chain);
  guint n_others = others->len;
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = snippet->library,
    .source = snippet->source,
    .function = "snippet",
    .args = { ocl_from (), ocl_int ((gint32) inputs->frame), ocl_float (inputs->time),
        ocl_int (strip.first_row), ocl_int (strip.full_height), ocl_int (inputs->seconds) },
    .constants = { { "HAS_INPUT", snippet->reads_around }, { "DEPTH_KEPT", snippet->depth_read },
        { "HAS_FEEDBACK", snippet->reads_feedback }, { "OTHERS", n_others } },
  };
  OclArg *arg = &stage.args[6];

  if (!ocl_chain_is_dry (chain) && !builds_alone (snippet, chain))
    return;
  for (gint i = 0; past && i < snippet->depth_read; i++)
    g_ptr_array_add (read, ocl_frame_ref (past->pdata[i]));
  if (snippet->reads_around)
    *arg++ = ocl_input ();
  if (snippet->depth_read > 0)
    *arg++ = ocl_frames (read);
  if (snippet->reads_feedback)
    *arg++ = ocl_frame (ocl_chain_get_feedback (chain));
  if (snippet->reads_feedback && !snippet->feedback_moves)
    ocl_chain_set_feedback_in_place (chain);
  if (n_others > 0)
    *arg++ = ocl_frames (others);
  add_values (snippet, inputs->values, arg);

  /* A pixel's result goes into the chroma of its whole block. */
  ocl_chain_set_reach (
      chain, snippet->reach == OCL_REACH_ALL ? OCL_REACH_ALL : (snippet->reach + 1) & ~1);
  ocl_chain_add (chain, &stage);
}

static gboolean
may_hang (gconstpointer code)
{
  return ((const Snippet *) code)->has_loop;
}

static const GstCLProperty properties[] = { SNIPPET_PROPERTIES, { NULL } };

const GstCLLanguage snippet_language = { properties, sizeof (SnippetSettings), snippet_compile,
  snippet_clear, snippet_describe, may_hang };
