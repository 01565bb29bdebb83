/* A user's OpenCL C function of one pixel, as a stage. */
#include "snippet.h"

#include "analysis.h"
#include "log.h"

#include "gst/memory/picture.h"
#include "gst/parse/text.h"

#include "opencl/ops/integral/integral.h"
#include "opencl/ops/rgba.h"

#include "alone.cl.h"
#include "effect.cl.h"
#include "snippet.cl.h"

#include <string.h>

typedef struct {
  char *origin;
  const char *library, *alone, *source; /* interned */
  guint own_lines;                      /* that `alone` has before the user's */
  GArray *insertions;
  guint n_values, n_pictures;
  gboolean whole[SNIPPET_MAX_VALUES];
  GstCLPicture *pictures[SNIPPET_MAX_PICTURES];
  gboolean reads_around, reads_feedback, feedback_moves, reads_sums, has_loop;
  gint depth_read, depth_kept, reach;
} Snippet;

/* One argument of the stage, which has too few for each of these. */
typedef struct {
  gint32 frame, seconds;
  float time;
  gint32 first_row, full_height, unused[3];
  gint32 picture_sizes[SNIPPET_MAX_PICTURES]; /* the width, and the height in the upper half */
} Header;

G_STATIC_ASSERT (sizeof (Header) == sizeof (cl_float16));

static const char *
intern_joined (const char *first, const char *second)
{
  g_autofree char *joined = g_strconcat (first, second, NULL);

  return g_intern_string (joined);
}

static void
snippet_clear (gpointer code)
{
  Snippet *snippet = code;

  for (guint i = 0; i < SNIPPET_MAX_PICTURES; i++)
    g_clear_pointer (&snippet->pictures[i], gst_cl_picture_unref);
  g_array_unref (snippet->insertions);
  g_free (snippet->origin);
}

static gboolean
load_pictures (
    Snippet *snippet, const SnippetAnalysis *analysis, const char *images, GError **error)
{
  g_autoptr (GHashTable) paths = gst_cl_text_split_pairs ("images", images, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer name;

  if (!paths)
    return FALSE;
  for (guint i = 0; i < analysis->inputs->len; i++) {
    if (!g_array_index (analysis->inputs, SnippetInput, i).type)
      g_ptr_array_add (names, (gpointer) g_array_index (analysis->inputs, SnippetInput, i).name);
  }
  g_hash_table_iter_init (&iter, paths);
  while (g_hash_table_iter_next (&iter, &name, NULL)) {
    if (!g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL)) {
      gst_cl_text_refuse_name (error, "images", "picture", name, names);
      return FALSE;
    }
  }
  for (guint i = 0; i < names->len; i++) {
    const SnippetInput *input = snippet_find_input (analysis, names->pdata[i]);
    const char *path = g_hash_table_lookup (paths, input->name);

    if (!path)
      return snippet_fail (analysis, input->at, error,
          "nothing gives %s a picture; set images=%s=PATH", input->name, input->name);
    snippet->pictures[i] = gst_cl_picture_load (path, error);
    if (!snippet->pictures[i])
      return FALSE;
  }
  return TRUE;
}

static void
write_alone (Snippet *snippet, const SnippetAnalysis *analysis, const char *text)
{
  g_autoptr (GString) start = g_string_new (NULL);
  g_autofree char *users = snippet_write_alone (analysis, text, snippet->insertions);

  for (const char *const *name = snippet_provided; *name; name++) {
    if (g_hash_table_contains (analysis->names, *name))
      g_string_append_printf (start, "#define HIDES_%s\n", *name);
  }
  for (const char *at = g_string_append (start, alone_cl)->str; *at; at++)
    snippet->own_lines += *at == '\n';
  snippet->alone = intern_joined (start->str, users);
}

static gpointer
snippet_compile (
    const char *origin, const char *text, gconstpointer data, GArray *parameters, GError **error)
{
  const SnippetSettings *settings = data;
  g_auto (SnippetAnalysis) analysis = { NULL };
  g_autofree char *rewritten = NULL;
  Snippet *snippet;

  if (!snippet_analyse (&analysis, origin, text, settings->history, parameters, error))
    return NULL;
  rewritten = snippet_rewrite (&analysis, text, parameters);
  snippet = g_atomic_rc_box_new (Snippet);
  *snippet = (Snippet){
    .origin = g_strdup (origin),
    .library = ocl_join_sources (rgba_make_library (ocl_integral_get_library ()), snippet_cl),
    .source = intern_joined (rewritten, effect_cl),
    .insertions = g_array_new (FALSE, FALSE, sizeof (SnippetInsertion)),
    .n_values = parameters->len,
    .n_pictures = analysis.n_pictures,
    .reads_around = analysis.reads_around,
    .reads_feedback = analysis.reads_feedback,
    .feedback_moves = analysis.feedback_moves,
    .reads_sums = analysis.reads_sums,
    .depth_read = analysis.depth,
    .depth_kept = MAX (settings->history, analysis.depth),
    .reach = analysis.reach,
    .has_loop = g_regex_match_simple ("\\b(for|while|goto)\\b", text, 0, 0),
  };
  for (guint i = 0; i < parameters->len; i++)
    snippet->whole[i] = g_array_index (parameters, GstCLParameter, i).whole;
  write_alone (snippet, &analysis, text);
  if (load_pictures (snippet, &analysis, settings->images, error))
    return snippet;
  g_atomic_rc_box_release_full (snippet, snippet_clear);
  return NULL;
}

/* @message has the driver's log after its first line. */
static void
report_log (const Snippet *snippet, const char *message, OclChain *chain)
{
  const char *log = strchr (message, '\n');
  g_autofree char *translated = snippet_translate_log (
      log ? log + 1 : "", snippet->origin, snippet->own_lines, snippet->insertions);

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

static OclArg
make_header (const Snippet *snippet, const GstCLCodeInputs *inputs, OclStrip strip)
{
  Header header = { (gint32) inputs->frame, inputs->seconds, inputs->time, strip.first_row,
    strip.full_height };
  OclArg arg = { OCL_ARG_FLOAT16 };

  for (guint i = 0; i < snippet->n_pictures; i++)
    header.picture_sizes[i] =
        snippet->pictures[i]->geometry.width | snippet->pictures[i]->geometry.height << 16;
  memcpy (arg.reals, &header, sizeof header);
  return arg;
}

/* Stages take only frames. The code uses just their addresses, so any geometry will do. */
static void
add_as_frame (GPtrArray *frames, OclChain *chain, OclBuffer *buffer)
{
  g_ptr_array_add (
      frames, ocl_frame_ref (ocl_chain_wrap (chain, ocl_chain_get_geometry (chain), buffer)));
}

static GPtrArray *
get_pictures (const Snippet *snippet, OclChain *chain)
{
  GPtrArray *pictures = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);

  for (guint i = 0; i < snippet->n_pictures; i++)
    add_as_frame (pictures, chain, ocl_chain_get_table (chain, snippet->pictures[i]->pixels));
  return pictures;
}

/* Returns a summed-area table of the luma of each field. */
static GPtrArray *
make_sums (OclChain *chain)
{
  GPtrArray *sums = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  OclPlanes luma = ocl_planes_of_luma (chain);

  for (guint i = 0; i < ocl_planes_count (&luma); i++) {
    OclPlane field = ocl_planes_get (&luma, i);

    add_as_frame (sums, chain, ocl_integral_new (chain, &field, 1));
  }
  return sums;
}

static void
snippet_describe (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain)
{
  const Snippet *snippet = code;
  GPtrArray *past = snippet->depth_kept ? ocl_chain_get_past (chain, snippet->depth_kept) : NULL;
  g_autoptr (GPtrArray) read = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  g_autoptr (GPtrArray) others = get_other_inputs (chain);
  g_autoptr (GPtrArray) pictures = get_pictures (snippet, chain);
  g_autoptr (GPtrArray) sums = NULL;
  guint n_others = others->len;
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = snippet->library,
    .source = snippet->source,
    .function = "snippet",
    .args = { ocl_from (), make_header (snippet, inputs, ocl_chain_get_strip (chain)) },
    .constants = { { "HAS_INPUT", snippet->reads_around }, { "DEPTH_KEPT", snippet->depth_read },
        { "HAS_FEEDBACK", snippet->reads_feedback }, { "OTHERS", n_others } },
  };
  OclArg *arg = &stage.args[2];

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
  if (pictures->len > 0)
    *arg++ = ocl_frames (pictures);
  if (snippet->reads_sums)
    *arg++ = ocl_frames (sums = make_sums (chain));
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
