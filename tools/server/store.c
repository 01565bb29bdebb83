/* Opens the server's folder, and runs statements on its database. */
#define _XOPEN_SOURCE 700 /* nftw */
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/random.h>

#define FORMAT_VERSION 1
#define TOKEN_BYTES 16
#define MAX_EXTENSION 8
#define OPEN_FOLDERS 8
/* How long another program, such as a backup, may hold the database. */
#define BUSY_MS 5000

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static const char *const subfolders[] = { "uploads", "results", "scratch" };

/* AUTOINCREMENT, since an old link must not lead to a new file. docs/server.md has the meanings. */
static const char schema[] =
    "BEGIN;"
    "CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL,"
    " name TEXT NOT NULL, size INTEGER NOT NULL, width INTEGER, height INTEGER, duration REAL,"
    " created INTEGER NOT NULL DEFAULT (unixepoch()));"
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT,"
    " video INTEGER NOT NULL REFERENCES files, settings TEXT NOT NULL,"
    " state TEXT NOT NULL DEFAULT 'queued', device TEXT, error TEXT,"
    " notes TEXT NOT NULL DEFAULT '[]', result TEXT,"
    " created INTEGER NOT NULL DEFAULT (unixepoch()));"
    "CREATE INDEX jobs_by_state ON jobs (state);"
    "PRAGMA user_version = " G_STRINGIFY (FORMAT_VERSION) ";"
                                                          "COMMIT";

/* A journal that stays keeps its room, so that jobs can be deleted on a full disk. */
static const char modes[] =
    "PRAGMA journal_mode = PERSIST; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY";

static gboolean
fail_sql (const Store *store, GError **error)
{
  if (sqlite3_errcode (store->database) == SQLITE_FULL)
    return server_fail (error, SOUP_STATUS_INSUFFICIENT_STORAGE,
        "The server's disk is full. Delete some files or jobs.");
  return server_fail (error, SOUP_STATUS_INTERNAL_SERVER_ERROR, "The database in %s failed: %s.",
      store->folder, sqlite3_errmsg (store->database));
}

gboolean
store_run (Store *store, char **result, GError **error, const char *sql, const char *types, ...)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autofree char *first = NULL;
  va_list arguments;
  int code;

  if (sqlite3_prepare_v2 (store->database, sql, -1, &statement, NULL) != SQLITE_OK)
    return fail_sql (store, error);
  va_start (arguments, types);
  for (int i = 0; types[i]; i++) {
    if (types[i] == 'i')
      sqlite3_bind_int64 (statement, i + 1, va_arg (arguments, gint64));
    else
      sqlite3_bind_text (statement, i + 1, va_arg (arguments, const char *), -1, SQLITE_STATIC);
  }
  va_end (arguments);
  /* A change is committed, and can fail, only in the last step. */
  while ((code = sqlite3_step (statement)) == SQLITE_ROW)
    first = first ? first : g_strdup ((const char *) sqlite3_column_text (statement, 0));
  if (code != SQLITE_DONE)
    return fail_sql (store, error);
  if (result)
    *result = g_steal_pointer (&first);
  return TRUE;
}

char *
store_get (Store *store, const char *sql, const char *noun, gint64 id, GError **error)
{
  char *text = NULL;

  if (store_run (store, &text, error, sql, "i", id) && !text)
    server_fail (error, SOUP_STATUS_NOT_FOUND, "There is no %s %" G_GINT64_FORMAT ".", noun, id);
  return text;
}

const char *
store_get_extension (const char *name)
{
  const char *dot = strrchr (name, '.');
  gsize length = dot ? strspn (dot + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS) : 0;

  return length > 0 && length <= MAX_EXTENSION && !dot[1 + length] ? dot : "";
}

char *
store_get_upload_path (const Store *store, gint64 id, const char *name)
{
  return g_strdup_printf (
      "%s/uploads/%" G_GINT64_FORMAT "%s", store->folder, id, store_get_extension (name));
}

char *
store_get_result_path (const Store *store, gint64 id)
{
  return g_strdup_printf ("%s/results/%" G_GINT64_FORMAT, store->folder, id);
}

/* Random, since a job that a killed server left on another machine may still be writing. */
char *
store_new_scratch_path (const Store *store, const char *ending)
{
  g_autofree char *name = g_uuid_string_random ();

  return g_strdup_printf ("%s/scratch/%s%s", store->folder, name, ending);
}

gboolean
store_move (const char *from, const char *to, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (to);
  int fd = open (folder, O_RDONLY | O_CLOEXEC);
  /* Some file systems cannot sync a folder. */
  gboolean ok = (fd >= 0 && g_rename (from, to) == 0 && (fsync (fd) == 0 || errno == EINVAL)) ||
      server_fail_errno (error, "Cannot write %s", to);

  if (fd >= 0)
    close (fd);
  return ok;
}

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *place)
{
  return remove (path);
}

gboolean
store_remove (const char *path, GError **error)
{
  return nftw (path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
      server_fail_errno (error, "Cannot remove %s", path);
}

static gboolean
lock_folder (Store *store, GError **error)
{
  g_autofree char *path = g_build_filename (store->folder, "lock", NULL);

  if (!g_utf8_validate (store->folder, -1, NULL))
    return server_fail (error, 0, "The folder's path is not UTF-8. Rename it.");
  /* For writing, as NFS demands of an exclusive lock. */
  if (g_mkdir_with_parents (store->folder, 0700) != 0 ||
      (store->lock = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
    return server_fail_errno (error, "Cannot use the folder %s", store->folder);
  if (flock (store->lock, LOCK_EX | LOCK_NB) == 0)
    return TRUE;
  return errno == EWOULDBLOCK
      ? server_fail (
            error, 0, "Another server is using %s. Stop it, or name another folder.", store->folder)
      : server_fail_errno (error, "Cannot lock %s", path);
}

/* A new database would number its files from 1, over those that are there. */
static gboolean
check_is_unused (const Store *store, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (subfolders); i++) {
    g_autofree char *path = g_build_filename (store->folder, subfolders[i], NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return server_fail (error, 0,
          "%s exists, but no database describes it. Put server.db back, or name another folder.",
          path);
  }
  return TRUE;
}

static gboolean
open_database (Store *store, GError **error)
{
  g_autofree char *path = g_build_filename (store->folder, "server.db", NULL);
  g_autofree char *text = NULL;

  if (sqlite3_open (path, &store->database) != SQLITE_OK)
    return fail_sql (store, error);
  sqlite3_busy_timeout (store->database, BUSY_MS);
  if (!store_run (store, &text, error, "PRAGMA user_version", ""))
    return FALSE;

  gint64 version = g_ascii_strtoll (text, NULL, 10);
  if (version != 0 && version != FORMAT_VERSION)
    return server_fail (error, 0,
        "%s has format version %s, and this server reads %d. Upgrade the server.", path, text,
        FORMAT_VERSION);
  if (version == 0 && !check_is_unused (store, error))
    return FALSE;
  return (sqlite3_exec (store->database, modes, NULL, NULL, NULL) == SQLITE_OK &&
             (version > 0 ||
                 sqlite3_exec (store->database, schema, NULL, NULL, NULL) == SQLITE_OK)) ||
      fail_sql (store, error);
}

static gboolean
make_subfolders (const Store *store, GError **error)
{
  g_autofree char *scratch = g_build_filename (store->folder, "scratch", NULL);

  /* What a job that is still dying keeps there goes at the next start. */
  store_remove (scratch, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (subfolders); i++) {
    g_autofree char *path = g_build_filename (store->folder, subfolders[i], NULL);

    if (g_mkdir_with_parents (path, 0700) != 0)
      return server_fail_errno (error, "Cannot make %s", path);
  }
  return TRUE;
}

/* The token outlasts a restart, so that open pages and bookmarks go on working. */
static gboolean
load_token (Store *store, GError **error)
{
  g_autofree char *path = g_build_filename (store->folder, "token", NULL);
  guint8 bytes[TOKEN_BYTES];

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return g_file_get_contents (path, &store->token, NULL, error) &&
        (g_regex_match_simple ("^[\\w-]{32,}$", g_strstrip (store->token), G_REGEX_RAW, 0) ||
            server_fail (error, 0, "%s holds no token. Delete it to get a new one.", path));
  if (getrandom (bytes, sizeof bytes, 0) != sizeof bytes)
    return server_fail_errno (error, "Cannot make a token");
  store->token = g_compute_checksum_for_data (G_CHECKSUM_SHA256, bytes, sizeof bytes);
  store->token[2 * TOKEN_BYTES] = '\0';
  return g_file_set_contents_full (path, store->token, -1,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

Store *
store_open (const char *folder, GError **error)
{
  g_autoptr (Store) store = g_new (Store, 1);

  *store = (Store){ g_canonicalize_filename (folder, NULL), .lock = -1 };
  return lock_folder (store, error) && open_database (store, error) &&
          make_subfolders (store, error) && load_token (store, error)
      ? g_steal_pointer (&store)
      : NULL;
}

void
store_free (Store *store)
{
  sqlite3_close (store->database);
  if (store->lock >= 0)
    close (store->lock);
  g_free (store->token);
  g_free (store->folder);
  g_free (store);
}
