/* Turns the devices' measured times into their shares of the work. Thread-safe. */
#pragma once

#include <glib.h>

typedef enum {
  POLICY_STRIPS, /* in proportion to speed */
  POLICY_FRAMES, /* the same, but frames wait for each other, so slow devices are left out sooner */
  POLICY_FASTEST, /* time each in turn, then stay with the fastest */
  POLICY_ROTATE,  /* time each in turn, for ever */
  POLICY_FIRST,   /* the first that works */
} Policy;

typedef struct _Balance Balance;

Balance *balance_new (guint n_devices);
void balance_free (Balance *balance);

/* Forgets all times. */
void balance_reset (Balance *balance);

/* The device gets no more work. */
void balance_retire (Balance *balance, guint device);

/* Fills the @shares of the next frame, which sum to 1, for at most @most devices. Unless the stream
 * is @live, work may slow down for a few frames to find a faster way. Returns a ticket for the
 * times. */
guint balance_share (Balance *balance, Policy policy, guint most, gboolean live, double *shares);

/* The device did the @fraction of a frame in @time_us. */
void balance_note (Balance *balance, guint ticket, guint device, double fraction, gint64 time_us);

/* The device did a frame that was not timed. */
void balance_count (Balance *balance, guint device);

typedef struct {
  double share;
  double time_us; /* for a whole frame; 0 if it is not known yet */
  guint64 frames; /* that it has worked on */
  gboolean retired;
} DeviceStats;

DeviceStats balance_get_stats (Balance *balance, guint device);
