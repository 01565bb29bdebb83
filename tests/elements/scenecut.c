/* Tests clscenecut on generated shots, and on what only looks like a cut. */
#include "tests/fixtures/footage.h"
#include "tests/fixtures/live-code.h"

#include <math.h>

#define USUAL "format=NV12,width=96,height=72,framerate=25/1"

static const Scene first_shot = { .dx = 1.5, .object_dy = 2, .seed = 5 };
static const Scene second_shot = { .dy = -1, .turn = 0.01, .texture = 1, .seed = 5 };

static GstPadProbeReturn
note_key_unit (GstPad *pad, GstPadProbeInfo *probe, gpointer frames)
{
  GstClockTime timestamp;

  if (gst_video_event_is_force_key_unit (probe->data) &&
      gst_video_event_parse_downstream_force_key_unit (
          probe->data, &timestamp, NULL, NULL, NULL, NULL))
    g_string_append_printf (frames, " %d", (int) (timestamp / STREAM_FRAME_DURATION));
  return GST_PAD_PROBE_OK;
}

/* @wanted has a space and the number of each frame that starts a shot. */
static void
assert_cuts (const char *properties, const GPtrArray *clip, const char *wanted)
{
  g_autofree char *line = g_strconcat ("clscenecut ", properties, NULL);
  g_autoptr (GString) cuts = g_string_new (NULL), key_units = g_string_new (NULL);
  g_autoptr (Stream) stream = stream_new (line);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->sink, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_key_unit, key_units, NULL);

  g_autoptr (GPtrArray) found = footage_play (stream, clip);
  for (guint t = 0; t < clip->len; t++)
    assert_picture_equal (FRAME (clip, t), FRAME (found, t), "frame %u", t);
  for (;;) {
    g_autoptr (GstMessage) message = stream_pop_message (stream, GST_MESSAGE_ELEMENT, 0);
    guint64 timestamp;

    if (!message)
      break;
    fail_unless (gst_message_has_name (message, "clscenecut"));
    fail_unless (
        gst_structure_get_uint64 (gst_message_get_structure (message), "timestamp", &timestamp));
    g_string_append_printf (cuts, " %g", (double) timestamp / STREAM_FRAME_DURATION);
  }
  fail_unless_equals_string (cuts->str, wanted);
  fail_unless_equals_string (key_units->str, strstr (properties, "force-key-unit") ? wanted : "");
}

GST_START_TEST (test_cuts_in_every_format)
{
  g_autofree char *format = footage_begin_case (__i__);
  g_autofree char *fields = g_strdup_printf (
      "%s,%s", format, test_scope () == SCOPE_SMALL ? "width=20,height=22" : "width=96,height=72");
  g_autoptr (GPtrArray) clip = footage_new ();

  footage_add_shot (clip, &first_shot, 2, fields);
  footage_add_shot (clip, &second_shot, test_count (1, 3, 3), fields);
  assert_cuts ("force-key-unit=true", clip, " 2");
}
GST_END_TEST;

GST_START_TEST (test_noise_and_fast_pans_are_no_cuts)
{
  g_autoptr (GPtrArray) clip = footage_new ();

  test_use_variant (0);
  footage_add_shot (clip, &(Scene){ .dx = 9, .dy = -3, .texture = 2, .seed = 5 }, 6, USUAL);
  footage_add_shot (clip, &first_shot, 6, USUAL);
  footage_add_shot (clip, &second_shot, 2, USUAL);

  g_autoptr (GPtrArray) noisy = footage_with_noise (clip, 5, 0);
  assert_cuts ("", noisy, " 6 12");
  assert_cuts ("threshold=1", noisy, "");
}
GST_END_TEST;

GST_START_TEST (test_a_cut_on_every_frame)
{
  g_autoptr (GPtrArray) clip = footage_new ();

  test_use_variant (0);
  for (guint32 texture = 0; texture < 6; texture++)
    footage_add_shot (clip, &(Scene){ .texture = texture, .seed = 5 }, 1, USUAL);
  assert_cuts ("", clip, " 1 2 3 4 5");
}
GST_END_TEST;

static void
expose (Picture *picture, double gain, double offset)
{
  Plane *luma = picture->planes;

  for (gsize i = 0; i < plane_size (luma); i++)
    luma->samples[i] = fmin (round (16 + gain * (luma->samples[i] - 16) + offset), 235);
}

GST_START_TEST (test_flashes_and_fades_are_no_cuts)
{
  g_autoptr (GPtrArray) clip = footage_new ();

  test_use_variant (0);
  footage_add_shot (clip, &first_shot, 18, USUAL);
  expose (FRAME (clip, 2), 1.3, 40);
  expose (FRAME (clip, 6), 0, 255);
  expose (FRAME (clip, 7), 0, 255);
  for (int t = 12; t < 18; t++)
    expose (FRAME (clip, t), (18 - t) / 7.0, 0);
  assert_cuts ("", clip, "");
  /* Without looking ahead, only the end of a white flash is known for what it is. */
  assert_cuts ("lookahead=0", clip, " 6");
}
GST_END_TEST;

GST_START_TEST (test_bad_input)
{
  test_use_variant (0);
  footage_assert_takes_bad_input ("clscenecut force-key-unit=true");
}
GST_END_TEST;

static Suite *
scenecut_suite (void)
{
  Suite *suite = suite_create ("scenecut");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_cuts_in_every_format, 0, footage_count_cases ());
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_test (tests, test_noise_and_fast_pans_are_no_cuts);
    tcase_add_test (tests, test_a_cut_on_every_frame);
    tcase_add_test (tests, test_flashes_and_fades_are_no_cuts);
    tcase_add_test (tests, test_bad_input);
  }
  return suite;
}

TEST_MAIN (scenecut);
