/* Rewrites a snippet so that it can share a program with the runtime and with other snippets. Its
 * names get a prefix. OpenCL 1.2 has no global variables, so each of its functions gets the values
 * of the parameters as a first argument, and starts by naming them. */
#include "analysis.h"

#include "gst/settings/parameters.h"

#define TOKEN(index) snippet_token (writer->analysis->tokens, index)
#define IS(index, text) snippet_token_is (writer->analysis->tokens, index, text)

typedef struct {
  const SnippetAnalysis *analysis;
  const GArray *parameters;
  const char *prefix;
  GString *out;
} Writer;

static void
write_token (const Writer *writer, gint index)
{
  static const char *const provided[] = { "at", "past", "feedback", "input", NULL };
  const SnippetToken *token = TOKEN (index);
  gboolean member = token->declares_field || IS (index - 1, ".") || IS (index - 1, "->");
  gboolean capitals =
      g_ascii_isupper (token->text[0]) && token->text[1] && !g_ascii_islower (token->text[1]);

  if ((!member || capitals) && g_hash_table_contains (writer->analysis->names, token->text))
    g_string_append (writer->out, writer->prefix);
  else if (!member && g_strv_contains (provided, token->text))
    g_string_append (writer->out, "snippet_");
  else if (!member && IS (index, "Pixel"))
    g_string_append (writer->out, "Snippet");
  g_string_append (writer->out, token->text);
}

/* Declares each PARAM as a local constant, unless an argument between @open and @close hides it. */
static void
write_values (const Writer *writer, gint open, gint close)
{
  for (guint n = 0; n < writer->parameters->len; n++) {
    const GstCLParameter *parameter = &g_array_index (writer->parameters, GstCLParameter, n);
    gint i = open;

    while (i < close && !IS (i, parameter->name))
      i++;
    if (i == close)
      g_string_append_printf (writer->out, " const %s %s%s = %s (snippet_values->%s.s%x);",
          (const char *) writer->analysis->types->pdata[n], writer->prefix, parameter->name,
          parameter->whole ? "as_int" : "", n < 16 ? "low" : "high", n % 16);
  }
}

static void
write_tokens (const Writer *writer)
{
  const GArray *tokens = writer->analysis->tokens;
  gint open = -1, close = -1, body_close = -1; /* of the last function that was declared */
  gint skipped = -1;

  for (gint i = 0; i < (gint) tokens->len; i++) {
    const SnippetToken *token = TOKEN (i);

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
      g_string_append_printf (writer->out, "%ssnippet_values%s",
          i == open ? "const SnippetValues *" : "", skipped >= 0 || IS (i + 1, ")") ? "" : ", ");
    } else if (open >= 0 && i == close + 1 && IS (i, "{")) {
      /* A block of its own lets a local variable hide a parameter. */
      write_values (writer, open, close);
      g_string_append (writer->out, " {");
      body_close = snippet_find_close (tokens, i);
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
  Writer writer = { analysis, parameters, prefix, g_string_new (NULL) };

  g_string_append_printf (writer.out, "#ifndef %s\n#define %s\n", prefix, prefix);
  write_tokens (&writer);
  g_string_append_printf (writer.out,
      "\n#endif\n#define SNIPPET_EFFECT %seffect\n#define SNIPPET_VALUES %u\n", prefix,
      parameters->len);
  return g_string_free (writer.out, FALSE);
}
