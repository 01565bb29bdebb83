/* Frames from and to other APIs' memory. CUDA is a stand-in, unless GST_CL_TEST_CUDA=real. */
#include "tests/fixtures/fake-cuda.h"
#include "tests/harness/pipeline.h"
#include "tests/spy/spy.h"

#include <dlfcn.h>
#include <gst/allocators/allocators.h>
#include <gst/opencl/opencl.h>
#include <stdio.h>
#include <unistd.h>

#define CUDA "video/x-raw(memory:CUDAMemory)"
#define CHAIN "clgamma gamma=1.2 ! clsepia"

static const SpyPlatform platform = { {
    { "Sharing GPU", CL_DEVICE_TYPE_GPU, .extensions = "cl_khr_external_memory_opaque_fd" },
    { "Old GPU", CL_DEVICE_TYPE_GPU },
} };

static const SpyPlatform *const platforms[] = { &platform, NULL };

static FakeCuda *fake; /* NULL with the real driver */
static gpointer library;
static GstObject *cuda_context;

static void
start_cuda (void)
{
  if (g_strcmp0 (g_getenv ("GST_CL_TEST_CUDA"), "real") != 0) {
    /* It has the driver's soname, so all who ask for that get it. */
    fake = dlsym (dlopen (g_getenv ("GST_CL_TEST_FAKE_CUDA"), RTLD_NOW), "fake_cuda");
    g_strlcpy (fake->uuid, "Sharing GPU", sizeof fake->uuid);
    spy_show_platforms (platforms);
    g_setenv ("GST_CL_SHAPE", "cpu", TRUE);
  }
  library = dlopen ("libgstcuda-1.0.so.0", RTLD_NOW);
  if (!library || !((gboolean (*) (void)) dlsym (library, "gst_cuda_load_library")) ())
    test_skip ("GStreamer's CUDA library is missing, or does not take this driver");
  ((int (*) (guint)) dlsym (dlopen ("libcuda.so.1", RTLD_NOW), "cuInit")) (0);
  ((void (*) (void)) dlsym (library, "gst_cuda_memory_init_once")) ();
  cuda_context = ((GstObject * (*) (guint)) dlsym (library, "gst_cuda_context_new")) (0);
  spy_reset ();
}

static void
stop_cuda (void)
{
  gst_clear_object (&cuda_context);
}

static GstCaps *
caps_in (const Picture *picture, const char *feature)
{
  GstCaps *caps = gst_video_info_to_caps (&picture->info);

  gst_caps_set_features_simple (caps, gst_caps_features_new_single (feature));
  return caps;
}

/* As a decoder gives it: in a pool, with a wide pitch. */
static GstBuffer *
new_cuda_buffer (const Picture *picture)
{
  g_autoptr (GstBufferPool) pool = ((GstBufferPool * (*) (GstObject *) )
          dlsym (library, "gst_cuda_buffer_pool_new")) (cuda_context);
  g_autoptr (GstCaps) caps = caps_in (picture, "memory:CUDAMemory");
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstBuffer *buffer;
  GstMapInfo map;

  gst_buffer_pool_config_set_params (config, caps, picture->info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  fail_unless (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) == GST_FLOW_OK);
  gst_buffer_pool_set_active (pool, FALSE);
  picture_write (picture, buffer, GST_MAP_WRITE);
  /* These leave the only current copy on the GPU. */
  for (GstMapFlags flags = GST_MAP_READ; flags <= GST_MAP_WRITE; flags++) {
    fail_unless (gst_buffer_map (buffer, &map, flags | GST_MAP_FLAG_LAST << 1));
    gst_buffer_unmap (buffer, &map);
  }
  return buffer;
}

static GstSample *
filter_cuda (Stream *stream, GstBuffer *buffer, const Picture *picture)
{
  g_autoptr (GstCaps) caps = caps_in (picture, "memory:CUDAMemory");

  stream_push_buffer (stream, gst_buffer_ref (buffer), caps);
  return stream_pull (stream, NULL);
}

static guint
count_transfers (void)
{
  return spy_count ("clEnqueueWriteBuffer") + spy_count ("clEnqueueReadBuffer") +
      (fake ? fake->host_copies : 0);
}

static Picture *
odd_noise (const char *fields)
{
  return picture_new_random_with ("%s,width=%d,height=%d", fields, 2 * test_random_int (8, 60) + 1,
      4 * test_random_int (4, 20) + (strstr (fields, "interl") ? 2 : 1));
}

static const struct {
  const char *fields, *chain;
} ways[] = {
  { "format=NV12", CHAIN },
  { "format=P010_10LE", CHAIN },
  { "format=NV12,interlace-mode=interleaved", CHAIN },
  { "format=NV12", "clsplit devices=0 filters=\"" CHAIN "\"" },
};

GST_START_TEST (frames_go_in_and_out_with_no_transfer)
{
  g_autoptr (Picture) input = odd_noise (ways[__i__].fields);
  g_autoptr (Picture) wanted = filter_picture (CHAIN, input, LAYOUT_DEFAULT);
  g_autofree char *chain = g_strconcat (ways[__i__].chain, " ! " CUDA, NULL);
  g_autoptr (Stream) stream = stream_new (chain);
  g_autoptr (GstBuffer) buffer = new_cuda_buffer (input);
  g_autoptr (GstSample) sample = NULL;
  guint transfers;

  gst_sample_unref (filter_cuda (stream, buffer, input)); /* this one uploads tables */
  transfers = count_transfers ();
  sample = filter_cuda (stream, buffer, input);
  fail_unless_equals_int (count_transfers (), transfers);
  fail_unless_equals_int (spy_count_acquired (), 0);
  fail_unless (gst_memory_is_type (
      gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0), "gst.cuda.memory"));

  g_autoptr (Picture) found = picture_from_sample (sample);
  assert_picture_equal (wanted, found, "%s", chain);
}
GST_END_TEST;

GST_START_TEST (another_gpu_an_old_driver_or_a_failure_goes_through_the_host)
{
  g_autoptr (Picture) input = odd_noise ("format=NV12");
  g_autoptr (Picture) wanted = filter_picture (CHAIN, input, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream =
      stream_new (__i__ < 2 ? "clgamma gamma=1.2 device=Old ! clsepia ! " CUDA : CHAIN " ! " CUDA);
  g_autoptr (GstBuffer) buffer = new_cuda_buffer (input);
  guint host_copies = fake->host_copies;

  if (__i__ == 1)
    memcpy (fake->uuid, (char[16]){ "Old GPU" }, sizeof fake->uuid);
  if (__i__ == 2)
    spy_fail ("clCreateBufferWithProperties", 1, CL_INVALID_PROPERTY, TRUE);
  fake->copies_fail = __i__ == 3;

  g_autoptr (GstSample) sample = filter_cuda (stream, buffer, input);
  fail_unless (fake->host_copies > (gint) host_copies);
  g_autoptr (Picture) found = picture_from_sample (sample);
  assert_picture_equal (wanted, found, "through the host");
}
GST_END_TEST;

GST_START_TEST (a_consumer_that_prefers_cuda_gets_it)
{
  g_autoptr (Picture) input = odd_noise ("format=NV12");
  g_autoptr (Stream) stream = stream_new (CHAIN);
  g_autoptr (GstCaps) caps =
      gst_caps_from_string (__i__ ? CUDA ";video/x-raw" : "video/x-raw;" CUDA);
  g_autoptr (GstSample) sample = NULL;

  g_object_set (stream->sink, "caps", caps, NULL);
  stream_push (stream, input, LAYOUT_DEFAULT);
  sample = stream_pull (stream, NULL);
  fail_unless_equals_int (
      gst_memory_is_type (
          gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0), "gst.cuda.memory"),
      __i__);
}
GST_END_TEST;

static guint
count_descriptors (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder))
    count++;
  return count;
}

/* Keeps the context, as an application's other pipelines would. */
GST_START_TEST (surfaces_are_not_kept_and_nothing_leaks)
{
  g_autoptr (GstCLContext) context = gst_cl_context_new (NULL, NULL);
  guint descriptors = 0, allocations = 0;

  for (int round = 0; round < test_count (2, 20, 500); round++) {
    g_autoptr (Stream) stream = stream_new ("clhistory depth=8 ! " CHAIN " ! " CUDA);

    for (int size = 0; size < 3; size++) {
      g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_NV12, 33 + 16 * size, 17);
      g_autoptr (GstBuffer) buffer = new_cuda_buffer (input);

      gst_sample_unref (filter_cuda (stream, buffer, input));
      fail_unless_equals_int (GST_MINI_OBJECT_REFCOUNT_VALUE (buffer), 1);
      fail_unless_equals_int (
          GST_MINI_OBJECT_REFCOUNT_VALUE (gst_buffer_peek_memory (buffer, 0)), 1);
    }
    g_clear_pointer (&stream, stream_free);
    if (round == 1) {
      descriptors = count_descriptors ();
      allocations = fake ? fake->allocations : 0;
    }
  }
  fail_unless_equals_int (count_descriptors (), descriptors);
  fail_unless (!fake || (allocations == 0 && fake->allocations == 0));
}
GST_END_TEST;

GST_START_TEST (an_application_copies_a_frame_into_its_cuda_memory)
{
  g_autoptr (Picture) input = odd_noise ("format=NV12");
  g_autoptr (Picture) room = picture_new_random (GST_VIDEO_FORMAT_Y444, 1024, 64);
  g_autoptr (GstBuffer) target = new_cuda_buffer (room);
  g_autoptr (Stream) stream = stream_new (__i__ ? "identity" : CHAIN);
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (GError) error = NULL;
  GstMapInfo map, bytes;
  GstBuffer *buffer;
  guint reads;

  stream_push (stream, input, LAYOUT_DEFAULT);
  sample = stream_pull (stream, NULL);
  buffer = gst_sample_get_buffer (sample);
  reads = spy_count ("clEnqueueReadBuffer");
  fail_unless (gst_buffer_map (target, &map, GST_MAP_WRITE | GST_MAP_FLAG_LAST << 1));
  fail_if (
      gst_cl_buffer_copy_to_cuda (buffer, GPOINTER_TO_SIZE (map.data), input->info.size + 1, NULL));
  fail_unless (
      gst_cl_buffer_copy_to_cuda (buffer, GPOINTER_TO_SIZE (map.data), input->info.size, NULL));
  gst_buffer_unmap (target, &map);
  fail_unless_equals_int (spy_count ("clEnqueueReadBuffer"), reads);

  gst_buffer_map (buffer, &bytes, GST_MAP_READ);
  fail_unless (gst_buffer_memcmp (target, 0, bytes.data, bytes.size) == 0);
  fail_if (gst_cl_buffer_copy_to_cuda (buffer, 4096, bytes.size, &error));
  assert_mentions (error->message, "address of CUDA memory");
  gst_buffer_unmap (buffer, &bytes);
}
GST_END_TEST;

GST_START_TEST (dmabuf_and_va_caps_link_and_go_through_the_host)
{
  g_autoptr (Picture) input = odd_noise ("format=NV12");
  g_autoptr (Picture) wanted = filter_picture (CHAIN, input, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream = stream_new (CHAIN);
  g_autoptr (GstCaps) caps = caps_in (input, __i__ ? "memory:VAMemory" : "memory:DMABuf");
  g_autoptr (GstAllocator) allocator = gst_dmabuf_allocator_new ();
  FILE *file = tmpfile ();
  GstBuffer *buffer = gst_buffer_new ();

  fail_if (ftruncate (fileno (file), (off_t) input->info.size));
  gst_buffer_append_memory (
      buffer, gst_dmabuf_allocator_alloc (allocator, dup (fileno (file)), input->info.size));
  fclose (file);
  picture_write (input, buffer, GST_MAP_READWRITE);
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (Picture) found = stream_pull_picture (stream);
  assert_picture_equal (wanted, found, "from a file descriptor");
}
GST_END_TEST;

GST_START_TEST (gl_frames_go_through_the_host)
{
  g_autoptr (Picture) input = odd_noise ("format=RGBA");
  g_autoptr (Picture) wanted = filter_picture (CHAIN, input, LAYOUT_DEFAULT);

  g_setenv ("GST_GL_PLATFORM", "egl", FALSE);
  g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);
  g_autoptr (Picture) found = filter_picture (
      "glupload ! video/x-raw(memory:GLMemory) ! glcolorbalance ! glcolorscale ! " CHAIN, input,
      LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "from a texture");
}
GST_END_TEST;

static Suite *
foreign_suite (void)
{
  Suite *suite = suite_create ("foreign");
  TCase *tests = test_case_new (suite);

  tcase_add_checked_fixture (tests, start_cuda, stop_cuda);
  test_add_sampled_loop (tests, frames_go_in_and_out_with_no_transfer, 0, G_N_ELEMENTS (ways));
  if (g_strcmp0 (g_getenv ("GST_CL_TEST_CUDA"), "real") != 0)
    tcase_add_loop_test (tests, another_gpu_an_old_driver_or_a_failure_goes_through_the_host, 0, 4);
  tcase_add_loop_test (tests, a_consumer_that_prefers_cuda_gets_it, 0, 2);
  tcase_add_test (tests, surfaces_are_not_kept_and_nothing_leaks);
  tcase_add_loop_test (tests, an_application_copies_a_frame_into_its_cuda_memory, 0, 2);
  tcase_add_loop_test (tests, dmabuf_and_va_caps_link_and_go_through_the_host, 0, 2);
  if (test_scope () == SCOPE_FULL)
    tcase_add_test (tests, gl_frames_go_through_the_host);
  return suite;
}

TEST_MAIN (foreign);
