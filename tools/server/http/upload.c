/* An upload is written to a scratch file, synced, tried by the transcoder if it is a video, and
 * only then kept. Whatever ends it earlier removes the scratch file. */
#include "upload.h"

#include "reply.h"
#include "tools/server/files.h"
#include "tools/server/transcoder.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MAX_UPLOADS 32
#define MAX_NAME_BYTES 255
/* A stream with no index is read through to find its length. */
#define PROBE_TIMEOUT_S 3600
/* libsoup reads for as long as there is data, so other requests get a turn after this much. */
#define TURN_BYTES (1 << 20)

/* The request has a reference until it is finished, and so has the work after its last byte. */
typedef struct {
  /* NULL once it is finished. Owned, since a server that stops drops it before it says so. */
  SoupServerMessage *message;
  Store *store;
  char *name, *path;
  int fd;
  gint64 size;
  GError *error;
} Upload;

static guint n_uploads;

static void
discard (Upload *self)
{
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
  store_remove (self->path, NULL);
}

static void
clear (gpointer data)
{
  Upload *self = data;

  discard (self);
  g_clear_error (&self->error);
  g_free (self->name);
  g_free (self->path);
  n_uploads--;
}

/* A client that has sent everything and gone still gets its file kept. */
static void
conclude (Upload *self, const char *facts)
{
  g_autofree char *json = self->error
      ? NULL
      : files_add (self->store, self->path, self->name, self->size, facts, &self->error);

  discard (self);
  if (self->message) {
    if (json)
      reply_json (self->message, SOUP_STATUS_CREATED, g_steal_pointer (&json));
    else
      reply_error (self->message, self->error);
    soup_server_message_unpause (self->message);
  }
  g_rc_box_release_full (self, clear);
}

static void
on_probed (const char *report, const char *problem, gpointer data)
{
  Upload *self = data;
  g_autofree char *extensions = files_list_extensions ();

  if (problem)
    server_fail (&self->error, SOUP_STATUS_UNPROCESSABLE_ENTITY,
        "%s\nIt was read as a video. A colour table, a picture or subtitles must be one of %s.",
        problem, extensions);
  conclude (self, report);
}

static void
on_synced (GObject *source, GAsyncResult *result, gpointer data)
{
  static const TranscoderFuncs funcs = { NULL, on_probed };
  Upload *self = data;
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  if (self->error || !g_str_equal (files_get_kind (self->name), "video")) {
    conclude (self, NULL);
    return;
  }
  /* Whether damage matters is for each job to say. */
  g_strv_builder_add_many (words, "--probe", "--salvage", self->path, NULL);
  transcoder_start (NULL, words, PROBE_TIMEOUT_S, &funcs, self);
}

static void
sync_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Upload *self = data;

  if (!self->error && fsync (self->fd) != 0)
    server_fail_errno (&self->error, "Cannot store %s", self->name);
  g_task_return_boolean (task, TRUE);
}

static void
on_body (SoupServerMessage *message, Upload *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_synced, g_rc_box_acquire (self));
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);

  if (!self->error &&
      (self->size == 0 || self->size < soup_message_headers_get_content_length (headers)))
    server_fail (&self->error, SOUP_STATUS_BAD_REQUEST, "%s is empty or cut short.", self->name);
  soup_server_message_pause (message);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, sync_in_thread);
}

static gboolean
write_all (const Upload *self, const guint8 *bytes, gsize size, GError **error)
{
  for (gsize done = 0; done < size;) {
    ssize_t count = write (self->fd, bytes + done, size - done);

    if (count < 0)
      return server_fail_errno (error, "Cannot store %s", self->name);
    done += count;
  }
  return TRUE;
}

/* After a failure the rest is read and dropped, since a browser reads no answer before its end. */
static void
on_chunk (SoupServerMessage *message, GBytes *chunk, Upload *self)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (chunk, &size);
  gint64 turn = self->size / TURN_BYTES;

  self->size += (gint64) size;
  if (!self->error && !write_all (self, bytes, size, &self->error))
    discard (self);
  if (self->size / TURN_BYTES != turn) {
    soup_server_message_pause (message);
    soup_server_message_unpause (message);
  }
}

static void
on_finished (SoupServerMessage *message, Upload *self)
{
  g_signal_handlers_disconnect_by_data (message, self);
  g_clear_object (&self->message);
  g_rc_box_release_full (self, clear);
}

gint64
upload_get_room (const Store *store)
{
  struct statvfs disk;

  return statvfs (store->folder, &disk) == 0 && disk.f_blocks > 0
      ? (gint64) (disk.f_bavail * disk.f_frsize)
      : G_MAXINT64;
}

static gboolean
check_name (const char *name, GError **error)
{
  return (name && strlen (name) <= MAX_NAME_BYTES && g_utf8_validate (name, -1, NULL) &&
             g_regex_match_simple ("\\A[^/\\p{Cc}]+\\z", name, 0, 0)) ||
      server_fail (error, SOUP_STATUS_BAD_REQUEST,
          "The name must have 1 to %d bytes of UTF-8, with no slash and no control character.",
          MAX_NAME_BYTES);
}

gboolean
upload_begin (SoupServerMessage *message, Store *store, const char *name, GError **error)
{
  gint64 size =
      soup_message_headers_get_content_length (soup_server_message_get_request_headers (message));

  if (!check_name (name, error) || !files_check_room (store, error))
    return FALSE;
  if (size > upload_get_room (store))
    return server_fail (error, SOUP_STATUS_INSUFFICIENT_STORAGE,
        "The server's disk has no room for %s. Delete some files or jobs.", name);
  if (n_uploads >= MAX_UPLOADS)
    return server_fail (error, SOUP_STATUS_SERVICE_UNAVAILABLE,
        "%d uploads are under way already. Send it again when one is done.", MAX_UPLOADS);

  g_autofree char *path = store_new_scratch_path (store, store_get_extension (name));
  int fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return server_fail_errno (error, "Cannot store %s", name);

  Upload *self = g_rc_box_new (Upload);
  *self = (Upload){ g_object_ref (message), store, g_strdup (name), g_steal_pointer (&path), fd };
  n_uploads++;
  g_signal_connect (message, "got-chunk", G_CALLBACK (on_chunk), self);
  g_signal_connect (message, "got-body", G_CALLBACK (on_body), self);
  g_signal_connect (message, "finished", G_CALLBACK (on_finished), self);
  g_signal_connect (message, "disconnected", G_CALLBACK (on_finished), self);
  return TRUE;
}
