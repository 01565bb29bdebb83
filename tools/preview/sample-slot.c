/* Takes samples from a streaming thread to the main loop. */
#include "sample-slot.h"

struct _Mailbox {
  GSource source;
  MailboxFunc func;
  gpointer user_data;
  GMutex lock;
  GstSample *sample;
};

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer unused)
{
  Mailbox *mailbox = (Mailbox *) source;
  g_autoptr (GstSample) sample = NULL;

  g_mutex_lock (&mailbox->lock);
  sample = g_steal_pointer (&mailbox->sample);
  g_source_set_ready_time (source, -1);
  g_mutex_unlock (&mailbox->lock);
  mailbox->func (sample, mailbox->user_data);
  return G_SOURCE_CONTINUE;
}

Mailbox *
mailbox_new (MailboxFunc func, gpointer user_data)
{
  static GSourceFuncs funcs = { .dispatch = dispatch };
  Mailbox *mailbox = (Mailbox *) g_source_new (&funcs, sizeof (Mailbox));

  mailbox->func = func;
  mailbox->user_data = user_data;
  g_mutex_init (&mailbox->lock);
  /* Below input and drawing, so that a fast stream cannot freeze the window. */
  g_source_set_priority (&mailbox->source, G_PRIORITY_DEFAULT_IDLE);
  g_source_attach (&mailbox->source, NULL);
  return mailbox;
}

void
mailbox_free (Mailbox *mailbox)
{
  g_clear_pointer (&mailbox->sample, gst_sample_unref);
  g_mutex_clear (&mailbox->lock);
  g_source_destroy (&mailbox->source);
  g_source_unref (&mailbox->source);
}

void
mailbox_post (Mailbox *mailbox, GstSample *sample)
{
  g_autoptr (GstSample) replaced = NULL;

  g_mutex_lock (&mailbox->lock);
  replaced = mailbox->sample;
  mailbox->sample = sample;
  g_source_set_ready_time (&mailbox->source, 0);
  g_mutex_unlock (&mailbox->lock);
}
