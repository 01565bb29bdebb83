/* Tests clcrop, clflip and clpad: their pixels, their caps, and all that follows the pixels. */
#include "tests/reference/reference.h"
#include "tests/harness/pipeline.h"
#include "tests/spy/spy.h"

#define FLIP "clflip video-direction="
#define TOP_FIRST "interlace-mode=interleaved,field-order=top-field-first"

/* The filters of a row share their kernels. */
static const char *const kinds[][6] = {
  { "clcrop left=3 top=1 right=2", "clcrop left=8 top=2 bottom=3", "clcrop top=3 right=5" },
  { FLIP "90r", FLIP "90l", FLIP "ul-lr", FLIP "ur-ll" },
  { "clpad left=3 top=1 right=9 bottom=2 color=0x802040c0", "clpad left=17 bottom=5" },
  { FLIP "horiz", FLIP "vert", FLIP "180" },
  { "clpad left=12 top=4 color=0xffe0c010", "clpad top=8" },
};

/* Cases alternate between the shapes, and then between whole frames and fields. The whole matrix
 * takes each kind through every family. */
GST_START_TEST (test_pixels)
{
  static const int sizes[][2] = { { 21, 11 }, { 9, 6 }, { 46, 20 }, { 1, 1 }, { 2, 3 },
    { 579, 70 } };
  int n_kinds = G_N_ELEMENTS (kinds), round = __i__ / n_kinds;
  const char *const *row = kinds[__i__ % n_kinds];
  GstVideoFormat format =
      test_formats[(test_scope () == SCOPE_FULL ? round / 4 : (int) test_seed () + 5 * __i__) %
          N_FORMAT_FAMILIES];

  test_random_branch (__i__);
  test_use_variant (__i__ % 2);
  for (; *row; row++) {
    g_autoptr (Stream) stream = stream_new (*row);

    for (int i = 0; i < test_count (4, G_N_ELEMENTS (sizes), G_N_ELEMENTS (sizes)); i++) {
      g_autoptr (Picture) picture = picture_new_random_with (
          "format=%s,width=%d,height=%d,interlace-mode=%s", gst_video_format_to_string (format),
          sizes[i][0], sizes[i][1], __i__ / 2 % 2 ? "interleaved" : "progressive");

      if (sizes[i][0] > 8 || !g_str_has_prefix (*row, "clcrop")) {
        g_autoptr (Picture) wanted = reference_apply (*row, picture);
        g_autoptr (Picture) found = stream_filter (stream, picture, layout_random ());

        assert_picture_near (wanted, found, 0.51, "%s", *row);
      }
    }
  }
}
GST_END_TEST;

static Picture *
small_picture (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_NV12, 46, 14);
}

GST_START_TEST (test_odd_sizes_are_as_the_stock_elements_have_them)
{
  static const char *const pairs[][2] = {
    { "clcrop left=3 top=1 right=1 bottom=2", "videocrop left=3 top=1 right=1 bottom=2" },
    { "clcrop left=-1 right=-1 top=-1 bottom=2 ! video/x-raw,width=10,height=4",
        "videocrop left=-1 right=-1 top=-1 bottom=2 ! video/x-raw,width=10,height=4" },
    { FLIP "180", "videoflip video-direction=180" },
    { FLIP "90r", "videoflip video-direction=90r" },
  };
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 21, 11);

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_autoptr (Picture) found = filter_picture (pairs[i][0], picture, LAYOUT_DEFAULT);
    g_autoptr (Picture) wanted = filter_picture (pairs[i][1], picture, LAYOUT_DEFAULT);

    assert_picture_equal (wanted, found, "%s", pairs[i][0]);
  }
}
GST_END_TEST;

static const struct {
  const char *chain;
  guint launches;
} fused[] = {
  { "clsepia amount=0.6 ! clcrop left=2 top=4 ! clgamma gamma=1.7 ! " FLIP
    "90r ! clcrop left=2 ! " FLIP "vert",
      1 },
  /* This crop splits the blocks whose chroma the sepia averages. */
  { "clsepia amount=0.6 ! clcrop left=1", 2 },
  { "clgamma gamma=1.7 ! clcrop left=1 top=1", 1 },
  { "clsepia amount=0.6 ! clcrop right=1", 2 },
  { "clcrop left=1 right=1 ! clcrop left=1", 2 },
  { "clpad left=2 ! clsepia amount=0.6 ! " FLIP "horiz", 2 },
  { "clcrop ! clflip ! clpad", 0 },
};

GST_START_TEST (test_maps_share_a_launch_where_the_bytes_allow)
{
  test_use_variant (__i__ % 2);

  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) wanted = filter_step_by_step (fused[__i__].chain, picture);
  g_autoptr (Stream) stream = stream_new (fused[__i__].chain);

  picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
  spy_reset ();

  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), fused[__i__].launches);
  assert_picture_equal (wanted, found, "%s", stream->description);
}
GST_END_TEST;

/* At 16 bits, a sum of four floats in another order would now and then round to another code. */
GST_START_TEST (test_block_means_do_not_depend_on_the_turn)
{
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_P016_LE, 250, 250);
  g_autoptr (Picture) wanted =
      filter_picture ("clsepia ! queue ! " FLIP "90l", picture, LAYOUT_DEFAULT);
  g_autoptr (Picture) found = filter_picture ("clsepia ! " FLIP "90l", picture, LAYOUT_DEFAULT);

  assert_picture_equal (wanted, found, "sepia and a quarter turn");
}
GST_END_TEST;

/* The tests from here on run a chain as it is, and then inside clsplit. */
static Stream *
chain_stream (const char *chain, gboolean inside)
{
  g_autofree char *split = g_strdup_printf ("clsplit name=split filters=\"%s\"", chain);

  return stream_new (inside ? split : chain);
}

/* Of the element named "it". */
static void
set_number (Stream *stream, gboolean inside, const char *name, int value)
{
  g_autofree char *path = g_strconcat (inside ? "split::it::" : "it::", name, NULL);

  gst_child_proxy_set (GST_CHILD_PROXY (stream->pipeline), path, value, NULL);
}

static void
assert_gives (Stream *stream, const Picture *picture, const char *filter)
{
  g_autoptr (Picture) wanted = reference_apply (filter, picture);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);

  assert_picture_equal (wanted, found, "%s, as %s", stream->description, filter);
}

GST_START_TEST (test_a_new_size_takes_over_on_the_next_frame)
{
  static const int cuts[][2] = { { 0, 0 }, { 8, 0 }, { 0, 8 }, { 3, 20 }, { 0, 0 }, { 30, 0 } };
  g_autoptr (Stream) stream = chain_stream ("clcrop name=it", __i__);
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) narrow = picture_new_random (GST_VIDEO_FORMAT_NV12, 21, 14);

  for (gsize i = 0; i < G_N_ELEMENTS (cuts); i++) {
    g_autofree char *filter = g_strdup_printf ("clcrop left=%d right=%d", cuts[i][0], cuts[i][1]);

    set_number (stream, __i__, "left", cuts[i][0]);
    set_number (stream, __i__, "right", cuts[i][1]);
    assert_gives (stream, picture, filter);
  }
  /* The old crop would leave nothing of the new frames. */
  set_number (stream, __i__, "left", 2);
  assert_gives (stream, narrow, "clcrop left=2");
}
GST_END_TEST;

GST_START_TEST (test_cropping_everything_is_refused)
{
  g_autoptr (Picture) picture = small_picture ();

  for (int later = 0; later < 2; later++) {
    g_autoptr (Stream) stream = chain_stream (FLIP "horiz ! clcrop name=it top=7", __i__);
    g_autoptr (GError) error = NULL;

    if (later)
      picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
    set_number (stream, __i__, "bottom", later ? G_MAXINT : 7);
    stream_push (stream, picture, LAYOUT_DEFAULT);
    fail_unless (stream_pull (stream, &error) == NULL && error != NULL);
    assert_mentions (error->message, "leaves nothing of a frame of 46x14");
  }
}
GST_END_TEST;

GST_START_TEST (test_a_border_past_the_largest_frame_is_refused)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (TEST_SOURCE " ! clpad left=65535 top=65535 ! fakesink", 1);

  assert_mentions (pipeline_expect_error (pipeline), "65599x65583 is too large");
}
GST_END_TEST;

/* Pushes a blank frame, and returns what comes of it. */
static GstSample *
pass_frame (Stream *stream, const char *fields, GstBuffer *model)
{
  g_autofree char *text = g_strconcat ("video/x-raw,format=NV12,", fields, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  gst_buffer_append_memory (model, gst_allocator_alloc (NULL, info.size, NULL));
  gst_buffer_memset (model, 0, 0, info.size);
  stream_push_buffer (stream, model, caps);

  GstSample *sample = stream_pull (stream, NULL);
  fail_unless (sample != NULL);
  return sample;
}

GST_START_TEST (test_caps_and_field_flags_follow_the_pixels)
{
  enum { TFF = GST_VIDEO_BUFFER_FLAG_TFF, FIELDS = GST_VIDEO_BUFFER_FLAG_INTERLACED };
  static const struct {
    const char *chain, *in, *out;
    guint flags_in, flags_out;
  } rows[] = {
    { FLIP "90r", "width=46,height=14,pixel-aspect-ratio=4/3",
        "width=14,height=46,pixel-aspect-ratio=3/4" },
    { FLIP "90r", "width=46,height=14," TOP_FIRST, "interlace-mode=progressive", FIELDS | TFF, 0 },
    { FLIP "vert", "width=46,height=14," TOP_FIRST, "field-order=bottom-field-first" },
    { FLIP "vert", "width=46,height=13," TOP_FIRST, "field-order=top-field-first", TFF, TFF },
    { FLIP "vert", "width=46,height=14,interlace-mode=mixed", "interlace-mode=mixed", FIELDS,
        FIELDS | TFF },
    { "clcrop top=1", "width=46,height=14," TOP_FIRST, "field-order=bottom-field-first", TFF, 0 },
    { "clcrop top=-1 ! video/x-raw,height=11", "width=46,height=14," TOP_FIRST,
        "field-order=bottom-field-first" },
    { "clcrop top=1 ! " FLIP "vert", "width=46,height=15," TOP_FIRST, "field-order=top-field-first",
        TFF, TFF },
    { "clcrop left=-1 right=2", "width=46,height=14", "width=44" },
    /* Untagged video of this height is HD, and would be SD once cropped. */
    { "clcrop top=400", "width=46,height=720", "colorimetry=bt709,chroma-site=mpeg2" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (Stream) stream = chain_stream (rows[i].chain, __i__);
    g_autofree char *text = g_strconcat ("video/x-raw,", rows[i].out, NULL);
    g_autoptr (GstCaps) wanted = gst_caps_from_string (text);
    GstBuffer *buffer = gst_buffer_new ();

    GST_BUFFER_FLAG_SET (buffer, rows[i].flags_in);

    g_autoptr (GstSample) sample = pass_frame (stream, rows[i].in, buffer);
    g_autofree char *found = gst_caps_to_string (gst_sample_get_caps (sample));
    guint flags = GST_BUFFER_FLAGS (gst_sample_get_buffer (sample)) & (FIELDS | TFF);
    fail_unless (
        gst_caps_is_subset (gst_sample_get_caps (sample), wanted) && flags == rows[i].flags_out,
        "%s made %s and flags %x of %s", stream->description, found, flags, rows[i].in);
  }
}
GST_END_TEST;

GST_START_TEST (test_regions_and_pointers_follow_the_pixels)
{
  /* Where the region at 10,4 of 6x2 goes, and its centre with it. */
  static const struct {
    const char *chain;
    guint x, y, width, height;
  } rows[] = {
    { "clcrop left=8 top=2", 2, 2, 6, 2 },
    { FLIP "horiz", 30, 4, 6, 2 },
    { "clcrop left=8 ! " FLIP "90r", 8, 2, 2, 6 },
    { "clpad left=4 top=2", 14, 6, 6, 2 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (Stream) stream = chain_stream (rows[i].chain, __i__);
    GstBuffer *buffer = gst_buffer_new ();
    double position[2] = { rows[i].x + rows[i].width / 2.0, rows[i].y + rows[i].height / 2.0 };

    gst_buffer_add_video_region_of_interest_meta (buffer, "face", 10, 4, 6, 2);

    g_autoptr (GstSample) sample = pass_frame (stream, "width=46,height=14", buffer);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));
    fail_unless (region && region->x == rows[i].x && region->y == rows[i].y &&
            region->w == rows[i].width && region->h == rows[i].height,
        "%s misplaces a region", stream->description);

    stream_send_pointer (stream, position);
    fail_unless (position[0] == 13 && position[1] == 5, "%s puts the pointer at %g, %g",
        stream->description, position[0], position[1]);
  }
}
GST_END_TEST;

static void
assert_orientation (Stream *stream, const char *wanted)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->sink, "sink");
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, 0);
  g_autofree char *found = NULL;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &found);
  fail_unless_equals_string (found, wanted);
}

GST_START_TEST (test_auto_follows_the_tag_and_resets_it)
{
  g_autoptr (Stream) stream = chain_stream (FLIP "auto name=it", __i__);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->source, "src");
  g_autoptr (Picture) picture = small_picture ();

  assert_gives (stream, picture, "clflip");
  gst_pad_push_event (
      pad, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
  assert_gives (stream, picture, FLIP "90r");
  assert_orientation (stream, "rotate-0");

  set_number (stream, __i__, "video-direction", GST_VIDEO_ORIENTATION_IDENTITY);
  assert_gives (stream, picture, "clflip");
  assert_orientation (stream, "rotate-90");
  set_number (stream, __i__, "video-direction", GST_VIDEO_ORIENTATION_AUTO);
  assert_gives (stream, picture, FLIP "90r");
  assert_orientation (stream, "rotate-0");

  gst_pad_push_event (pad, gst_event_new_stream_start ("the next clip"));
  assert_gives (stream, picture, "clflip");
}
GST_END_TEST;

GST_START_TEST (test_a_tag_does_not_outlast_its_stream)
{
  g_autoptr (Stream) stream = chain_stream (FLIP "auto", __i__);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->source, "src");
  g_autoptr (Picture) picture = small_picture ();
  GstTagList *tags = gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-180", NULL);

  assert_gives (stream, picture, "clflip");
  gst_tag_list_set_scope (tags, GST_TAG_SCOPE_GLOBAL);
  gst_pad_push_event (pad, gst_event_new_tag (tags));
  assert_gives (stream, picture, FLIP "180");
  gst_element_set_state (stream->pipeline, GST_STATE_READY);
  fail_unless (stream_start (stream));
  assert_gives (stream, picture, "clflip");
}
GST_END_TEST;

GST_START_TEST (test_flip_has_the_direction_interface)
{
  g_autoptr (GstElement) flip = gst_object_ref_sink (gst_element_factory_make ("clflip", NULL));

  fail_unless (GST_IS_VIDEO_DIRECTION (flip));
}
GST_END_TEST;

static Suite *
geometry_suite (void)
{
  Suite *suite = suite_create ("geometry");
  TCase *tests = test_case_new (suite);
  int n_kinds = G_N_ELEMENTS (kinds);

  test_share_process (tests);
  test_add_sampled_loop (tests, test_pixels, 0, n_kinds * test_count (2, 3, 4 * N_FORMAT_FAMILIES));
  tcase_add_loop_test (tests, test_maps_share_a_launch_where_the_bytes_allow, 0,
      test_scope () >= SCOPE_LARGE ? (int) G_N_ELEMENTS (fused) : 2);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  if (test_scope () >= SCOPE_LARGE)
    tcase_add_test (tests, test_block_means_do_not_depend_on_the_turn);
  tcase_add_test (tests, test_odd_sizes_are_as_the_stock_elements_have_them);
  tcase_add_loop_test (tests, test_a_new_size_takes_over_on_the_next_frame, 0, 2);
  tcase_add_loop_test (tests, test_cropping_everything_is_refused, 0, 2);
  tcase_add_test (tests, test_a_border_past_the_largest_frame_is_refused);
  tcase_add_loop_test (tests, test_caps_and_field_flags_follow_the_pixels, 0, 2);
  tcase_add_loop_test (tests, test_regions_and_pointers_follow_the_pixels, 0, 2);
  tcase_add_loop_test (tests, test_auto_follows_the_tag_and_resets_it, 0, 2);
  tcase_add_loop_test (tests, test_a_tag_does_not_outlast_its_stream, 0, 2);
  tcase_add_test (tests, test_flip_has_the_direction_interface);
  return suite;
}

TEST_MAIN (geometry);
