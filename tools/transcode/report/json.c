/* Prints the members of a JSON object on the standard output. */
#include "json.h"

#include <math.h>
#include <stdio.h>

/* A byte that is no part of UTF-8 becomes a lone surrogate, as in Python's file names. */
static void
print_string (const char *text)
{
  putchar ('"');
  for (const char *at = text, *next; *at; at = next) {
    gunichar c = g_utf8_get_char_validated (at, -1);
    gboolean is_valid = g_unichar_validate (c);

    next = is_valid ? g_utf8_next_char (at) : at + 1;
    if (!is_valid)
      printf ("\\udc%02x", (guchar) *at);
    else if (c < ' ')
      printf ("\\u%04x", c);
    else
      printf ("%s%.*s", c == '"' || c == '\\' ? "\\" : "", (int) (next - at), at);
  }
  putchar ('"');
}

void
tool_json_print_text (const char *key, const char *text)
{
  printf (",\"%s\":", key);
  if (text)
    print_string (text);
  else
    printf ("null");
}

void
tool_json_print_number (const char *key, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  printf (",\"%s\":%s", key,
      isfinite (number) ? g_ascii_formatd (text, sizeof text, "%.10g", number) : "null");
}

void
tool_json_print_list (const char *key, const GPtrArray *texts)
{
  printf (",\"%s\":[", key);
  for (guint i = 0; i < texts->len; i++) {
    printf ("%s", i ? "," : "");
    print_string (texts->pdata[i]);
  }
  putchar (']');
}
