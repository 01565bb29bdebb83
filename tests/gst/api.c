/* The installed API: contexts and memory that an application brings or takes, and past frames. */
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

#include <gst/opencl/interop.h>

/* An application with a context and a queue of its own. */
typedef struct {
  cl_context handle;
  cl_command_queue queue;
  GstCLContext *context;
  gint releases;
  cl_event done;
} App;

static void
app_open (App *app)
{
  g_autoptr (GstCLContext) usual = gst_cl_context_new (NULL, NULL);
  cl_device_id device = gst_cl_context_get_device (usual);

  app->handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  app->queue = clCreateCommandQueue (app->handle, device, 0, NULL);
  app->context = gst_cl_context_new_wrapped (app->handle, NULL, NULL);
  fail_unless (app->context != NULL && app->context != usual);
}

static void
app_close (App *app)
{
  g_clear_pointer (&app->done, clReleaseEvent);
  gst_cl_context_unref (app->context);
  clReleaseCommandQueue (app->queue);
  clReleaseContext (app->handle);
  assert_all_released ("after the application");
}

static void
note_release (cl_mem mem, cl_event done, gpointer user_data)
{
  App *app = user_data;

  g_clear_pointer (&app->done, clReleaseEvent);
  if (done)
    clRetainEvent (done);
  app->done = done;
  g_atomic_int_inc (&app->releases);
}

/* Puts @picture into device memory with @spare bytes after it, and sets @info to its layout. */
static cl_mem
upload (App *app, const Picture *picture, Layout layout, gsize spare, GstVideoInfo *info)
{
  g_autoptr (GstBuffer) buffer = picture_to_buffer (picture, layout);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gsize size = gst_buffer_get_size (buffer);
  g_autofree guint8 *bytes = g_malloc0 (size + spare);

  *info = picture->info;
  for (guint p = 0; meta && p < meta->n_planes; p++) {
    info->offset[p] = meta->offset[p];
    info->stride[p] = meta->stride[p];
  }
  gst_buffer_extract (buffer, 0, bytes, size);
  return clCreateBuffer (app->handle, CL_MEM_COPY_HOST_PTR, size + spare, bytes, NULL);
}

static GstBuffer *
wrap (App *app, const GstVideoInfo *info, cl_mem mem, cl_event ready)
{
  g_autoptr (GError) error = NULL;
  GstBuffer *buffer =
      gst_cl_buffer_new_wrapped (app->context, info, mem, ready, note_release, app, &error);

  fail_unless (buffer != NULL, "%s", error ? error->message : "");
  return buffer;
}

/* Reads a buffer's device memory on the application's queue. */
static Picture *
take (App *app, GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstBuffer) copy = NULL;
  guint8 *bytes = g_malloc (info->size);
  cl_event ready;
  cl_mem mem = gst_cl_buffer_get_mem (buffer, app->context, &ready, &error);

  fail_unless (mem != NULL, "%s", error ? error->message : "");
  ck_assert_int_eq (CL_SUCCESS,
      clEnqueueReadBuffer (app->queue, mem, CL_TRUE, 0, info->size, bytes, ready != NULL,
          ready ? &ready : NULL, NULL));
  g_clear_pointer (&ready, clReleaseEvent);
  copy = gst_buffer_new_wrapped (bytes, info->size);
  return picture_from_buffer (copy, info);
}

static Stream *
stream_of (App *app, const char *description)
{
  Stream *stream = stream_new (description);

  gst_cl_context_give_to (app->context, stream->pipeline);
  return stream;
}

static void
push (Stream *stream, GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);

  stream_push_buffer (stream, buffer, caps);
}

static Picture *
random_i420 (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_I420, 64, 48);
}

GST_START_TEST (wrapped_memory_of_any_layout_holds_its_picture)
{
  static const Layout layouts[] = { LAYOUT_DEFAULT, LAYOUT_PADDED, LAYOUT_CODED };
  App app = { NULL };

  use_transfer (__i__);
  app_open (&app);
  for (int f = 0; f < N_FORMATS; f++) {
    for (guint l = 0; l < G_N_ELEMENTS (layouts); l++) {
      g_autoptr (Picture) picture = picture_new_random (test_formats[f],
          l == 1 && f % 4 == 0 ? 1 : test_random_int (1, 70), test_random_int (1, 40));
      GstVideoInfo info;
      cl_mem mem = upload (&app, picture, layouts[l], f % 2 ? GST_CL_MEM_PADDING : 0, &info);
      GstBuffer *buffer = wrap (&app, &info, mem, NULL);
      g_autoptr (Picture) on_device = take (&app, buffer, &picture->info);
      g_autoptr (Picture) on_host = picture_from_buffer (buffer, &picture->info);

      assert_picture_equal (picture, on_device, "the cl_mem, %s", layout_name (layouts[l]));
      assert_picture_equal (picture, on_host, "the map, %s", layout_name (layouts[l]));
      clReleaseMemObject (mem);
      gst_buffer_unref (buffer);
    }
  }
  ck_assert_int_eq (app.releases, N_FORMATS * (int) G_N_ELEMENTS (layouts));
  app_close (&app);
}
GST_END_TEST;

GST_START_TEST (frames_pass_from_and_to_the_application_with_no_transfer)
{
  g_autoptr (Picture) picture = random_i420 ();
  g_autoptr (Picture) wanted = NULL;
  App app = { NULL };
  GstVideoInfo info;
  Stream *stream;
  cl_mem mem;

  use_transfer (__i__);
  wanted = filter_picture (POINT_CHAIN, picture, LAYOUT_DEFAULT);
  app_open (&app);
  mem = upload (&app, picture, LAYOUT_DEFAULT, GST_CL_MEM_PADDING, &info);
  stream = stream_of (&app, POINT_CHAIN);
  for (int frame = 1; frame <= 3; frame++) {
    g_autoptr (GstSample) sample = NULL;
    g_autoptr (Picture) found = NULL;

    spy_reset ();
    push (stream, wrap (&app, &info, mem, NULL), &info);
    sample = stream_pull (stream, NULL);
    found = take (&app, gst_sample_get_buffer (sample), &info);
    assert_picture_equal (wanted, found, "frame %d", frame);
    /* The first frame also makes the look-up table. The one read is the application's. */
    ck_assert_uint_eq (spy_count ("clEnqueueReadBuffer"), 1);
    fail_unless (frame == 1 || spy_count_commands () == 2, "%u commands", spy_count_commands ());
    ck_assert_uint_eq (spy_count ("clCreateContext"), 0);
  }
  stream_free (stream);
  ck_assert_int_eq (app.releases, 3);
  clReleaseMemObject (mem);
  app_close (&app);
}
GST_END_TEST;

/* The frame is written only after the filters have been queued, and rewritten once it is back. */
GST_START_TEST (events_order_the_work_both_ways)
{
  g_autoptr (Picture) picture = random_i420 ();
  g_autoptr (Picture) other = random_i420 ();
  g_autoptr (Picture) wanted = NULL;
  g_autoptr (Picture) found = NULL;
  gsize spare = __i__ % 2 ? GST_CL_MEM_PADDING : 0;
  cl_mem mem, right, wrong;
  cl_event gate, written;
  App app = { NULL };
  GstVideoInfo info;
  GstSample *sample;
  Stream *stream;

  use_transfer (__i__ / 2);
  wanted = filter_picture (POINT_CHAIN, picture, LAYOUT_DEFAULT);
  app_open (&app);
  mem = upload (&app, other, LAYOUT_DEFAULT, spare, &info);
  right = upload (&app, picture, LAYOUT_DEFAULT, 0, &info);
  wrong = upload (&app, other, LAYOUT_DEFAULT, 0, &info);
  stream = stream_of (&app, POINT_CHAIN);
  picture_free (stream_filter (stream, other, LAYOUT_DEFAULT));

  gate = clCreateUserEvent (app.handle, NULL);
  clEnqueueCopyBuffer (app.queue, right, mem, 0, 0, info.size, 1, &gate, &written);
  clFlush (app.queue);
  push (stream, wrap (&app, &info, mem, written), &info);
  sample = stream_pull (stream, NULL);
  while (!g_atomic_int_get (&app.releases))
    g_usleep (1000);
  fail_unless (app.done != NULL);
  clEnqueueCopyBuffer (app.queue, wrong, mem, 0, 0, info.size, 1, &app.done, NULL);
  clSetUserEventStatus (gate, CL_COMPLETE);

  found = take (&app, gst_sample_get_buffer (sample), &info);
  assert_picture_equal (wanted, found, "a frame that came late");
  gst_sample_unref (sample);
  stream_free (stream);
  clReleaseEvent (written);
  clReleaseEvent (gate);
  clReleaseMemObject (mem);
  clReleaseMemObject (right);
  clReleaseMemObject (wrong);
  app_close (&app);
}
GST_END_TEST;

GST_START_TEST (a_write_map_leaves_the_applications_memory_alone)
{
  g_autoptr (Picture) picture = random_i420 ();
  g_autoptr (Picture) other = random_i420 ();
  g_autoptr (Picture) changed = NULL;
  g_autoptr (Picture) kept = NULL;
  App app = { NULL };
  GstVideoInfo info;
  GstBuffer *buffer;
  cl_mem mem;

  use_transfer (__i__);
  app_open (&app);
  mem = upload (&app, picture, LAYOUT_DEFAULT, GST_CL_MEM_PADDING, &info);
  buffer = wrap (&app, &info, mem, NULL);
  picture_write (other, buffer, GST_MAP_WRITE);
  changed = take (&app, buffer, &info);
  gst_buffer_unref (buffer);
  buffer = wrap (&app, &info, mem, NULL);
  kept = take (&app, buffer, &info);
  assert_picture_equal (other, changed, "the buffer");
  assert_picture_equal (picture, kept, "the application's memory");
  gst_buffer_unref (buffer);
  clReleaseMemObject (mem);
  app_close (&app);
}
GST_END_TEST;

static void
assert_refused (App *app, const GstVideoInfo *info, cl_mem mem, cl_event ready, const char *words)
{
  g_autoptr (GError) error = NULL;
  int releases = app->releases;

  fail_if (gst_cl_buffer_new_wrapped (app->context, info, mem, ready, note_release, app, &error));
  fail_unless (g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_INPUT), "%s", error->message);
  assert_mentions (error->message, words);
  ck_assert_int_eq (app->releases, releases + 1);
}

GST_START_TEST (wrong_memory_is_refused_and_given_back)
{
  g_autoptr (Picture) picture = random_i420 ();
  App app = { NULL }, stranger = { NULL };
  GstVideoInfo info, bad;
  cl_mem mem, alien;
  cl_event event;

  app_open (&app);
  app_open (&stranger);
  mem = upload (&app, picture, LAYOUT_DEFAULT, 0, &info);
  alien = upload (&stranger, picture, LAYOUT_DEFAULT, 0, &info);
  clEnqueueMarkerWithWaitList (stranger.queue, 0, NULL, &event);
  assert_refused (&app, &info, alien, NULL, "another OpenCL context");
  assert_refused (&app, &info, mem, event, "another OpenCL context");
  bad = info, bad.offset[2]++;
  assert_refused (&app, &bad, mem, NULL, "4608 bytes cannot hold plane 2");
  bad = info, bad.offset[1] = G_MAXSIZE;
  assert_refused (&app, &bad, mem, NULL, "cannot hold plane 1");
  bad = info, bad.stride[0] = -64;
  assert_refused (&app, &bad, mem, NULL, "stride of -64");
  gst_video_info_set_format (&bad, GST_VIDEO_FORMAT_RGB16, 8, 8);
  assert_refused (&app, &bad, mem, NULL, "RGB16");
  gst_video_info_init (&bad);
  assert_refused (&app, &bad, mem, NULL, "cannot be wrapped");

  /* Refused arguments do not mark the context as failed. */
  gst_cl_context_unref (stranger.context);
  stranger.context = gst_cl_context_new_wrapped (app.handle, NULL, NULL);
  fail_unless (stranger.context == app.context);
  clReleaseEvent (event);
  clReleaseMemObject (mem);
  clReleaseMemObject (alien);
  gst_cl_context_unref (stranger.context);
  clReleaseCommandQueue (stranger.queue);
  clReleaseContext (stranger.handle);
  app_close (&app);
}
GST_END_TEST;

GST_START_TEST (every_failure_gives_the_memory_back_once)
{
  static const char *const calls[] = { "clRetainMemObject", "clEnqueueMarkerWithWaitList",
    "clCreateBuffer", "clEnqueueCopyBufferRect", "clFlush" };
  g_autoptr (Picture) picture = random_i420 ();
  g_autoptr (GError) error = NULL;
  App app = { NULL };
  GstVideoInfo info;
  cl_event ready;
  cl_mem mem;

  app_open (&app);
  mem = upload (&app, picture, LAYOUT_PADDED, 0, &info);
  clEnqueueMarkerWithWaitList (app.queue, 0, NULL, &ready);
  clFlush (app.queue);
  spy_reset ();
  spy_fail (calls[__i__], 1, CL_OUT_OF_RESOURCES, FALSE);
  fail_if (gst_cl_buffer_new_wrapped (app.context, &info, mem, ready, note_release, &app, &error));
  assert_mentions (error->message, calls[__i__]);
  ck_assert_int_eq (app.releases, 1);
  clReleaseEvent (ready);
  clReleaseMemObject (mem);
  app_close (&app);
}
GST_END_TEST;

static gboolean
runs_in (Stream *stream, GstCLContext *context, GError **error)
{
  g_autoptr (Picture) picture = random_i420 ();
  g_autoptr (GstSample) sample = NULL;
  cl_event ready;
  cl_mem mem;

  stream_push (stream, picture, LAYOUT_DEFAULT);
  sample = stream_pull (stream, NULL);
  mem = gst_cl_buffer_get_mem (gst_sample_get_buffer (sample), context, &ready, error);
  g_clear_pointer (&ready, clReleaseEvent);
  return mem != NULL;
}

GST_START_TEST (the_applications_context_holds_where_it_should)
{
  static const struct {
    const char *description;
    gboolean holds;
  } cases[] = {
    { "clupload", TRUE }, { "clupload device=0 ! queue ! clhistory", TRUE },
    { "clsplit devices=0 filters=clgamma ! clupload", TRUE },
    { "clgamma", FALSE }, /* neutral, so the host's buffer passes */
  };
  App app = { NULL };

  g_setenv ("GST_CL_DEVICE", "0", TRUE);
  app_open (&app);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Stream) stream = stream_of (&app, cases[i].description);

    for (int run = 0; run < 2; run++) {
      g_autoptr (GError) error = NULL;

      fail_unless (runs_in (stream, app.context, &error) == cases[i].holds, "%s, run %d: %s",
          cases[i].description, run, error ? error->message : "no error");
      if (error)
        assert_mentions (error->message, "clupload");
      gst_element_set_state (stream->pipeline, GST_STATE_NULL);
      fail_unless (stream_start (stream));
    }
  }
  {
    g_autoptr (Stream) stream = stream_new ("clupload");

    fail_if (runs_in (stream, app.context, NULL), "another pipeline took the context");
  }
  app_close (&app);
}
GST_END_TEST;

GST_START_TEST (a_device_must_be_the_contexts_own)
{
  g_autoptr (GstCLContext) first = NULL;
  g_autoptr (GstCLContext) second = NULL;
  g_autoptr (GError) error = NULL;

  g_setenv ("POCL_DEVICES", "basic basic", TRUE);
  first = gst_cl_context_new ("0", NULL);
  second = gst_cl_context_new ("1", &error);
  if (second)
    fail_if (gst_cl_context_new_wrapped (
        gst_cl_context_get_handle (first), gst_cl_context_get_device (second), &error));
  fail_unless (g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE));
  g_clear_error (&error);
  fail_if (gst_cl_context_new ("no such thing", &error));
  assert_mentions (error->message, gst_cl_context_get_device_name (first));
}
GST_END_TEST;

GST_START_TEST (a_sub_device_can_be_wrapped)
{
  const cl_device_partition_property one_unit[] = { CL_DEVICE_PARTITION_BY_COUNTS, 1,
    CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0 };
  g_autoptr (GstCLContext) whole = gst_cl_context_new (NULL, NULL);
  g_autoptr (GstCLContext) context = NULL;
  g_autoptr (Stream) stream = NULL;
  cl_device_id part;
  cl_context handle;

  if (clCreateSubDevices (gst_cl_context_get_device (whole), one_unit, 1, &part, NULL))
    test_skip ("the device has no sub-devices");
  handle = clCreateContext (NULL, 1, &part, NULL, NULL, NULL);
  context = gst_cl_context_new_wrapped (handle, part, NULL);
  fail_unless (context != NULL && gst_cl_context_get_device (context) == part);
  stream = stream_new (POINT_CHAIN);
  gst_cl_context_give_to (context, stream->pipeline);
  fail_unless (runs_in (stream, context, NULL));
  clReleaseContext (handle);
}
GST_END_TEST;

GST_START_TEST (past_frames_are_the_earlier_buffers)
{
  enum { DEPTH = 3, FRAMES = 6 };
  g_autoptr (GPtrArray) pictures = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  App app = { NULL };
  Stream *stream;

  use_transfer (__i__);
  app_open (&app);
  stream = stream_of (&app, "clhistory depth=3");
  for (int frame = 0; frame < FRAMES; frame++) {
    Picture *picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 33, 17);
    g_autoptr (GstSample) sample = NULL;
    g_autoptr (GstBuffer) changed = NULL;
    GstBuffer *buffer;

    g_ptr_array_add (pictures, picture);
    stream_push (stream, picture, layout_random ());
    sample = stream_pull (stream, NULL);
    buffer = gst_sample_get_buffer (sample);
    for (int age = 1; age <= DEPTH; age++) {
      g_autoptr (GstBuffer) past = gst_cl_buffer_get_past (buffer, age);
      g_autoptr (Picture) on_device = take (&app, past, &picture->info);
      g_autoptr (Picture) on_host = picture_from_buffer (past, &picture->info);

      assert_picture_equal (pictures->pdata[MAX (frame - age, 0)], on_device, "age %d", age);
      assert_picture_equal (on_device, on_host, "age %d, mapped", age);
    }
    fail_if (gst_cl_buffer_get_past (buffer, 0) || gst_cl_buffer_get_past (buffer, DEPTH + 1));
    changed = gst_buffer_copy (buffer);
    picture_write (pictures->pdata[0], changed, GST_MAP_WRITE);
    fail_if (gst_cl_buffer_get_past (changed, 1));
  }
  stream_free (stream);
  app_close (&app);
}
GST_END_TEST;

static Suite *
api_suite (void)
{
  Suite *suite = suite_create ("api");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (tests, wrapped_memory_of_any_layout_holds_its_picture, 0, N_TRANSFERS);
  tcase_add_loop_test (
      tests, frames_pass_from_and_to_the_application_with_no_transfer, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, events_order_the_work_both_ways, 0, 2 * N_TRANSFERS);
  tcase_add_loop_test (tests, a_write_map_leaves_the_applications_memory_alone, 0, N_TRANSFERS);
  tcase_add_test (tests, wrong_memory_is_refused_and_given_back);
  tcase_add_loop_test (tests, every_failure_gives_the_memory_back_once, 0, 5);
  tcase_add_test (tests, the_applications_context_holds_where_it_should);
  tcase_add_test (tests, a_device_must_be_the_contexts_own);
  tcase_add_test (tests, a_sub_device_can_be_wrapped);
  tcase_add_loop_test (tests, past_frames_are_the_earlier_buffers, 0, N_TRANSFERS);
  return suite;
}

TEST_MAIN (api);
