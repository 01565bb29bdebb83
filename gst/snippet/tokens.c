/* Splits OpenCL C into preprocessing tokens. It refuses nothing: that is for the driver. */
#include "tokens.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
  const char *at, *line_start;
  guint line;
} Cursor;

static void
advance (Cursor *cursor, gsize count)
{
  for (; count > 0 && *cursor->at; count--) {
    if (*cursor->at++ == '\n') {
      cursor->line++;
      cursor->line_start = cursor->at;
    }
  }
}

/* The length of the blank, line splice or comment at @at, or 0. */
static gsize
measure_space (const char *at)
{
  const char *end = at;

  if (g_str_has_prefix (at, "/*")) {
    end = strstr (at + 2, "*/");
    return end ? (gsize) (end + 2 - at) : strlen (at);
  }
  if (at[0] == '/' && at[1] == '/') {
    while (*end && (*end != '\n' || end[-1] == '\\'))
      end++;
    return end - at;
  }
  if (at[0] == '\\' && at[1] == '\n')
    return 2;
  return *at != '\n' && g_ascii_isspace (*at);
}

static gboolean
is_letter (char c)
{
  return g_ascii_isalpha (c) || c == '_' || c & 0x80;
}

static gsize
measure_token (const char *at)
{
  gboolean number = g_ascii_isdigit (at[at[0] == '.']);
  gsize n = 1;

  if (number || is_letter (*at)) {
    while (is_letter (at[n]) || g_ascii_isdigit (at[n]) ||
        (number &&
            (at[n] == '.' || ((at[n] == '+' || at[n] == '-') && strchr ("eEpP", at[n - 1])))))
      n++;
  } else if (*at == '"' || *at == '\'') {
    while (at[n] && at[n] != '\n' && at[n] != *at)
      n += 1 + (at[n] == '\\' && at[n + 1]);
    n += at[n] == *at;
  } else if ((at[0] == '#' && at[1] == '#') || (at[0] == '-' && at[1] == '>')) {
    n = 2;
  }
  return n;
}

static void
token_clear (gpointer token)
{
  g_free (((SnippetToken *) token)->text);
}

GArray *
snippet_tokenize (const char *text)
{
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (SnippetToken));
  Cursor cursor = { text, text, 1 };
  gboolean starts_line = TRUE, directive = FALSE, spaced = FALSE;

  g_array_set_clear_func (tokens, token_clear);
  while (*cursor.at) {
    gsize length = measure_space (cursor.at);

    if (length > 0) {
      spaced = TRUE;
    } else if (*cursor.at == '\n') {
      if (tokens->len > 0)
        snippet_token (tokens, (gint) tokens->len - 1)->ends_line = TRUE;
      starts_line = spaced = TRUE;
      length = 1;
    } else {
      length = measure_token (cursor.at);
      directive = starts_line ? *cursor.at == '#' : directive;
      g_array_append_vals (tokens,
          &(SnippetToken){ g_strndup (cursor.at, length), cursor.line,
              cursor.at - cursor.line_start + 1, cursor.at - text, is_letter (*cursor.at), spaced,
              directive },
          1);
      starts_line = spaced = FALSE;
    }
    advance (&cursor, length);
  }
  return tokens;
}

SnippetToken *
snippet_token (const GArray *tokens, gint index)
{
  static SnippetToken none = { "" };

  return index >= 0 && (guint) index < tokens->len ? &g_array_index (tokens, SnippetToken, index)
                                                   : &none;
}

gboolean
snippet_token_is (const GArray *tokens, gint index, const char *text)
{
  return g_str_equal (snippet_token (tokens, index)->text, text);
}

gboolean
snippet_token_is_one_of (const SnippetToken *token, const char *marks)
{
  return token->text[0] && !token->text[1] && strchr (marks, token->text[0]);
}

gboolean
snippet_read_number (const GArray *tokens, gint *index, double *value)
{
  gboolean negative = snippet_token_is (tokens, *index, "-");
  const char *text;
  char *end;

  *index += negative || snippet_token_is (tokens, *index, "+");
  text = snippet_token (tokens, (*index)++)->text;
  *value = g_str_equal (text, "true");
  if (*value != 0 || g_str_equal (text, "false"))
    return TRUE;
  *value = g_ascii_strtod (text, &end) * (negative ? -1 : 1);
  return end != text && strspn (end, "fFuU") == strlen (end) && fabs (*value) <= FLT_MAX;
}

gint
snippet_find_line_end (const GArray *tokens, gint index)
{
  while (snippet_token (tokens, index + 1)->directive && !snippet_token (tokens, index)->ends_line)
    index++;
  return index + 1;
}

gint
snippet_find_close (const GArray *tokens, gint open)
{
  gboolean directive = snippet_token (tokens, open)->directive;
  gint depth = 0;

  for (gint i = open; i < (gint) tokens->len; i++) {
    const SnippetToken *token = snippet_token (tokens, i);

    if (token->directive != directive)
      continue;
    depth += (strchr ("([{", token->text[0]) != NULL) - (strchr (")]}", token->text[0]) != NULL);
    if (depth <= 0)
      return i;
  }
  return (gint) tokens->len;
}
