/* Tests that every element of the plugin streams as a stock one does. A new element needs nothing
 * here, unless it does no work at its defaults: then give it a row in conformance/subjects.c.
 *
 * What is expected comes from the element's output caps and its latency, so it may change the size
 * or the rate, hold frames back, or give something other than video. */
#include "conformance/checks.h"

#include <glib/gstdio.h>

Rig *
play_plain (const Subject *subject, const char *size)
{
  Rig *rig = rig_new (subject, N_FRAMES);

  rig_set_sizes (rig, size, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  return rig;
}

int
get_frame_number (GstPadProbeInfo *probe)
{
  return (int) (GST_BUFFER_PTS (probe->data) / FRAME_DURATION);
}

GST_START_TEST (a_stream_plays_and_plays_again)
{
  g_autoptr (Rig) first = play_plain (SUBJECT, FIRST_SIZE);
  g_autoptr (Rig) rig = play_plain (SUBJECT, FIRST_SIZE);

  pipeline_stop (rig->pipeline);
  g_array_set_size (rig->items, 0);
  gst_segment_init (&rig->segment, GST_FORMAT_UNDEFINED);
  rig_play_until (rig, GST_MESSAGE_EOS);

  guint end = rig_assert_fills (rig, rig_find_segment (rig, 0), 0, N_FRAMES);
  rig_assert (rig, ITEM (rig, end)->kind == ITEM_EOS && end + 1 == rig->items->len,
      "something other than one EOS follows the last frame");
  rig_assert (rig, rig_count (rig, ITEM_GAP) == 0, "it made a gap");
  rig_assert_repeats (rig, rig_find_segment (rig, 0), first);
}
GST_END_TEST;

/* An element that has started keeps the contexts alive, and with them every program that is built.
 */
static GstElement *keeper;

static void
keep_context (void)
{
  g_autofree char *source_tree = g_build_filename (g_getenv ("GST_CL_TEST_DOCS"), "..", NULL);

  fail_unless (g_chdir (source_tree) == 0);
  keeper = gst_element_factory_make_full ("clsplit", "filters", "clgamma", NULL);
  fail_unless (keeper && gst_element_set_state (keeper, GST_STATE_PAUSED));
}

static void
release_context (void)
{
  gst_element_set_state (keeper, GST_STATE_NULL);
  gst_clear_object (&keeper);
}

static Suite *
conformance_suite (void)
{
  Suite *suite = suite_create ("conformance");
  TCase *tests = test_case_new (suite);

  /* Where there is no GPU, clsplit and clswitch get two devices. */
  g_setenv ("POCL_DEVICES", "pthread pthread", FALSE);
  test_share_process (tests);
  tcase_add_unchecked_fixture (tests, keep_context, release_context);
  for (guint i = 0; i < subjects_get ()->len; i++) {
    add_check (tests, a_stream_plays_and_plays_again, i);
    add_seek_checks (tests, i);
    add_flow_checks (tests, i);
    add_negotiation_checks (tests, i);
  }
  return suite;
}

TEST_MAIN (conformance);
