/* Writes a snippet as plain OpenCL C that keeps the user's lines and names, so that the driver's
 * errors make sense. That program never runs. */
#include "analysis.h"

#include "log.h"

#include <string.h>

#define TOKEN(index) snippet_token (analysis->tokens, index)
#define IS(index, text) snippet_token_is (analysis->tokens, index, text)

static void
declare_input (const SnippetAnalysis *analysis, gint at, GString *out)
{
  for (guint i = 0; i < analysis->inputs->len; i++) {
    const SnippetInput *input = &g_array_index (analysis->inputs, SnippetInput, i);

    if (input->at == at)
      g_string_append_printf (out, "constant %s %s = %s;", input->type ? input->type : "Pixel",
          input->name, input->type ? "0" : "{ 0 }");
  }
}

static gboolean
names_struct (const SnippetAnalysis *analysis, const char *type)
{
  for (gint i = 0;
       g_hash_table_contains (analysis->names, type) && i < (gint) analysis->tokens->len; i++) {
    if (IS (i, type) &&
        (IS (i - 1, "struct") || IS (i - 2, "struct") || (IS (i - 1, "}") && IS (i + 1, ";"))))
      return TRUE;
  }
  return FALSE;
}

/* Declares the names of the computed consts whose declaration starts at @at, and opens a function,
 * in which that declaration is valid. */
static void
declare_computed (const SnippetAnalysis *analysis, gint at, GString *out)
{
  for (guint n = 0; n < analysis->computed->len; n++) {
    const SnippetComputed *computed = &g_array_index (analysis->computed, SnippetComputed, n);

    if (computed->type != at)
      continue;
    g_string_append (out, "constant ");
    for (gint i = computed->type; i < computed->type_end; i++)
      g_string_append_printf (out, "%s ", TOKEN (i)->text);
    g_string_append_printf (out, "%s = %s; ", TOKEN (computed->name)->text,
        names_struct (
            analysis, TOKEN (computed->type_end - 1 - IS (computed->type_end - 1, "const"))->text)
            ? "{ }"
            : "0");
    if (IS (computed->end, ";"))
      g_string_append_printf (out, "void snippet_check_%u (void) { ", n);
  }
}

/* Notes all that @out has past @length as an insertion at @column of the token's line. */
static void
note (GArray *insertions, const SnippetToken *token, gsize column, const GString *out, gsize length)
{
  if (out->len > length)
    g_array_append_vals (
        insertions, &(SnippetInsertion){ token->line, column, out->len - length }, 1);
}

char *
snippet_write_alone (const SnippetAnalysis *analysis, const char *text, GArray *insertions)
{
  GString *out = g_string_new (NULL);
  gsize copied = 0;

  for (gint i = 0; i < (gint) analysis->tokens->len; i++) {
    const SnippetToken *token = TOKEN (i);
    gsize size = strlen (token->text), length;

    g_string_append_len (out, text + copied, (gssize) (token->offset - copied));
    copied = token->offset + size;
    length = out->len;
    if (token->dropped)
      declare_input (analysis, i, out);
    else if (token->computes && (!TOKEN (i - 1)->computes || IS (i - 1, ";")))
      declare_computed (analysis, i, out);
    else if (token->needs_constant)
      g_string_append (out, "constant ");
    note (insertions, token, token->column, out, length);

    if (token->dropped || (token->computes && IS (i, "static")))
      g_string_append_printf (out, "%*s", (int) size, "");
    else
      g_string_append (out, token->text);

    length = out->len;
    if (token->needs_suffix && !token->dropped)
      g_string_append_c (out, 'f');
    else if (token->computes && IS (i, ";"))
      g_string_append (out, " }");
    note (insertions, token, token->column + size, out, length);
  }
  return g_string_free (g_string_append (out, text + copied), FALSE);
}
