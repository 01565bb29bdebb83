/* Rewords a driver's build log in terms of the user's file. NVIDIA's logs take no notice of #line,
 * so the user's lines are found by counting ours. */
#include "log.h"

#include "gst/parse/text.h"

#include <string.h>

/* Matches Clang's messages, with the severity first on PoCL and second elsewhere, and those of the
 * EDG front end in AMD's older drivers. Places in .h files are the compiler's own, and do not
 * match. */
#define SEVERITY "(?<severity>(?:fatal |catastrophic )?error|warning|note): "
#define CLANG_PLACE "(?<!\\.h):(?<line>\\d+):(?<column>\\d+)(?: <[^>]*>)?: "
static const char message_pattern[] = "^(?:" SEVERITY ".*?" CLANG_PLACE "|.*?" CLANG_PLACE SEVERITY
                                      "|\".*\", line (?<line>\\d+): " SEVERITY ")(?<what>.*)";

typedef struct {
  const char *origin;
  guint own_lines;
  const GArray *insertions;
  char *first_error;
} Translation;

/* Clang suggests names for the user's typos, but for few of those in the members of a Pixel. And
 * shaders mix whole numbers and floats in a call, which OpenCL C does not. */
static char *
add_hint (const char *what)
{
  static const char *const members[] = { "x", "y", "width", "height", "frame", "inputs", "time",
    "seconds", "uv" };
  g_auto (GStrv) parts = g_regex_split_simple ("^no member named '(\\w+)' in 'Pixel'$", what, 0, 0);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  GString *hinted = g_string_new (what);
  const char *nearest;

  for (guint i = 0; i < G_N_ELEMENTS (members); i++)
    g_ptr_array_add (names, (gpointer) members[i]);
  nearest = g_strv_length (parts) > 1 && strlen (parts[1]) > 1
      ? gst_cl_text_find_nearest (parts[1], names)
      : NULL;
  /* PoCL has renamed the built-in functions. */
  g_string_replace (hinted, "'_cl_", "'", 0);
  if (nearest)
    g_string_append_printf (hinted, "; did you mean '%s'?", nearest);
  if (g_str_has_prefix (what, "call to ") && g_str_has_suffix (what, " is ambiguous"))
    g_string_append (hinted, "; give its arguments one type, such as 1.0 for 1");
  return g_string_free (hinted, FALSE);
}

static gint64
find_users_column (const GArray *insertions, gint64 line, gint64 column)
{
  for (guint i = 0; insertions && i < insertions->len; i++) {
    const SnippetInsertion *insertion = &g_array_index (insertions, SnippetInsertion, i);

    if (insertion->line == line && column > insertion->column)
      column = MAX (column - insertion->length, insertion->column);
  }
  return MAX (column, 1);
}

static gboolean
translate_message (const GMatchInfo *match, GString *result, gpointer data)
{
  Translation *translation = data;
  g_autofree char *whole = g_match_info_fetch (match, 0);
  g_autofree char *severity = g_match_info_fetch_named (match, "severity");
  g_autofree char *line = g_match_info_fetch_named (match, "line");
  g_autofree char *column = g_match_info_fetch_named (match, "column");
  g_autofree char *said = g_match_info_fetch_named (match, "what");
  g_autofree char *what = add_hint (said);
  gint64 users_line = g_ascii_strtoll (line, NULL, 10) - translation->own_lines;
  g_autofree char *place =
      g_strdup_printf ("%s:%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, translation->origin, users_line,
          find_users_column (translation->insertions, users_line,
              column ? g_ascii_strtoll (column, NULL, 10) : 1));

  if (users_line < 1) {
    g_string_append (result, whole);
    return FALSE;
  }
  g_string_append_printf (result, "%s: %s: %s", place, severity, what);
  if (!translation->first_error && g_str_has_suffix (severity, "error"))
    translation->first_error = g_strdup_printf ("%s: %s", place, what);
  return FALSE;
}

char *
snippet_translate_log (
    const char *log, const char *origin, guint own_lines, const GArray *insertions)
{
  g_autoptr (GRegex) messages =
      g_regex_new (message_pattern, G_REGEX_MULTILINE | G_REGEX_DUPNAMES, 0, NULL);
  Translation translation = { origin, own_lines, insertions };
  g_autofree char *translated =
      g_regex_replace_eval (messages, log, -1, 0, 0, translate_message, &translation, NULL);
  g_autofree char *first_error = translation.first_error;
  const char *detail = translated ? translated : log, *cause = detail;

  if (first_error)
    return g_strdup_printf ("%s\n%s", first_error, detail);
  /* No error names a line, as with a linker's. PoCL puts a heading before those. */
  if (g_regex_match_simple ("^.*: *\\n", detail, 0, 0))
    cause = strchr (detail, '\n') + 1;
  return g_strdup_printf ("%s:1:1: the driver cannot build this code: %.*s\n%s", origin,
      (int) strcspn (cause, "\n"), cause, detail);
}
