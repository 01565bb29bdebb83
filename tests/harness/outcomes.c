/* A case of each outcome, for skips.py to run. One of them fails on purpose. */
#include "harness.h"
#include "tests/fixtures/scratch.h"

GST_START_TEST (passes)
{
  test_require_elements (WORDS ("fakesink"));
  test_require_programs (WORDS ("sh"));
}
GST_END_TEST;

GST_START_TEST (fails) { ck_abort_msg ("on purpose"); }
GST_END_TEST;

GST_START_TEST (lacks_an_element)
{
  if (__i__ == 0)
    test_require_elements (WORDS ("fakesink", "absentenc"));
  else
    stream_free (stream_new ("absentenc"));
}
GST_END_TEST;

GST_START_TEST (lacks_one_of_ours) { stream_free (stream_new ("absentenc ! clabsent")); }
GST_END_TEST;

static Suite *
outcomes_suite (void)
{
  Suite *suite = suite_create ("outcomes");
  TCase *tests = test_case_new (suite);

  test_require_programs (WORDS (g_getenv ("NEEDED_PROGRAM")));
  scratch_add_to (tests);
  tcase_add_test (tests, passes);
  tcase_add_test (tests, fails);
  tcase_add_loop_test (tests, lacks_an_element, 0, 2);
  tcase_add_test (tests, lacks_one_of_ours);
  return suite;
}

TEST_MAIN (outcomes);
