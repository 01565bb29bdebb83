/* Streams a request's body into a new file of the store. */
#pragma once

#include "tools/server/store.h"

/* Call it when headers with a length have come. Unless it fails, it answers @message once the file
 * is kept or refused. @name may be NULL, or any bytes. */
gboolean upload_begin (SoupServerMessage *message, Store *store, const char *name, GError **error);

/* How many bytes the store's disk can still take. */
gint64 upload_get_room (const Store *store);
