/* Five invented devices, and what the tests of clsplit and clswitch ask about them. */
#include "split-rig.h"

static const SpyPlatform cards = { {
    { "Card A", CL_DEVICE_TYPE_GPU, TRUE },
    { "Card B", CL_DEVICE_TYPE_GPU, TRUE },
    { "Card C", CL_DEVICE_TYPE_GPU, TRUE },
} };
static const SpyPlatform processors = { {
    { "Processor A", CL_DEVICE_TYPE_CPU, TRUE },
    { "Processor B", CL_DEVICE_TYPE_CPU, TRUE },
} };

void
rig_set_up (void)
{
  static const SpyPlatform *const platforms[] = { &cards, &processors, NULL };

  g_unsetenv ("GST_CL_DEVICE");
  g_unsetenv ("GST_CL_SHAPE");
  g_unsetenv ("GST_CL_TRANSFER");
  spy_show_platforms (platforms);
  spy_reset ();
}

const SpyDevice *
rig_device (guint index)
{
  return index < 3 ? &cards.devices[index] : &processors.devices[index - 3];
}

Trial *
rig_trial (int n_frames, const char *element, const char *filters)
{
  return trial_new (RIG_SOURCE " ! %s name=split filters=\"%s\" ! fakesink name=watched", n_frames,
      element, filters);
}

static GstPadProbeReturn
skip_frames (GstPad *pad, GstPadProbeInfo *probe, gpointer left)
{
  return (*(int *) left)-- > 0 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

GPtrArray *
rig_frames (int first, int end, const char *filters)
{
  Trial *trial =
      trial_new (RIG_SOURCE " ! identity name=gate ! %s ! fakesink name=watched", end, filters);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (trial_element (trial, "gate"), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, skip_frames, &first, NULL);
  return trial_finish (trial);
}

void
rig_get_stat (GstElement *element, guint device, const char *field, GType type, gpointer value)
{
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (element, "stats", &stats, NULL);
  const GValue *entry =
      gst_value_array_get_value (gst_structure_get_value (stats, "devices"), device);
  fail_unless (gst_structure_get (gst_value_get_structure (entry), field, type, value, NULL));
}

static void
note_message (GstBus *bus, GstMessage *message, GPtrArray *texts)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const GstStructure *fields = gst_message_get_structure (message);
  g_autoptr (GError) error = NULL;

  gst_structure_get (fields, "gerror", G_TYPE_ERROR, &error, NULL);
  g_ptr_array_add (texts, error ? g_strdup (error->message) : gst_structure_to_string (fields));
}

GPtrArray *
rig_collect (Trial *trial, GstMessageType type)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (trial->pipeline);
  g_autofree char *signal = g_strconcat ("sync-message::", gst_message_type_get_name (type), NULL);
  GPtrArray *texts = g_ptr_array_new_with_free_func (g_free);

  gst_bus_enable_sync_message_emission (bus);
  g_signal_connect (bus, signal, G_CALLBACK (note_message), texts);
  return texts;
}
