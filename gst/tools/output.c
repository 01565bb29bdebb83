/* An output file that appears under its name only when it is complete. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static void
set_write_error (const char *path, GError **error)
{
  int code = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code), "Cannot write %s: %s.", path,
      g_strerror (code));
}

static gboolean
same_file (const char *a, const char *b)
{
  GStatBuf first, second;

  return g_stat (a, &first) == 0 && g_stat (b, &second) == 0 && first.st_dev == second.st_dev &&
      first.st_ino == second.st_ino;
}

char *
tool_output_path (const char *folder, const char *input, const char *ending)
{
  g_autofree char *stem = g_path_get_basename (input);
  const char *dot = strrchr (stem, '.');
  gsize length = dot && dot != stem ? (gsize) (dot - stem) : strlen (stem);

  length = MIN (length, NAME_MAX - strlen (ending));
  while (length > 0 && (stem[length] & 0xc0) == 0x80) /* not inside a UTF-8 character */
    length--;
  stem[length] = '\0';

  g_autofree char *name = g_strconcat (stem, ending, NULL);
  return g_build_filename (folder, name, NULL);
}

ToolOutput *
tool_output_open (const char *path, const char *input, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *partial_path = g_build_filename (folder, ".partial-XXXXXX", NULL);

  if (input && same_file (input, path)) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
        "The output, %s, would replace the input. Choose another folder.", path);
    return NULL;
  }

  int fd = -1;
  if (g_mkdir_with_parents (folder, 0777) == 0)
    fd = g_mkstemp_full (partial_path, O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0) {
    set_write_error (path, error);
    return NULL;
  }

  ToolOutput *output = g_new (ToolOutput, 1);
  *output = (ToolOutput){ g_strdup (path), g_steal_pointer (&partial_path), fd };
  return output;
}

gboolean
tool_output_commit (ToolOutput *output, GError **error)
{
  if (g_fsync (output->fd) != 0 || g_rename (output->partial_path, output->path) != 0) {
    set_write_error (output->path, error);
    return FALSE;
  }
  g_clear_pointer (&output->partial_path, g_free);
  return TRUE;
}

void
tool_output_free (ToolOutput *output)
{
  g_close (output->fd, NULL);
  if (output->partial_path)
    g_unlink (output->partial_path);
  g_free (output->partial_path);
  g_free (output->path);
  g_free (output);
}
