/* Takes samples from a streaming thread to the main loop. A newer one replaces one that waits. */
#pragma once

#include <gst/gst.h>

typedef struct _Mailbox Mailbox;

/* @sample is borrowed. */
typedef void (*MailboxFunc) (GstSample *sample, gpointer user_data);

Mailbox *mailbox_new (MailboxFunc func, gpointer user_data);

/* No thread may be posting. */
void mailbox_free (Mailbox *mailbox);

/* From any thread. Takes over @sample, which may be NULL for a bare call. */
void mailbox_post (Mailbox *mailbox, GstSample *sample);
