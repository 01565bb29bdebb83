/* A whole pipeline that a test runs, with a record of its frames and errors. */
#include "pipeline.h"

#include "tests/spy/spy.h"

/* The first frame waits for the compiler, on a machine that may be busy. */
#define PATIENCE (120 * GST_SECOND)

static gboolean
is_ours (GstObject *object)
{
  GstElementFactory *factory =
      GST_IS_ELEMENT (object) ? gst_element_get_factory (GST_ELEMENT (object)) : NULL;

  return factory &&
      g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "opencl") == 0;
}

/* Sources, queues and sinks add errors of their own when a push or a map fails. Those are echoes
 * if they come second, and hide the cause if they come first. */
static GstBusSyncReply
record_error (GstBus *bus, GstMessage *message, gpointer user_data)
{
  Trial *trial = user_data;
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  gst_message_parse_error (message, &error, NULL);
  g_mutex_lock (&trial->lock);
  if (trial->errors->len == 0 || is_ours (message->src))
    g_ptr_array_add (trial->errors, g_strdup (error->message));
  g_mutex_unlock (&trial->lock);
  return GST_BUS_PASS;
}

static GstPadProbeReturn
record_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Trial *trial = user_data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;
  g_mutex_lock (&trial->lock);
  if (trial->errors->len == 0)
    g_ptr_array_add (
        trial->frames, g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size));
  g_mutex_unlock (&trial->lock);
  gst_buffer_unmap (buffer, &map);
  return GST_PAD_PROBE_OK;
}

Trial *
trial_new (const char *format, ...)
{
  Trial *trial = g_new0 (Trial, 1);
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  trial->description = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  trial->pipeline =
      gst_parse_launch_full (trial->description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_if (error != NULL, "%s: %s", trial->description, error ? error->message : "");
  test_note_pipeline (trial->pipeline);
  g_mutex_init (&trial->lock);
  trial->frames = g_ptr_array_new_with_free_func (g_free);
  trial->errors = g_ptr_array_new_with_free_func (g_free);

  g_autoptr (GstBus) bus = gst_element_get_bus (trial->pipeline);
  g_autoptr (GstElement) watched = gst_bin_get_by_name (GST_BIN (trial->pipeline), "watched");
  gst_bus_set_sync_handler (bus, record_error, trial, NULL);
  if (watched)
    trial_watch (trial, watched);
  return trial;
}

void
trial_watch (Trial *trial, GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, record_frame, trial, NULL);
}

GstElement *
trial_element (Trial *trial, const char *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (trial->pipeline), name);

  fail_unless (element != NULL, "%s has no element named %s", trial->description, name);
  gst_object_unref (element);
  return element;
}

static const char *
first_error (const Trial *trial)
{
  return trial->errors->len ? trial->errors->pdata[0] : "no error";
}

void
trial_reach (Trial *trial, GstState state)
{
  gst_element_set_state (trial->pipeline, state);

  GstStateChangeReturn result = gst_element_get_state (trial->pipeline, NULL, NULL, PATIENCE);
  fail_unless (result == GST_STATE_CHANGE_SUCCESS || result == GST_STATE_CHANGE_NO_PREROLL,
      "%s did not reach %s: %s", trial->description, gst_element_state_get_name (state),
      first_error (trial));
}

gboolean
trial_play (Trial *trial)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (trial->pipeline);
  gboolean started =
      gst_element_set_state (trial->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, started ? PATIENCE : 0, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  fail_unless (message != NULL, "%s %s (%s)", trial->description,
      started ? "hangs" : "did not start, and posted no error", test_conditions ());
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

void
trial_stop (Trial *trial)
{
  if (GST_STATE (trial->pipeline) >= GST_STATE_PAUSED)
    test_hold_driver ();
  fail_unless_equals_int (
      gst_element_set_state (trial->pipeline, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
}

GPtrArray *
trial_finish (Trial *trial)
{
  GPtrArray *frames = g_ptr_array_ref (trial->frames);

  trial_play (trial);
  trial_stop (trial);
  fail_unless (trial->errors->len == 0, "%s: %s (%s)", trial->description, first_error (trial),
      test_conditions ());
  trial_free (trial);
  return frames;
}

const char *
trial_expect_error (Trial *trial)
{
  fail_if (trial_play (trial), "%s reached its end", trial->description);
  trial_stop (trial);
  fail_unless (trial->errors->len == 1, "%s gave %u errors, the first: %s", trial->description,
      trial->errors->len, first_error (trial));
  return first_error (trial);
}

void
trial_free (Trial *trial)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (trial->pipeline);

  trial_stop (trial);
  gst_bus_set_sync_handler (bus, NULL, NULL, NULL);
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (trial->pipeline);
  g_ptr_array_unref (trial->frames);
  g_ptr_array_unref (trial->errors);
  g_mutex_clear (&trial->lock);
  g_free (trial->description);
  g_free (trial);
}

GPtrArray *
frames_of (int n_frames, const char *chain)
{
  GPtrArray *frames =
      trial_finish (trial_new (TRIAL_SOURCE " ! %s ! fakesink name=watched", n_frames, chain));

  fail_unless_equals_int (frames->len, n_frames);
  return frames;
}

guint
frames_matching (const GPtrArray *wanted, guint first, const GPtrArray *found)
{
  guint n = 0;

  while (n < found->len && first + n < wanted->len &&
      g_str_equal (wanted->pdata[first + n], found->pdata[n]))
    n++;
  return n;
}

void
assert_all_released (const char *occasion)
{
  g_autofree char *live = spy_live_objects ();

  fail_unless (live == NULL, "%s left %.600s (%s)", occasion, live, test_conditions ());
}

void
use_transfer (guint index)
{
  g_setenv ("GST_CL_TRANSFER", index % N_TRANSFERS ? "copy" : "map", TRUE);
}
