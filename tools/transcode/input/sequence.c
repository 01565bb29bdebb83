/* Numbered pictures. FFmpeg would look for the first only up to 4, and stop at a missing one. */
#include "sequence.h"

#include "tools/transcode/av/av.h"
#include "tools/transcode/monitor.h"

#include <limits.h>

gboolean
tool_sequence_is_pattern (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return !g_file_test (path, G_FILE_TEST_EXISTS) && av_filename_number_test (name);
}

static char *
make_name (const char *pattern, int number)
{
  char name[NAME_MAX + 1] = "";

  av_get_frame_filename (name, sizeof name, pattern, number);
  return g_strdup (name);
}

/* Returns the number that @pattern makes @name of, or -1. */
static int
find_number (const char *pattern, const char *name)
{
  for (const char *start = name; *start; start++) {
    gint64 number = 0;

    for (const char *at = start; g_ascii_isdigit (*at) && number < G_MAXINT / 20; at++) {
      number = 10 * number + g_ascii_digit_value (*at);

      g_autofree char *made = make_name (pattern, (int) number);
      if (g_str_equal (made, name))
        return (int) number;
    }
  }
  return -1;
}

GPtrArray *
tool_sequence_list (const char *pattern, int *first, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (pattern), *names = g_path_get_basename (pattern);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, error);
  int last = -1;

  if (!listing)
    return NULL;
  *first = G_MAXINT;
  for (const char *name; (name = g_dir_read_name (listing));) {
    int number = find_number (names, name);

    *first = number < 0 ? *first : MIN (*first, number);
    last = MAX (last, number);
  }
  if (last < 0) {
    tool_fail (error, "No file has that name, and no numbered picture fits it as a pattern.");
    return NULL;
  }
  for (int number = *first; number <= last; number++) {
    g_autofree char *name = make_name (names, number);
    char *path = g_build_filename (folder, name, NULL);

    g_ptr_array_add (paths, path);
    if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
      tool_fail (error, "%s is missing from the numbers %d to %d. Add it, or renumber the rest.",
          path, *first, last);
      return NULL;
    }
  }
  return g_steal_pointer (&paths);
}
