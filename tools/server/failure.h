/* The server's errors. Each code is the HTTP status that reports it. */
#pragma once

#include <libsoup/soup.h>

#define SERVER_ERROR g_quark_from_static_string ("gst-cl-server-error")

/* Both set @error and return FALSE. The second adds the text of errno to what was being done. */
gboolean server_fail (GError **error, guint status, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean server_fail_errno (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
