/* Tests cldeinterlace: the adaptive method against its reference, the motion method against the
 * truth, and which fields become frames. */
#include "tests/fixtures/retiming.h"
#include "tests/reference/fields.h"
#include "tests/reference/samples.h"

#include <gst/app/app.h>
#include <math.h>

#define MOTION "cldeinterlace method=motion"

static const char *const methods[] = { "cldeinterlace", MOTION };

/* Noise of which some samples change a little and some wholly, so that both guesses count. */
static GPtrArray *
draw_noise (const char *format, int width, int height, int count, gboolean top_first)
{
  g_autoptr (GPtrArray) fields = footage_new ();

  for (int t = 0; t < 2 * count; t++) {
    Picture *picture = picture_new_random_with (
        "format=%s,width=%d,height=%d,framerate=25/1", format, width, height);

    for (int c = 0; c < picture->n_planes && t > 0; c++) {
      for (gsize i = 0; i < plane_size (&picture->planes[c]); i++) {
        double last = FRAME (fields, t - 1)->planes[c].samples[i];
        double *sample = &picture->planes[c].samples[i];

        *sample = round (last + (*sample - last) * pow (test_random_double (0, 1), 12));
      }
    }
    g_ptr_array_add (fields, picture);
  }
  return footage_interlace (fields, top_first);
}

static void
assert_keeps_rows (const GPtrArray *frames, guint field, gboolean top_first, const Picture *found)
{
  g_autoptr (Picture) wanted = picture_copy (FRAME (frames, field / 2));

  for (int c = 0; c < wanted->n_planes; c++)
    for (int y = (int) (field + top_first) % 2; y < wanted->planes[c].height; y += 2)
      for (int x = 0; x < wanted->planes[c].width; x++)
        SAMPLE (&wanted->planes[c], x, y) = NAN;
  /* Subsampled chroma that was invisible takes another colour, if a new row shows it. */
  for (int c = 1; c < 3 && GST_VIDEO_INFO_FORMAT (&wanted->info) == GST_VIDEO_FORMAT_A420; c++) {
    const Picture *input = FRAME (frames, field / 2);

    wanted->interlaced = FALSE;
    g_auto (Plane) opacity = block_means (wanted, c, &input->planes[GST_VIDEO_COMP_A]);
    for (gsize i = 0; i < plane_size (&opacity); i++)
      wanted->planes[c].samples[i] += opacity.samples[i] > 0 ? 0 : NAN;
  }
  assert_picture_equal (wanted, found, "the own rows of field %u", field);
}

GST_START_TEST (test_adaptive_matches_its_reference)
{
  const char *format = footage_begin_format (__i__);
  const int clips[][3] = { { 2 * test_random_int (10, 40) + 1, test_random_int (9, 24), 3 },
    { 1, 1, 2 }, { 7, 3, 2 }, { 5, 6, 1 } };

  for (gsize i = 0; i < G_N_ELEMENTS (clips); i++) {
    gboolean top_first = test_random_int (0, 1);
    g_autoptr (GPtrArray) clip =
        draw_noise (format, clips[i][0], clips[i][1], clips[i][2], top_first);
    g_autoptr (GPtrArray) found = footage_retime ("cldeinterlace", clip, 2 * clip->len);

    for (guint t = 0; t < found->len; t++) {
      g_autoptr (Picture) wanted = reference_deinterlace (clip, (int) t, top_first);

      assert_picture_near (wanted, FRAME (found, t), 1, "field %u of %u", t, found->len);
      assert_keeps_rows (clip, t, top_first, FRAME (found, t));
    }
  }
}
GST_END_TEST;

/* Detail that no field can know alone. It stays in place in a level pan. */
static void
add_lines (Picture *picture)
{
  for (int c = 0; c < picture->n_planes; c++)
    for (int y = 0; y < picture->planes[c].height; y += 3)
      for (int x = 0; x < picture->planes[c].width; x++)
        SAMPLE (&picture->planes[c], x, y) += round (picture_max_code (picture, c) / 25.0);
}

/* The simulator has time only to try each kernel, on a frame too small for a good flow. */
GST_START_TEST (test_motion_is_nearer_the_truth)
{
  const char *format = footage_begin_format (__i__);
  gboolean top_first = test_random_int (0, 1), is_small = test_scope () == SCOPE_SMALL;
  const Scene scene = { .dx = test_random_double (1, 3) };
  g_autoptr (GPtrArray) truth =
      footage_film (&scene, is_small ? 4 : 6, "format=%s,framerate=25/1,%s", format,
          is_small    ? "width=9,height=5"
              : __i__ ? "width=97,height=65"
                      : "width=96,height=64");

  for (guint t = 0; t < truth->len; t++)
    add_lines (FRAME (truth, t));

  g_autoptr (GPtrArray) clip = footage_interlace (truth, top_first);
  g_autoptr (GPtrArray) found = footage_retime (MOTION, clip, truth->len);

  for (guint t = 0; t < found->len; t++) {
    g_autoptr (Picture) adaptive = reference_deinterlace (clip, (int) t, top_first);

    assert_keeps_rows (clip, t, top_first, FRAME (found, t));
    for (int c = 0; c < adaptive->n_planes && !is_small; c++)
      assert_at_most (footage_error (FRAME (truth, t), FRAME (found, t), c, 0.1),
          footage_error (FRAME (truth, t), adaptive, c, 0.1) * (c ? 1 : 0.8), format);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_still_picture_comes_back_whole)
{
  g_autoptr (GPtrArray) truth = footage_film (&(Scene){ 0 }, 6, USUAL_CLIP);

  for (guint t = 0; t < truth->len; t++)
    footage_add_text (FRAME (truth, t), 20, 35, 0);

  g_autoptr (GPtrArray) clip = footage_interlace (truth, TRUE);
  g_autoptr (GPtrArray) found = footage_retime (methods[__i__], clip, truth->len);
  for (guint t = 0; t < found->len; t++)
    assert_picture_near (FRAME (truth, t), FRAME (found, t), __i__, "%s, %u", methods[__i__], t);
}
GST_END_TEST;

GST_START_TEST (test_a_caption_stays_sharp_over_a_pan)
{
  g_autoptr (GPtrArray) truth = footage_film (&(Scene){ .dx = 2, .dy = 1.3 }, 6, USUAL_CLIP);

  for (guint t = 0; t < truth->len; t++)
    footage_add_text (FRAME (truth, t), 40, 55, 0);

  g_autoptr (GPtrArray) clip = footage_interlace (truth, TRUE);
  g_autoptr (GPtrArray) found = footage_retime (methods[__i__], clip, truth->len);
  for (guint t = 0; t < found->len; t++)
    assert_at_most (
        footage_error_in_rows (FRAME (truth, t), FRAME (found, t), 42, 53), 2, "caption");
}
GST_END_TEST;

/* The shots differ by about 40 codes, and the cut is between the fields of one frame. */
GST_START_TEST (test_a_cut_and_a_flash_leave_no_ghost)
{
  g_autoptr (GPtrArray) truth = footage_film (&(Scene){ .dx = 1.5 }, 3, USUAL_CLIP);

  footage_append (truth, footage_film (&(Scene){ .dx = -1, .texture = 1 }, 7, USUAL_CLIP));
  for (gsize i = 0; i < plane_size (FRAME (truth, 7)->planes); i++)
    FRAME (truth, 7)->planes[0].samples[i] += 70;

  g_autoptr (GPtrArray) clip = footage_interlace (truth, FALSE);
  g_autoptr (GPtrArray) found = footage_retime (methods[__i__], clip, truth->len);
  for (guint t = 0; t < found->len; t++)
    assert_at_most (footage_error (FRAME (truth, t), FRAME (found, t), 0, 0.05), 5, "luma");
}
GST_END_TEST;

GST_START_TEST (test_invisible_colour_stays_invisible)
{
  g_autoptr (GPtrArray) truth = footage_cutout (6);
  g_autoptr (GPtrArray) clip = footage_interlace (truth, TRUE);
  g_autoptr (GPtrArray) found = footage_retime (methods[__i__], clip, truth->len);

  footage_assert_shows_only_cutout (found);
  for (guint t = 0; t < found->len; t++)
    assert_keeps_rows (clip, t, TRUE, FRAME (found, t));
}
GST_END_TEST;

GST_START_TEST (test_properties_choose_the_fields)
{
  static const struct {
    const char *properties;
    gboolean interlaced, top_first;
    int step;
  } rows[] = {
    { "fields=first", TRUE, TRUE, 2 },
    { "field-order=bottom-first", TRUE, FALSE, 1 },
    { "mode=interlaced", FALSE, TRUE, 1 },
    { "mode=interlaced field-order=bottom-first fields=first", FALSE, FALSE, 2 },
  };
  g_autofree char *filter = g_strconcat ("cldeinterlace ", rows[__i__].properties, NULL);
  g_autoptr (GPtrArray) clip = draw_noise ("NV12", 32, 8, 3, TRUE);

  for (guint t = 0; t < clip->len && !rows[__i__].interlaced; t++)
    FRAME (clip, t)->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;

  g_autoptr (GPtrArray) found = footage_retime (filter, clip, 6 / rows[__i__].step);
  for (int t = 0; t < (int) found->len; t++) {
    g_autoptr (Picture) wanted =
        reference_deinterlace (clip, t * rows[__i__].step, rows[__i__].top_first);

    assert_picture_near (wanted, FRAME (found, t), 1, "%s, frame %d", filter, t);
  }
}
GST_END_TEST;

GST_START_TEST (test_progressive_video_passes)
{
  g_autoptr (Stream) stream = stream_new (MOTION);
  g_autoptr (Picture) picture = picture_new_random_with (USUAL_CLIP);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);

  assert_picture_equal (picture, found, "a progressive frame");
  fail_unless_equals_int (found->info.fps_n, 25);
}
GST_END_TEST;

/* As an MPEG-2 decoder gives them. */
GST_START_TEST (test_flags_choose_the_fields)
{
  enum {
    WOVEN = GST_VIDEO_BUFFER_FLAG_INTERLACED,
    TOP = GST_VIDEO_BUFFER_FLAG_TFF,
    WHOLE = 2, /* no parity */
  };
  static const guint flags[] = { WOVEN | TOP, TOP | GST_VIDEO_BUFFER_FLAG_RFF, WOVEN,
    WOVEN | GST_VIDEO_BUFFER_FLAG_RFF, WOVEN | TOP | GST_VIDEO_BUFFER_FLAG_ONEFIELD, 0 };
  static const int outputs[][2] = { { 0, 0 }, { 0, 1 }, { 1, WHOLE }, { 1, WHOLE }, { 1, WHOLE },
    { 2, 1 }, { 2, 0 }, { 3, 1 }, { 3, 0 }, { 3, 1 }, { 4, 0 }, { 5, WHOLE }, { 5, WHOLE } };
  g_autoptr (Stream) stream = stream_new (methods[__i__]);
  g_autoptr (GPtrArray) clip = footage_new ();

  for (gsize t = 0; t < G_N_ELEMENTS (flags); t++) {
    Picture *picture = picture_new_random_with (USUAL_CLIP ",interlace-mode=mixed");
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
    GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

    g_ptr_array_add (clip, picture);
    GST_BUFFER_PTS (buffer) = t == 0 ? 0 : GST_CLOCK_TIME_NONE;
    GST_BUFFER_FLAGS (buffer) |= flags[t];
    stream_push_buffer (stream, buffer, caps);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (stream->source));
  for (gsize t = 0; t < G_N_ELEMENTS (outputs); t++) {
    g_autoptr (GstSample) sample = stream_pull (stream, NULL);

    fail_unless (sample, "only %zu frames came", t);
    fail_unless_equals_clocktime (gst_sample_get_buffer (sample)->pts, t * 20 * GST_MSECOND);

    g_autoptr (Picture) found = picture_from_sample (sample);
    for (int parity = 0; parity < 2; parity++) {
      if (outputs[t][1] != !parity)
        assert_keeps_rows (clip, 2 * outputs[t][0] + parity, TRUE, found);
    }
  }
  fail_if (stream_pull (stream, NULL));
}
GST_END_TEST;

static Suite *
deinterlace_suite (void)
{
  Suite *suite = suite_create ("deinterlace");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_adaptive_matches_its_reference, 0, footage_count_formats (3));
  tcase_add_loop_test (tests, test_motion_is_nearer_the_truth, 0, footage_count_formats (1));
  if (test_scope () == SCOPE_SMALL)
    return suite;

  tests = footage_case_new (suite);
  tcase_add_loop_test (tests, test_a_still_picture_comes_back_whole, 0, 2);
  tcase_add_loop_test (tests, test_a_caption_stays_sharp_over_a_pan, 0, 2);
  tcase_add_loop_test (tests, test_a_cut_and_a_flash_leave_no_ghost, 0, 2);
  tcase_add_loop_test (
      tests, test_invisible_colour_stays_invisible, 0, 1 + (test_scope () >= SCOPE_LARGE));
  tcase_add_loop_test (tests, test_properties_choose_the_fields, 0, 4);
  tcase_add_test (tests, test_progressive_video_passes);
  tcase_add_loop_test (tests, test_flags_choose_the_fields, 0, 2);
  return suite;
}

TEST_MAIN (deinterlace);
