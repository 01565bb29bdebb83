/* Keeps compiled programs between runs. An entry is a SHA-256 digest, then the driver's binary. */
#include "disk-cache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

enum { DIGEST_BYTES = 32, MAX_CACHE_BYTES = 256 << 20 };

typedef struct {
  char *path;
  gint64 used_s;
  gint64 bytes;
} Entry;

char *
ocl_disk_cache_get_path (const OclDevice *device, const char *source, const char *options)
{
  const char *parts[] = { device->name, device->driver, options, source };
  g_autoptr (GChecksum) key = NULL;

  if (g_strcmp0 (g_getenv ("GST_CL_CACHE"), "off") == 0)
    return NULL;
  key = g_checksum_new (G_CHECKSUM_SHA256);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    g_checksum_update (key, (const guchar *) parts[i], (gssize) strlen (parts[i]) + 1);
  return g_build_filename (
      g_get_user_cache_dir (), "gst-opencl", g_checksum_get_string (key), NULL);
}

/* The digest covers the entry's name too, so that one program's file cannot pass for another's. */
static void
compute_digest (const char *path, const guint8 *binary, gsize size, guint8 *digest)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *name = g_path_get_basename (path);
  gsize length = DIGEST_BYTES;

  g_checksum_update (sum, (const guchar *) name, -1);
  g_checksum_update (sum, binary, (gssize) size);
  g_checksum_get_digest (sum, digest, &length);
}

GBytes *
ocl_disk_cache_load (const char *path)
{
  g_autofree char *contents = NULL;
  guint8 digest[DIGEST_BYTES];
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, NULL) || size <= DIGEST_BYTES)
    return NULL;
  compute_digest (path, (guint8 *) contents + DIGEST_BYTES, size - DIGEST_BYTES, digest);
  if (memcmp (digest, contents, DIGEST_BYTES) != 0)
    return NULL;
  g_utime (path, NULL); /* so that pruning spares it */
  return g_bytes_new (contents + DIGEST_BYTES, size - DIGEST_BYTES);
}

static void
entry_clear (gpointer entry)
{
  g_free (((Entry *) entry)->path);
}

static gint
newest_first (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Entry *) a)->used_s, second = ((const Entry *) b)->used_s;

  return (first < second) - (first > second);
}

static void
prune (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  gint64 total = 0;

  g_array_set_clear_func (entries, entry_clear);
  for (const char *name; listing && (name = g_dir_read_name (listing));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    GStatBuf status;

    if (g_stat (path, &status) == 0)
      g_array_append_vals (
          entries, &(Entry){ g_steal_pointer (&path), status.st_mtime, status.st_size }, 1);
  }
  g_array_sort (entries, newest_first);
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);

    total += entry->bytes;
    if (total > MAX_CACHE_BYTES)
      g_unlink (entry->path);
  }
}

void
ocl_disk_cache_store (const char *path, GBytes *binary)
{
  g_autofree char *folder = g_path_get_dirname (path);
  gsize size;
  const guint8 *data = g_bytes_get_data (binary, &size);
  g_autofree guint8 *contents = g_malloc (DIGEST_BYTES + size);

  compute_digest (path, data, size, contents);
  memcpy (contents + DIGEST_BYTES, data, size);
  if (g_mkdir_with_parents (folder, 0700) == 0 &&
      g_file_set_contents_full (path, (const char *) contents, (gssize) (DIGEST_BYTES + size),
          G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
    prune (folder);
}
