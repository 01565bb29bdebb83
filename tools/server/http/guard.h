/* Keeps out strangers, and the pages of other sites. */
#pragma once

#include "tools/server/failure.h"

/* Returns what follows the token in @path, if the request may be served. @hosts are the names that
 * the server has beside its address and localhost, or NULL. */
const char *guard_admit (
    SoupServerMessage *message, const char *path, const char *token, char **hosts, GError **error);
