/* Keeps the table of uploads, and their files, in step. */
#include "files.h"

#define MAX_FILES 100000
#define AS_JSON                                                                     \
  "json_object('id', id, 'kind', kind, 'name', name, 'size', size, 'width', width," \
  " 'height', height, 'duration', duration, 'created', created)"

static const struct {
  const char *extension, *kind;
} kinds[] = {
  { ".cube", "lut" },
  { ".png", "picture" },
  { ".jpg", "picture" },
  { ".jpeg", "picture" },
  { ".srt", "subtitles" },
  { ".ass", "subtitles" },
  { ".ssa", "subtitles" },
};

const char *
files_get_kind (const char *name)
{
  const char *dot = strrchr (name, '.');

  for (gsize i = 0; dot && i < G_N_ELEMENTS (kinds); i++) {
    if (g_ascii_strcasecmp (dot, kinds[i].extension) == 0)
      return kinds[i].kind;
  }
  return "video";
}

char *
files_list_extensions (void)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", kinds[i].extension);
  return g_string_free (list, FALSE);
}

gboolean
files_check_room (Store *store, GError **error)
{
  g_autofree char *last = NULL;

  return store_run (store, &last, error, "SELECT id FROM files LIMIT 1 OFFSET ? - 1", "i",
             (gint64) MAX_FILES) &&
      (!last ||
          server_fail (error, SOUP_STATUS_CONFLICT,
              "The server keeps at most %d files. Delete some.", MAX_FILES));
}

/* The row is committed after the file has its name. A crash between the two leaves a file that the
 * next upload of its type replaces. */
char *
files_add (Store *store, const char *path, const char *name, gint64 size, const char *facts,
    GError **error)
{
  g_autofree char *kept = NULL;
  gint64 id = 0;

  if (store_run (store, NULL, error, "BEGIN", "") &&
      store_run (store, NULL, error,
          "INSERT INTO files (kind, name, size, width, height, duration)"
          " VALUES (?1, ?2, ?3, ?4 ->> 'width', ?4 ->> 'height', ?4 ->> 'duration')",
          "ssis", files_get_kind (name), name, size, facts)) {
    id = sqlite3_last_insert_rowid (store->database);
    kept = store_get_upload_path (store, id, name);
    if (store_move (path, kept, error) && store_run (store, NULL, error, "COMMIT", ""))
      return files_get (store, id, error);
    store_remove (kept, NULL);
  }
  store_run (store, NULL, NULL, "ROLLBACK", "");
  return NULL;
}

char *
files_list (Store *store, GError **error)
{
  char *list = NULL;

  store_run (store, &list, error,
      "SELECT json_group_array(" AS_JSON ") FROM (SELECT * FROM files ORDER BY id DESC)", "");
  return list;
}

char *
files_get (Store *store, gint64 id, GError **error)
{
  return store_get (store, "SELECT " AS_JSON " FROM files WHERE id = ?", "file", id, error);
}

char *
files_get_name (Store *store, gint64 id, GError **error)
{
  return store_get (store, "SELECT name FROM files WHERE id = ?", "file", id, error);
}

char *
files_get_path (Store *store, gint64 id, const char *kind, GError **error)
{
  g_autofree char *name = files_get_name (store, id, error);

  if (name && kind && !g_str_equal (kind, files_get_kind (name))) {
    server_fail (error, SOUP_STATUS_BAD_REQUEST, "%s is of the kind \"%s\". Choose one of \"%s\".",
        name, files_get_kind (name), kind);
    return NULL;
  }
  return name ? store_get_upload_path (store, id, name) : NULL;
}

/* The file goes first, since on a full disk the database needs its room. */
gboolean
files_delete (Store *store, gint64 id, GError **error)
{
  g_autofree char *path = files_get_path (store, id, NULL, error);
  g_autofree char *job = NULL;

  if (!path ||
      !store_run (store, &job, error,
          "SELECT jobs.id FROM jobs, json_tree(settings)"
          " WHERE key IN ('video', 'subtitles', 'location') AND atom = ? LIMIT 1",
          "i", id))
    return FALSE;
  if (job)
    return server_fail (
        error, SOUP_STATUS_CONFLICT, "Job %s uses this file. Delete that job first.", job);
  return store_remove (path, error) &&
      store_run (store, NULL, error, "DELETE FROM files WHERE id = ?", "i", id);
}
