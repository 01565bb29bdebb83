/* Finds a snippet's parameters, the names that it declares, and how far it reads. Where the tokens
 * leave doubt, it is taken to read anywhere. */
#include "analysis.h"

#include "opencl/chain/history.h"

#include <math.h>
#include <string.h>

#define TOKEN(index) snippet_token (analysis->tokens, index)
#define IS(index, text) snippet_token_is (analysis->tokens, index, text)

/* Bounds the search for a call's arguments, so that unclosed brackets cannot make it quadratic. */
enum { MAX_CALL_TOKENS = 512 };

const char *const snippet_provided[] = { "at", "past", "feedback", "input", "sample", "box_sum",
  NULL };

gboolean
snippet_fail (const SnippetAnalysis *analysis, gint index, GError **error, const char *format, ...)
{
  g_autofree char *what = NULL;
  va_list arguments;

  va_start (arguments, format);
  what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "%s:%u:%u: %s", analysis->origin,
      MAX (TOKEN (index)->line, 1), MAX (TOKEN (index)->column, 1), what);
  return FALSE;
}

static gboolean
is_tag_keyword (const SnippetAnalysis *analysis, gint index)
{
  return IS (index, "struct") || IS (index, "union") || IS (index, "enum");
}

/* Whether the name at @index follows a type. */
static gboolean
follows_type (const SnippetAnalysis *analysis, gint index)
{
  static const char *const not_types[] = { "return", "else", "case", "do", "sizeof", NULL };

  return TOKEN (index - 1)->is_name && !TOKEN (index - 1)->directive &&
      !g_strv_contains (not_types, TOKEN (index - 1)->text);
}

/* A local name in capitals needs a prefix too, or one of the runtime's macros could replace it. */
static gboolean
declares_capitals (const SnippetAnalysis *analysis, gint index)
{
  const char *name = TOKEN (index)->text;

  return strlen (name) > 2 && strspn (name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == strlen (name) &&
      follows_type (analysis, index) && snippet_token_is_one_of (TOKEN (index + 1), "=;,[)");
}

/* Notes the members of the struct, union or enum whose braces open at @open. */
static void
find_members (SnippetAnalysis *analysis, gint open, gint close)
{
  gboolean is_enum = IS (open - 1, "enum") || IS (open - 2, "enum");

  for (gint i = open + 1; i < close; i++) {
    if (!TOKEN (i)->is_name)
      continue;
    if (is_enum && snippet_token_is_one_of (TOKEN (i - 1), "{,"))
      g_hash_table_add (analysis->names, TOKEN (i)->text);
    TOKEN (i)->declares_field = !is_enum && snippet_token_is_one_of (TOKEN (i + 1), ";,[");
  }
}

static void
add_macro (SnippetAnalysis *analysis, gint name)
{
  char *text = TOKEN (name)->text;

  if (!g_hash_table_contains (analysis->macros, text))
    g_hash_table_insert (analysis->macros, text, g_array_new (FALSE, FALSE, sizeof (gint)));
  g_array_append_val (g_hash_table_lookup (analysis->macros, text), name);
  g_hash_table_add (analysis->names, text);
}

/* A snippet may have a macro or a function of its own by that name. */
static gboolean
starts_picture (const SnippetAnalysis *analysis, gint index)
{
  return IS (index, "PICTURE") && IS (index + 1, "(") && !follows_type (analysis, index) &&
      !g_hash_table_contains (analysis->names, "PICTURE");
}

static gboolean
find_declarations (SnippetAnalysis *analysis, GArray *parameters, GError **error)
{
  gboolean in_initializer = FALSE;
  gint depth = 0, members_end = 0;

  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    SnippetToken *token = TOKEN (i);

    if (token->directive || token->dropped) {
      if (token->is_name && IS (i - 1, "define") && IS (i - 2, "#"))
        add_macro (analysis, i);
      continue;
    }
    if (IS (i, "{") && i > members_end &&
        (is_tag_keyword (analysis, i - 1) || is_tag_keyword (analysis, i - 2)))
      find_members (analysis, i, members_end = snippet_find_close (analysis->tokens, i));
    depth += snippet_token_is_one_of (token, "([{") - snippet_token_is_one_of (token, ")]}");
    if (depth == 0 && snippet_token_is_one_of (token, "=,;"))
      in_initializer = IS (i, "=");
    if (!token->is_name)
      continue;

    if (IS (i, "PARAM") || starts_picture (analysis, i)) {
      if (depth > 0)
        return snippet_fail (analysis, i, error, "a %s belongs outside functions", token->text);
      if (IS (i, "PARAM") ? !snippet_read_parameter (analysis, i, parameters, error)
                          : !snippet_read_picture (analysis, i, error))
        return FALSE;
    } else if (declares_capitals (analysis, i)) {
      g_hash_table_add (analysis->names, token->text);
    } else if (depth == 0 && !in_initializer && !is_tag_keyword (analysis, i) &&
        !g_str_has_prefix (token->text, "__") &&
        snippet_token_is_one_of (TOKEN (i + 1), "=;,[({")) {
      token->declares_function =
          IS (i + 1, "(") && !g_hash_table_contains (analysis->names, token->text);
      token->declares_function |= g_hash_table_contains (analysis->functions, token->text);
      g_hash_table_add (analysis->names, token->text);
      if (token->declares_function)
        g_hash_table_add (analysis->functions, token->text);
    }
  }
  return TRUE;
}

/* Fills @values with the arguments after the first of the call at @name: NAN if not a literal. */
static void
read_call (const SnippetAnalysis *analysis, gint name, double *values, guint count)
{
  gint depth = 0;
  guint found = 0;

  for (guint i = 0; i < count; i++)
    values[i] = NAN;
  for (gint i = name + 1; IS (name + 1, "(") && i < name + MAX_CALL_TOKENS && found < count; i++) {
    gint end = i + 1;
    double value;

    depth +=
        snippet_token_is_one_of (TOKEN (i), "([{") - snippet_token_is_one_of (TOKEN (i), ")]}");
    if (depth <= 0)
      return;
    if (depth > 1 || !IS (i, ","))
      continue;
    if (snippet_read_number (analysis->tokens, &end, &value) &&
        snippet_token_is_one_of (TOKEN (end), ",)"))
      values[found] = trunc (value);
    found++;
  }
}

/* @dy is NAN if it is not known. */
static void
note_rows (SnippetAnalysis *analysis, double dy)
{
  analysis->reach =
      fabs (dy) < OCL_MAX_SIDE ? MAX (analysis->reach, (gint) fabs (dy)) : OCL_REACH_ALL;
}

/* Returns the names that may be those of local variables, arguments or a macro's arguments. */
static GHashTable *
find_locals (const SnippetAnalysis *analysis)
{
  GHashTable *locals = g_hash_table_new (g_str_hash, g_str_equal);

  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    if (!TOKEN (i)->dropped &&
        (follows_type (analysis, i) || snippet_token_is_one_of (TOKEN (i + 1), "=[")))
      g_hash_table_add (locals, TOKEN (i)->text);
    if (!IS (i - 2, "define") || !IS (i, "(") || TOKEN (i)->spaced)
      continue;
    for (gint k = i + 1; TOKEN (k)->is_name; k += 2)
      g_hash_table_add (locals, TOKEN (k)->text);
  }
  return locals;
}

/* Whether the token at @index is in a macro, or is an argument of one. */
static gboolean
reaches_macro (const SnippetAnalysis *analysis, gint index)
{
  gint open = index, depth = 1;

  while (depth > 0 && --open > MAX (index - MAX_CALL_TOKENS, 0))
    depth += IS (open, ")") - IS (open, "(");
  return TOKEN (index)->directive ||
      g_hash_table_contains (analysis->macros, TOKEN (open - 1)->text);
}

/* Whether the token at @index may call a provided function. A macro can call one that it is given.
 */
static gboolean
may_call (const SnippetAnalysis *analysis, gint index, GHashTable *locals)
{
  const SnippetToken *token = TOKEN (index);
  gboolean is_passed = snippet_token_is_one_of (TOKEN (index + 1), "),") || token->directive;

  return g_strv_contains (snippet_provided, token->text) && !IS (index - 1, ".") &&
      !g_hash_table_contains (analysis->names, token->text) &&
      (IS (index + 1, "(") ||
          (is_passed &&
              (!g_hash_table_contains (locals, token->text) || reaches_macro (analysis, index))));
}

static gboolean
reads_picture (const SnippetAnalysis *analysis, gint call, GHashTable *locals)
{
  const SnippetInput *input = snippet_find_input (analysis, TOKEN (call + 2)->text);

  return IS (call + 1, "(") && IS (call + 3, ",") && input && !input->type &&
      !g_hash_table_contains (locals, input->name);
}

static gboolean
note_depth (SnippetAnalysis *analysis, gint call, double n, gint history, GError **error)
{
  if (history > 0)
    analysis->depth = n < history ? MAX (analysis->depth, (gint) MAX (n, 0)) : history;
  else if (n > OCL_MAX_DEPTH)
    return snippet_fail (analysis, call, error, "past () can look back %d frames", OCL_MAX_DEPTH);
  else if (!isnan (n))
    analysis->depth = MAX (analysis->depth, (gint) MAX (n, 0));
  else
    return snippet_fail (analysis, call, error,
        "how far past () looks back is not a plain number here, so set `history`");
  return TRUE;
}

static gboolean
note_call (SnippetAnalysis *analysis, gint call, gint history, GError **error)
{
  gboolean counted = IS (call, "past") || IS (call, "input");
  double args[3] = { 0 }; /* n, dx, dy */

  if (IS (call, "sample") || IS (call, "box_sum")) {
    analysis->reads_around |= IS (call, "sample");
    analysis->reads_sums |= IS (call, "box_sum");
    analysis->reach = OCL_REACH_ALL;
    return TRUE;
  }
  read_call (analysis, call, args + !counted, 2 + counted);
  note_rows (analysis, args[2]);
  if (IS (call, "feedback")) {
    analysis->reads_feedback = TRUE;
    analysis->feedback_moves |= args[2] != 0;
  } else if (!(args[0] > 0) || IS (call, "input")) {
    analysis->reads_around |= args[1] != 0 || args[2] != 0;
  }
  return !IS (call, "past") || note_depth (analysis, call, args[0], history, error);
}

static gboolean
find_reads (SnippetAnalysis *analysis, gint history, GError **error)
{
  g_autoptr (GHashTable) locals = find_locals (analysis);

  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    /* Pasting can make the name of any function. */
    if (IS (i, "##")) {
      analysis->reads_around = analysis->reads_feedback = analysis->feedback_moves = TRUE;
      analysis->reach = OCL_REACH_ALL;
      analysis->depth = MAX (analysis->depth, history);
    }
    if (!may_call (analysis, i, locals))
      continue;
    if (!reads_picture (analysis, i, locals)) {
      /* A name that may be a variable's is no reason to refuse the snippet. */
      gboolean is_sure = IS (i + 1, "(") || !g_hash_table_contains (locals, TOKEN (i)->text);

      if (!note_call (analysis, i, history, is_sure ? error : NULL) && is_sure)
        return FALSE;
    } else if (IS (i, "box_sum")) {
      return snippet_fail (analysis, i, error, "box_sum () sums the video, so give it the pixel");
    }
  }
  return TRUE;
}

gboolean
snippet_analyse (SnippetAnalysis *analysis, const char *origin, const char *text, gint history,
    GArray *parameters, GError **error)
{
  const SnippetToken *recursion;

  *analysis = (SnippetAnalysis){ origin, snippet_tokenize (text),
    g_hash_table_new (g_str_hash, g_str_equal), g_hash_table_new (g_str_hash, g_str_equal),
    g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref),
    g_array_new (FALSE, FALSE, sizeof (SnippetInput)),
    g_array_new (FALSE, FALSE, sizeof (SnippetComputed)) };
  if (!find_declarations (analysis, parameters, error))
    return FALSE;
  if (!g_hash_table_contains (analysis->functions, "effect"))
    return snippet_fail (analysis, 0, error, "there is no function float4 effect (Pixel p)");
  recursion = snippet_find_recursion (analysis->tokens);
  if (recursion)
    return snippet_fail (analysis, (gint) (recursion - TOKEN (0)), error,
        "OpenCL C has no recursion; write this as a loop");
  return snippet_find_constants (analysis, error) && find_reads (analysis, history, error);
}

void
snippet_analysis_clear (SnippetAnalysis *analysis)
{
  g_clear_pointer (&analysis->computed, g_array_unref);
  g_clear_pointer (&analysis->inputs, g_array_unref);
  g_clear_pointer (&analysis->macros, g_hash_table_unref);
  g_clear_pointer (&analysis->functions, g_hash_table_unref);
  g_clear_pointer (&analysis->names, g_hash_table_unref);
  g_clear_pointer (&analysis->tokens, g_array_unref);
}
