/* The server's folder: its database, its token, and the files that the database names. */
#pragma once

#include "failure.h"

#include <sqlite3.h>

typedef struct {
  char *folder; /* absolute */
  char *token;
  int lock;
  sqlite3 *database;
} Store;

/* Makes what is missing. Fails, and changes nothing, if another server has @folder or its database
 * is of a later version. */
Store *store_open (const char *folder, GError **error);

void store_free (Store *store);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Store, store_free)

/* Runs one statement. @types has a letter for each parameter that follows: i for a gint64, and s
 * for a string or NULL. If @result is given, it gets the first column of the first row, or NULL. */
gboolean store_run (
    Store *store, char **result, GError **error, const char *sql, const char *types, ...);

/* Runs @sql, which has the one parameter @id, and returns the text that it selects. With no row,
 * the error says that there is no such @noun. */
char *store_get (Store *store, const char *sql, const char *noun, gint64 id, GError **error);

/* Returns the end of a user's file name, from its dot, if that is fit for a path, and else "". A
 * few formats are known by nothing else. */
const char *store_get_extension (const char *name);

/* Where an upload is kept, and a finished job's folder. */
char *store_get_upload_path (const Store *store, gint64 id, const char *name);
char *store_get_result_path (const Store *store, gint64 id);

/* A fresh path for work in progress. Whatever is left there goes when the server next starts. */
char *store_new_scratch_path (const Store *store, const char *ending);

/* Renames a file or a folder, so that the new name outlasts a power cut. */
gboolean store_move (const char *from, const char *to, GError **error);

/* Removes a file, or a folder and all in it. One that is absent is no error. */
gboolean store_remove (const char *path, GError **error);
