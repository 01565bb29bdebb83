/* Passes the newest sample from a streaming thread to the main loop, and drops older ones. */
#pragma once

#include <gst/gst.h>

typedef struct _SampleSlot SampleSlot;

/* @sample is borrowed. */
typedef void (*SampleSlotFunc) (GstSample *sample, gpointer user_data);

SampleSlot *sample_slot_new (SampleSlotFunc func, gpointer user_data);

/* No thread may be posting. */
void sample_slot_free (SampleSlot *slot);

/* From any thread. Takes over @sample, which may be NULL to only wake the main loop. */
void sample_slot_post (SampleSlot *slot, GstSample *sample);
