/* Passes the newest sample from a streaming thread to the main loop. */
#include "sample-slot.h"

struct _SampleSlot {
  GSource source;
  SampleSlotFunc func;
  gpointer user_data;
  GMutex lock;
  GstSample *sample;
};

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer unused)
{
  SampleSlot *slot = (SampleSlot *) source;
  g_autoptr (GstSample) sample = NULL;

  g_mutex_lock (&slot->lock);
  sample = g_steal_pointer (&slot->sample);
  g_source_set_ready_time (source, -1);
  g_mutex_unlock (&slot->lock);
  slot->func (sample, slot->user_data);
  return G_SOURCE_CONTINUE;
}

SampleSlot *
sample_slot_new (SampleSlotFunc func, gpointer user_data)
{
  static GSourceFuncs funcs = { .dispatch = dispatch };
  SampleSlot *slot = (SampleSlot *) g_source_new (&funcs, sizeof (SampleSlot));

  slot->func = func;
  slot->user_data = user_data;
  g_mutex_init (&slot->lock);
  /* Below input and drawing, so that a fast stream cannot freeze the window. */
  g_source_set_priority (&slot->source, G_PRIORITY_DEFAULT_IDLE);
  g_source_attach (&slot->source, NULL);
  return slot;
}

void
sample_slot_free (SampleSlot *slot)
{
  g_clear_pointer (&slot->sample, gst_sample_unref);
  g_mutex_clear (&slot->lock);
  g_source_destroy (&slot->source);
  g_source_unref (&slot->source);
}

void
sample_slot_post (SampleSlot *slot, GstSample *sample)
{
  g_autoptr (GstSample) replaced = NULL;

  g_mutex_lock (&slot->lock);
  replaced = slot->sample;
  slot->sample = sample;
  g_source_set_ready_time (&slot->source, 0);
  g_mutex_unlock (&slot->lock);
}
