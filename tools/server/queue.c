/* Runs the jobs. On disk a job stays "queued" until it has ended, so a crash needs no recovery.
 * What holds only while this server lives is in a table in memory, which the view `shown` lays over
 * the stored one. */
#include "queue.h"

#include "recipe.h"
#include "transcoder.h"
#include "workers.h"

#define MAX_QUEUED 100000

#define AS_JSON                                                                              \
  "json_object('id', id, 'name', name, 'state', state, 'settings', json(settings),"          \
  " 'device', device, 'progress', iif(state = 'done', 1, event ->> 'fraction'),"             \
  " 'fps', event ->> 'fps', 'seconds_left', event ->> 'seconds_left', 'notes', json(notes)," \
  " 'error', error, 'result', json(result), 'created', created)"

static const char *const setup[] = {
  "CREATE TEMP TABLE live (id INTEGER PRIMARY KEY, state, device, error, event,"
  " notes DEFAULT '[]')",
  "CREATE TEMP VIEW shown AS SELECT jobs.id, name, settings, result, jobs.created, event,"
  " coalesce(live.state, jobs.state) AS state, coalesce(live.device, jobs.device) AS device,"
  " coalesce(live.error, jobs.error) AS error, coalesce(live.notes, jobs.notes) AS notes"
  " FROM jobs JOIN files ON files.id = video LEFT JOIN live ON live.id = jobs.id",
};

struct Queue {
  Store *store;
  GPtrArray *workers;
  GPtrArray *runs;
  guint max_running;
  gboolean is_open;
};

/* It keeps its worker busy until the process has ended. */
typedef struct {
  Queue *queue;
  gint64 id; /* 0 once the job is cancelled or deleted */
  Worker *worker;
  char *folder;
  Transcoder *transcoder;
} Run;

static void advance (Queue *self);

static gboolean
forget_live (Queue *self, gint64 id, GError **error)
{
  return store_run (self->store, NULL, error, "DELETE FROM live WHERE id = ?", "i", id);
}

/* If the disk does not take the new state, it holds in memory, so that the job does not run again
 * and again. */
static void
end_without_result (Queue *self, gint64 id, const char *state, const char *problem)
{
  if (store_run (self->store, NULL, NULL,
          "UPDATE jobs SET state = ?2, error = ?3,"
          " (device, notes) = (SELECT device, notes FROM shown WHERE id = ?1) WHERE id = ?1",
          "iss", id, state, problem))
    forget_live (self, id, NULL);
  else
    store_run (self->store, NULL, NULL, "REPLACE INTO live (id, state, error) VALUES (?, ?, ?)",
        "iss", id, state, problem);
}

static gboolean
keep_result (const Run *run, const char *report, GError **error)
{
  Store *store = run->queue->store;
  g_autofree char *folder = store_get_result_path (store, run->id);
  g_autofree char *video = g_build_filename (run->folder, QUEUE_VIDEO, NULL);

  if (!g_file_test (video, G_FILE_TEST_IS_REGULAR))
    return server_fail (error, 0,
        "The job ended well, but %s is not there. Share that folder with every machine.", video);
  /* A crash just before the update leaves a folder from an earlier run. */
  if (store_remove (folder, error) && store_move (run->folder, folder, error) &&
      store_run (store, NULL, error,
          "UPDATE jobs SET state = 'done', notes = (SELECT notes FROM shown WHERE id = ?1),"
          " device = coalesce(?3, ?2 ->> 'device', ?4),"
          " result = json_object('width', ?2 ->> 'width', 'height', ?2 ->> 'height',"
          "  'codec', ?2 ->> 'codec', 'frames', ?2 ->> 'frames', 'duration', ?2 ->> 'duration',"
          "  'speed', ?2 ->> 'speed', 'elapsed', ?2 ->> 'elapsed') WHERE id = ?1",
          "isss", run->id, report, run->worker->launcher ? NULL : run->worker->name,
          run->worker->name))
    return forget_live (run->queue, run->id, error);
  store_remove (folder, NULL);
  return FALSE;
}

static void
on_event (const char *line, gpointer data)
{
  const Run *run = data;
  g_autoptr (JsonNode) event = json_from_string (line, NULL);
  const char *note =
      json_object_get_string_member_with_default (json_node_get_object (event), "note", NULL);
  g_autofree char *reworded = note ? recipe_reword (run->queue->store, note) : NULL;

  store_run (run->queue->store, NULL, NULL,
      "UPDATE live SET event = iif(?2 ->> 'event' = 'progress', ?2, event),"
      " notes = iif(?3 IS NULL, notes, json_insert(notes, '$[#]', ?3)) WHERE id = ?1",
      "iss", run->id, line, reworded);
}

static void
on_end (const char *report, const char *problem, gpointer data)
{
  Run *run = data;
  Queue *self = run->queue;
  g_autoptr (GError) error = NULL;
  g_autofree char *reason = problem ? recipe_reword (self->store, problem) : NULL;

  if (run->id && report && !keep_result (run, report, &error))
    reason = g_strdup (error->message);
  /* First, since a full disk may be the problem. */
  store_remove (run->folder, NULL);
  if (run->id && reason && self->is_open)
    end_without_result (self, run->id, "failed", reason);
  run->worker->jobs--;
  g_ptr_array_remove (self->runs, run);
  g_free (run->folder);
  g_free (run);
  advance (self);
}

/* The settings are checked again, since the elements may have changed since they were queued. */
static gboolean
start (Queue *self, gint64 id, GError **error)
{
  static const TranscoderFuncs funcs = { on_event, on_end };
  g_autofree char *text =
      store_get (self->store, "SELECT settings FROM jobs WHERE id = ?", "job", id, error);
  g_autoptr (JsonNode) settings = text ? json_from_string (text, error) : NULL;
  g_autoptr (Recipe) recipe = settings ? recipe_new (self->store, settings, error) : NULL;
  Worker *worker = workers_choose (self->workers);

  if (!recipe ||
      !store_run (self->store, NULL, error,
          "INSERT INTO live (id, state, device) VALUES (?, 'running', ?)", "is", id, worker->name))
    return FALSE;

  Run *run = g_new (Run, 1);
  *run = (Run){ self, id, worker, store_new_scratch_path (self->store, "") };

  g_autofree char *output = g_build_filename (run->folder, QUEUE_VIDEO, NULL);
  g_autofree char *key_frames = g_build_filename (run->folder, QUEUE_KEY_FRAMES, NULL);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_strv_builder_addv (words, (const char **) recipe->input_options);
  g_strv_builder_addv (words, (const char **) recipe->picture_options);
  g_strv_builder_addv (words, (const char **) recipe->video_options);
  g_strv_builder_add_many (words, "--progress", "json", "--device", worker->device, "--thumbnails",
      key_frames, recipe->input, output, NULL);
  run->transcoder = transcoder_start (worker->launcher, words, 0, &funcs, run);
  worker->jobs++;
  g_ptr_array_add (self->runs, run);
  return TRUE;
}

static void
advance (Queue *self)
{
  while (self->is_open && self->runs->len < self->max_running) {
    g_autoptr (GError) error = NULL;
    g_autofree char *next = NULL;

    if (!store_run (self->store, &next, &error,
            "SELECT id FROM jobs WHERE state = 'queued' AND id NOT IN (SELECT id FROM live)"
            " ORDER BY id LIMIT 1",
            ""))
      g_printerr ("gst-cl-server: %s\n", error->message);
    if (!next)
      return;

    gint64 id = g_ascii_strtoll (next, NULL, 10);
    if (!start (self, id, &error))
      end_without_result (self, id, "failed", error ? error->message : "It has no settings.");
  }
}

static void
abandon_run (Queue *self, gint64 id)
{
  for (guint i = 0; i < self->runs->len; i++) {
    Run *run = self->runs->pdata[i];

    if (run->id == id) {
      run->id = 0;
      transcoder_stop (run->transcoder);
    }
  }
}

static gboolean
check_room (Queue *self, GError **error)
{
  g_autofree char *last = NULL;

  return store_run (self->store, &last, error,
             "SELECT id FROM jobs WHERE state = 'queued' LIMIT 1 OFFSET ? - 1", "i",
             (gint64) MAX_QUEUED) &&
      (!last ||
          server_fail (error, SOUP_STATUS_CONFLICT,
              "The queue holds at most %d jobs. Wait, or cancel some.", MAX_QUEUED));
}

static gboolean
check_state (
    Queue *self, gint64 id, const char *one, const char *other, const char *verb, GError **error)
{
  g_autofree char *state =
      store_get (self->store, "SELECT state FROM shown WHERE id = ?", "job", id, error);

  return state &&
      (g_str_equal (state, one) || g_str_equal (state, other) ||
          server_fail (error, SOUP_STATUS_CONFLICT,
              "The job's state is \"%s\". Only a %s or %s one can be %s.", state, one, other,
              verb));
}

char *
queue_add (Queue *self, JsonNode *settings, GError **error)
{
  g_autoptr (Recipe) recipe = recipe_new (self->store, settings, error);
  g_autofree char *text = json_to_string (settings, FALSE);

  if (!recipe || !check_room (self, error) ||
      !store_run (self->store, NULL, error,
          "INSERT INTO jobs (video, settings) VALUES (?, json(?))", "is", recipe->video, text))
    return NULL;

  gint64 id = sqlite3_last_insert_rowid (self->store->database);
  advance (self);
  return queue_get (self, id, error);
}

char *
queue_get (Queue *self, gint64 id, GError **error)
{
  return store_get (self->store, "SELECT " AS_JSON " FROM shown WHERE id = ?", "job", id, error);
}

char *
queue_list (Queue *self, const char *state, gint64 before, gint64 limit, GError **error)
{
  char *list = NULL;

  store_run (self->store, &list, error,
      "SELECT json_group_array(" AS_JSON ") FROM (SELECT * FROM shown"
      " WHERE id < ?2 AND (?1 IS NULL OR state = ?1) ORDER BY id DESC LIMIT ?3)",
      "sii", state, before, limit);
  return list;
}

gboolean
queue_cancel (Queue *self, gint64 id, GError **error)
{
  if (!check_state (self, id, "queued", "running", "cancelled", error))
    return FALSE;
  abandon_run (self, id);
  end_without_result (self, id, "cancelled", NULL);
  return TRUE;
}

gboolean
queue_retry (Queue *self, gint64 id, GError **error)
{
  if (!check_state (self, id, "failed", "cancelled", "retried", error) ||
      !check_room (self, error) ||
      !store_run (self->store, NULL, error,
          "UPDATE jobs SET state = 'queued', device = NULL, error = NULL, notes = '[]'"
          " WHERE id = ?",
          "i", id) ||
      !forget_live (self, id, error))
    return FALSE;
  advance (self);
  return TRUE;
}

/* The files go first, since on a full disk the database needs their room. */
gboolean
queue_delete (Queue *self, gint64 id, GError **error)
{
  g_autofree char *job = queue_get (self, id, error);
  g_autofree char *folder = store_get_result_path (self->store, id);

  if (!job || !store_remove (folder, error) ||
      !store_run (self->store, NULL, error, "DELETE FROM jobs WHERE id = ?", "i", id))
    return FALSE;
  abandon_run (self, id);
  return forget_live (self, id, error);
}

Queue *
queue_new (Store *store, GPtrArray *workers, guint max_running, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (setup); i++) {
    if (!store_run (store, NULL, error, setup[i], ""))
      return NULL;
  }
  return g_memdup2 (&(Queue){ store, workers, g_ptr_array_new (), max_running }, sizeof (Queue));
}

void
queue_open (Queue *self)
{
  self->is_open = TRUE;
  advance (self);
}

void
queue_close (Queue *self)
{
  self->is_open = FALSE;
}

void
queue_free (Queue *self)
{
  g_ptr_array_unref (self->runs);
  g_free (self);
}
