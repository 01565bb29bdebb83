/* Answers a request. */
#pragma once

#include "tools/server/failure.h"

void reply_bytes (SoupServerMessage *message, const char *type, GBytes *bytes);

/* Takes @json. */
void reply_json (SoupServerMessage *message, guint status, char *json);

/* As {"error": MESSAGE}. An error of another domain than the server's gets the status 500. */
void reply_error (SoupServerMessage *message, const GError *error);

/* Streams a file, or the range of it that is asked for. A browser saves it as @name. */
gboolean reply_file (
    SoupServerMessage *message, const char *path, const char *name, GError **error);
