/* One gst-cl-transcode process, with its launcher. */
#include "transcoder.h"

#include "failure.h"
#include "surrogates.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The transcoder ends within 3 s of a signal, and a launcher needs some more. */
#define GRACE_S 10
#define MAX_COMPLAINT 2000

struct Transcoder {
  const TranscoderFuncs *funcs;
  gpointer user_data;
  GSubprocess *process;
  pid_t group;
  GCancellable *reading;
  guint pending; /* of the process and its two pipes */
  guint timer;
  gboolean is_stopping;
  char *report, *problem;
  GString *complaint; /* the end of what it printed that is not JSON */
};

static GSList *running;

const char *
transcoder_find (GError **error)
{
  /* The second is where it lies in a build folder. */
  static const char *const places[] = { "../gst-cl-transcode", "../../transcode/gst-cl-transcode" };
  static char *found;
  g_autofree char *self = found ? NULL : g_file_read_link ("/proc/self/exe", NULL);

  for (gsize i = 0; self && !found && i < G_N_ELEMENTS (places); i++) {
    g_autofree char *path = g_canonicalize_filename (places[i], self);

    if (g_file_test (path, G_FILE_TEST_IS_EXECUTABLE))
      found = g_steal_pointer (&path);
  }
  if (!found)
    server_fail (error, 0, "gst-cl-transcode is not beside this program. Install it there.");
  return found;
}

static char *
explain_exit (const Transcoder *self)
{
  g_autofree char *complaint = g_strstrip (g_utf8_make_valid (self->complaint->str, -1));

  if (g_subprocess_get_if_signaled (self->process))
    return g_strdup_printf ("The transcoder was ended by a signal (%s). %s",
        g_strsignal (g_subprocess_get_term_sig (self->process)), complaint);
  return *complaint ? g_steal_pointer (&complaint)
                    : g_strdup_printf ("The transcoder gave no report, and the exit status %d.",
                          g_subprocess_get_exit_status (self->process));
}

static void
end_one_part (gpointer data)
{
  Transcoder *self = data;

  if (--self->pending > 0)
    return;
  if (!self->report && !self->problem)
    self->problem = g_strchomp (explain_exit (self));
  running = g_slist_remove (running, self);
  g_clear_handle_id (&self->timer, g_source_remove);
  self->funcs->on_end (self->problem ? NULL : self->report, self->problem, self->user_data);
  g_clear_object (&self->process);
  g_object_unref (self->reading);
  g_string_free (self->complaint, TRUE);
  g_free (self->report);
  g_free (self->problem);
  g_free (self);
}

static void
take_line (Transcoder *self, const char *raw)
{
  g_autofree char *line = surrogates_replace (raw);
  g_autoptr (JsonNode) node = *line == '{' ? json_from_string (line, NULL) : NULL;
  JsonObject *object = node ? json_node_get_object (node) : NULL;

  if (!object) {
    g_string_append_printf (self->complaint, "%s\n",
        line + (g_str_has_prefix (line, "gst-cl-transcode: ") ? strlen ("gst-cl-transcode: ") : 0));
    if (self->complaint->len > MAX_COMPLAINT)
      g_string_erase (self->complaint, 0, (gssize) self->complaint->len - MAX_COMPLAINT);
  } else if (json_object_has_member (object, "event")) {
    if (self->funcs->on_event)
      self->funcs->on_event (line, self->user_data);
  } else if (json_object_get_boolean_member_with_default (object, "ok", FALSE)) {
    self->report = self->report ? self->report : g_strdup (line);
  } else if (!self->problem) {
    self->problem = g_strdup (json_object_get_string_member_with_default (object, "error", NULL));
  }
}

static void
on_line (GObject *stream, GAsyncResult *result, gpointer data)
{
  Transcoder *self = data;
  GDataInputStream *lines = G_DATA_INPUT_STREAM (stream);
  g_autofree char *line = g_data_input_stream_read_line_finish (lines, result, NULL, NULL);

  if (!line) {
    end_one_part (self);
    return;
  }
  take_line (self, line);
  g_data_input_stream_read_line_async (lines, G_PRIORITY_DEFAULT, self->reading, on_line, self);
}

static void
read_lines (Transcoder *self, GInputStream *pipe)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (pipe);

  g_data_input_stream_read_line_async (lines, G_PRIORITY_DEFAULT, self->reading, on_line, self);
}

static void
on_grace_over (gpointer data)
{
  Transcoder *self = data;

  self->timer = 0;
  kill (-self->group, SIGKILL);
  g_cancellable_cancel (self->reading);
}

static void
begin_grace (Transcoder *self)
{
  if (self->is_stopping)
    return;
  self->is_stopping = TRUE;
  g_clear_handle_id (&self->timer, g_source_remove);
  self->timer = g_timeout_add_once (GRACE_S * 1000, on_grace_over, self);
}

/* Something that the launcher left behind may keep the pipes open. */
static void
on_exited (GObject *process, GAsyncResult *result, gpointer self)
{
  begin_grace (self);
  end_one_part (self);
}

void
transcoder_stop (Transcoder *self)
{
  if (!self->process || self->is_stopping)
    return;
  kill (-self->group, SIGTERM);
  begin_grace (self);
}

static void
on_timeout (gpointer data)
{
  Transcoder *self = data;

  self->timer = 0;
  g_free (self->problem);
  self->problem = g_strdup ("The transcoder took too long, and was stopped.");
  transcoder_stop (self);
}

/* A session of its own keeps the terminal's Ctrl+C from failing the job before the server stops. */
static void
prepare_child (gpointer server)
{
  setsid ();
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  if (getppid () != GPOINTER_TO_INT (server))
    _exit (EXIT_FAILURE);
}

static GSubprocess *
spawn (char **launcher, GStrvBuilder *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) rest = g_strv_builder_end (arguments);
  g_autoptr (GSubprocessLauncher) spawner =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);

  if (launcher)
    g_strv_builder_addv (words, (const char **) launcher);
  g_strv_builder_add (words, transcoder_find (NULL));
  g_strv_builder_addv (words, (const char **) rest);

  g_auto (GStrv) argv = g_strv_builder_end (words);
  g_subprocess_launcher_set_child_setup (spawner, prepare_child, GINT_TO_POINTER (getpid ()), NULL);
  return g_subprocess_launcher_spawnv (spawner, (const char *const *) argv, error);
}

Transcoder *
transcoder_start (char **launcher, GStrvBuilder *arguments, guint timeout_s,
    const TranscoderFuncs *funcs, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  Transcoder *self = g_new (Transcoder, 1);

  *self = (Transcoder){ funcs, user_data, spawn (launcher, arguments, &error),
    .reading = g_cancellable_new (), .pending = 1, .complaint = g_string_new (NULL) };
  running = g_slist_prepend (running, self);
  if (!self->process) {
    self->problem = g_utf8_make_valid (error->message, -1);
    g_idle_add_once (end_one_part, self);
    return self;
  }

  /* A process that has ended already has no identifier, and nothing to stop. */
  const char *pid = g_subprocess_get_identifier (self->process);
  self->group = pid ? (pid_t) g_ascii_strtoll (pid, NULL, 10) : G_MAXINT;
  self->pending = 3;
  read_lines (self, g_subprocess_get_stdout_pipe (self->process));
  read_lines (self, g_subprocess_get_stderr_pipe (self->process));
  g_subprocess_wait_async (self->process, NULL, on_exited, self);
  if (timeout_s > 0)
    self->timer = g_timeout_add_once (timeout_s * 1000, on_timeout, self);
  return self;
}

void
transcoder_stop_all (void)
{
  while (running) {
    for (const GSList *item = running; item; item = item->next)
      transcoder_stop (item->data);
    g_main_context_iteration (NULL, TRUE);
  }
}
