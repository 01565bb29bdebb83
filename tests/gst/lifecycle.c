/* Life in an application: players, seeks, relinking, threads, restarts and borrowed buffers. */
#include "tests/fixtures/scratch.h"
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

#define N_FRAMES 20
#define FRAME_DURATION (10 * GST_MSECOND)
#define N_PIPELINES 16

static Picture *
noise (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_I420, 64, 48);
}

static Pipeline *
player_new (void)
{
  const char *path = scratch_path ("clip.mkv");
  Pipeline *recorder = pipeline_new (TEST_SOURCE " ! matroskamux ! filesink name=file", N_FRAMES);

  g_object_set (pipeline_element (recorder, "file"), "location", path, NULL);
  g_ptr_array_unref (pipeline_finish (recorder));

  Pipeline *player = pipeline_new ("playbin");
  g_autofree char *uri = gst_filename_to_uri (path, NULL);
  GstElement *sink = gst_element_factory_make ("fakesink", NULL);
  pipeline_watch (player, sink);
  g_object_set (player->bin, "uri", uri, "video-sink", sink, "video-filter",
      gst_parse_bin_from_description (ENHANCE_CHAIN, TRUE, NULL), NULL);
  return player;
}

GST_START_TEST (playbin_takes_a_chain_as_its_video_filter)
{
  use_transfer (__i__);
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);
  g_autoptr (GPtrArray) found = pipeline_finish (player_new ());

  assert_same_frames (wanted, found);
  assert_all_released ("playbin");
}
GST_END_TEST;

static void
seek_to_frame (Pipeline *pipeline, guint frame)
{
  fail_unless (gst_element_seek_simple (pipeline->bin, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, (gint64) frame * FRAME_DURATION));
}

GST_START_TEST (flushing_seeks_land_on_the_right_frame)
{
  use_transfer (__i__);
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);
  g_autoptr (Pipeline) player = player_new ();

  pipeline_reach (player, GST_STATE_PAUSED);
  for (int i = 0; i < 10; i++) {
    guint frame = test_random_int (0, N_FRAMES - 1);

    /* The first seek of each pair meets frames on their way through the device. */
    pipeline_reach (player, GST_STATE_PLAYING);
    seek_to_frame (player, test_random_int (0, N_FRAMES - 1));
    pipeline_reach (player, GST_STATE_PAUSED);
    seek_to_frame (player, frame);
    pipeline_reach (player, GST_STATE_PAUSED);

    g_autoptr (GstBus) bus = gst_element_get_bus (player->bin);
    gst_bus_set_flushing (bus, TRUE); /* drops any end of stream from before the seek */
    gst_bus_set_flushing (bus, FALSE);
    g_ptr_array_remove_range (player->frames, 0, player->frames->len - 1);
    fail_unless (pipeline_play (player));
    fail_unless_equals_int (player->frames->len, N_FRAMES - frame);
    fail_unless_equals_int (frames_matching (wanted, frame, player->frames), N_FRAMES - frame);
    seek_to_frame (player, 0);
  }
}
GST_END_TEST;

GST_START_TEST (pauses_lose_and_repeat_nothing)
{
  use_transfer (__i__);
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);
  Pipeline *pipeline = pipeline_new (TEST_SOURCE
      " ! " ENHANCE_CHAIN " ! queue max-size-buffers=2 ! fakesink name=watched sync=true",
      N_FRAMES);

  for (int i = 0; i < 10; i++) {
    pipeline_reach (pipeline, GST_STATE_PLAYING);
    g_usleep (test_random_int (0, 10000));
    pipeline_reach (pipeline, GST_STATE_PAUSED);
  }

  g_autoptr (GPtrArray) found = pipeline_finish (pipeline);
  assert_same_frames (wanted, found);
}
GST_END_TEST;

GST_START_TEST (live_source_loses_no_frame_and_gains_no_latency)
{
  use_transfer (__i__);
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);
  Pipeline *pipeline =
      pipeline_new ("videotestsrc is-live=true " TEST_PATTERN " num-buffers=%d ! " TEST_CAPS
                    " ! " ENHANCE_CHAIN " ! fakesink name=watched sync=true processing-deadline=0",
          N_FRAMES);
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency;
  gboolean live;

  fail_unless_equals_int (
      gst_element_set_state (pipeline->bin, GST_STATE_PAUSED), GST_STATE_CHANGE_NO_PREROLL);
  fail_unless (pipeline_play (pipeline));
  fail_unless (gst_element_query (pipeline->bin, query));
  gst_query_parse_latency (query, &live, &latency, NULL);
  fail_unless (live);
  fail_unless_equals_uint64 (latency, FRAME_DURATION);
  assert_same_frames (wanted, pipeline->frames);
  pipeline_free (pipeline);
}
GST_END_TEST;

/* What goes between two fused filters in turn: one of ours, or an element that ends the fusion. */
static const char *const insertions[] = { "clgamma gamma=1.2", "queue", "gamma gamma=2",
  "clgamma gamma=0.7" };

GST_START_TEST (elements_come_and_go_while_playing)
{
  use_transfer (__i__);
  g_autoptr (Stream) stream = stream_new ("cllevels name=first contrast=1.1 ! clsepia name=last");
  GstElement *first = stream_element (stream, "first"), *last = stream_element (stream, "last");
  g_autoptr (Picture) picture = noise ();
  g_autoptr (Picture) plain = stream_filter (stream, picture, LAYOUT_DEFAULT);

  /* Between a pull and the next push the link is idle. */
  for (gsize i = 0; i < G_N_ELEMENTS (insertions); i++) {
    g_autofree char *chain =
        g_strdup_printf ("cllevels contrast=1.1 ! %s ! clsepia", insertions[i]);
    g_autoptr (Picture) wanted = filter_picture (chain, picture, LAYOUT_DEFAULT);
    GstElement *middle = gst_parse_launch (insertions[i], NULL);

    gst_element_unlink (first, last);
    gst_bin_add (GST_BIN (stream->pipeline), middle);
    fail_unless (gst_element_link_many (first, middle, last, NULL));
    fail_unless (gst_element_sync_state_with_parent (middle));
    g_autoptr (Picture) with = stream_filter (stream, picture, LAYOUT_DEFAULT);
    assert_picture_equal (wanted, with, "after %s came", insertions[i]);

    gst_element_set_state (middle, GST_STATE_NULL);
    gst_bin_remove (GST_BIN (stream->pipeline), middle);
    fail_unless (gst_element_link (first, last));
    g_autoptr (Picture) without = stream_filter (stream, picture, LAYOUT_DEFAULT);
    assert_picture_equal (plain, without, "after %s went", insertions[i]);
  }
  stream_finish (stream, NULL);
}
GST_END_TEST;

GST_START_TEST (frame_stays_on_the_device_between_two_pipelines)
{
  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);
  g_autoptr (Picture) picture = noise ();
  g_autoptr (Picture) wanted = filter_picture ("clsepia ! clsepia", picture, LAYOUT_DEFAULT);
  g_autoptr (Stream) producer = stream_new ("clsepia");
  g_autoptr (Stream) consumer = stream_new ("clsepia");

  spy_reset ();
  stream_push (producer, picture, LAYOUT_DEFAULT);
  g_autoptr (GstSample) between = stream_pull (producer, NULL);
  stream_push_buffer (
      consumer, gst_buffer_ref (gst_sample_get_buffer (between)), gst_sample_get_caps (between));

  g_autoptr (Picture) found = stream_pull_picture (consumer);
  assert_picture_equal (wanted, found, "two pipelines");
  fail_unless_equals_int (spy_count ("clCreateContext"), 1);
  fail_unless_equals_int (spy_count ("clEnqueueWriteBuffer"), 1);
  fail_unless_equals_int (spy_count ("clEnqueueReadBuffer"), 1);
}
GST_END_TEST;

static gpointer
run_pipeline (gpointer n_frames)
{
  return frames_of (GPOINTER_TO_INT (n_frames), ENHANCE_CHAIN " ! queue");
}

/* Their lengths differ, so that some stop while others start or run. */
GST_START_TEST (many_pipelines_run_in_threads)
{
  GThread *threads[N_PIPELINES];
  GPtrArray *results[N_PIPELINES];

  use_transfer (__i__);
  for (int i = 0; i < N_PIPELINES; i++)
    threads[i] = g_thread_new ("pipeline", run_pipeline, GINT_TO_POINTER (1 + 5 * i));
  for (int i = 0; i < N_PIPELINES; i++)
    results[i] = g_thread_join (threads[i]);
  assert_all_released ("pipelines in threads");

  g_autoptr (GPtrArray) wanted = frames_of (5 * N_PIPELINES, ENHANCE_CHAIN);
  for (int i = 0; i < N_PIPELINES; i++) {
    fail_unless_equals_int (frames_matching (wanted, 0, results[i]), results[i]->len);
    g_ptr_array_unref (results[i]);
  }
}
GST_END_TEST;

GST_START_TEST (starts_and_stops_release_everything)
{
  use_transfer (__i__);
  scratch_use_as_cache ();
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, POINT_CHAIN);
  Pipeline *pipeline =
      pipeline_new (TEST_SOURCE " ! " POINT_CHAIN " ! queue ! fakesink name=watched", N_FRAMES);

  for (int i = 0; i < test_count (0, 40, 500); i++) {
    /* Stop before the first frame, among the frames, or after the last. */
    if (i % 3 == 0)
      gst_element_set_state (pipeline->bin, GST_STATE_PLAYING);
    else if (i % 3 == 1)
      pipeline_reach (pipeline, GST_STATE_PLAYING);
    else
      fail_unless (pipeline_play (pipeline));
    pipeline_reach (pipeline, test_random_int (0, 1) ? GST_STATE_READY : GST_STATE_NULL);
    fail_unless_equals_int (frames_matching (wanted, 0, pipeline->frames), pipeline->frames->len);
    fail_unless_equals_int (pipeline->errors->len, 0);
    g_ptr_array_set_size (pipeline->frames, 0);

    g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);
    gst_bus_set_flushing (bus, TRUE);
    gst_bus_set_flushing (bus, FALSE);
  }
  pipeline_free (pipeline);
  assert_all_released ("starting and stopping");
}
GST_END_TEST;

typedef struct {
  GstPad *pad;
  gint is_done, answers; /* atomic */
} Asker;

static gpointer
ask_for_pools (gpointer data)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (TEST_CAPS);
  Asker *asker = data;

  while (!g_atomic_int_get (&asker->is_done)) {
    g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

    g_atomic_int_add (&asker->answers, gst_pad_query (asker->pad, query));
  }
  return NULL;
}

static const char *const stopping_filters[] = { "clsepia", "clsplit filters=clsepia",
  "cladapt filters=clsepia", "clsplit filters=cldeinterlace" };

/* Sinks stop first, so a source may still be negotiating with an element that stops. */
GST_START_TEST (an_allocation_query_may_come_during_a_stop)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (TEST_SOURCE " ! %s name=filter ! fakesink", 1, stopping_filters[__i__]);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline_element (pipeline, "filter"), "sink");
  Asker asker = { pad };
  GThread *thread = g_thread_new ("asker", ask_for_pools, &asker);

  for (int i = 0; i < test_count (0, 40, 500); i++) {
    fail_unless (pipeline_play (pipeline));
    for (int answers = g_atomic_int_get (&asker.answers);
         g_atomic_int_get (&asker.answers) == answers;)
      g_thread_yield ();
    pipeline_reach (pipeline, GST_STATE_READY);
  }
  g_atomic_int_set (&asker.is_done, TRUE);
  g_thread_join (thread);
  /* After a stop that meets a query, GstBaseTransform leaks unless it runs again. So do stock
   * filters. */
  fail_unless (pipeline_play (pipeline));
  fail_unless_equals_int (pipeline->errors->len, 0);
}
GST_END_TEST;

/* Pushes pictures from a camera's few buffers, and keeps every output without looking at it. */
GST_START_TEST (buffers_return_to_a_small_pool_and_outlive_the_pipeline)
{
  use_transfer (__i__);
  g_autoptr (GPtrArray) pictures = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  for (int i = 0; i < N_FRAMES; i++)
    g_ptr_array_add (pictures, noise ());

  const GstVideoInfo *info = &((const Picture *) pictures->pdata[0])->info;
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, info->size, 1, 1);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));

  Stream *stream = stream_new (ENHANCE_CHAIN);
  for (int i = 0; i < N_FRAMES; i++) {
    GstBufferPoolAcquireParams no_wait = { .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT };
    gint64 deadline = g_get_monotonic_time () + 30 * G_TIME_SPAN_SECOND;
    GstBuffer *buffer;

    while (gst_buffer_pool_acquire_buffer (pool, &buffer, &no_wait) != GST_FLOW_OK) {
      fail_unless (g_get_monotonic_time () < deadline, "the chain kept input %d", i - 1);
      g_usleep (100);
    }
    picture_write (pictures->pdata[i], buffer, GST_MAP_WRITE);
    stream_push_buffer (stream, buffer, caps);
    g_ptr_array_add (kept, stream_pull (stream, NULL));
  }
  stream_free (stream);
  gst_buffer_pool_set_active (pool, FALSE);

  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  for (int i = 0; i < N_FRAMES; i++)
    g_ptr_array_add (found, picture_from_sample (kept->pdata[i]));
  g_ptr_array_set_size (kept, 0);
  assert_all_released ("the last buffer");

  g_autoptr (Stream) one_by_one = stream_new (ENHANCE_CHAIN);
  for (int i = 0; i < N_FRAMES; i++) {
    g_autoptr (Picture) wanted = stream_filter (one_by_one, pictures->pdata[i], LAYOUT_DEFAULT);

    assert_picture_equal (wanted, found->pdata[i], "kept frame %d", i);
  }
}
GST_END_TEST;

static Suite *
lifecycle_suite (void)
{
  Suite *suite = suite_create ("lifecycle");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_test (tests, frame_stays_on_the_device_between_two_pipelines);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_loop_test (tests, playbin_takes_a_chain_as_its_video_filter, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, flushing_seeks_land_on_the_right_frame, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, pauses_lose_and_repeat_nothing, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, live_source_loses_no_frame_and_gains_no_latency, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, elements_come_and_go_while_playing, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, many_pipelines_run_in_threads, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, starts_and_stops_release_everything, 0, N_TRANSFERS);
  tcase_add_loop_test (
      tests, an_allocation_query_may_come_during_a_stop, 0, G_N_ELEMENTS (stopping_filters));
  tcase_add_loop_test (
      tests, buffers_return_to_a_small_pool_and_outlive_the_pipeline, 0, N_TRANSFERS);
  return suite;
}

TEST_MAIN (lifecycle);
