/* Reads the optical flow of each frame, and prints its mean. */
#include "example.h"

#include <gst/opencl/opencl.h>

static void
print_mean_flow (GstBuffer *frame)
{
  guint width, height;
  GstBuffer *vectors = gst_cl_buffer_get_flow (frame, &width, &height);
  double right = 0, down = 0;
  GstMapInfo map;

  /* To leave the vectors on the device, call gst_cl_buffer_get_mem () in place of the map. */
  if (!vectors || !gst_buffer_map (vectors, &map, GST_MAP_READ))
    return;
  for (gsize i = 0; i < (gsize) width * height; i++) {
    right += ((const float *) map.data)[2 * i];
    down += ((const float *) map.data)[2 * i + 1];
  }
  gst_buffer_unmap (vectors, &map);
  g_print ("%.2f right, %.2f down\n", right / width / height, down / width / height);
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
    print_mean_flow (gst_sample_get_buffer (sample));
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch (
      "videotestsrc pattern=zone-plate kx2=12 ky2=12 horizontal-speed=2 num-buffers=3"
      " ! video/x-raw, format=GRAY8, width=160, height=120"
      " ! clopticalflow quality=fast display=none ! appsink name=sink sync=false",
      &error);
  if (!error)
    run (pipeline, &error);
  return example_end (pipeline, error);
}
