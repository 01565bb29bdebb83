/* Makes the server's errors. */
#include "failure.h"

#include <errno.h>

gboolean
server_fail (GError **error, guint status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_set_error_literal (error, SERVER_ERROR, (int) status, valid);
  return FALSE;
}

gboolean
server_fail_errno (GError **error, const char *format, ...)
{
  int code = errno;
  gboolean is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *action = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return server_fail (error,
      is_full ? SOUP_STATUS_INSUFFICIENT_STORAGE : SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s: %s.%s",
      action, g_strerror (code), is_full ? " Delete some files or jobs." : "");
}
