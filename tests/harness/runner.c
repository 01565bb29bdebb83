/* Runs a program's suite, and reports its passes, failures and skips. Check has no skips, so a case
 * skips by failing with a message that starts with SKIP_PREFIX. */
#include "runner.h"

#define SKIP_PREFIX "SKIP "
/* Meson's, from Automake. */
#define EXIT_SKIP 77

static const char *case_name;
static int case_index;
static void (*skip_teardown) (void);

static int
report (int passed, int failed, int skipped)
{
  g_print ("Cases: %d passed, %d failed, %d skipped\n", passed, failed, skipped);
  if (failed)
    return EXIT_FAILURE;
  return skipped ? EXIT_SKIP : EXIT_SUCCESS;
}

static int
skip_program (const char *reason)
{
  g_print (SKIP_PREFIX "all cases: %s\n", reason);
  return report (0, 0, 1);
}

int
test_run_suite (Suite *suite)
{
  SRunner *runner = srunner_create (suite);
  int total, failed = 0, skipped = 0;
  TestResult **results;

  srunner_run_all (runner, CK_SILENT);
  total = srunner_ntests_run (runner);
  results = srunner_failures (runner);
  for (int i = 0; i < srunner_ntests_failed (runner); i++) {
    if (g_str_has_prefix (tr_msg (results[i]), SKIP_PREFIX)) {
      g_print ("%s\n", tr_msg (results[i]));
      skipped++;
    } else {
      failed++;
    }
  }
  if (failed)
    srunner_print (runner, CK_NORMAL);
  free (results);
  srunner_free (runner);
  g_thread_pool_stop_unused_threads ();

  if (total == 0)
    return skip_program ("none is in this scope and matches GST_CHECKS");
  return report (total - failed - skipped, failed, skipped);
}

void
test_note_case (const char *name, int index)
{
  case_name = name;
  case_index = index;
}

void
test_set_skip_teardown (void (*teardown) (void))
{
  skip_teardown = teardown;
}

void
test_skip (const char *format, ...)
{
  char reason[256];
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (reason, sizeof reason, format, arguments);
  va_end (arguments);
  if (!case_name)
    exit (skip_program (reason));
  if (skip_teardown)
    skip_teardown ();
  ck_abort_msg (SKIP_PREFIX "%s:%d: %s", case_name, case_index, reason);
  g_assert_not_reached ();
}

void
test_require_elements (const char *const *names)
{
  for (; *names; names++) {
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (*names);

    if (!factory)
      test_skip ("GStreamer has no %s", *names);
  }
}

void
test_require_programs (const char *const *names)
{
  for (; *names; names++) {
    g_autofree char *path = g_find_program_in_path (*names);

    if (!path)
      test_skip ("%s is not installed", *names);
  }
}
