/* The inputs of a window, and the results that are kept beside them. */
#include "slot.h"

#include "opencl/fusion/planner.h"

GstCLSlot *
gst_cl_window_get_slot (const GstCLWindow *window, gint offset)
{
  if (offset < window->first || offset > window->last)
    return NULL;
  return window->slots->pdata[(gint) window->current + offset];
}

const GstCLWindowFrame *
gst_cl_window_get (const GstCLWindow *window, gint offset)
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, offset);

  return slot ? &slot->input : NULL;
}

OclFrame *
gst_cl_window_get_nearest (const GstCLWindow *window, gint offset)
{
  return gst_cl_window_get (window, CLAMP (offset, window->first, window->last))->frame;
}

static void
kept_clear (GstCLKept *kept)
{
  if (kept->data && kept->free_data)
    kept->free_data (kept->data);
  *kept = (GstCLKept){ NULL };
}

static void
keep (GstCLWindow *window, gint offset, guint index, GstCLKept kept)
{
  GstCLSlot *slot = gst_cl_window_get_slot (window, offset);

  g_assert (index < GST_CL_WINDOW_SLOTS);
  kept_clear (slot ? &slot->kept[index] : &kept);
  if (slot)
    slot->kept[index] = kept;
}

static void
free_frame (gpointer frame)
{
  ocl_frame_unref (frame);
}

void
gst_cl_window_keep_frame (GstCLWindow *window, gint offset, guint slot, OclFrame *frame)
{
  GstCLKept kept = { NULL };

  if (frame) {
    ocl_frame_keep (frame);
    kept = (GstCLKept){ ocl_frame_ref (frame), free_frame,
      ocl_frame_get_geometry (frame)->size_bytes };
  }
  keep (window, offset, slot, kept);
}

void
gst_cl_window_keep_buffer (GstCLWindow *window, gint offset, guint slot, OclBuffer *buffer)
{
  GstCLKept kept = { NULL };

  if (buffer)
    kept = (GstCLKept){ ocl_buffer_ref (buffer), (GDestroyNotify) ocl_buffer_unref,
      ocl_buffer_get_size (buffer) };
  keep (window, offset, slot, kept);
}

void
gst_cl_window_keep_data (
    GstCLWindow *window, gint offset, guint slot, gpointer data, GDestroyNotify free_data)
{
  keep (window, offset, slot, (GstCLKept){ data, free_data });
}

gpointer
gst_cl_window_recall (const GstCLWindow *window, gint offset, guint slot)
{
  const GstCLSlot *held = gst_cl_window_get_slot (window, offset);

  return held ? held->kept[slot].data : NULL;
}

gboolean
gst_cl_slot_realize (GstCLSlot *slot, GError **error)
{
  for (guint i = 0; i < GST_CL_WINDOW_SLOTS; i++) {
    if (slot->kept[i].free_data == free_frame && !ocl_frame_realize (slot->kept[i].data, error))
      return FALSE;
  }
  return ocl_frame_realize (slot->input.frame, error) != NULL;
}

guint64
gst_cl_slot_count_bytes (const GstCLSlot *slot)
{
  guint64 bytes = ocl_frame_get_geometry (slot->input.frame)->size_bytes;

  for (guint i = 0; i < GST_CL_WINDOW_SLOTS; i++)
    bytes += slot->kept[i].bytes;
  return bytes;
}

void
gst_cl_slot_free (GstCLSlot *slot)
{
  /* The frame goes last, since it holds the context of the buffers. */
  for (guint i = 0; i < GST_CL_WINDOW_SLOTS; i++)
    kept_clear (&slot->kept[i]);
  g_queue_clear_full (&slot->events, (GDestroyNotify) gst_event_unref);
  gst_clear_buffer (&slot->shell);
  g_clear_pointer (&slot->snapshot, gst_cl_snapshot_unref);
  g_clear_pointer (&slot->input.frame, ocl_frame_unref);
  g_free (slot);
}
