/* Runs a program's suite, and reports its passes, failures and skips. */
#pragma once

#include <gst/check/gstcheck.h>

/* Prints a line for each failure and skip, and then the counts, which summary.py reads. Returns the
 * exit status: 1 after a failure, else 77 if a case was skipped or there was none, else 0. */
int test_run_suite (Suite *suite);

/* Replaces GST_CHECK_MAIN, which has no skips. */
#define TEST_MAIN(name)                      \
  int main (int argc, char **argv)           \
  {                                          \
    gst_check_init (&argc, &argv);           \
    return test_run_suite (name##_suite ()); \
  }

/* Ends the running case as skipped, because this machine lacks something. While the suite is being
 * made, it skips the whole program. Not for fixtures. */
G_NORETURN void test_skip (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* A list of names or arguments. */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* These skip unless each of @names, up to a NULL, is installed. */
void test_require_elements (const char *const *names);
void test_require_programs (const char *const *names);

/* A forked case that skips runs no teardown, so a fixture that leaves files gives its own here. */
void test_set_skip_teardown (void (*teardown) (void));

/* Check's results do not give a case's name, so it is taken from GST_START_TEST. */
void test_note_case (const char *name, int index);
#define tcase_fn_start(name, file, line) \
  (test_note_case (name, __i__), tcase_fn_start (name, file, line))
