/* Text that users write: source files, lists of name=value, and names with typos. */
#include "text.h"

#include "opencl/device/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum { LONGEST_TYPO = 64 };

/* Code that was copied from a web page has no-break spaces. */
static char *
unify_spaces (const char *text)
{
  GString *unified = g_string_sized_new (strlen (text));

  for (; *text; text++) {
    gboolean no_break = text[0] == '\xc2' && text[1] == '\xa0';

    g_string_append_c (unified, no_break ? ' ' : *text == '\r' ? '\n' : *text);
    text += no_break || (text[0] == '\r' && text[1] == '\n');
  }
  return g_string_free (unified, FALSE);
}

static gboolean
check_size (const char *origin, gsize size, gsize limit, GError **error)
{
  if (size > limit)
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s:1:1: the text is longer than the limit of %" G_GSIZE_FORMAT " bytes", origin, limit);
  return size <= limit;
}

static char *
decode (const char *origin, const char *bytes, gsize size, GError **error)
{
  g_autofree char *converted = NULL;
  g_autofree char *text = NULL;

  if (size >= 2 && (!memcmp (bytes, "\xff\xfe", 2) || !memcmp (bytes, "\xfe\xff", 2)))
    bytes = converted = g_convert (bytes, (gssize) size, "UTF-8", "UTF-16", NULL, &size, NULL);
  if (!bytes || memchr (bytes, '\0', size)) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s:1:1: this is not text; save it as plain UTF-8", origin);
    return NULL;
  }
  if (size >= 3 && !memcmp (bytes, "\xef\xbb\xbf", 3)) {
    bytes += 3;
    size -= 3;
  }
  /* Other encodings can differ only in comments. */
  text = g_utf8_make_valid (bytes, (gssize) size);
  return unify_spaces (text);
}

char *
gst_cl_text_decode (const char *origin, const char *bytes, gsize size, GError **error)
{
  return check_size (origin, size, GST_CL_MAX_TEXT_BYTES, error)
      ? decode (origin, bytes, size, error)
      : NULL;
}

char *
gst_cl_text_load (const char *path, GError **error)
{
  return gst_cl_text_load_up_to (path, GST_CL_MAX_TEXT_BYTES, error);
}

char *
gst_cl_text_load_up_to (const char *path, gsize limit, GError **error)
{
  g_autofree char *origin = g_filename_display_name (path);
  g_autofree char *bytes = NULL;
  GStatBuf status = { 0 };
  /* Opening a pipe could block for ever. */
  gboolean special = g_stat (path, &status) == 0 && !S_ISREG (status.st_mode);
  FILE *file;
  int cause;
  gsize size = 0;

  if (!special && !check_size (origin, status.st_size, limit, error))
    return NULL;
  file = special ? NULL : g_fopen (path, "rb");
  cause = errno;
  if (file) {
    gsize room = MAX ((gsize) status.st_size, GST_CL_MAX_TEXT_BYTES) + 1;

    bytes = g_malloc (room);
    size = fread (bytes, 1, room, file);
    cause = errno;
    if (ferror (file))
      g_clear_pointer (&bytes, g_free);
    fclose (file);
  }
  if (bytes)
    return check_size (origin, size, limit, error) ? decode (origin, bytes, size, error) : NULL;
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "Cannot read %s: %s. Check `location`.", origin,
      special ? "it is not a regular file" : g_strerror (cause));
  return NULL;
}

GHashTable *
gst_cl_text_split_pairs (const char *property, const char *text, GError **error)
{
  g_autoptr (GHashTable) pairs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  while (text && *text) {
    g_autoptr (GString) item = g_string_new (NULL);
    char *equals;

    for (; *text && *text != ','; text++) {
      text += text[0] == '\\' && text[1] == ',';
      g_string_append_c (item, *text);
    }
    text += *text == ',';
    if (!*g_strstrip (item->str))
      continue;
    equals = strchr (item->str, '=');
    if (!equals) {
      g_autofree char *shown = g_utf8_make_valid (item->str, -1);

      g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
          "`%s` has \"%s\", which is not name=value. Commas part the pairs: write decimals with a "
          "point, and \\, for a comma in a value.",
          property, shown);
      return NULL;
    }
    g_hash_table_insert (pairs, g_strchomp (g_strndup (item->str, equals - item->str)),
        g_strchug (g_strdup (equals + 1)));
  }
  return g_steal_pointer (&pairs);
}

/* Counts insertions, deletions, changes and swaps of neighbours. Case is free. */
static guint
count_edits (const char *a, gsize a_length, const char *b, gsize b_length)
{
  guint rows[3][LONGEST_TYPO + 1] = { { 0 } };

  for (gsize i = 0; i <= a_length; i++) {
    guint *row = rows[i % 3];
    const guint *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

    for (gsize j = 0; j <= b_length; j++) {
      if (i == 0 || j == 0) {
        row[j] = i + j;
        continue;
      }
      row[j] = MIN (MIN (above[j], row[j - 1]) + 1,
          above[j - 1] + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1])));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = MIN (row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

const char *
gst_cl_text_find_nearest (const char *name, const GPtrArray *names)
{
  gsize length = strlen (name);
  guint fewest = length / 3 + 2;
  const char *nearest = NULL;

  for (guint i = 0; length <= LONGEST_TYPO && i < names->len; i++) {
    const char *other = names->pdata[i];
    guint edits = strlen (other) > LONGEST_TYPO || g_str_equal (name, other)
        ? G_MAXUINT
        : count_edits (name, length, other, strlen (other));

    if (edits < fewest || (edits == fewest && nearest && strcmp (other, nearest) < 0)) {
      fewest = edits;
      nearest = other;
    }
  }
  return nearest;
}

void
gst_cl_text_refuse_name (GError **error, const char *property, const char *noun, const char *name,
    const GPtrArray *names)
{
  g_autoptr (GString) list = g_string_new (NULL);
  g_autofree char *shown = g_utf8_make_valid (name, -1);

  for (guint i = 0; i < names->len; i++)
    g_string_append_printf (list, "%s%s", i ? ", " : "", (const char *) names->pdata[i]);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "`%s` names \"%s\", but the code has no such %s. It has %s.", property, shown, noun,
      names->len ? list->str : "none");
}
