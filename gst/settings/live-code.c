/* A user's code that can be edited while it runs. */
#include "live-code.h"

#include "gst/memory/debug.h"
#include "pending.h"
#include "gst/parse/text.h"

#include <math.h>
#include <glib/gstdio.h>
#include <string.h>

/* The file is read again rather than monitored: that also sees a rename over it, a changed link and
 * a network share, and needs no main loop. A change counts once two reads agree, because editors
 * empty or remove a file before they write it. */
enum { POLL_US = 100000, SETTLE_US = 50000 };

/* Counted and immutable. */
typedef struct {
  const GstCLLanguage *language;
  gpointer code;
  GArray *parameters;
} Version;

struct _GstCLCodeSnapshot {
  Version *version;
  GstCLCodeInputs inputs;
  GstCLPrebuild *prebuild; /* of the next version, or NULL */
};

struct _GstCLLive {
  const GstCLLanguage *language;
  gpointer settings;
  GstElement *element;

  /* For the streaming thread. */
  GThreadPool *worker;
  guint frames;
  GstClockTime first_timestamp;
  gint64 next_poll_us;

  /* For the worker, once there is a version: the fingerprint of the text last tried. */
  char *seen;

  GMutex lock;
  Version *current, *next;
  GstCLPrebuild *prebuild;
  GError *warning;
  gboolean prefers_file; /* `location` was set after `source` */
  gboolean changed;      /* a property has, since the last job began */
  gboolean busy, stopping;
};

/* What a version is made from. */
typedef struct {
  gpointer settings;
  gboolean from_file, changed;
} Job;

static void
version_clear (gpointer data)
{
  Version *version = data;

  if (version->code)
    g_atomic_rc_box_release_full (version->code, version->language->clear_code);
  g_array_unref (version->parameters);
}

static void
version_unref (Version *version)
{
  g_atomic_rc_box_release_full (version, version_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Version, version_unref)

GstCLLive *
gst_cl_live_new (GstElement *element, const GstCLLanguage *language, gpointer settings)
{
  GstCLLive *live = g_new (GstCLLive, 1);

  *live = (GstCLLive){ language, settings, element, .first_timestamp = GST_CLOCK_TIME_NONE };
  g_mutex_init (&live->lock);
  return live;
}

static char *
get_params (GstCLLive *live)
{
  char *params;

  GST_OBJECT_LOCK (live->element);
  params = g_strdup (((GstCLLiveSettings *) live->settings)->params);
  GST_OBJECT_UNLOCK (live->element);
  return params;
}

static void
declare (GstCLLive *live, const Version *version)
{
  g_autofree char *params = get_params (live);

  gst_cl_parameters_declare (live->element, version->parameters, params);
}

static Job *
job_new (GstCLLive *live)
{
  Job *job = g_new (Job, 1);
  const GstCLLiveSettings *settings;

  g_mutex_lock (&live->lock);
  *job = (Job){ NULL, live->prefers_file, live->changed };
  live->changed = FALSE;
  g_mutex_unlock (&live->lock);
  GST_OBJECT_LOCK (live->element);
  settings = job->settings = gst_cl_settings_copy (
      live->language->properties, live->settings, live->language->settings_size);
  GST_OBJECT_UNLOCK (live->element);
  job->from_file = settings->location && (job->from_file || !settings->source);
  return job;
}

static void
job_free (GstCLLive *live, Job *job)
{
  gst_cl_settings_free (live->language->properties, job->settings);
  g_free (job);
}

static char *
load (const GstCLLive *live, const Job *job, GError **error)
{
  const GstCLLiveSettings *settings = job->settings;
  gsize max_data_bytes = live->language->max_data_bytes;

  if (max_data_bytes)
    return job->from_file ? gst_cl_text_load_up_to (settings->location, max_data_bytes, error)
                          : g_strdup ("");
  if (job->from_file)
    return gst_cl_text_load (settings->location, error);
  if (settings->source)
    return gst_cl_text_decode ("source", settings->source, strlen (settings->source), error);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "There is no code. Set `source` or `location`.");
  return NULL;
}

/* Returns what changes whenever the text does, or NULL if that is unreadable. It is the text
 * itself, unless the file is too long to read ten times a second. */
static char *
take_fingerprint (const GstCLLive *live, const Job *job)
{
  const GstCLLiveSettings *settings = job->settings;
  GStatBuf file;

  if (!job->from_file || g_stat (settings->location, &file) != 0 ||
      file.st_size <= GST_CL_MAX_TEXT_BYTES)
    return load (live, job, NULL);
  return g_strdup_printf ("%ju %jd %jd.%ld", (uintmax_t) file.st_ino, (intmax_t) file.st_size,
      (intmax_t) file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

static Version *
compile (GstCLLive *live, const Job *job, const char *text, GError **error)
{
  const GstCLLiveSettings *settings = job->settings;
  g_autofree char *origin =
      job->from_file ? g_filename_display_name (settings->location) : g_strdup ("source");
  g_autoptr (Version) version = g_atomic_rc_box_new0 (Version);

  version->language = live->language;
  version->parameters = gst_cl_parameter_list_new ();
  version->code = live->language->compile (origin, text, settings, version->parameters, error);
  return version->code ? g_steal_pointer (&version) : NULL;
}

/* Compiles on this thread, and declares the parameters. */
static Version *
compile_now (GstCLLive *live, char **fingerprint, GError **error)
{
  Job *job = job_new (live);
  g_autofree char *text = NULL;
  Version *version;

  *fingerprint = take_fingerprint (live, job);
  text = load (live, job, error);
  version = text ? compile (live, job, text, error) : NULL;
  job_free (live, job);
  if (version)
    declare (live, version);
  return version;
}

static void
describe (gconstpointer data, OclChain *chain)
{
  const GstCLCodeSnapshot *snapshot = data;

  snapshot->version->language->describe (snapshot->version->code, &snapshot->inputs, chain);
}

static gboolean
prebuild_version (GstCLLive *live, const Job *job, Version *version, GError **error)
{
  g_autoptr (GstCLPrebuild) prebuild = gst_cl_prebuild_new ();
  g_autofree double *values =
      gst_cl_parameters_read (live->element, version->parameters, GST_CLOCK_TIME_NONE);
  gboolean good;

  g_mutex_lock (&live->lock);
  live->prebuild = prebuild;
  if (live->stopping)
    gst_cl_prebuild_cancel (prebuild);
  g_mutex_unlock (&live->lock);

  good = gst_cl_prebuild_run (prebuild, describe,
      &(GstCLCodeSnapshot){ version, { values, .settings = job->settings } },
      live->language->may_hang && live->language->may_hang (version->code), error);

  g_mutex_lock (&live->lock);
  live->prebuild = NULL;
  g_mutex_unlock (&live->lock);
  return good;
}

/* Returns NULL, and sets no error, if there is nothing new. */
static Version *
prepare_next (GstCLLive *live, const Job *job, GError **error)
{
  gboolean polls = !job->changed && ((const GstCLLiveSettings *) job->settings)->reload;
  g_autofree char *before = polls || job->changed ? take_fingerprint (live, job) : NULL;
  g_autofree char *after = NULL;
  g_autofree char *text = NULL;
  g_autoptr (Version) version = NULL;

  if (!job->changed) {
    if (!polls || g_strcmp0 (before, live->seen) == 0)
      return NULL;
    g_usleep (SETTLE_US);
  }
  text = load (live, job, error);
  after = take_fingerprint (live, job);
  if (!job->changed && g_strcmp0 (before, after) != 0) {
    g_clear_error (error);
    return NULL;
  }
  g_free (live->seen);
  live->seen = g_steal_pointer (&before);
  version = text ? compile (live, job, text, error) : NULL;
  return version && prebuild_version (live, job, version, error) ? g_steal_pointer (&version)
                                                                 : NULL;
}

/* The worker holds no reference to the element, so the streaming thread posts its warnings. */
static void
work (gpointer job, gpointer user_data)
{
  GstCLLive *live = user_data;
  GError *error = NULL;
  Version *version = prepare_next (live, job, &error);

  job_free (live, job);
  g_mutex_lock (&live->lock);
  live->next = version;
  live->warning = error;
  live->busy = FALSE;
  g_mutex_unlock (&live->lock);
}

static void
warn (GstCLLive *live, const GError *error)
{
  gsize length = strcspn (error->message, "\n");

  gst_element_message_full (live->element, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      GST_LIBRARY_ERROR_SETTINGS, g_strndup (error->message, length),
      g_strconcat ("The last good version goes on.", error->message + length, NULL), __FILE__,
      GST_FUNCTION, __LINE__);
}

void
gst_cl_live_notify (GstCLLive *live, const GParamSpec *spec)
{
  gboolean is_params = g_str_equal (spec->name, "params");
  g_autoptr (Version) version = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  const GstCLProperty *row = live->language->properties;

  while (row->name && !g_str_equal (row->name, spec->name))
    row++;
  if (!row->name || g_str_equal (row->name, "reload"))
    return;

  g_mutex_lock (&live->lock);
  if (g_str_equal (spec->name, "source") || g_str_equal (spec->name, "location"))
    live->prefers_file = g_str_equal (spec->name, "location");
  live->changed |= !is_params;
  version = live->current ? g_atomic_rc_box_acquire (live->current) : NULL;
  g_mutex_unlock (&live->lock);

  if (is_params) {
    text = get_params (live);
    gst_cl_parameters_assign (live->element, text);
    if (version && !gst_cl_parameter_list_check (version->parameters, text, &error))
      warn (live, error);
  } else if (!version && !live->language->max_data_bytes) {
    /* Compiling now creates the parameters, so that they can be set before the element starts.
     * The start reports any error. */
    version = compile_now (live, &text, NULL);
  }
}

gboolean
gst_cl_live_start (GstCLLive *live, GError **error)
{
  g_autofree char *params = get_params (live);
  g_autoptr (Version) version = NULL;

  g_clear_pointer (&live->seen, g_free);
  version = compile_now (live, &live->seen, error);
  if (!version || !gst_cl_parameter_list_check (version->parameters, params, error))
    return FALSE;
  live->worker = g_thread_pool_new (work, live, 1, FALSE, NULL);
  g_mutex_lock (&live->lock);
  live->current = g_steal_pointer (&version);
  g_mutex_unlock (&live->lock);
  return TRUE;
}

/* Collects what the worker has finished, gives it more to do, and sets the version of @snapshot. */
static void
sync_with_worker (GstCLLive *live, GstCLCodeSnapshot *snapshot)
{
  g_autoptr (Version) old = NULL;
  g_autoptr (GError) warning = NULL;
  gint64 now_us = g_get_monotonic_time ();
  gboolean starts_job;

  g_mutex_lock (&live->lock);
  if (live->next) {
    old = live->current;
    live->current = g_steal_pointer (&live->next);
  }
  warning = g_steal_pointer (&live->warning);
  starts_job = !live->busy && (live->changed || now_us >= live->next_poll_us);
  live->busy |= starts_job;
  snapshot->version = g_atomic_rc_box_acquire (live->current);
  snapshot->prebuild = live->prebuild ? gst_cl_prebuild_ref (live->prebuild) : NULL;
  g_mutex_unlock (&live->lock);

  if (old) {
    GST_INFO_OBJECT (live->element, "an edit takes over at frame %u", live->frames);
    declare (live, snapshot->version);
  }
  if (warning)
    warn (live, warning);
  if (starts_job) {
    live->next_poll_us = now_us + POLL_US;
    g_thread_pool_push (live->worker, job_new (live), NULL);
  }
}

static void
set_time (GstCLCodeInputs *inputs, double seconds)
{
  /* Below this a float has steps of 2 ms or less. It is 355 minutes, and within 2 ms of 3390 times
   * 2 pi, so neither fract (t) nor sin (t) jumps as the time wraps. */
  const double period = 21300;
  double wrapped = fmod (seconds, period);

  inputs->seconds = (gint32) CLAMP (floor (seconds), G_MININT32, G_MAXINT32);
  /* The float must not round up into the next second. */
  inputs->time = fminf ((float) wrapped, nextafterf ((float) floor (wrapped) + 1, -INFINITY));
}

/* With no clock to keep up with, other data is for the very next frame, as any other value is. */
static gboolean
must_wait_for_data (GstCLLive *live)
{
  gboolean changed;

  g_mutex_lock (&live->lock);
  changed = live->changed;
  g_mutex_unlock (&live->lock);
  return changed && live->language->max_data_bytes && !gst_cl_element_is_clocked (live->element);
}

GstCLCodeSnapshot *
gst_cl_live_take_snapshot (GstCLLive *live, GstClockTime timestamp, GstClockTime stream_time,
    const GstVideoInfo *video, GError **error)
{
  GstCLCodeSnapshot *snapshot;

  if (must_wait_for_data (live))
    gst_cl_live_stop (live);
  if (!live->worker && !gst_cl_live_start (live, error))
    return NULL;
  snapshot = g_new0 (GstCLCodeSnapshot, 1);
  sync_with_worker (live, snapshot);

  if (!GST_CLOCK_TIME_IS_VALID (live->first_timestamp))
    live->first_timestamp = timestamp;
  snapshot->inputs.frame = live->frames++;
  set_time (&snapshot->inputs,
      GST_CLOCK_TIME_IS_VALID (timestamp)
          ? (double) GST_CLOCK_DIFF (live->first_timestamp, timestamp) / GST_SECOND
          : video->fps_n > 0 ? (double) snapshot->inputs.frame * video->fps_d / video->fps_n
                             : 0);
  snapshot->inputs.values =
      gst_cl_parameters_read (live->element, snapshot->version->parameters, stream_time);
  return snapshot;
}

GstCLCodeSnapshot *
gst_cl_live_hold_back (GstCLLive *live, const GstCLCodeSnapshot *latest,
    const GstCLCodeSnapshot *earlier, gboolean *changed)
{
  const GArray *parameters = latest->version->parameters;
  GstCLCodeSnapshot *held = g_memdup2 (latest, sizeof *latest);
  double *values = g_memdup2 (latest->inputs.values, parameters->len * sizeof (double));

  held->inputs.values = values;
  g_atomic_rc_box_acquire (held->version);
  if (held->prebuild)
    gst_cl_prebuild_ref (held->prebuild);
  for (guint i = 0; earlier->version == latest->version && i < parameters->len; i++) {
    g_autoptr (GObject) child = NULL;

    if (values[i] == earlier->inputs.values[i])
      continue;
    child = gst_child_proxy_get_child_by_name (
        GST_CHILD_PROXY (live->element), g_array_index (parameters, GstCLParameter, i).name);
    if (child && !gst_cl_property_is_controlled (GST_OBJECT (child), "value")) {
      values[i] = earlier->inputs.values[i];
      *changed = TRUE;
    }
  }
  return held;
}

void
gst_cl_code_snapshot_free (GstCLCodeSnapshot *snapshot)
{
  g_clear_pointer (&snapshot->prebuild, gst_cl_prebuild_unref);
  version_unref (snapshot->version);
  g_free ((gpointer) snapshot->inputs.values);
  g_free (snapshot);
}

void
gst_cl_code_snapshot_describe (
    const GstCLCodeSnapshot *snapshot, gconstpointer settings, OclChain *chain)
{
  GstCLCodeSnapshot whole = *snapshot;

  whole.inputs.settings = settings;
  if (whole.prebuild)
    gst_cl_prebuild_observe (whole.prebuild, describe, &whole, chain);
  else
    describe (&whole, chain);
}

void
gst_cl_live_stop (GstCLLive *live)
{
  g_mutex_lock (&live->lock);
  live->stopping = TRUE;
  if (live->prebuild)
    gst_cl_prebuild_cancel (live->prebuild);
  g_mutex_unlock (&live->lock);
  if (live->worker)
    g_thread_pool_free (g_steal_pointer (&live->worker), FALSE, TRUE);

  g_mutex_lock (&live->lock);
  g_clear_pointer (&live->current, version_unref);
  g_clear_pointer (&live->next, version_unref);
  g_clear_error (&live->warning);
  live->stopping = FALSE;
  g_mutex_unlock (&live->lock);
  live->frames = 0;
  live->first_timestamp = GST_CLOCK_TIME_NONE;
}

void
gst_cl_live_free (GstCLLive *live)
{
  gst_cl_live_stop (live);
  gst_cl_parameters_declare (live->element, NULL, NULL);
  g_mutex_clear (&live->lock);
  g_free (live->seen);
  g_free (live);
}
