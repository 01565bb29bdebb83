/* The callbacks through which the pipelines update the window. All run in the main loop. */
#pragma once

#include <gst/gst.h>

typedef enum { SIDE_BEFORE, SIDE_AFTER, N_SIDES } Side;

typedef struct {
  /* @picture is in cairo's RGB24. */
  void (*show) (gpointer user_data, Side side, GstSample *picture);

  /* @kernels, of OclProfileTotal, have run for the last @frames. */
  void (*show_times) (gpointer user_data, const GArray *kernels, guint frames);

  /* An error or a warning, about the element of the name @subject, or the input if that is NULL.
   * The pipeline that had an error has stopped. */
  void (*show_message) (gpointer user_data, const char *subject, GstMessage *message);

  gpointer user_data;
} Listener;
