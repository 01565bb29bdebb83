/* Reads the frames that came before each frame. */
#include "example.h"

#include <gst/opencl/opencl.h>

/* For the device memory of either, call gst_cl_buffer_get_mem () in place of this. */
static int
get_first_pixel (GstBuffer *frame)
{
  guint8 grey = 0;

  gst_buffer_extract (frame, 0, &grey, 1);
  return grey;
}

static void
run (GstElement *pipeline, GError **error)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstSample) sample = example_pull (sink, error);

    if (!sample)
      return;
    g_print ("%d after", get_first_pixel (gst_sample_get_buffer (sample)));
    for (guint age = 1;; age++) {
      g_autoptr (GstBuffer) past = gst_cl_buffer_get_past (gst_sample_get_buffer (sample), age);

      if (!past)
        break;
      g_print (" %d", get_first_pixel (past));
    }
    g_print ("\n");
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch ("videotestsrc pattern=zone-plate kt=8 num-buffers=4"
                               " ! video/x-raw, format=GRAY8"
                               " ! clhistory depth=2 ! appsink name=sink sync=false",
      &error);
  if (!error)
    run (pipeline, &error);
  return example_end (pipeline, error);
}
