/* Tests the plugin's GstMemory, its pool and its caps feature, as an application meets them. */
#include "tests/reference/reference.h"

#define FILTER "clsepia amount=0.6"
#define FEATURE "memory:CLMemory"
#define WIDTH 44
#define HEIGHT 16

static Picture *
new_input (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
}

static void
assert_is_ours (GstBuffer *buffer)
{
  fail_unless_equals_int (gst_buffer_n_memory (buffer), 1);
  fail_if (gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), GST_ALLOCATOR_SYSMEM));
}

/* A writable frame that a kernel has made and nobody has mapped, and what it holds. */
typedef struct {
  Stream *stream;
  GstBuffer *buffer;
  GstMemory *memory;
  Picture *picture;
  guint8 bytes[4 * WIDTH * HEIGHT];
} Fresh;

static void
fresh_init (Fresh *fresh, int variant)
{
  g_autoptr (Picture) input = new_input ();

  test_use_variant (variant);
  fresh->picture = filter_step_by_step (FILTER, input);

  g_autoptr (GstBuffer) plain = picture_to_buffer (fresh->picture, LAYOUT_DEFAULT);
  gst_buffer_extract (plain, 0, fresh->bytes, sizeof fresh->bytes);

  fresh->stream = stream_new (FILTER);
  stream_push (fresh->stream, input, LAYOUT_DEFAULT);

  GstSample *sample = stream_pull (fresh->stream, NULL);
  fresh->buffer = gst_buffer_ref (gst_sample_get_buffer (sample));
  gst_sample_unref (sample);
  /* appsink holds on to a buffer until the next. */
  stream_push (fresh->stream, input, LAYOUT_DEFAULT);
  gst_sample_unref (stream_pull (fresh->stream, NULL));

  assert_is_ours (fresh->buffer);
  fail_unless (gst_buffer_is_writable (fresh->buffer));
  fresh->memory = gst_buffer_peek_memory (fresh->buffer, 0);
}

static void
fresh_clear (Fresh *fresh)
{
  gst_clear_buffer (&fresh->buffer);
  g_clear_pointer (&fresh->stream, stream_free);
  g_clear_pointer (&fresh->picture, picture_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fresh, fresh_clear)

static void
assert_holds (GstMemory *memory, const guint8 *bytes, gsize size)
{
  GstMapInfo map;

  fail_unless (gst_memory_map (memory, &map, GST_MAP_READ));
  fail_unless_equals_uint64 (map.size, size);
  fail_unless (memcmp (map.data, bytes, size) == 0, "wrong bytes (%s)", test_conditions ());
  gst_memory_unmap (memory, &map);
}

/* A kernel must find the picture in the buffer, whichever side holds it. */
static void
assert_device_sees (Stream *stream, GstBuffer *buffer, const Picture *picture, const char *note)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);

  stream_push_buffer (stream, gst_buffer_ref (buffer), caps);

  g_autoptr (Picture) found = stream_pull_picture (stream);
  assert_matches_reference (FILTER, picture, found, note);
  /* Once another frame is through, the stream has let go of this one. */
  picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
}

GST_START_TEST (test_read_maps_nest)
{
  g_auto (Fresh) fresh = { 0 };
  GstMapInfo outer;

  fresh_init (&fresh, __i__);
  fail_unless (gst_memory_map (fresh.memory, &outer, GST_MAP_READ));
  assert_holds (fresh.memory, fresh.bytes, sizeof fresh.bytes);
  /* As after a tee, where one branch maps while another filters. */
  assert_device_sees (fresh.stream, fresh.buffer, fresh.picture, "while mapped");
  fail_unless (memcmp (outer.data, fresh.bytes, sizeof fresh.bytes) == 0);
  gst_memory_unmap (fresh.memory, &outer);
  assert_holds (fresh.memory, fresh.bytes, sizeof fresh.bytes);
}
GST_END_TEST;

/* A random walk over the states: the newer side is the host, the device, or neither. */
GST_START_TEST (test_host_and_device_stay_coherent)
{
  g_auto (Fresh) fresh = { 0 };

  test_random_branch (__i__);
  fresh_init (&fresh, __i__);
  for (int step = 0; step < test_count (12, 60, 600); step++) {
    int action = test_random_int (0, 3);

    if (action == 0) {
      assert_device_sees (fresh.stream, fresh.buffer, fresh.picture, "after maps");
    } else if (action == 1) {
      g_autoptr (Picture) found = picture_from_buffer (fresh.buffer, &fresh.picture->info);

      assert_picture_equal (fresh.picture, found, "a read map at step %d", step);
    } else if (action == 2) {
      picture_free (fresh.picture);
      fresh.picture = new_input ();
      picture_write (fresh.picture, fresh.buffer, GST_MAP_WRITE);
    } else {
      int pixel = test_random_int (0, WIDTH * HEIGHT - 1), red = test_random_int (0, 255);

      /* This maps for writing only, and the other bytes must stay. */
      gst_buffer_memset (fresh.buffer, (gsize) 4 * pixel, red, 1);
      fresh.picture->planes[0].samples[pixel] = red;
    }
    fail_unless (gst_buffer_peek_memory (fresh.buffer, 0) == fresh.memory);
  }
}
GST_END_TEST;

GST_START_TEST (test_partial_write_keeps_the_rest)
{
  g_auto (Fresh) fresh = { 0 };

  fresh_init (&fresh, __i__);
  fresh.bytes[5] ^= 0xff;
  gst_buffer_fill (fresh.buffer, 5, &fresh.bytes[5], 1);
  assert_holds (fresh.memory, fresh.bytes, sizeof fresh.bytes);
}
GST_END_TEST;

GST_START_TEST (test_copies_are_independent)
{
  g_auto (Fresh) fresh = { 0 };

  fresh_init (&fresh, __i__);

  g_autoptr (GstMemory) part = gst_memory_copy (fresh.memory, 101, 57);
  g_autoptr (GstMemory) tail = gst_memory_copy (fresh.memory, 300, -1);
  g_autoptr (GstBuffer) whole = gst_buffer_copy_deep (fresh.buffer);
  gst_buffer_memset (fresh.buffer, 0, 0, sizeof fresh.bytes);
  assert_holds (part, fresh.bytes + 101, 57);
  assert_holds (tail, fresh.bytes + 300, sizeof fresh.bytes - 300);
  assert_device_sees (fresh.stream, whole, fresh.picture, "a deep copy");
  assert_holds (gst_buffer_peek_memory (whole, 0), fresh.bytes, sizeof fresh.bytes);
}
GST_END_TEST;

/* Shares stay good after the buffer has gone back to its pool, and other frames have passed. */
GST_START_TEST (test_shares)
{
  g_auto (Fresh) fresh = { 0 };
  GstMapInfo map;

  fresh_init (&fresh, __i__);

  g_autoptr (GstMemory) share = gst_memory_share (fresh.memory, 100, -1);
  g_autoptr (GstMemory) nested = gst_memory_share (share, 11, 50);
  gst_clear_buffer (&fresh.buffer);
  for (int i = 0; i < 6; i++) {
    g_autoptr (Picture) other = new_input ();

    assert_stream_matches_reference (fresh.stream, other, LAYOUT_DEFAULT);
  }
  assert_holds (nested, fresh.bytes + 111, 50);
  assert_holds (share, fresh.bytes + 100, sizeof fresh.bytes - 100);
  fail_if (gst_memory_map (share, &map, GST_MAP_WRITE));

  g_autoptr (GstMemory) copy = gst_memory_copy (share, 11, 50);
  assert_holds (copy, fresh.bytes + 111, 50);
}
GST_END_TEST;

/* The input is our memory, but only a part of the frame that it was allocated for. */
GST_START_TEST (test_part_of_a_frame_as_input)
{
  g_auto (Fresh) fresh = { 0 };
  GstVideoInfo info;

  fresh_init (&fresh, __i__);
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, WIDTH / 2 - 1, HEIGHT);
  for (gsize offset = 0; offset < 200; offset += 67) {
    g_autoptr (GstBuffer) part =
        gst_buffer_copy_region (fresh.buffer, GST_BUFFER_COPY_MEMORY, offset, info.size);
    g_autoptr (GstBuffer) plain = gst_buffer_new_memdup (fresh.bytes + offset, info.size);
    g_autoptr (Picture) picture = picture_from_buffer (plain, &info);

    assert_device_sees (fresh.stream, part, picture, "a shared part");
  }
}
GST_END_TEST;

/* An encoder holds dozens of frames. */
GST_START_TEST (test_held_frames_stay_intact)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (FILTER);
  for (int i = 0; i < test_count (8, 70, 300); i++) {
    g_ptr_array_add (inputs, new_input ());
    stream_push (stream, inputs->pdata[i], LAYOUT_DEFAULT);
    g_ptr_array_add (held, stream_pull (stream, NULL));
  }
  for (guint i = 0; i < held->len; i++) {
    g_autoptr (Picture) found = picture_from_sample (held->pdata[i]);

    assert_matches_reference (FILTER, inputs->pdata[i], found, "held");
  }
}
GST_END_TEST;

/* The pool that the stream offers to its source, started. */
static GstBufferPool *
offered_pool (Stream *stream, GstCaps *caps)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->source, "src");
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;
  guint size, min, max;

  fail_unless (gst_pad_peer_query (pad, query));
  fail_unless (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  fail_unless (gst_query_get_n_allocation_pools (query) > 0);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &min, &max);
  fail_unless (pool != NULL);
  fail_unless_equals_int (max, 0);

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

/* Buffers come back to the pool and are filled again while earlier results are still unread. */
GST_START_TEST (test_source_fills_our_pool)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (Picture) opening = new_input ();
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&opening->info);

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (FILTER);
  assert_stream_matches_reference (stream, opening, LAYOUT_DEFAULT);

  g_autoptr (GstBufferPool) pool = offered_pool (stream, caps);
  for (int i = 0; i < test_count (6, 40, 400); i++) {
    GstBuffer *buffer;

    g_ptr_array_add (inputs, new_input ());
    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
    assert_is_ours (buffer);
    fail_unless_equals_uint64 (gst_buffer_get_size (buffer), opening->info.size);
    picture_write (inputs->pdata[i], buffer, GST_MAP_WRITE);
    stream_push_buffer (stream, buffer, caps);
  }
  for (guint i = 0; i < inputs->len; i++) {
    g_autoptr (Picture) found = stream_pull_picture (stream);

    assert_matches_reference (FILTER, inputs->pdata[i], found, "from our pool");
  }
  fail_unless (gst_buffer_pool_set_active (pool, FALSE));
}
GST_END_TEST;

GST_START_TEST (test_caps_feature_only_on_demand)
{
  static const struct {
    const char *description;
    gboolean has_feature;
  } cases[] = {
    { FILTER, FALSE },
    { FILTER " ! video/x-raw(" FEATURE ")", TRUE },
    { "clupload ! video/x-raw(" FEATURE ") ! " FILTER " ! video/x-raw", FALSE },
    { "clupload ! video/x-raw(" FEATURE ") ! " FILTER " ! video/x-raw(" FEATURE ")", TRUE },
    { "clupload ! " FILTER " ! video/x-raw(" FEATURE ") ! cldownload", FALSE },
    { "clgamma ! video/x-raw(" FEATURE ") ! " FILTER " ! video/x-raw", FALSE },
    { FILTER " ! video/x-raw(" FEATURE ") ! clgamma ! video/x-raw", FALSE },
  };
  g_autoptr (Picture) picture = new_input ();

  test_use_variant (__i__);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Stream) stream = stream_new (cases[i].description);

    stream_push (stream, picture, LAYOUT_PADDED);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    g_autoptr (Picture) found = picture_from_sample (sample);
    GstCapsFeatures *features = gst_caps_get_features (gst_sample_get_caps (sample), 0);
    fail_unless (gst_caps_features_contains (features, FEATURE) == cases[i].has_feature,
        "wrong caps feature after %s", cases[i].description);
    assert_matches_reference (FILTER, picture, found, cases[i].description);
  }
}
GST_END_TEST;

/* A neutral filter has nothing to compute, but the caps promise our memory. */
GST_START_TEST (test_caps_feature_means_our_memory)
{
  static const char *const descriptions[] = { "clupload ! video/x-raw(" FEATURE ")",
    "clgamma ! video/x-raw(" FEATURE ")" };
  g_autoptr (Picture) picture = new_input ();

  test_use_variant (__i__);
  for (gsize i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    g_autoptr (Stream) stream = stream_new (descriptions[i]);

    stream_push (stream, picture, LAYOUT_DEFAULT);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    g_autoptr (Picture) found = picture_from_sample (sample);
    assert_is_ours (gst_sample_get_buffer (sample));
    assert_picture_equal (picture, found, "%s", descriptions[i]);
  }
}
GST_END_TEST;

static Suite *
memory_suite (void)
{
  Suite *suite = suite_create ("memory");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (tests, test_read_maps_nest, 0, 2);
  tcase_add_loop_test (tests, test_host_and_device_stay_coherent, 0, 2);
  tcase_add_loop_test (tests, test_partial_write_keeps_the_rest, 0, 2);
  tcase_add_loop_test (tests, test_copies_are_independent, 0, 2);
  tcase_add_loop_test (tests, test_shares, 0, 2);
  tcase_add_loop_test (tests, test_part_of_a_frame_as_input, 0, 2);
  tcase_add_loop_test (tests, test_held_frames_stay_intact, 0, 2);
  tcase_add_loop_test (tests, test_source_fills_our_pool, 0, 2);
  tcase_add_loop_test (tests, test_caps_feature_only_on_demand, 0, 2);
  tcase_add_loop_test (tests, test_caps_feature_means_our_memory, 0, 2);
  return suite;
}

TEST_MAIN (memory);
