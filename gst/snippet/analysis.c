/* Finds a snippet's parameters, the names that it declares, and how far it reads. Where the tokens
 * leave doubt, it is taken to read anywhere. */
#include "analysis.h"

#include "snippet.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TOKEN(index) snippet_token (survey->tokens, index)
#define IS(index, text) snippet_token_is (survey->tokens, index, text)

/* The most that a hostile text can make us search for closing brackets. */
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
read_number (const SnippetSurvey *survey, gint *index, double *value)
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
read_parameter (SnippetSurvey *survey, gint at, const char *origin, GArray *list, GError **error)
{
  static const char *const types[] = { "float", "int", "bool", NULL };
  GstCLParameter parameter = { TOKEN (at + 4)->text, !IS (at + 2, "float"),
    .is_switch = IS (at + 2, "bool") };
  gint end = at + 6;

  if (!IS (at + 1, "(") || !g_strv_contains (types, TOKEN (at + 2)->text) || !IS (at + 3, ",") ||
      !TOKEN (at + 4)->is_name || !IS (at + 5, ",") ||
      !read_number (survey, &end, &parameter.initial) || !IS (end, ")"))
    return fail (error, origin, TOKEN (at),
        "write a parameter as PARAM (float, gain, 1.0f); with float, int or bool, and a number");
  if (list->len == SNIPPET_MAX_PARAMETERS)
    return fail (error, origin, TOKEN (at), "a snippet can have at most 32 parameters");
  for (guint i = 0; i < list->len; i++) {
    if (g_str_equal (g_array_index (list, GstCLParameter, i).name, parameter.name))
      return fail (error, origin, TOKEN (at + 4), "there is already a parameter of this name");
  }
  g_hash_table_add (survey->names, parameter.name);
  g_ptr_array_add (survey->types, TOKEN (at + 2)->text);
  parameter.name = g_strdup (parameter.name);
  g_array_append_val (list, parameter);
  for (gint i = at; i <= end + IS (end + 1, ";"); i++)
    TOKEN (i)->dropped = TRUE;
  return TRUE;
}

static gboolean
is_tag_keyword (const SnippetSurvey *survey, gint index)
{
  return IS (index, "struct") || IS (index, "union") || IS (index, "enum");
}

static gboolean
is_one_of (const SnippetToken *token, const char *marks)
{
  return token->text[0] && !token->text[1] && strchr (marks, token->text[0]);
}

/* The runtime's macros have names like these, and would replace a local variable's. */
static gboolean
declares_capitals (const SnippetSurvey *survey, gint index)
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
find_members (SnippetSurvey *survey, gint open, gint close)
{
  gboolean is_enum = IS (open - 1, "enum") || IS (open - 2, "enum");

  for (gint i = open + 1; i < close; i++) {
    if (!TOKEN (i)->is_name)
      continue;
    if (is_enum && is_one_of (TOKEN (i - 1), "{,"))
      g_hash_table_add (survey->names, TOKEN (i)->text);
    TOKEN (i)->declares_field = !is_enum && is_one_of (TOKEN (i + 1), ";,[");
  }
}

static gboolean
find_declarations (SnippetSurvey *survey, const char *origin, GArray *parameters, GError **error)
{
  gboolean in_initializer = FALSE;
  gint depth = 0, members_end = 0;

  for (gint i = 0; i < (gint) survey->tokens->len; i++) {
    SnippetToken *token = TOKEN (i);

    if (token->directive || token->dropped) {
      if (token->is_name && IS (i - 1, "define") && IS (i - 2, "#"))
        g_hash_table_add (survey->names, token->text);
      continue;
    }
    if (IS (i, "{") && i > members_end &&
        (is_tag_keyword (survey, i - 1) || is_tag_keyword (survey, i - 2)))
      find_members (survey, i, members_end = snippet_find_close (survey->tokens, i));
    depth += is_one_of (token, "([{") - is_one_of (token, ")]}");
    if (depth == 0 && is_one_of (token, "=,;"))
      in_initializer = IS (i, "=");
    if (!token->is_name)
      continue;

    if (IS (i, "PARAM")) {
      if (depth > 0)
        return fail (error, origin, token, "a PARAM belongs outside functions");
      if (!read_parameter (survey, i, origin, parameters, error))
        return FALSE;
    } else if (declares_capitals (survey, i)) {
      g_hash_table_add (survey->names, token->text);
    } else if (depth == 0 && !in_initializer && !is_tag_keyword (survey, i) &&
        !g_str_has_prefix (token->text, "__") && is_one_of (TOKEN (i + 1), "=;,[({")) {
      token->declares_function =
          IS (i + 1, "(") && !g_hash_table_contains (survey->names, token->text);
      token->declares_function |= g_hash_table_contains (survey->functions, token->text);
      g_hash_table_add (survey->names, token->text);
      if (token->declares_function)
        g_hash_table_add (survey->functions, token->text);
    }
  }
  return TRUE;
}

/* Fills @values with the arguments after the first of the call at @name: NAN if not a literal. */
static void
read_call (const SnippetSurvey *survey, gint name, double *values, guint count)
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
    if (read_number (survey, &end, &value) && is_one_of (TOKEN (end), ",)"))
      values[found] = trunc (value);
    found++;
  }
}

/* @dy is NAN if it is not known. */
static void
note_rows (SnippetSurvey *survey, double dy)
{
  survey->reach = fabs (dy) < OCL_MAX_SIDE ? MAX (survey->reach, (gint) fabs (dy)) : OCL_REACH_ALL;
}

static gboolean
find_reads (SnippetSurvey *survey, const char *origin, gint history, GError **error)
{
  for (gint i = 0; i < (gint) survey->tokens->len; i++) {
    /* Outside macros, the name of a function that is not called is that of a variable. */
    gboolean called = IS (i + 1, "(") || IS (i + 1, ")") || IS (i + 1, ",") || TOKEN (i)->directive;
    gboolean pasted = IS (i, "##"), counted = IS (i, "past") || IS (i, "input");
    double args[3] = { 0 }; /* n, dx, dy */

    if (!pasted && !(called && (counted || IS (i, "at") || IS (i, "feedback"))))
      continue;
    read_call (survey, i, args + !counted, 2 + counted);
    note_rows (survey, pasted ? NAN : args[2]);
    if (IS (i, "feedback") || pasted) {
      survey->reads_feedback = TRUE;
      survey->feedback_moves |= pasted || args[2] != 0;
    }
    if (!IS (i, "feedback") && (!(args[0] > 0) || IS (i, "input")))
      survey->reads_around |= pasted || args[1] != 0 || args[2] != 0;
    if (history > 0 && (IS (i, "past") || pasted))
      survey->depth = args[0] < history && !pasted ? MAX (survey->depth, (gint) args[0]) : history;
    else if (IS (i, "past") && !isnan (args[0]))
      survey->depth = MAX (survey->depth, (gint) CLAMP (args[0], 0, OCL_MAX_DEPTH));
    else if (IS (i, "past") && IS (i + 1, "("))
      return fail (error, origin, TOKEN (i),
          "how far past () looks back is not a plain number here, so set `history`");
  }
  return TRUE;
}

gboolean
snippet_survey (SnippetSurvey *survey, const char *origin, const char *text, gint history,
    GArray *parameters, GError **error)
{
  const SnippetToken *recursion;

  *survey = (SnippetSurvey){ snippet_split (text), g_hash_table_new (g_str_hash, g_str_equal),
    g_hash_table_new (g_str_hash, g_str_equal), g_ptr_array_new () };
  if (!find_declarations (survey, origin, parameters, error))
    return FALSE;
  if (!g_hash_table_contains (survey->functions, "effect"))
    return fail (error, origin, TOKEN (0), "there is no function float4 effect (Pixel p)");
  recursion = snippet_find_recursion (survey);
  if (recursion)
    return fail (error, origin, recursion, "OpenCL C has no recursion; write this as a loop");
  return find_reads (survey, origin, history, error);
}

void
snippet_survey_clear (SnippetSurvey *survey)
{
  g_clear_pointer (&survey->types, g_ptr_array_unref);
  g_clear_pointer (&survey->functions, g_hash_table_unref);
  g_clear_pointer (&survey->names, g_hash_table_unref);
  g_clear_pointer (&survey->tokens, g_array_unref);
}
