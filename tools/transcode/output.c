/* An output file that appears under its name only when it is complete. O_TMPFILE would leave
 * nothing after a SIGKILL, but a cluster's NFS lacks it, and it keeps no second writer out. */
#include "output.h"

#include "monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <limits.h>
#include <sys/file.h>
#include <unistd.h>

static GMutex lock; /* for the set, and held while a hidden file comes or goes */
static GHashTable *unfinished;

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

gboolean
tool_output_fail (const ToolOutput *output, GError **error)
{
  return tool_fail (error, "Cannot write %s: %s.", output->path, g_strerror (errno));
}

static gboolean
check_name_is_free (const ToolOutput *output, GError **error)
{
  GStatBuf status;

  if (g_lstat (output->path, &status) != 0)
    return errno == ENOENT || tool_output_fail (output, error);
  if (g_stat (output->path, &status) == 0 && !S_ISREG (status.st_mode))
    return tool_fail (error, "%s is a folder, a pipe or a device. Name a file.", output->path);
  return output->overwrite ||
      tool_fail (error, "%s exists. Add --overwrite to replace it.", output->path);
}

/* Whether the lock on @fd is ours, and its holder has not renamed or removed the file meanwhile.
 * A file system that has no locks cannot tell, and is written all the same. */
static gboolean
take_lock (int fd, const char *path)
{
  struct stat opened, named;

  return (flock (fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && fstat (fd, &opened) == 0 &&
      lstat (path, &named) == 0 && opened.st_ino == named.st_ino;
}

ToolOutput *
tool_output_open (const char *path, gboolean overwrite, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);
  g_autofree char *partial_path = g_strdup_printf ("%s/.gst-cl-%.16s.partial", folder, hash);
  g_autoptr (ToolOutput) output = g_new (ToolOutput, 1);

  *output = (ToolOutput){ g_strdup (path), NULL, -1, overwrite };
  if (!check_name_is_free (output, error))
    return NULL;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (g_mkdir_with_parents (folder, 0777) == 0)
    output->fd = open (partial_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (output->fd < 0) {
    tool_output_fail (output, error);
    return NULL;
  }
  if (!take_lock (output->fd, partial_path)) {
    tool_fail (error, "Another process is writing %s. Wait for it, or choose another name.", path);
    return NULL;
  }
  output->partial_path = g_steal_pointer (&partial_path);
  if (!unfinished)
    unfinished = g_hash_table_new (NULL, NULL);
  g_hash_table_add (unfinished, output);
  if (ftruncate (output->fd, 0) != 0) {
    tool_output_fail (output, error);
    return NULL;
  }
  return g_steal_pointer (&output);
}

gboolean
tool_output_fill (ToolOutput *output, const guint8 *bytes, gsize size, GError **error)
{
  for (gsize done = 0; done < size;) {
    ssize_t written = write (output->fd, bytes + done, size - done);

    if (written < 0)
      return tool_output_fail (output, error);
    done += written;
  }

  int fd = output->fd;
  if (g_fsync (fd) != 0)
    return tool_output_fail (output, error);
  output->fd = -1;
  return close (fd) == 0 || tool_output_fail (output, error);
}

gboolean
tool_output_commit (ToolOutput *output, GError **error)
{
  if (output->fd >= 0 && g_fsync (output->fd) != 0)
    return tool_output_fail (output, error);
  if (!check_name_is_free (output, error))
    return FALSE;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (g_rename (output->partial_path, output->path) != 0)
    return tool_output_fail (output, error);
  g_hash_table_remove (unfinished, output);
  g_clear_pointer (&output->partial_path, g_free);
  return TRUE;
}

static void
remove_partial (gpointer output, gpointer same, gpointer unused)
{
  g_unlink (((ToolOutput *) output)->partial_path);
}

void
tool_output_abandon_all (void)
{
  g_mutex_lock (&lock);
  if (unfinished)
    g_hash_table_foreach (unfinished, remove_partial, NULL);
}

void
tool_output_free (ToolOutput *output)
{
  g_mutex_lock (&lock);
  if (unfinished && g_hash_table_remove (unfinished, output))
    g_unlink (output->partial_path);
  g_mutex_unlock (&lock);
  if (output->fd >= 0)
    close (output->fd);
  g_free (output->partial_path);
  g_free (output->path);
  g_free (output);
}
