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
  char *first_error;
} Translation;

/* Clang suggests names for the user's typos, but for few of those in the members of a Pixel. */
static char *
add_hint (const char *what)
{
  static const char *const members[] = { "x", "y", "width", "height", "frame", "inputs", "time",
    "seconds" };
  g_auto (GStrv) parts = g_regex_split_simple ("^no member named '(\\w+)' in 'Pixel'$", what, 0, 0);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const char *nearest;

  for (guint i = 0; i < G_N_ELEMENTS (members); i++)
    g_ptr_array_add (names, (gpointer) members[i]);
  nearest = g_strv_length (parts) > 1 && strlen (parts[1]) > 1
      ? gst_cl_text_find_nearest (parts[1], names)
      : NULL;
  return nearest ? g_strdup_printf ("%s; did you mean '%s'?", what, nearest) : g_strdup (what);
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
  g_autofree char *place = g_strdup_printf ("%s:%" G_GINT64_FORMAT ":%s", translation->origin,
      users_line, column && *column ? column : "1");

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
snippet_translate_log (const char *log, const char *origin, guint own_lines)
{
  g_autoptr (GRegex) messages =
      g_regex_new (message_pattern, G_REGEX_MULTILINE | G_REGEX_DUPNAMES, 0, NULL);
  Translation translation = { origin, own_lines };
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
