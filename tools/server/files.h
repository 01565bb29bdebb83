/* The uploaded files: videos, and the tables, pictures and subtitles that jobs use. */
#pragma once

#include "store.h"

/* Returns "lut", "picture" or "subtitles" by the extension of @name, or else "video". */
const char *files_get_kind (const char *name);

/* Returns, for a message, the extensions of all that is not a video. */
char *files_list_extensions (void);

gboolean files_check_room (Store *store, GError **error);

/* Takes over the whole file at @path, and returns its JSON. @facts is what the transcoder reported
 * of a video, or else NULL. */
char *files_add (Store *store, const char *path, const char *name, gint64 size, const char *facts,
    GError **error);

/* Both return JSON. */
char *files_list (Store *store, GError **error);
char *files_get (Store *store, gint64 id, GError **error);

char *files_get_name (Store *store, gint64 id, GError **error);

/* Fails unless the file is of that @kind. NULL takes any. */
char *files_get_path (Store *store, gint64 id, const char *kind, GError **error);

/* Fails while a job names the file. */
gboolean files_delete (Store *store, gint64 id, GError **error);
