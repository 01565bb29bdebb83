/* Finds a snippet's parameters, the names that it declares, and how far it reads. Where the tokens
 * leave doubt, it is taken to read anywhere. */
#include "analysis.h"

#include "gst/settings/parameters.h"
#include "opencl/chain/history.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TOKEN(index) snippet_token (analysis->tokens, index)
#define IS(index, text) snippet_token_is (analysis->tokens, index, text)

/* Bounds the search for a call's arguments, so that unclosed brackets cannot make it quadratic. */
enum { MAX_CALL_TOKENS = 512 };

static gboolean
fail (GError **error, const char *origin, const SnippetToken *token, const char *what)
{
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "%s:%u:%u: %s", origin, MAX (token->line, 1),
      MAX (token->column, 1), what);
  return FALSE;
}

/* Reads a literal with an optional sign, and moves @index past it. */
static gboolean
read_number (const SnippetAnalysis *analysis, gint *index, double *value)
{
  gboolean negative = IS (*index, "-");
  const char *text;
  char *end;

  *index += negative || IS (*index, "+");
  text = TOKEN ((*index)++)->text;
  *value = g_str_equal (text, "true");
  if (*value != 0 || g_str_equal (text, "false"))
    return TRUE;
  *value = g_ascii_strtod (text, &end) * (negative ? -1 : 1);
  return end != text && strspn (end, "fFuU") == strlen (end) && fabs (*value) <= FLT_MAX;
}

static gboolean
read_parameter (
    SnippetAnalysis *analysis, gint at, const char *origin, GArray *list, GError **error)
{
  static const char *const types[] = { "float", "int", "bool", NULL };
  GstCLParameter parameter = { TOKEN (at + 4)->text, !IS (at + 2, "float"),
    .is_switch = IS (at + 2, "bool") };
  gint end = at + 6;

  if (!IS (at + 1, "(") || !g_strv_contains (types, TOKEN (at + 2)->text) || !IS (at + 3, ",") ||
      !TOKEN (at + 4)->is_name || !IS (at + 5, ",") ||
      !read_number (analysis, &end, &parameter.initial) || !IS (end, ")"))
    return fail (error, origin, TOKEN (at),
        "write a parameter as PARAM (float, gain, 1.0f); with float, int or bool, and a number");
  if (list->len == SNIPPET_MAX_PARAMETERS)
    return fail (error, origin, TOKEN (at), "a snippet can have at most 32 parameters");
  for (guint i = 0; i < list->len; i++) {
    if (g_str_equal (g_array_index (list, GstCLParameter, i).name, parameter.name))
      return fail (error, origin, TOKEN (at + 4), "there is already a parameter of this name");
  }
  g_hash_table_add (analysis->names, parameter.name);
  g_ptr_array_add (analysis->types, TOKEN (at + 2)->text);
  parameter.name = g_strdup (parameter.name);
  g_array_append_val (list, parameter);
  for (gint i = at; i <= end + IS (end + 1, ";"); i++)
    TOKEN (i)->dropped = TRUE;
  return TRUE;
}

static gboolean
is_tag_keyword (const SnippetAnalysis *analysis, gint index)
{
  return IS (index, "struct") || IS (index, "union") || IS (index, "enum");
}

static gboolean
is_one_of (const SnippetToken *token, const char *marks)
{
  return token->text[0] && !token->text[1] && strchr (marks, token->text[0]);
}

/* A local name in capitals needs a prefix too, or one of the runtime's macros could replace it. */
static gboolean
declares_capitals (const SnippetAnalysis *analysis, gint index)
{
  static const char *const not_types[] = { "return", "else", "case", "do", "sizeof", NULL };
  const char *name = TOKEN (index)->text;

  return strlen (name) > 2 && strspn (name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == strlen (name) &&
      TOKEN (index - 1)->is_name && !TOKEN (index - 1)->directive &&
      !g_strv_contains (not_types, TOKEN (index - 1)->text) &&
      is_one_of (TOKEN (index + 1), "=;,[)");
}

/* Notes the members of the struct, union or enum whose braces open at @open. */
static void
find_members (SnippetAnalysis *analysis, gint open, gint close)
{
  gboolean is_enum = IS (open - 1, "enum") || IS (open - 2, "enum");

  for (gint i = open + 1; i < close; i++) {
    if (!TOKEN (i)->is_name)
      continue;
    if (is_enum && is_one_of (TOKEN (i - 1), "{,"))
      g_hash_table_add (analysis->names, TOKEN (i)->text);
    TOKEN (i)->declares_field = !is_enum && is_one_of (TOKEN (i + 1), ";,[");
  }
}

static gboolean
find_declarations (
    SnippetAnalysis *analysis, const char *origin, GArray *parameters, GError **error)
{
  gboolean in_initializer = FALSE;
  gint depth = 0, members_end = 0;

  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    SnippetToken *token = TOKEN (i);

    if (token->directive || token->dropped) {
      if (token->is_name && IS (i - 1, "define") && IS (i - 2, "#"))
        g_hash_table_add (analysis->names, token->text);
      continue;
    }
    if (IS (i, "{") && i > members_end &&
        (is_tag_keyword (analysis, i - 1) || is_tag_keyword (analysis, i - 2)))
      find_members (analysis, i, members_end = snippet_find_close (analysis->tokens, i));
    depth += is_one_of (token, "([{") - is_one_of (token, ")]}");
    if (depth == 0 && is_one_of (token, "=,;"))
      in_initializer = IS (i, "=");
    if (!token->is_name)
      continue;

    if (IS (i, "PARAM")) {
      if (depth > 0)
        return fail (error, origin, token, "a PARAM belongs outside functions");
      if (!read_parameter (analysis, i, origin, parameters, error))
        return FALSE;
    } else if (declares_capitals (analysis, i)) {
      g_hash_table_add (analysis->names, token->text);
    } else if (depth == 0 && !in_initializer && !is_tag_keyword (analysis, i) &&
        !g_str_has_prefix (token->text, "__") && is_one_of (TOKEN (i + 1), "=;,[({")) {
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

    depth += is_one_of (TOKEN (i), "([{") - is_one_of (TOKEN (i), ")]}");
    if (depth <= 0)
      return;
    if (depth > 1 || !IS (i, ","))
      continue;
    if (read_number (analysis, &end, &value) && is_one_of (TOKEN (end), ",)"))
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

static gboolean
find_reads (SnippetAnalysis *analysis, const char *origin, gint history, GError **error)
{
  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    /* Outside macros, the name of a function that is not called is that of a variable. */
    gboolean called = IS (i + 1, "(") || IS (i + 1, ")") || IS (i + 1, ",") || TOKEN (i)->directive;
    gboolean pasted = IS (i, "##"), counted = IS (i, "past") || IS (i, "input");
    double args[3] = { 0 }; /* n, dx, dy */

    if (!pasted && !(called && (counted || IS (i, "at") || IS (i, "feedback"))))
      continue;
    read_call (analysis, i, args + !counted, 2 + counted);
    note_rows (analysis, pasted ? NAN : args[2]);
    if (IS (i, "feedback") || pasted) {
      analysis->reads_feedback = TRUE;
      analysis->feedback_moves |= pasted || args[2] != 0;
    }
    if (!IS (i, "feedback") && (!(args[0] > 0) || IS (i, "input")))
      analysis->reads_around |= pasted || args[1] != 0 || args[2] != 0;
    if (history > 0 && (IS (i, "past") || pasted))
      analysis->depth =
          args[0] < history && !pasted ? MAX (analysis->depth, (gint) args[0]) : history;
    else if (IS (i, "past") && !isnan (args[0]))
      analysis->depth = MAX (analysis->depth, (gint) CLAMP (args[0], 0, OCL_MAX_DEPTH));
    else if (IS (i, "past") && IS (i + 1, "("))
      return fail (error, origin, TOKEN (i),
          "how far past () looks back is not a plain number here, so set `history`");
  }
  return TRUE;
}

gboolean
snippet_analyse (SnippetAnalysis *analysis, const char *origin, const char *text, gint history,
    GArray *parameters, GError **error)
{
  const SnippetToken *recursion;

  *analysis =
      (SnippetAnalysis){ snippet_tokenize (text), g_hash_table_new (g_str_hash, g_str_equal),
        g_hash_table_new (g_str_hash, g_str_equal), g_ptr_array_new () };
  if (!find_declarations (analysis, origin, parameters, error))
    return FALSE;
  if (!g_hash_table_contains (analysis->functions, "effect"))
    return fail (error, origin, TOKEN (0), "there is no function float4 effect (Pixel p)");
  recursion = snippet_find_recursion (analysis->tokens);
  if (recursion)
    return fail (error, origin, recursion, "OpenCL C has no recursion; write this as a loop");
  return find_reads (analysis, origin, history, error);
}

void
snippet_analysis_clear (SnippetAnalysis *analysis)
{
  g_clear_pointer (&analysis->types, g_ptr_array_unref);
  g_clear_pointer (&analysis->functions, g_hash_table_unref);
  g_clear_pointer (&analysis->names, g_hash_table_unref);
  g_clear_pointer (&analysis->tokens, g_array_unref);
}
