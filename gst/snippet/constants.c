/* Lets a snippet write constants as shaders do. In OpenCL C, 0.5 is a double, and a variable
 * outside functions must be `constant` and start from a constant expression. */
#include "analysis.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TOKEN(index) snippet_token (analysis->tokens, index)
#define IS(index, text) snippet_token_is (analysis->tokens, index, text)

/* Whether @text is a real number that has no suffix, and that a float can hold. */
static gboolean
is_plain_decimal (const char *text)
{
  gboolean is_hex = g_ascii_strncasecmp (text, "0x", 2) == 0;
  char *end;
  double value;

  if (!g_ascii_isdigit (text[text[0] == '.']) || !strpbrk (text, is_hex ? "pP" : ".eE"))
    return FALSE;
  value = g_ascii_strtod (text, &end);
  return !*end && value <= FLT_MAX && (value == 0 || value >= FLT_MIN);
}

static void
mark_decimals (const SnippetAnalysis *analysis)
{
  static const char *const doubles[] = { "double", "double2", "double3", "double4", "double8",
    "double16", NULL };

  /* Whoever asks for doubles wants their precision. */
  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    if (g_strv_contains (doubles, TOKEN (i)->text))
      return;
  }
  for (gint i = 0; i < (gint) analysis->tokens->len; i++)
    TOKEN (i)->needs_suffix = is_plain_decimal (TOKEN (i)->text);
}

static void
add_names (const SnippetAnalysis *analysis, gint first, gint end, GHashTable *names, GQueue *macros)
{
  for (gint i = first; i < end; i++) {
    char *name = TOKEN (i)->text;
    GArray *definitions = g_hash_table_lookup (analysis->macros, name);
    gboolean called = g_hash_table_lookup (names, name) ||
        (IS (i + 1, "(") && !definitions && !IS (i, "sizeof") && !IS (i, "vec_step"));

    if ((TOKEN (i)->is_name || IS (i, "##")) && !IS (i - 1, ".") &&
        g_hash_table_insert (names, name, GINT_TO_POINTER (called)) && definitions)
      g_queue_push_tail (macros, definitions);
  }
}

GHashTable *
snippet_collect_names (const SnippetAnalysis *analysis, gint first, gint end)
{
  GHashTable *names = g_hash_table_new (g_str_hash, g_str_equal);
  GQueue macros = G_QUEUE_INIT;

  add_names (analysis, first, end, names, &macros);
  for (const GArray *definitions; (definitions = g_queue_pop_head (&macros));) {
    for (guint i = 0; i < definitions->len; i++) {
      gint name = g_array_index (definitions, gint, i);

      add_names (
          analysis, name + 1, snippet_find_line_end (analysis->tokens, name), names, &macros);
    }
  }
  return names;
}

/* The first token from @index on that is one of @marks and outside brackets, or @end. */
static gint
find_mark (const SnippetAnalysis *analysis, gint index, gint end, const char *marks)
{
  for (;
       index < end && (TOKEN (index)->directive || !snippet_token_is_one_of (TOKEN (index), marks));
       index++) {
    if (!TOKEN (index)->directive && snippet_token_is_one_of (TOKEN (index), "([{"))
      index = snippet_find_close (analysis->tokens, index);
  }
  return MIN (index, end);
}

static gboolean
is_computed (const SnippetAnalysis *analysis, const char *name)
{
  for (guint i = 0; i < analysis->computed->len; i++) {
    if (IS (g_array_index (analysis->computed, SnippetComputed, i).name, name))
      return TRUE;
  }
  return FALSE;
}

/* Sets @computes if the tokens from @first up to @end need more than a C compiler can work out. */
static gboolean
examine_values (
    const SnippetAnalysis *analysis, gint first, gint end, gboolean *computes, GError **error)
{
  g_autoptr (GHashTable) names = snippet_collect_names (analysis, first, end);
  gpointer name, called;
  GHashTableIter iter;

  *computes = FALSE;
  g_hash_table_iter_init (&iter, names);
  while (g_hash_table_iter_next (&iter, &name, &called)) {
    /* Each function computes such a const anew, so this one would call itself. */
    if (g_hash_table_contains (analysis->functions, name))
      return snippet_fail (analysis, first, error,
          "a const outside functions can call only built-in functions; move this one into a "
          "function");
    *computes |= called || snippet_find_input (analysis, name) || is_computed (analysis, name);
  }
  return TRUE;
}

static gboolean
add_computed (SnippetAnalysis *analysis, gint first, gint equals, gint end, GError **error)
{
  SnippetComputed computed = { first, equals - 1, equals - 1 };
  gboolean plain = TRUE;

  for (gint i = first; i <= end; i++) {
    plain &= !TOKEN (i)->directive && !TOKEN (i)->dropped && (i >= equals || TOKEN (i)->is_name);
    TOKEN (i)->computes = TRUE;
  }
  for (; computed.name < end; computed.name = computed.end + 1) {
    if (!plain || !TOKEN (computed.name)->is_name || !IS (computed.name + 1, "="))
      return snippet_fail (analysis, first, error,
          "this const must start from plain numbers; move it into a function");
    computed.end = find_mark (analysis, computed.name, end, ",");
    g_array_append_val (analysis->computed, computed);
  }
  return TRUE;
}

/* The declaration runs from the token @first to its semicolon at @end. */
static gboolean
read_declaration (SnippetAnalysis *analysis, gint first, gint end, GError **error)
{
  static const char *const complete[] = { "constant", "__constant", "sampler_t", NULL };
  gint equals = find_mark (analysis, first, end, "="), keyword = -1;
  gboolean computes;

  for (gint i = equals - 1; equals < end && i >= first; i--) {
    if (!TOKEN (i)->directive && g_strv_contains (complete, TOKEN (i)->text))
      return TRUE;
    keyword = !TOKEN (i)->directive && IS (i, "const") ? i : keyword;
  }
  if (keyword < 0)
    return TRUE;
  if (!examine_values (analysis, equals + 1, end, &computes, error))
    return FALSE;
  TOKEN (keyword)->needs_constant = !computes;
  return !computes || add_computed (analysis, first, equals, end, error);
}

gboolean
snippet_find_constants (SnippetAnalysis *analysis, GError **error)
{
  gint count = (gint) analysis->tokens->len, first = 0;

  mark_decimals (analysis);
  for (gint i = 0; i < count; i++) {
    const SnippetToken *token = TOKEN (i);
    gboolean starts_body = IS (i, "{") && (IS (i - 1, ")") || TOKEN (i - 1)->directive) &&
        find_mark (analysis, first, i, "=") == i;

    if (token->directive || token->dropped) {
      first += first == i;
    } else if (IS (i, ";")) {
      if (!read_declaration (analysis, first, i, error))
        return FALSE;
      first = i + 1;
    } else if (snippet_token_is_one_of (token, "([{")) {
      i = snippet_find_close (analysis->tokens, i);
      first = starts_body ? i + 1 : first;
    }
  }
  return TRUE;
}
