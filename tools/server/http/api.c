/* Routes each request. It is admitted or refused as soon as its headers have come, so that no body
 * is kept in memory but a small one from a user who has the token. */
#include "api.h"

#include "guard.h"
#include "reply.h"
#include "tools/server/files.h"
#include "tools/server/surrogates.h"
#include "upload.h"

#define MAX_JSON_BYTES 65536
#define DEFAULT_PAGE 100
#define MAX_PAGE 10000
#define ID "(\\d{1,18})"

typedef struct {
  const Api *api;
  SoupServerMessage *message;
  GHashTable *query; /* may be NULL */
  GStrv parts;       /* from 1, what the route's groups matched */
  gint64 id;         /* the first of those as a number */
} Call;

typedef gboolean (*Handler) (const Call *call, GError **error);

static gboolean
answer (const Call *call, guint status, char *json)
{
  if (json)
    reply_json (call->message, status, json);
  return json != NULL;
}

/* SQLite's check comes first, since JSON-GLib also takes what is not JSON, at any depth. */
static JsonNode *
read_json (const Call *call, GError **error)
{
  g_autoptr (GBytes) body =
      soup_message_body_flatten (soup_server_message_get_request_body (call->message));
  gsize size;
  const char *bytes = g_bytes_get_data (body, &size); /* libsoup ends it with a NUL */
  g_autofree char *text =
      size > 0 && g_utf8_validate_len (bytes, size, NULL) ? surrogates_replace (bytes) : NULL;
  g_autofree char *clean = NULL;
  JsonNode *node = NULL;

  store_run (call->api->store, &clean, NULL, "SELECT json(?)", "s", text);
  if (!clean || !(node = json_from_string (clean, NULL)))
    server_fail (error, SOUP_STATUS_BAD_REQUEST, "The request's body is not JSON in UTF-8.");
  return node;
}

static gboolean
get_page (const Call *call, GError **error)
{
  static const char *const types[][2] = {
    { ".html", "text/html; charset=utf-8" },
    { ".css", "text/css; charset=utf-8" },
    { ".js", "text/javascript; charset=utf-8" },
    { ".svg", "image/svg+xml" },
  };
  g_autofree char *path =
      g_strconcat ("/page/", *call->parts[1] ? call->parts[1] : "index.html", NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  for (gsize i = 0; bytes && i < G_N_ELEMENTS (types); i++) {
    if (g_str_has_suffix (path, types[i][0])) {
      reply_bytes (call->message, types[i][1], bytes);
      return TRUE;
    }
  }
  return server_fail (error, SOUP_STATUS_NOT_FOUND, "The page has no such file.");
}

/* The page's links are relative, so its address must end in a slash. */
static gboolean
add_slash (const Call *call, GError **error)
{
  g_autofree char *location = g_strconcat (call->api->store->token, "/", NULL);

  soup_server_message_set_status (call->message, SOUP_STATUS_FOUND, NULL);
  soup_message_headers_replace (
      soup_server_message_get_response_headers (call->message), "Location", location);
  return TRUE;
}

static gboolean
get_catalog (const Call *call, GError **error)
{
  const Api *api = call->api;
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  json_object_set_array_member (object, "elements", json_array_ref (api->elements));
  json_object_set_array_member (object, "presets", json_array_ref (api->presets));
  json_object_set_int_member (
      object, "upload_room", MIN (api->max_upload_bytes, upload_get_room (api->store)));
  return answer (call, SOUP_STATUS_OK, json_to_string (node, FALSE));
}

static gboolean
list_files (const Call *call, GError **error)
{
  return answer (call, SOUP_STATUS_OK, files_list (call->api->store, error));
}

static gboolean
put_file (const Call *call, GError **error)
{
  g_autofree char *name = g_uri_unescape_string (call->parts[1], NULL);

  return upload_begin (call->message, call->api->store, name, error);
}

static gboolean
download_file (const Call *call, GError **error)
{
  g_autofree char *name = files_get_name (call->api->store, call->id, error);
  g_autofree char *path = name ? store_get_upload_path (call->api->store, call->id, name) : NULL;

  return path && reply_file (call->message, path, name, error);
}

static gboolean
delete_file (const Call *call, GError **error)
{
  return files_delete (call->api->store, call->id, error) &&
      answer (call, SOUP_STATUS_OK, g_strdup ("{}"));
}

static void
on_still (GBytes *picture, const GError *error, gpointer data)
{
  g_autoptr (SoupServerMessage) message = data;

  if (g_object_get_data (G_OBJECT (message), "finished"))
    return;
  if (picture)
    reply_bytes (message, "image/jpeg", picture);
  else
    reply_error (message, error);
  soup_server_message_unpause (message);
}

static void
mark_finished (SoupServerMessage *message)
{
  g_object_set_data (G_OBJECT (message), "finished", message);
}

static gboolean
make_still (const Call *call, GError **error)
{
  g_autoptr (JsonNode) settings = read_json (call, error);
  Recipe *recipe = settings ? recipe_new (call->api->store, settings, error) : NULL;

  if (!recipe || !stills_request (call->api->stills, recipe, on_still, call->message, error))
    return FALSE;
  g_signal_connect (g_object_ref (call->message), "finished", G_CALLBACK (mark_finished), NULL);
  g_signal_connect (call->message, "disconnected", G_CALLBACK (mark_finished), NULL);
  soup_server_message_pause (call->message);
  return TRUE;
}

static const char *
get_query (const Call *call, const char *name)
{
  return call->query ? g_hash_table_lookup (call->query, name) : NULL;
}

/* Leaves *@number as it is if the query does not have it. */
static gboolean
read_number (const Call *call, const char *name, gint64 max, gint64 *number, GError **error)
{
  const char *text = get_query (call, name);

  return !text || g_ascii_string_to_signed (text, 10, 1, max, number, NULL) ||
      server_fail (error, SOUP_STATUS_BAD_REQUEST,
          "\"%s\" must be a whole number from 1 to %" G_GINT64_FORMAT ".", name, max);
}

static gboolean
list_jobs (const Call *call, GError **error)
{
  static const char *const states[] = { "queued", "running", "done", "failed", "cancelled", NULL };
  const char *state = get_query (call, "state");
  gint64 before = G_MAXINT64, limit = DEFAULT_PAGE;

  if (state && !g_strv_contains (states, state))
    return server_fail (error, SOUP_STATUS_BAD_REQUEST,
        "\"state\" must be queued, running, done, failed or cancelled.");
  return read_number (call, "before", G_MAXINT64, &before, error) &&
      read_number (call, "limit", MAX_PAGE, &limit, error) &&
      answer (call, SOUP_STATUS_OK, queue_list (call->api->queue, state, before, limit, error));
}

static gboolean
add_job (const Call *call, GError **error)
{
  g_autoptr (JsonNode) settings = read_json (call, error);

  return settings &&
      answer (call, SOUP_STATUS_CREATED, queue_add (call->api->queue, settings, error));
}

static gboolean
get_job (const Call *call, GError **error)
{
  return answer (call, SOUP_STATUS_OK, queue_get (call->api->queue, call->id, error));
}

static gboolean
cancel_job (const Call *call, GError **error)
{
  return queue_cancel (call->api->queue, call->id, error) && get_job (call, error);
}

static gboolean
retry_job (const Call *call, GError **error)
{
  return queue_retry (call->api->queue, call->id, error) && get_job (call, error);
}

static gboolean
delete_job (const Call *call, GError **error)
{
  return queue_delete (call->api->queue, call->id, error) &&
      answer (call, SOUP_STATUS_OK, g_strdup ("{}"));
}

/* Returns the path of @part in a finished job's folder. */
static char *
find_result (const Call *call, const char *part, char **video_name, GError **error)
{
  g_autofree char *folder = store_get_result_path (call->api->store, call->id);
  g_autofree char *name = store_get (call->api->store,
      "SELECT name FROM jobs JOIN files ON files.id = video WHERE jobs.id = ? AND state = 'done'",
      "finished job", call->id, error);

  if (!name)
    return NULL;
  if (video_name)
    *video_name = g_steal_pointer (&name);
  return g_build_filename (folder, part, NULL);
}

static gboolean
download_result (const Call *call, GError **error)
{
  g_autofree char *video = NULL, *path = find_result (call, QUEUE_VIDEO, &video, error);

  if (!path)
    return FALSE;

  int stem = (int) (strlen (video) - strlen (store_get_extension (video)));
  g_autofree char *name = g_strdup_printf ("%.*s-%" G_GINT64_FORMAT ".mp4", stem, video, call->id);
  return reply_file (call->message, path, name, error);
}

/* The transcoder puts each picture's time in its name. */
static gboolean
list_key_frames (const Call *call, GError **error)
{
  g_autofree char *folder = find_result (call, QUEUE_KEY_FRAMES, NULL, error);
  g_autoptr (GDir) listing = folder ? g_dir_open (folder, 0, error) : NULL;
  g_autoptr (GRegex) pattern =
      g_regex_new ("^\\w+-(\\d+)h(\\d+)m([\\d.]+)s\\.jpg$", G_REGEX_RAW, 0, NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  char *json = NULL;

  if (!listing)
    return FALSE;
  for (const char *name; (name = g_dir_read_name (listing));) {
    g_auto (GStrv) parts = g_regex_split (pattern, name, 0);
    char time[G_ASCII_DTOSTR_BUF_SIZE];

    if (g_strv_length (parts) < 4)
      continue;
    g_ascii_formatd (time, sizeof time, "%.3f",
        3600 * g_ascii_strtod (parts[1], NULL) + 60 * g_ascii_strtod (parts[2], NULL) +
            g_ascii_strtod (parts[3], NULL));
    g_string_append_printf (
        list, "%s{\"time\":%s,\"name\":\"%s\"}", list->len ? "," : "", time, name);
  }
  return store_run (call->api->store, &json, error,
             "SELECT json_group_array(json(value))"
             " FROM (SELECT value FROM json_each('[' || ? || ']') ORDER BY value ->> 'time')",
             "s", list->str) &&
      answer (call, SOUP_STATUS_OK, json);
}

static gboolean
download_key_frame (const Call *call, GError **error)
{
  g_autofree char *part = g_build_filename (QUEUE_KEY_FRAMES, call->parts[2], NULL);
  g_autofree char *path = find_result (call, part, NULL, error);
  g_autofree char *name = g_path_get_basename (part);

  return path && reply_file (call->message, path, name, error);
}

/* A PUT is handled before its body comes, and the others after. */
static const struct {
  const char *method, *pattern;
  Handler handler;
} routes[] = {
  { "GET", "", add_slash },
  { "GET", "/([\\w.-]*)", get_page },
  { "GET", "/api/catalog", get_catalog },
  { "GET", "/api/files", list_files },
  { "PUT", "/api/files/(.*)", put_file },
  { "GET", "/api/files/" ID, download_file },
  { "DELETE", "/api/files/" ID, delete_file },
  { "POST", "/api/still", make_still },
  { "GET", "/api/jobs", list_jobs },
  { "POST", "/api/jobs", add_job },
  { "GET", "/api/jobs/" ID, get_job },
  { "DELETE", "/api/jobs/" ID, delete_job },
  { "POST", "/api/jobs/" ID "/cancel", cancel_job },
  { "POST", "/api/jobs/" ID "/retry", retry_job },
  { "GET", "/api/jobs/" ID "/result", download_result },
  { "GET", "/api/jobs/" ID "/key-frames", list_key_frames },
  { "GET", "/api/jobs/" ID "/key-frames/((?:input/)?[\\w.-]+\\.jpg)", download_key_frame },
};

/* Admits the request, fills in the parts of @call, and returns its handler. */
static Handler
route (Call *call, const char *whole_path, GError **error)
{
  const Api *api = call->api;
  const char *path = guard_admit (call->message, whole_path, api->store->token, api->hosts, error);
  const char *method = soup_server_message_get_method (call->message);

  for (gsize i = 0; path && i < G_N_ELEMENTS (routes); i++) {
    if (!g_str_equal (routes[i].method, method == SOUP_METHOD_HEAD ? "GET" : method))
      continue;

    g_autofree char *pattern = g_strconcat ("\\A", routes[i].pattern, "\\z", NULL);
    g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr (GMatchInfo) match = NULL;
    if (g_regex_match (regex, path, 0, &match)) {
      call->parts = g_match_info_fetch_all (match);
      call->id = call->parts[1] ? g_ascii_strtoll (call->parts[1], NULL, 10) : 0;
      return routes[i].handler;
    }
  }
  if (path)
    server_fail (error, SOUP_STATUS_NOT_FOUND,
        "The API has no such method and path. man gst-cl-server lists them.");
  return NULL;
}

/* libsoup takes a chunked body that breaks off for a whole one, and lets a negative length through.
 */
static gboolean
check_length (SoupServerMessage *message, gint64 max, const char *advice, GError **error)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);
  gint64 length = soup_message_headers_get_content_length (headers);

  if (soup_message_headers_get_encoding (headers) == SOUP_ENCODING_CHUNKED || length < 0)
    return server_fail (error, SOUP_STATUS_LENGTH_REQUIRED, "A body needs a Content-Length.");
  return length <= max ||
      server_fail (error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
          "The body may have at most %" G_GINT64_FORMAT " bytes. %s", max, advice);
}

static void
on_headers (SoupServer *server, SoupServerMessage *message, const char *path, GHashTable *query,
    gpointer api)
{
  g_autoptr (GError) error = NULL;
  Call call = { api, message, query };
  Handler handler = route (&call, path, &error);

  if (handler == put_file) {
    if (check_length (
            message, call.api->max_upload_bytes, "The server's --max-upload sets that.", &error))
      put_file (&call, &error);
  } else if (handler && check_length (message, MAX_JSON_BYTES, "Send fewer settings.", &error)) {
    soup_message_body_set_accumulate (soup_server_message_get_request_body (message), TRUE);
  }
  if (error)
    reply_error (message, error);
  g_strfreev (call.parts);
}

static void
on_request (SoupServer *server, SoupServerMessage *message, const char *path, GHashTable *query,
    gpointer api)
{
  g_autoptr (GError) error = NULL;
  Call call = { api, message, query };
  Handler handler = route (&call, path, &error);

  if (handler && handler != put_file)
    handler (&call, &error);
  if (error)
    reply_error (message, error);
  g_strfreev (call.parts);
}

/* Here, since a request that libsoup itself refuses reaches no handler. */
static void
on_started (SoupServer *server, SoupServerMessage *message)
{
  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
}

void
api_attach (const Api *api, SoupServer *server)
{
  g_signal_connect (server, "request-started", G_CALLBACK (on_started), NULL);
  soup_server_add_early_handler (server, NULL, on_headers, (gpointer) api, NULL);
  soup_server_add_handler (server, NULL, on_request, (gpointer) api, NULL);
}
