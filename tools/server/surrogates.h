/* JSON may hold half of a surrogate pair, which is how the transcoder writes a byte that is not
 * UTF-8. JSON-GLib refuses such text, and SQLite would pass it on as broken UTF-8. */
#pragma once

#include <glib.h>

/* Returns @json as valid UTF-8, with U+FFFD for each lone surrogate. */
static inline char *
surrogates_replace (const char *json)
{
  g_autofree char *valid = g_utf8_make_valid (json, -1);
  g_autoptr (GRegex) lone = g_regex_new (
      "(?:\\\\\\\\|\\\\ud[89ab]\\w\\w\\\\ud[c-f]\\w\\w)(*SKIP)(*FAIL)|\\\\ud[89a-f]\\w\\w",
      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);

  return g_regex_replace_literal (lone, valid, -1, 0, "\\ufffd", 0, NULL);
}
