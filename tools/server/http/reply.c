/* Writes responses. */
#include "reply.h"

#include <fcntl.h>
#include <json-glib/json-glib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES (256 * 1024)

typedef struct {
  int fd;
  goffset at, end;
} Download;

void
reply_bytes (SoupServerMessage *message, const char *type, GBytes *bytes)
{
  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_message_headers_replace (
      soup_server_message_get_response_headers (message), "Content-Type", type);
  soup_message_body_append_bytes (soup_server_message_get_response_body (message), bytes);
}

void
reply_json (SoupServerMessage *message, guint status, char *json)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (json, strlen (json));

  reply_bytes (message, "application/json", bytes);
  soup_message_body_append (
      soup_server_message_get_response_body (message), SOUP_MEMORY_STATIC, "\n", 1);
  soup_server_message_set_status (message, status, NULL);
}

void
reply_error (SoupServerMessage *message, const GError *error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  gboolean has_status = error->domain == SERVER_ERROR && error->code > 0;

  json_object_set_string_member (object, "error", error->message);
  reply_json (message, has_status ? (guint) error->code : SOUP_STATUS_INTERNAL_SERVER_ERROR,
      json_to_string (node, FALSE));
}

static void
download_free (gpointer download)
{
  close (((Download *) download)->fd);
  g_free (download);
}

/* If the file fails, the connection closes short of the length that was sent. */
static void
send_chunk (SoupServerMessage *message, Download *download)
{
  gsize size = MIN (CHUNK_BYTES, download->end - download->at);
  SoupMessageBody *body = soup_server_message_get_response_body (message);
  g_autofree guint8 *bytes = g_malloc (size);
  ssize_t count = size > 0 ? pread (download->fd, bytes, size, download->at) : 0;

  if (count > 0) {
    download->at += count;
    soup_message_body_append_take (body, g_steal_pointer (&bytes), count);
    return;
  }
  soup_message_body_complete (body);
}

/* Only a type that a browser runs no script in. */
static void
describe_file (SoupMessageHeaders *headers, const char *name)
{
  g_autofree char *type = g_content_type_guess (name, NULL, 0, NULL);
  g_autofree char *escaped = g_uri_escape_string (name, NULL, FALSE);
  g_autofree char *disposition = g_strconcat ("attachment; filename*=UTF-8''", escaped, NULL);
  gboolean is_safe = g_str_has_prefix (type, "video/") || g_str_equal (type, "image/jpeg");

  soup_message_headers_replace (
      headers, "Content-Type", is_safe ? type : "application/octet-stream");
  soup_message_headers_replace (headers, "Content-Disposition", disposition);
  soup_message_headers_replace (headers, "Accept-Ranges", "bytes");
}

/* Narrows @download to the one range that @header asks for, and returns the status. Any other
 * header may be ignored. libsoup would hold the whole file in memory to cut a range from it. */
static guint
apply_range (const char *header, Download *download)
{
  g_auto (GStrv) parts = g_regex_split_simple (
      "^bytes=(?=-?\\d)(\\d{0,18})-(\\d{0,18})$", header ? header : "", G_REGEX_RAW, 0);

  if (g_strv_length (parts) < 3)
    return SOUP_STATUS_OK;

  goffset first = g_ascii_strtoll (parts[1], NULL, 10), last = g_ascii_strtoll (parts[2], NULL, 10);
  download->at = *parts[1] ? first : MAX (download->end - last, 0);
  download->end = *parts[1] && *parts[2] ? MIN (last + 1, download->end) : download->end;
  if (download->at < download->end)
    return SOUP_STATUS_PARTIAL_CONTENT;
  download->at = download->end;
  return SOUP_STATUS_REQUESTED_RANGE_NOT_SATISFIABLE;
}

gboolean
reply_file (SoupServerMessage *message, const char *path, const char *name, GError **error)
{
  SoupMessageHeaders *request = soup_server_message_get_request_headers (message);
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  struct stat file = { 0 };

  if (fd < 0)
    return errno == ENOENT ? server_fail (error, SOUP_STATUS_NOT_FOUND, "%s is not there.", name)
                           : server_fail_errno (error, "Cannot read %s", name);

  Download *download = g_new (Download, 1);
  g_object_set_data_full (G_OBJECT (message), "download", download, download_free);
  *download = (Download){ fd };
  if (fstat (fd, &file) != 0)
    return server_fail_errno (error, "Cannot read %s", name);
  download->end = file.st_size;

  guint status = apply_range (soup_message_headers_get_one (request, "Range"), download);
  soup_message_headers_remove (request, "Range");
  soup_server_message_set_status (message, status, NULL);
  describe_file (headers, name);
  soup_message_headers_set_content_length (headers, download->end - download->at);
  if (status == SOUP_STATUS_PARTIAL_CONTENT)
    soup_message_headers_set_content_range (headers, download->at, download->end - 1, file.st_size);
  soup_message_body_set_accumulate (soup_server_message_get_response_body (message), FALSE);
  g_signal_connect (message, "wrote-chunk", G_CALLBACK (send_chunk), download);
  send_chunk (message, download);
  return TRUE;
}
