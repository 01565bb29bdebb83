/* One input in a window, with all that the base class keeps beside it. */
#pragma once

#include "window.h"

#include "gst/settings/snapshot.h"

typedef struct {
  gpointer data;
  GDestroyNotify free_data;
  guint64 bytes; /* on the device */
} GstCLKept;

typedef struct {
  GstCLWindowFrame input;
  GstCLKept kept[GST_CL_WINDOW_SLOTS];
  GstCLSnapshot *snapshot;

  /* The buffer's flags, times and metas, without its memory, which may be one of a camera's few. */
  GstBuffer *shell;
  GQueue events; /* those that came just before it */

  gint64 start, span; /* its time in the segment; see timeline.h */
  gboolean timed;     /* FALSE if the stream has had no timestamp to go by */
} GstCLSlot;

void gst_cl_slot_free (GstCLSlot *slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLSlot, gst_cl_slot_free)

/* Queues the kernels of its frames that are still recipes, which would else chain without end. */
gboolean gst_cl_slot_realize (GstCLSlot *slot, GError **error);

guint64 gst_cl_slot_count_bytes (const GstCLSlot *slot);

/* Returns NULL if the window has no input at @offset. */
GstCLSlot *gst_cl_window_get_slot (const GstCLWindow *window, gint offset);
