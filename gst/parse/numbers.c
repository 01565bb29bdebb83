/* Reads a string property that holds a list of numbers. */
#include "numbers.h"

#include <math.h>

enum { QUOTED_CHARACTERS = 20 };

static gint G_GNUC_PRINTF (5, 6) refuse (const GstCLNumberList *list, OclChain *chain,
    const char *text, const char *at, const char *format, ...)
{
  g_autofree char *before = g_utf8_make_valid (text, at - text);
  g_autofree char *rest = g_utf8_make_valid (at, -1);
  g_autofree char *quoted =
      g_utf8_substring (rest, 0, MIN (g_utf8_strlen (rest, -1), QUOTED_CHARACTERS));
  g_autofree char *wanted = NULL;
  va_list arguments;

  va_start (arguments, format);
  wanted = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  ocl_chain_fail (chain, OCL_ERROR_INPUT,
      "%s needs %s at character %ld, %s%s%s. Write it like \"%s\".", list->property, wanted,
      g_utf8_strlen (before, -1) + 1, *at ? "where it has \"" : "where it ends",
      g_strdelimit (quoted, "\r\n", ' '), *at ? "\"" : "", list->example);
  return -1;
}

static const char *
skip_spaces (const char *at)
{
  while (g_ascii_isspace (*at))
    at++;
  return at;
}

gint
gst_cl_numbers_parse (
    const GstCLNumberList *list, const char *text, double *numbers, OclChain *chain)
{
  const char *at;
  guint count = 0;

  text = text ? text : "";
  at = skip_spaces (text);
  while (*at || count % list->group_size || count < list->min_groups * list->group_size) {
    char *end, separator;
    double number = g_ascii_strtod (at, &end);

    if (count == list->max_groups * list->group_size)
      return refuse (list, chain, text, at, "to end, after %u entries,", list->max_groups);
    if (end == at || !(number >= list->min && number <= list->max) ||
        (list->whole && number != floor (number)))
      return refuse (list, chain, text, at, "a %snumber from %.0f to %.0f",
          list->whole ? "whole " : "", list->min, list->max);
    numbers[count++] = number;

    separator = list->group_size > 1 && count % list->group_size == 0 ? ';' : ',';
    at = skip_spaces (end);
    if (*at == separator)
      at = skip_spaces (at + 1);
    else if (*at || count % list->group_size)
      return refuse (list, chain, text, at, "a \"%c\"", separator);
  }
  return (gint) (count / list->group_size);
}
