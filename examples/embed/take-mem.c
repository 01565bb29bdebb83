/* Runs the application's own kernel on the frames of an appsink, with no download. */
#include "example.h"

#include <gst/opencl/interop.h>

static const char *source =
    "kernel void count_white (global const uchar *frame, int stride, global int *count) {"
    "  if (frame[get_global_id (1) * stride + get_global_id (0)] == 255)"
    "    atomic_inc (count);"
    "}";

static gboolean
count_white (GstCLContext *context, cl_command_queue queue, cl_kernel kernel, GstSample *sample,
    GError **error)
{
  cl_event ready;
  cl_mem frame = gst_cl_buffer_get_mem (gst_sample_get_buffer (sample), context, &ready, error);
  cl_mem counter;
  cl_int count = 0;
  GstVideoInfo info;

  if (!frame || !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)))
    return FALSE;
  counter = clCreateBuffer (
      gst_cl_context_get_handle (context), CL_MEM_COPY_HOST_PTR, sizeof count, &count, NULL);
  clSetKernelArg (kernel, 0, sizeof (cl_mem), &frame);
  clSetKernelArg (kernel, 1, sizeof (cl_int), &info.stride[0]);
  clSetKernelArg (kernel, 2, sizeof (cl_mem), &counter);
  clEnqueueNDRangeKernel (queue, kernel, 2, NULL, (size_t[]){ info.width, info.height }, NULL,
      ready ? 1 : 0, ready ? &ready : NULL, NULL);
  /* This waits, so the sample is kept until the kernel has ended. */
  clEnqueueReadBuffer (queue, counter, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL);
  g_print ("%d white pixels\n", count);
  g_clear_pointer (&ready, clReleaseEvent);
  clReleaseMemObject (counter);
  return TRUE;
}

static void
run (GstElement *pipeline, GstCLContext *context, GError **error)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  cl_context handle = gst_cl_context_get_handle (context);
  cl_device_id device = gst_cl_context_get_device (context);
  cl_command_queue queue = clCreateCommandQueue (handle, device, 0, NULL);
  cl_program program = clCreateProgramWithSource (handle, 1, &source, NULL, NULL);
  cl_kernel kernel;

  clBuildProgram (program, 1, &device, NULL, NULL, NULL);
  kernel = clCreateKernel (program, "count_white", NULL);
  gst_cl_context_give_to (context, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstSample) sample = example_pull (sink, error);

    if (!sample || !count_white (context, queue, kernel, sample, error))
      break;
  }
  clReleaseKernel (kernel);
  clReleaseProgram (program);
  clReleaseCommandQueue (queue);
}

int
main (int argc, char **argv)
{
  g_autoptr (GstCLContext) context = NULL;
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch ("videotestsrc pattern=checkers-8 num-buffers=3"
                               " ! video/x-raw, format=GRAY8, width=320, height=240"
                               " ! clthreshold ! appsink name=sink sync=false",
      &error);
  if (!error && (context = gst_cl_context_new (NULL, &error)))
    run (pipeline, context, &error);
  return example_end (pipeline, error);
}
