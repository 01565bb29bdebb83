/* Tests that an unsupported format is named, and that asking about one is no error. The conformance
 * suite has the plainest case, for every element. */
#include "tests/fixtures/fake-devices.h"

#define FOREIGN "video/x-raw,format=YVU9,width=16,height=16,framerate=25/1"
#define FOREIGN_SOURCE "videotestsrc num-buffers=3 ! " FOREIGN

/* FFmpeg's decoders send one format, but answer a query with all that they have. */
static GstPadProbeReturn
offer_any_format (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) any = gst_caps_new_empty_simple ("video/x-raw");

  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_set_caps_result (probe->data, any);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (the_error_passes_what_cannot_convert)
{
  static const char *const chains[] = { "clgamma", "queue ! clgamma",
    "tee ! queue ! videorate ! identity ! clgamma" };
  g_autoptr (Stream) stream = stream_new (chains[__i__]);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->source, "src");
  g_autoptr (GstCaps) caps = gst_caps_from_string (FOREIGN);
  g_autoptr (GError) error = NULL;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      offer_any_format, NULL, NULL);
  stream_push_buffer (stream, gst_buffer_new (), caps);
  fail_unless (stream_pull (stream, &error) == NULL && error != NULL);
  assert_mentions (error->message, "YVU9");
  assert_mentions (error->message, "videoconvert before");
}
GST_END_TEST;

GST_START_TEST (a_format_that_downstream_wants_is_named)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (TEST_SOURCE " ! clcolorspace ! capsfilter name=wanted ! fakesink", 3);

  gst_util_set_object_arg (G_OBJECT (pipeline_element (pipeline, "wanted")), "caps", FOREIGN);

  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "YVU9");
  assert_mentions (error, "videoconvert after");
}
GST_END_TEST;

GST_START_TEST (a_late_link_that_fails_is_explained)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (FOREIGN_SOURCE " ! decodebin ! %s clgamma ! fakesink", __i__ ? "queue !" : "");
  g_autoptr (GPtrArray) warnings = pipeline_collect_messages (pipeline, GST_MESSAGE_WARNING);

  pipeline_expect_error (pipeline);
  fail_unless_equals_int (warnings->len, 2); /* the second is the launch line's */
  assert_mentions ((char *) warnings->pdata[0], "YVU9");
  assert_mentions ((char *) warnings->pdata[0], "videoconvert before");
}
GST_END_TEST;

GST_START_TEST (a_converter_makes_it_work_quietly)
{
  static const char *const sources[] = { FOREIGN_SOURCE, FOREIGN_SOURCE " ! decodebin" };
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "%s ! videoconvert ! clgamma name=watched ! videoconvert ! " FOREIGN " ! fakesink",
      sources[__i__]);
  g_autoptr (GPtrArray) warnings = pipeline_collect_messages (pipeline, GST_MESSAGE_WARNING);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline_element (pipeline, "watched"), "sink");
  g_autoptr (GstCaps) foreign = gst_caps_from_string (FOREIGN);

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  fail_if (gst_pad_query_accept_caps (pad, foreign));
  fail_unless (pipeline_play (pipeline));
  pipeline_stop (pipeline);
  fail_unless_equals_int (pipeline->frames->len, 3);
  fail_unless_equals_int (pipeline->errors->len + warnings->len, 0);
}
GST_END_TEST;

static Suite *
format_watch_suite (void)
{
  Suite *suite = suite_create ("format-watch");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, the_error_passes_what_cannot_convert, 0, 3);
  tcase_add_test (tests, a_format_that_downstream_wants_is_named);
  tcase_add_loop_test (tests, a_late_link_that_fails_is_explained, 0, 2);
  tcase_add_loop_test (tests, a_converter_makes_it_work_quietly, 0, 2);
  return suite;
}

TEST_MAIN (format_watch);
