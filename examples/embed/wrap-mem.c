/* Feeds a pipeline from the application's own cl_mem, with no upload and no copy. */
#include "example.h"

#include <gst/opencl/interop.h>

/* The application's memory, and what must end before it is written again. */
typedef struct {
  cl_mem mem;
  cl_event done;
  GAsyncQueue *free_slots;
} Slot;

static void
take_back (cl_mem mem, cl_event done, gpointer user_data)
{
  Slot *slot = user_data;

  if (done)
    clRetainEvent (done);
  slot->done = done;
  g_async_queue_push (slot->free_slots, slot);
}

/* Stands for the application's kernels: it fills the frame with one grey. */
static GstBuffer *
draw (GstCLContext *context, cl_command_queue queue, const GstVideoInfo *info, Slot *slot,
    guint8 grey, GError **error)
{
  cl_event ready = NULL;
  GstBuffer *buffer;

  clEnqueueFillBuffer (queue, slot->mem, &grey, 1, 0, info->size, slot->done ? 1 : 0,
      slot->done ? &slot->done : NULL, &ready);
  clFlush (queue);
  g_clear_pointer (&slot->done, clReleaseEvent);
  buffer = gst_cl_buffer_new_wrapped (context, info, slot->mem, ready, take_back, slot, error);
  clReleaseEvent (ready);
  return buffer;
}

static void
run (GstElement *pipeline, GstCLContext *context, GError **error)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GAsyncQueue) free_slots = g_async_queue_new ();
  g_autoptr (GstCaps) caps = NULL;
  cl_context handle = gst_cl_context_get_handle (context);
  cl_command_queue queue =
      clCreateCommandQueue (handle, gst_cl_context_get_device (context), 0, NULL);
  Slot slots[2];
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, 320, 240);
  caps = gst_video_info_to_caps (&info);
  gst_app_src_set_caps (GST_APP_SRC (source), caps);
  for (guint i = 0; i < G_N_ELEMENTS (slots); i++) {
    slots[i] = (Slot){ .free_slots = free_slots,
      .mem = clCreateBuffer (handle, 0, info.size + GST_CL_MEM_PADDING, NULL, NULL) };
    g_async_queue_push (free_slots, &slots[i]);
  }
  gst_cl_context_give_to (context, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  for (int grey = 0; grey < 256; grey += 51) {
    GstBuffer *buffer = draw (context, queue, &info, g_async_queue_pop (free_slots), grey, error);
    g_autoptr (GstSample) sample = NULL;
    guint8 result = 0;

    if (!buffer || gst_app_src_push_buffer (GST_APP_SRC (source), buffer) != GST_FLOW_OK ||
        !(sample = example_pull (sink, error)))
      break;
    gst_buffer_extract (gst_sample_get_buffer (sample), 0, &result, 1);
    g_print ("%d becomes %d\n", grey, result);
  }

  /* A stopped pipeline has given everything back. */
  gst_element_set_state (pipeline, GST_STATE_NULL);
  for (guint i = 0; i < G_N_ELEMENTS (slots); i++) {
    g_clear_pointer (&slots[i].done, clReleaseEvent);
    clReleaseMemObject (slots[i].mem);
  }
  clReleaseCommandQueue (queue);
}

int
main (int argc, char **argv)
{
  g_autoptr (GstCLContext) context = NULL;
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch (
      "appsrc name=source format=time ! clgamma gamma=2 ! appsink name=sink sync=false", &error);
  if (!error && (context = gst_cl_context_new (NULL, &error)))
    run (pipeline, context, &error);
  return example_end (pipeline, error);
}
