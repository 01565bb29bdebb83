/* Choosing a device, among drivers that are missing, broken, repeated or too small. */
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

static const SpyPlatform processor = { { { "Plain CPU", CL_DEVICE_TYPE_CPU, TRUE } } };
static const SpyPlatform integrated = { { { "Built-in GPU", CL_DEVICE_TYPE_GPU, TRUE } } };
static const SpyPlatform cards = { {
    { "Card 7100", CL_DEVICE_TYPE_GPU },
    { "Card 1200", CL_DEVICE_TYPE_GPU },
} };
static const SpyPlatform broken = { .listing_status = CL_OUT_OF_HOST_MEMORY };
static const SpyPlatform empty = { 0 };
static const SpyPlatform *const workstation[] = { &processor, &integrated, &cards, NULL };

static void
assert_device (Pipeline *pipeline, const char *element, const char *wanted)
{
  g_autofree char *name = NULL;

  g_object_get (pipeline_element (pipeline, element), "device-name", &name, NULL);
  fail_unless (g_strcmp0 (name, wanted) == 0, "%s: %s runs on %s, not %s", pipeline->description,
      element, name, wanted);
}

/* A neutral filter finds its device like any other, and compiles nothing. */
static Pipeline *
pipeline_with (const char *properties)
{
  return pipeline_new (TEST_SOURCE " ! clgamma name=filter %s ! fakesink", 1, properties);
}

static void
assert_choice (const char *properties, const char *wanted)
{
  g_autoptr (Pipeline) pipeline = pipeline_with (properties);

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  assert_device (pipeline, "filter", wanted);
}

GST_START_TEST (no_driver_says_what_to_install)
{
  static const SpyPlatform *const none[] = { NULL }, *const deviceless[] = { &empty, NULL };

  spy_show_platforms (__i__ ? deviceless : none);
  g_autoptr (Pipeline) pipeline = pipeline_with ("");
  fail_unless (spy_count ("clGetPlatformIDs") == 0, "making an element touched the driver");

  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "nstall");
  assert_mentions (error, "pocl-opencl-icd");
}
GST_END_TEST;

#define POCL_ICD "/etc/OpenCL/vendors/pocl.icd"

GST_START_TEST (unwritable_pocl_cache_is_named)
{
  /* The system's PoCL cannot be loaded with a conda environment's libraries. */
  const char *prefix = g_getenv ("CONDA_PREFIX");
  g_autofree char *icd = g_strconcat (prefix ? prefix : "", POCL_ICD, NULL);

  if (!g_file_test (icd, G_FILE_TEST_EXISTS))
    test_skip ("PoCL is not installed");
  g_setenv ("OCL_ICD_VENDORS", icd, TRUE);
  g_setenv ("POCL_CACHE_DIR", "/dev/null/cache", TRUE);

  g_autoptr (Pipeline) pipeline = pipeline_with ("");
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "/dev/null/cache");
  assert_mentions (error, "POCL_CACHE_DIR");
}
GST_END_TEST;

GST_START_TEST (unknown_device_lists_the_real_ones)
{
  /* The names hold 7 and 12, but as parts of model numbers. */
  static const char *const unknown[] = { "nonesuch", "7", "12", "%s%n" };

  spy_show_platforms (workstation);
  for (gsize i = 0; i < G_N_ELEMENTS (unknown); i++) {
    g_autoptr (Pipeline) pipeline = pipeline_with ("");

    g_object_set (pipeline_element (pipeline, "filter"), "device", unknown[i], NULL);
    const char *error = pipeline_expect_error (pipeline);
    assert_mentions (error, unknown[i]);
    for (const SpyPlatform *const *platform = workstation; *platform; platform++)
      for (const SpyDevice *device = (*platform)->devices; device->name; device++)
        assert_mentions (error, device->name);
  }
}
GST_END_TEST;

GST_START_TEST (device_is_chosen_by_kind_index_name_or_uuid)
{
  spy_show_platforms (workstation);
  assert_choice ("", "Card 7100");
  assert_choice ("device=auto", "Card 7100");
  assert_choice ("device=gpu", "Card 7100");
  assert_choice ("device=cpu", "Plain CPU");
  assert_choice ("device=Built", "Built-in GPU");
  assert_choice ("device=1200", "Card 1200");
  assert_choice ("device=43617264-2031-3230-3000-000000000000", "Card 1200");
  assert_choice ("device=0", "Plain CPU");
  assert_choice ("device=1", "Built-in GPU");
  assert_choice ("device=3", "Card 1200");
}
GST_END_TEST;

GST_START_TEST (variable_sets_the_default)
{
  spy_show_platforms (workstation);
  g_setenv ("GST_CL_DEVICE", "cpu", TRUE);
  assert_choice ("", "Plain CPU");
  assert_choice ("device=Built", "Built-in GPU");
}
GST_END_TEST;

GST_START_TEST (without_a_gpu_auto_says_so_and_gpu_fails)
{
  static const SpyPlatform *const server[] = { &processor, NULL };

  spy_show_platforms (server);
  g_autoptr (Pipeline) automatic = pipeline_with ("");
  g_autoptr (GstBus) bus = gst_element_get_bus (automatic->bin);
  pipeline_reach (automatic, GST_STATE_PAUSED);
  assert_device (automatic, "filter", "Plain CPU");
  g_autoptr (GstMessage) info = gst_bus_pop_filtered (bus, GST_MESSAGE_INFO);
  fail_unless (info != NULL);

  g_autoptr (Pipeline) insistent = pipeline_with ("device=gpu");
  const char *error = pipeline_expect_error (insistent);
  assert_mentions (error, "Plain CPU");
}
GST_END_TEST;

GST_START_TEST (broken_driver_is_skipped_and_repeated_one_counts_once)
{
  static const SpyPlatform *const untidy[] = { &broken, &processor, &empty, &processor, &integrated,
    NULL };

  spy_show_platforms (untidy);
  assert_choice ("", "Built-in GPU");
  assert_choice ("device=0", "Plain CPU");
  assert_choice ("device=1", "Built-in GPU");

  g_autoptr (Pipeline) third = pipeline_with ("device=2");
  pipeline_expect_error (third);
}
GST_END_TEST;

GST_START_TEST (neighbours_adopt_a_named_device)
{
  static const char *const names[] = { "a", "b", "c" };

  spy_show_platforms (workstation);
  for (gsize naming = 0; naming < G_N_ELEMENTS (names); naming++) {
    g_autoptr (Pipeline) pipeline =
        pipeline_new (TEST_SOURCE " ! clgamma name=a ! cllevels name=b ! queue"
                                  " ! clgamma name=c ! fakesink",
            1);

    spy_reset ();
    g_object_set (pipeline_element (pipeline, names[naming]), "device", "Built", NULL);
    pipeline_reach (pipeline, GST_STATE_PAUSED);
    for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
      assert_device (pipeline, names[i], "Built-in GPU");
    fail_unless_equals_int (spy_count ("clCreateContext"), 1);
  }
}
GST_END_TEST;

GST_START_TEST (frames_cross_between_two_named_devices)
{
  static const SpyPlatform pair = { {
      { "First", CL_DEVICE_TYPE_CPU, TRUE },
      { "Second", CL_DEVICE_TYPE_CPU, FALSE },
  } };
  static const SpyPlatform *const platforms[] = { &pair, NULL };

  spy_show_platforms (platforms);
  g_autoptr (GPtrArray) wanted = frames_of (3, "clsepia ! clsepia");
  spy_reset ();
  g_autoptr (GPtrArray) found = frames_of (3, "clsepia device=First ! clsepia device=Second");
  assert_same_frames (wanted, found);
  fail_unless_equals_int (spy_count ("clCreateContext"), 2);
}
GST_END_TEST;

GST_START_TEST (second_pipeline_adopts_a_context_that_it_is_given)
{
  spy_show_platforms (workstation);
  g_autoptr (Pipeline) giver = pipeline_with ("device=Built");
  g_autoptr (Pipeline) taker = pipeline_with ("");
  g_autoptr (GstBus) bus = gst_element_get_bus (giver->bin);
  g_autoptr (GstContext) context = NULL;

  pipeline_reach (giver, GST_STATE_PAUSED);
  g_autoptr (GstMessage) offer = gst_bus_pop_filtered (bus, GST_MESSAGE_HAVE_CONTEXT);
  fail_unless (offer != NULL);
  gst_message_parse_have_context (offer, &context);
  pipeline_stop (giver);

  gst_element_set_context (taker->bin, context);
  pipeline_reach (taker, GST_STATE_PAUSED);
  assert_device (taker, "filter", "Built-in GPU");
  fail_unless_equals_int (spy_count ("clCreateContext"), 1);
}
GST_END_TEST;

GST_START_TEST (frame_too_large_is_refused_at_negotiation)
{
  static const SpyPlatform small = { { { "Small", CL_DEVICE_TYPE_CPU, TRUE, 2000000 } } };
  static const SpyPlatform *const platforms[] = { &small, NULL };

  spy_show_platforms (platforms);
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=1 ! video/x-raw, format=I420, width=2000, height=1000"
                    " ! clsepia name=watched ! fakesink");
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "2000x1000");
  assert_mentions (error, "3000000");
  fail_unless (g_regex_match_simple ("limit.* (199[0-9]{4}|2000000) ", error, 0, 0), "%s", error);
  fail_unless_equals_int (spy_count ("clCreateBuffer"), 0);
  fail_unless_equals_int (spy_count_commands (), 0);
}
GST_END_TEST;

GST_START_TEST (window_too_large_gives_its_size)
{
  static const SpyPlatform small = { { { "Small", CL_DEVICE_TYPE_CPU, TRUE, .memory = 20000 } } };
  static const SpyPlatform *const platforms[] = { &small, NULL };

  spy_show_platforms (platforms);
  g_autoptr (Pipeline) pipeline =
      pipeline_new (TEST_SOURCE " ! cldeinterlace mode=interlaced ! fakesink", 3);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "3 frames of 64x48 needs 23040 bytes");
  assert_mentions (error, "Small has 20000");
}
GST_END_TEST;

static void
forget_chosen_device (void)
{
  g_unsetenv ("GST_CL_DEVICE");
}

static Suite *
device_suite (void)
{
  Suite *suite = suite_create ("device");
  TCase *tests = test_case_new (suite);

  tcase_add_checked_fixture (tests, forget_chosen_device, NULL);
  tcase_add_loop_test (tests, no_driver_says_what_to_install, 0, 2);
  tcase_add_test (tests, unknown_device_lists_the_real_ones);
  tcase_add_test (tests, device_is_chosen_by_kind_index_name_or_uuid);
  tcase_add_test (tests, variable_sets_the_default);
  tcase_add_test (tests, without_a_gpu_auto_says_so_and_gpu_fails);
  tcase_add_test (tests, broken_driver_is_skipped_and_repeated_one_counts_once);
  tcase_add_test (tests, neighbours_adopt_a_named_device);
  tcase_add_test (tests, frames_cross_between_two_named_devices);
  tcase_add_test (tests, second_pipeline_adopts_a_context_that_it_is_given);
  tcase_add_test (tests, frame_too_large_is_refused_at_negotiation);
  tcase_add_test (tests, window_too_large_gives_its_size);
  if (test_scope () != SCOPE_SMALL)
    tcase_add_test (tests, unwritable_pocl_cache_is_named);
  return suite;
}

TEST_MAIN (device);
