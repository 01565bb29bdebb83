/* Checks a request's token, Host and Origin. The token is the first part of each path: a cookie
 * would also be sent to every other port of the host. */
#include "guard.h"

static const char *const response_headers[][2] = {
  { "Content-Security-Policy",
      "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none';"
      " frame-ancestors 'none'" },
  { "Cross-Origin-Resource-Policy", "same-origin" },
  { "Referrer-Policy", "same-origin" },
  { "X-Content-Type-Options", "nosniff" },
  { "Cache-Control", "no-cache" },
  /* libsoup closes each connection that it did not accept itself, and does not say so. */
  { "Connection", "close" },
};

/* A name that another site's owner has pointed at this machine would give that site's scripts our
 * origin. Any port will do, for a tunnel. */
static gboolean
is_our_host (SoupServerMessage *message, const char *header, char **hosts)
{
  g_autoptr (GSocketConnectable) parsed = header ? g_network_address_parse (header, 0, NULL) : NULL;
  const char *name = parsed ? g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed)) : "";
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (name);
  GInetSocketAddress *local =
      G_INET_SOCKET_ADDRESS (soup_server_message_get_local_address (message));
  g_autofree char *own = g_inet_address_to_string (g_inet_socket_address_get_address (local));

  for (; hosts && *hosts; hosts++) {
    if (g_ascii_strcasecmp (name, *hosts) == 0)
      return TRUE;
  }
  /* A socket for both families sees an IPv4 address with this prefix. */
  return g_ascii_strcasecmp (name, "localhost") == 0 ||
      (address && g_inet_address_get_is_loopback (address)) ||
      g_str_equal (name, own + (g_str_has_prefix (own, "::ffff:") ? strlen ("::ffff:") : 0));
}

/* https is that of a proxy in front. */
static gboolean
is_our_origin (const char *origin, const char *host)
{
  g_autofree char *plain = g_strconcat ("http://", host, NULL);
  g_autofree char *secure = g_strconcat ("https://", host, NULL);

  return g_ascii_strcasecmp (origin, plain) == 0 || g_ascii_strcasecmp (origin, secure) == 0;
}

/* Takes the same time wherever they differ. */
static gboolean
has_token (const char *path, const char *token)
{
  gsize length = strlen (token);
  int difference = 0;

  if (*path != '/' || strcspn (path + 1, "/") != length)
    return FALSE;
  for (gsize i = 0; i < length; i++)
    difference |= path[1 + i] ^ token[i];
  return difference == 0;
}

const char *
guard_admit (
    SoupServerMessage *message, const char *path, const char *token, char **hosts, GError **error)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);
  const char *host = soup_message_headers_get_list (headers, "Host");
  const char *origin = soup_message_headers_get_list (headers, "Origin");

  for (gsize i = 0; i < G_N_ELEMENTS (response_headers); i++)
    soup_message_headers_replace (soup_server_message_get_response_headers (message),
        response_headers[i][0], response_headers[i][1]);
  if (!host || !is_our_host (message, host, hosts))
    server_fail (error, SOUP_STATUS_FORBIDDEN,
        "The server does not go by the name in Host. Start it with --host and that name.");
  else if (origin && !is_our_origin (origin, host))
    server_fail (error, SOUP_STATUS_FORBIDDEN, "The request's Origin is another site.");
  else if (!has_token (path, token))
    server_fail (error, SOUP_STATUS_FORBIDDEN,
        "The address lacks the token. Use the whole address that the server printed.");
  else
    return path + 1 + strlen (token);
  return NULL;
}
