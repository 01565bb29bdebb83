/* A whole pipeline that a test runs, with a record of its frames and errors. */
#include "pipeline.h"

#include "tests/spy/spy.h"

/* The first frame waits for the compiler, on a machine that may be busy. */
#define TIMEOUT (120 * GST_SECOND)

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
  Pipeline *pipeline = user_data;
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  gst_message_parse_error (message, &error, NULL);
  g_mutex_lock (&pipeline->lock);
  if (pipeline->errors->len == 0 || is_ours (message->src))
    g_ptr_array_add (pipeline->errors, g_strdup (error->message));
  g_mutex_unlock (&pipeline->lock);
  return GST_BUS_PASS;
}

static GstPadProbeReturn
record_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Pipeline *pipeline = user_data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;
  g_mutex_lock (&pipeline->lock);
  if (pipeline->errors->len == 0)
    g_ptr_array_add (
        pipeline->frames, g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size));
  g_mutex_unlock (&pipeline->lock);
  gst_buffer_unmap (buffer, &map);
  return GST_PAD_PROBE_OK;
}

Pipeline *
pipeline_new (const char *format, ...)
{
  Pipeline *pipeline = g_new0 (Pipeline, 1);
  va_list arguments;

  va_start (arguments, format);
  pipeline->description = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pipeline->bin = test_parse_launch (pipeline->description);
  g_mutex_init (&pipeline->lock);
  pipeline->frames = g_ptr_array_new_with_free_func (g_free);
  pipeline->errors = g_ptr_array_new_with_free_func (g_free);

  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);
  g_autoptr (GstElement) watched = gst_bin_get_by_name (GST_BIN (pipeline->bin), "watched");
  gst_bus_set_sync_handler (bus, record_error, pipeline, NULL);
  if (watched)
    pipeline_watch (pipeline, watched);
  return pipeline;
}

void
pipeline_watch (Pipeline *pipeline, GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, record_frame, pipeline, NULL);
}

GstElement *
pipeline_element (Pipeline *pipeline, const char *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (pipeline->bin), name);

  fail_unless (element != NULL, "%s has no element named %s", pipeline->description, name);
  gst_object_unref (element);
  return element;
}

static const char *
first_error (const Pipeline *pipeline)
{
  return pipeline->errors->len ? pipeline->errors->pdata[0] : "no error";
}

void
pipeline_reach (Pipeline *pipeline, GstState state)
{
  gst_element_set_state (pipeline->bin, state);

  GstStateChangeReturn result = gst_element_get_state (pipeline->bin, NULL, NULL, TIMEOUT);
  fail_unless (result == GST_STATE_CHANGE_SUCCESS || result == GST_STATE_CHANGE_NO_PREROLL,
      "%s did not reach %s: %s", pipeline->description, gst_element_state_get_name (state),
      first_error (pipeline));
}

gboolean
pipeline_play (Pipeline *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);
  gboolean started =
      gst_element_set_state (pipeline->bin, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, started ? TIMEOUT : 0, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  fail_unless (message != NULL, "%s %s (%s)", pipeline->description,
      started ? "hangs" : "did not start, and posted no error", test_conditions ());
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

void
pipeline_stop (Pipeline *pipeline)
{
  if (GST_STATE (pipeline->bin) >= GST_STATE_PAUSED)
    test_hold_driver ();
  fail_unless_equals_int (
      gst_element_set_state (pipeline->bin, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
}

GPtrArray *
pipeline_finish (Pipeline *pipeline)
{
  GPtrArray *frames = g_ptr_array_ref (pipeline->frames);

  pipeline_play (pipeline);
  pipeline_stop (pipeline);
  fail_unless (pipeline->errors->len == 0, "%s: %s (%s)", pipeline->description,
      first_error (pipeline), test_conditions ());
  pipeline_free (pipeline);
  return frames;
}

const char *
pipeline_expect_error (Pipeline *pipeline)
{
  fail_if (pipeline_play (pipeline), "%s reached its end", pipeline->description);
  pipeline_stop (pipeline);
  fail_unless (pipeline->errors->len == 1, "%s gave %u errors, the first: %s",
      pipeline->description, pipeline->errors->len, first_error (pipeline));
  return first_error (pipeline);
}

void
pipeline_free (Pipeline *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);

  pipeline_stop (pipeline);
  gst_bus_set_sync_handler (bus, NULL, NULL, NULL);
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (pipeline->bin);
  g_ptr_array_unref (pipeline->frames);
  g_ptr_array_unref (pipeline->errors);
  g_mutex_clear (&pipeline->lock);
  g_free (pipeline->description);
  g_free (pipeline);
}

GPtrArray *
frames_of (int n_frames, const char *chain)
{
  GPtrArray *frames =
      pipeline_finish (pipeline_new (TEST_SOURCE " ! %s ! fakesink name=watched", n_frames, chain));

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
  gint64 end_us = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND;
  g_autofree char *live = NULL;

  /* A build that a stop did not wait for keeps its context until it ends. */
  while ((live = spy_live_objects ()) && g_get_monotonic_time () < end_us) {
    g_free (live);
    g_usleep (10000);
  }
  fail_unless (live == NULL, "%s left %.600s (%s)", occasion, live, test_conditions ());
}

void
use_transfer (guint index)
{
  g_setenv ("GST_CL_TRANSFER", index % N_TRANSFERS ? "copy" : "map", TRUE);
}
