/* clsplit and clswitch with wrong settings and failing devices, and the list of devices. */
#include "tests/fixtures/fake-devices.h"

GST_START_TEST (mistakes_are_named)
{
  static const char *const cases[][3] = {
    { "", "clgamma ! clsepai", "\"clsepai\"" },
    { "", "clgamma gamma=2 clsepia", "\"clsepia\" follows clgamma with no \"!\"" },
    { "", "clgamma clsepia amount=1", "no \"!\"" },
    { "", "clgamma gamma=11", "gamma=11. Give a number from 0.01 to 10" },
    { "", "clgamma gamma=nan", "gamma=nan" },
    { "", "clgamma gamma=1,2", "gamma=1,2" },
    { "", "clgamma gamma=", "gamma=." },
    { "", "cldiff delay=1.5", "a whole number from 1 to 64" },
    { "", "cldiff delay=4294967297", "a whole number" },
    { "", "cllaplace mode=blur", "sharpen, edges" },
    { "", "cllaplace mode=7", "sharpen, edges" },
    { "", "clgamma gama=2", "no property \"gama\"" },
    { "", "clgamma device-name=x", "no property \"device-name\"" },
    { "", "clgamma %s%n=2", "%s%n" },
    { "", "clretina rings=\"0.1", "never closed" },
    { "", "clgamma ! ! clsepia", "Filter 2" },
    { "", "clgamma !", "Filter 2" },
    { "", "", "Filter 1" },
    { "", NULL, "Filter 1" },
    { "", "clgamma \xff", "UTF-8" },
    { "", "clgamma ! queue", "queue is not an OpenCL filter" },
    { "", "video/x-raw", "only caps" },
    { "", "clcolorspace ! video/x-raw,width", "are not caps" },
    { "", "clcolorspace ! video/x-raw,format=YVU9", "YVU9 is not supported. Add videoconvert" },
    { "", "clgamma device=1", "device of its own" },
    { "", "clgamma name=a ! clsepia name=a", "named \"a\"" },
    { "", "clretina rings = 'x y'", "rings" },
    { "devices=0,nonesuch", "clsepia", "\"nonesuch\"" },
    { "devices=5", "clsepia", "\"5\"" },
    { "mode=frames", "clretina", "clretina, as it is set, needs its own result" },
    { "mode=strips", "clhistogram", "clhistogram, as it is set, needs whole frames" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Pipeline) pipeline =
        pipeline_new (TALL_SOURCE " ! clsplit name=split %s ! fakesink", 3, cases[i][0]);

    g_object_set (pipeline_element (pipeline, "split"), "filters", cases[i][1], NULL);
    const char *error = pipeline_expect_error (pipeline);
    assert_mentions (error, cases[i][2]);
  }
  assert_all_released ("a mistake");
}
GST_END_TEST;

GST_START_TEST (children_are_reachable_and_neutral_ones_cost_nothing)
{
  g_autoptr (Pipeline) pipeline =
      split_pipeline_new (4, "clsplit", "clgamma name=tone gamma=2!clsepia amount=0");
  g_autoptr (GPtrArray) wanted = unsplit_frames (0, 4, "identity");

  fail_unless_equals_int (
      gst_child_proxy_get_children_count (GST_CHILD_PROXY (pipeline_element (pipeline, "split"))),
      2);
  gst_child_proxy_set (
      GST_CHILD_PROXY (pipeline_element (pipeline, "split")), "tone::gamma", 1.0, NULL);
  /* The element can be used again after it has stopped. */
  for (int run = 0; run < 2; run++) {
    g_ptr_array_set_size (pipeline->frames, 0);
    fail_unless (pipeline_play (pipeline));
    pipeline_stop (pipeline);
    assert_same_frames (wanted, pipeline->frames);
  }
  fail_unless_equals_int (spy_count_commands (), 0);
}
GST_END_TEST;

static const char *const elements[] = { "clsplit devices=0,1 mode=strips",
  "clsplit devices=0,1 mode=frames", "clswitch devices=0,1" };

/* Device 0 also owns the memory that upstream writes into. */
GST_START_TEST (others_take_over)
{
  g_autoptr (GPtrArray) wanted = unsplit_frames (0, 30, WINDOW_CHAIN);
  guint victim = __i__ / 6 % 2;
  gboolean failed;

  test_random_branch (__i__);
  use_transfer (__i__ + 1);
  spy_reset ();
  spy_lose_one (fake_device (victim), test_random_int (1, 20));

  g_autoptr (Pipeline) pipeline = split_pipeline_new (30, elements[__i__ % 3], WINDOW_CHAIN);
  g_autoptr (GPtrArray) warnings = pipeline_collect_messages (pipeline, GST_MESSAGE_WARNING);
  fail_unless (pipeline_play (pipeline), "%s", (char *) pipeline->errors->pdata[0]);
  pipeline_stop (pipeline);
  fail_unless (spy_fault_happened ());
  assert_same_frames (wanted, pipeline->frames);
  fail_unless_equals_int (warnings->len, 1);
  assert_mentions ((char *) warnings->pdata[0], fake_device (victim)->name);
  split_get_stat (pipeline_element (pipeline, "split"), victim, "failed", G_TYPE_BOOLEAN, &failed);
  fail_unless (failed);
  g_clear_pointer (&pipeline, pipeline_free);
  assert_all_released ("a takeover");
}
GST_END_TEST;

GST_START_TEST (history_restarts_after_a_takeover)
{
  g_autoptr (GPtrArray) unbroken = unsplit_frames (0, 20, FEEDBACK_CHAIN);

  spy_reset ();
  spy_lose_one (fake_device (1), 25);
  g_autoptr (GPtrArray) found =
      pipeline_finish (split_pipeline_new (20, elements[0], FEEDBACK_CHAIN));
  guint restart = frames_matching (unbroken, 0, found);

  fail_unless (found->len == 20 && restart > 0 && restart < 20);
  g_autoptr (GPtrArray) rest = unsplit_frames ((int) restart, 20, FEEDBACK_CHAIN);
  fail_unless_equals_int (frames_matching (found, restart, rest), 20 - restart);
}
GST_END_TEST;

GST_START_TEST (losing_all_devices_is_an_error)
{
  g_autoptr (GPtrArray) wanted = unsplit_frames (0, 40, WINDOW_CHAIN);
  g_autoptr (Pipeline) pipeline =
      split_pipeline_new (40, __i__ ? elements[0] : "clsplit devices=1 mode=strips", WINDOW_CHAIN);

  use_transfer (1);
  spy_reset ();
  spy_lose_one (fake_device (0), 12);
  spy_lose_one (fake_device (1), 30);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "CL_OUT_OF_RESOURCES");
  fail_unless (pipeline->frames->len < 40);
  fail_unless_equals_int (frames_matching (wanted, 0, pipeline->frames), pipeline->frames->len);
  g_clear_pointer (&pipeline, pipeline_free);
  assert_all_released ("the loss of all devices");
}
GST_END_TEST;

GST_START_TEST (device_that_does_not_open_is_left_out)
{
  g_autoptr (Pipeline) pipeline = split_pipeline_new (2, "clsplit", "clgamma");
  g_autoptr (GPtrArray) warnings = pipeline_collect_messages (pipeline, GST_MESSAGE_WARNING);

  spy_fail ("clCreateContext", 1, CL_OUT_OF_RESOURCES, __i__);
  fail_unless_equals_int (pipeline_play (pipeline), !__i__);
  fail_unless_equals_int (warnings->len, 1 + __i__);
}
GST_END_TEST;

/* Upstream has sent the last frame by the time that it is refused. */
GST_START_TEST (late_refusal_is_an_error)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (TALL_SOURCE " ! clsplit filters=clgamma", 1);

  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "stream error");
}
GST_END_TEST;

GST_START_TEST (program_lists_the_real_devices)
{
  const char *arguments[] = { g_getenv ("GST_CL_TEST_DEVICES"), NULL };
  g_autofree char *listing = NULL, *complaint = NULL;
  g_auto (GStrv) driverless = g_environ_setenv (g_get_environ (), "OCL_ICD_VENDORS", "none", TRUE);
  int status;

  fail_unless (arguments[0] != NULL, "set GST_CL_TEST_DEVICES to the path of gst-cl-devices");
  fail_unless (
      g_spawn_sync (NULL, (char **) arguments, NULL, 0, NULL, NULL, &listing, NULL, &status, NULL));
  fail_unless (status == 0 && g_str_has_prefix (listing, "0: "));
  assert_mentions (listing, "device=auto");
  fail_unless (g_spawn_sync (
      NULL, (char **) arguments, driverless, 0, NULL, NULL, NULL, &complaint, &status, NULL));
  fail_unless (status != 0);
  assert_mentions (complaint, "pocl-opencl-icd");
}
GST_END_TEST;

/* PoCL before 7 may abort if two devices run a kernel of the same source and options at once. */
GST_START_TEST (old_pocl_gets_other_kernels_on_each_device)
{
  static const SpyPlatform versions[] = {
    { { { "A", CL_DEVICE_TYPE_CPU, TRUE, .driver_version = "6.0 PoCL" },
        { "B", CL_DEVICE_TYPE_CPU, TRUE, .driver_version = "6.0 PoCL" } } },
    { { { "A", CL_DEVICE_TYPE_CPU, TRUE, .driver_version = "7.0 PoCL" },
        { "B", CL_DEVICE_TYPE_CPU, TRUE, .driver_version = "7.0 PoCL" } } },
  };
  const SpyPlatform *const platforms[] = { &versions[__i__], NULL };

  spy_show_platforms (platforms);
  g_ptr_array_unref (pipeline_finish (split_pipeline_new (4, "clsplit mode=frames", "clsepia")));
  fail_unless_equals_int (spy_count ("clBuildProgram"), 2);
  fail_unless_equals_int (spy_count_build_options (), __i__ == 0 ? 2 : 1);
}
GST_END_TEST;

static Suite *
split_faults_suite (void)
{
  Suite *suite = suite_create ("split-faults");
  TCase *tests = test_case_new (suite);

  tcase_add_checked_fixture (tests, fake_devices_set_up, NULL);
  tcase_add_test (tests, mistakes_are_named);
  tcase_add_test (tests, children_are_reachable_and_neutral_ones_cost_nothing);
  tcase_add_loop_test (tests, device_that_does_not_open_is_left_out, 0, 2);
  tcase_add_test (tests, late_refusal_is_an_error);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_loop_test (tests, others_take_over, 0, test_count (0, 9, 96));
  tcase_add_test (tests, history_restarts_after_a_takeover);
  tcase_add_loop_test (tests, losing_all_devices_is_an_error, 0, 2);
  tcase_add_loop_test (tests, old_pocl_gets_other_kernels_on_each_device, 0, 2);
  tcase_add_test (tests, program_lists_the_real_devices);
  return suite;
}

TEST_MAIN (split_faults);
