/* Runs the filters in an OpenCL context that the application has made. */
#include "example.h"

#include <gst/opencl/interop.h>

/* An application has its own way to choose. */
static cl_context
make_context (void)
{
  cl_platform_id platforms[16];
  cl_device_id device;
  cl_uint count = 0;

  clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &count);
  for (cl_uint i = 0; i < MIN (count, G_N_ELEMENTS (platforms)); i++) {
    if (clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
      return clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  }
  return NULL;
}

static gboolean
run (GstElement *pipeline, cl_context handle, GError **error)
{
  g_autoptr (GstCLContext) context = gst_cl_context_new_wrapped (handle, NULL, error);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  int frames = 0;

  if (!context)
    return FALSE;
  gst_cl_context_give_to (context, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;; frames++) {
    g_autoptr (GstSample) sample = example_pull (sink, error);
    cl_context owner = NULL;
    cl_event ready;
    cl_mem mem;

    if (!sample)
      break;
    mem = gst_cl_buffer_get_mem (gst_sample_get_buffer (sample), context, &ready, error);
    if (!mem)
      return FALSE;
    if (ready)
      clReleaseEvent (ready);
    clGetMemObjectInfo (mem, CL_MEM_CONTEXT, sizeof (cl_context), &owner, NULL);
    g_print ("frame %d is in %s context\n", frames, owner == handle ? "our" : "another");
  }
  return !*error;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;
  cl_context handle;

  gst_init (&argc, &argv);
  handle = make_context ();
  if (!handle) {
    g_printerr ("There is no OpenCL device.\n");
    return 1;
  }
  pipeline = gst_parse_launch ("videotestsrc num-buffers=3 ! video/x-raw, format=GRAY8"
                               " ! clgamma gamma=2 ! appsink name=sink sync=false",
      &error);
  if (!error)
    run (pipeline, handle, &error);
  clReleaseContext (handle);
  return example_end (pipeline, error);
}
