/* Makes stills. Reaching a frame can take seconds of decoding, and a slider asks for the same one
 * again and again, so it is first copied uncompressed into a tiny video of its own. */
#include "stills.h"

#include "transcoder.h"

#define MAX_WAITING 16
#define TIMEOUT_S 300
/* The short span has a frame at the usual rates. In the long one, the transcoder finds one at any,
 * unless the picture begins later than the sound. */
#define SHORT_SPAN_S 0.043
#define LONG_SPAN_S 0.26

typedef struct {
  Recipe *recipe;
  StillFunc func;
  gpointer user_data;
  double span; /* of its excerpt */
} Request;

struct Stills {
  Store *store;
  const char *device;
  GQueue requests;         /* the first is being made */
  char *excerpt, *picture; /* paths */
  char *tried;             /* what describe_excerpt () gave for the last one, or NULL */
  gboolean has_excerpt;    /* or else that frame is read from the video itself */
};

static void advance (Stills *self);

static void
on_picture (const char *report, const char *problem, gpointer data)
{
  Stills *self = data;
  g_autofree Request *request = g_queue_pop_head (&self->requests);
  g_autoptr (GFile) file = g_file_new_for_path (self->picture);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) picture = report ? g_file_load_bytes (file, NULL, NULL, &error) : NULL;
  g_autofree char *reason = problem ? recipe_reword (self->store, problem) : NULL;

  if (reason)
    server_fail (&error, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%s", reason);
  store_remove (self->picture, NULL);
  request->func (picture, error, request->user_data);
  recipe_free (request->recipe);
  advance (self);
}

/* All that decides what an excerpt holds. */
static char *
describe_excerpt (const Recipe *recipe)
{
  g_autofree char *options = g_strjoinv (" ", recipe->input_options);

  return g_strdup_printf ("%" G_GINT64_FORMAT " %.6f %s", recipe->video, recipe->start, options);
}

/* An excerpt only saves time, so its failure is not the still's. */
static void
on_excerpt (const char *report, const char *problem, gpointer data)
{
  Stills *self = data;
  Request *request = g_queue_peek_head (&self->requests);

  self->has_excerpt = !problem;
  if (!problem || request->span == LONG_SPAN_S)
    self->tried = describe_excerpt (request->recipe);
  request->span = LONG_SPAN_S;
  advance (self);
}

static void
add_time (GStrvBuilder *words, const char *option, double seconds)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_strv_builder_add_many (
      words, option, g_ascii_formatd (text, sizeof text, "%.6f", seconds), NULL);
}

static void
advance (Stills *self)
{
  static const TranscoderFuncs for_excerpt = { NULL, on_excerpt },
                               for_picture = { NULL, on_picture };
  const Request *request = g_queue_peek_head (&self->requests);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  if (!request)
    return;

  const Recipe *recipe = request->recipe;
  g_autofree char *wanted = describe_excerpt (recipe);
  /* Subtitles need the video's own times. */
  gboolean takes_excerpt = !recipe->has_subtitles;

  g_strv_builder_add_many (words, "--json", "--overwrite", "--device", self->device, NULL);
  g_strv_builder_addv (words, (const char **) recipe->input_options);
  if (takes_excerpt && g_strcmp0 (wanted, self->tried) != 0) {
    g_clear_pointer (&self->tried, g_free);
    add_time (words, "--start", recipe->start);
    add_time (words, "--end", recipe->start + request->span);
    g_strv_builder_add_many (words, "--encoder", "rawvideo", recipe->input, self->excerpt, NULL);
    transcoder_start (NULL, words, TIMEOUT_S, &for_excerpt, self);
    return;
  }
  takes_excerpt &= self->has_excerpt;
  if (!takes_excerpt)
    add_time (words, "--start", recipe->start);
  g_strv_builder_addv (words, (const char **) recipe->picture_options);
  g_strv_builder_add_many (
      words, takes_excerpt ? self->excerpt : recipe->input, self->picture, NULL);
  transcoder_start (NULL, words, TIMEOUT_S, &for_picture, self);
}

gboolean
stills_request (Stills *self, Recipe *recipe, StillFunc func, gpointer user_data, GError **error)
{
  if (self->requests.length >= MAX_WAITING) {
    recipe_free (recipe);
    return server_fail (error, SOUP_STATUS_SERVICE_UNAVAILABLE,
        "%d stills are waiting already. Ask again when they are done.", MAX_WAITING);
  }
  g_queue_push_tail (&self->requests,
      g_memdup2 (&(Request){ recipe, func, user_data, SHORT_SPAN_S }, sizeof (Request)));
  if (self->requests.length == 1)
    advance (self);
  return TRUE;
}

Stills *
stills_new (Store *store, const char *device)
{
  return g_memdup2 (&(Stills){ store, device, G_QUEUE_INIT, store_new_scratch_path (store, ".mkv"),
                        store_new_scratch_path (store, ".jpg") },
      sizeof (Stills));
}

void
stills_free (Stills *self)
{
  store_remove (self->excerpt, NULL);
  g_free (self->excerpt);
  g_free (self->picture);
  g_free (self->tried);
  g_free (self);
}
