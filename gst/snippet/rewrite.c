/* Rewrites a snippet so that it can share a program with the runtime and with other snippets. Its
 * names get a prefix. OpenCL 1.2 has no global variables, so each of its functions gets the values
 * of the parameters as a first argument, and starts by naming them, the pictures, and the computed
 * consts that it uses. */
#include "analysis.h"

#include "gst/settings/parameters.h"

#define TOKEN(index) snippet_token (writer->analysis->tokens, index)
#define IS(index, text) snippet_token_is (writer->analysis->tokens, index, text)
#define PRINT(...) g_string_append_printf (writer->out, __VA_ARGS__)

typedef struct {
  const SnippetAnalysis *analysis;
  const GArray *parameters;
  const char *prefix;
  GString *out;
} Writer;

static void
write_token (const Writer *writer, gint index)
{
  const SnippetToken *token = TOKEN (index);
  gboolean member = token->declares_field || IS (index - 1, ".") || IS (index - 1, "->");
  gboolean capitals =
      g_ascii_isupper (token->text[0]) && token->text[1] && !g_ascii_islower (token->text[1]);

  if ((!member || capitals) && g_hash_table_contains (writer->analysis->names, token->text))
    g_string_append (writer->out, writer->prefix);
  else if (!member && g_strv_contains (snippet_provided, token->text))
    g_string_append (writer->out, "snippet_");
  else if (!member && IS (index, "Pixel"))
    g_string_append (writer->out, "Snippet");
  else if (token->needs_constant)
    g_string_append (writer->out, "constant ");
  PRINT ("%s%s", token->text, token->needs_suffix ? "f" : "");
}

static void
write_range (const Writer *writer, gint first, gint end)
{
  for (gint i = first; i < end; i++) {
    if (TOKEN (i)->spaced || i == first)
      g_string_append_c (writer->out, ' ');
    if (!IS (i, "static"))
      write_token (writer, i);
  }
}

/* Whether an argument between the tokens @open and @close is called @name. */
static gboolean
is_hidden (const Writer *writer, gint open, gint close, const char *name)
{
  while (open < close && !IS (open, name))
    open++;
  return open < close;
}

static void
write_input (const Writer *writer, const SnippetInput *input)
{
  if (!input->type) {
    PRINT (" const SnippetPixel %s%s = snippet_picture (snippet_values->sources, %u);",
        writer->prefix, input->name, input->first);
    return;
  }
  PRINT (" const %1$s %2$s%3$s = (%1$s) (", input->type, writer->prefix, input->name);
  for (guint n = input->first; n < input->first + input->count; n++)
    PRINT ("%s%s (snippet_values->part%u.s%x)", n > input->first ? ", " : "",
        g_array_index (writer->parameters, GstCLParameter, n).whole ? "as_int" : "", n / 16,
        n % 16);
  PRINT (");");
}

/* Declares local constants for the code from the token @close up to @end, whose arguments start at
 * @open. */
static void
write_locals (const Writer *writer, gint open, gint close, gint end)
{
  const SnippetAnalysis *analysis = writer->analysis;
  g_autoptr (GHashTable) used =
      analysis->computed->len ? snippet_collect_names (analysis, close, end) : NULL;
  g_autoptr (GHashTable) written = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint n = 0; n < analysis->inputs->len; n++) {
    if (!is_hidden (writer, open, close, g_array_index (analysis->inputs, SnippetInput, n).name))
      write_input (writer, &g_array_index (analysis->inputs, SnippetInput, n));
  }
  for (guint n = 0; n < analysis->computed->len; n++) {
    char *name = TOKEN (g_array_index (analysis->computed, SnippetComputed, n).name)->text;

    /* The macro is missing if the const comes later, or if an #if has left it out. */
    if ((g_hash_table_contains (used, name) || g_hash_table_contains (used, "##")) &&
        !is_hidden (writer, open, close, name) && g_hash_table_add (written, name))
      PRINT ("\n#ifdef declare_%1$s%2$s\ndeclare_%1$s%2$s\n#endif\n", writer->prefix, name);
  }
}

/* A computed const becomes a function, and a macro that declares it from that. */
static void
write_computed (const Writer *writer, const SnippetComputed *computed)
{
  const char *name = TOKEN (computed->name)->text;

  PRINT ("\nINLINE");
  write_range (writer, computed->type, computed->type_end);
  PRINT (" compute_%s%s (const SnippetValues *snippet_values) {", writer->prefix, name);
  write_locals (writer, computed->name + 1, computed->name + 1, computed->end);
  write_range (writer, computed->type, computed->type_end);
  PRINT (" snippet_result");
  write_range (writer, computed->name + 1, computed->end);
  PRINT ("; return snippet_result; }\n#define declare_%s%s", writer->prefix, name);
  write_range (writer, computed->type, computed->type_end);
  PRINT (" %1$s%2$s = compute_%1$s%2$s (snippet_values);\n", writer->prefix, name);
}

static void
write_tokens (const Writer *writer)
{
  const GArray *tokens = writer->analysis->tokens, *computed = writer->analysis->computed;
  gint open = -1, close = -1, body_close = -1; /* of the last function that was declared */
  gint skipped = -1;
  guint next_computed = 0;

  for (gint i = 0; i < (gint) tokens->len; i++) {
    const SnippetToken *token = TOKEN (i);

    if (token->computes) {
      if (next_computed < computed->len &&
          g_array_index (computed, SnippetComputed, next_computed).name == i)
        write_computed (writer, &g_array_index (computed, SnippetComputed, next_computed++));
      continue;
    }
    if (token->spaced)
      g_string_append_c (writer->out, ' ');
    if (token->declares_function) {
      g_string_append (writer->out, " __attribute__ ((always_inline)) ");
      open = i + 1;
      close = snippet_find_close (tokens, open);
    }
    if (!token->dropped && i != skipped)
      write_token (writer, i);

    if (IS (i, "(") && g_hash_table_contains (writer->analysis->functions, TOKEN (i - 1)->text)) {
      skipped = IS (i + 1, "void") && IS (i + 2, ")") ? i + 1 : -1;
      PRINT ("%ssnippet_values%s", i == open ? "const SnippetValues *" : "",
          skipped >= 0 || IS (i + 1, ")") ? "" : ", ");
    } else if (open >= 0 && i == close + 1 && IS (i, "{")) {
      /* A block of its own lets a local variable hide a parameter. */
      body_close = snippet_find_close (tokens, i);
      write_locals (writer, open, close, body_close);
      g_string_append (writer->out, " {");
    } else if (i == body_close) {
      g_string_append_c (writer->out, '}');
    }
    if (token->ends_line)
      g_string_append_c (writer->out, '\n');
  }
}

char *
snippet_rewrite (const SnippetAnalysis *analysis, const char *text, const GArray *parameters)
{
  g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  g_autofree char *prefix = g_strdup_printf ("u%.16s_", sum);
  const Writer *writer = &(Writer){ analysis, parameters, prefix, g_string_new (NULL) };

  PRINT ("#ifndef %s\n#define %s\n", prefix, prefix);
  write_tokens (writer);
  PRINT ("\n#endif\n#define SNIPPET_EFFECT %seffect\n#define SNIPPET_VALUES %u\n"
         "#define SNIPPET_PICTURES %u\n#define SNIPPET_SUMS %d\n",
      prefix, parameters->len, analysis->n_pictures, analysis->reads_sums);
  return g_string_free (writer->out, FALSE);
}
