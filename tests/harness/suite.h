/* What the environment chooses for a test run: the seed, the size of the matrix, the code paths.
 *
 *   GST_CL_TEST_SEED=N   another seed, or "random"
 *   GST_CL_TEST_LARGE=1  the larger sample that CI runs
 *   GST_CL_TEST_FULL=1   the whole matrix
 *   GST_CL_TEST_SMALL=1  each kernel on tiny frames only, for a simulated device
 *   GST_CHECKS=a,b       only the tests of those names
 */
#pragma once

#include "runner.h"

typedef enum { SCOPE_SMALL, SCOPE_DEFAULT, SCOPE_LARGE, SCOPE_FULL } Scope;

/* Kernel shape times transfer path. Variants 0 and 1 are what a CPU and a discrete GPU choose,
 * and between them use both shapes and both paths. Even variants have the CPU's shape. */
#define N_VARIANTS 4

Scope test_scope (void);

/* One of three counts, by the scope. The default and the large scope both take @usual. */
int test_count (int small, int usual, int full);

/* Like tcase_add_loop_test (), for a loop whose cases each compile kernels of their own. The
 * default scope takes every third case, from a start that the seed chooses, or the first of fewer
 * than three. The step is odd, so a long loop that alternates between two shapes meets both. */
#define test_add_sampled_loop(test_case, function, start, end) \
  test_add_sample (test_case, function, #function, start, end)
void test_add_sample (TCase *test_case, TFun function, const char *name, int start, int end);

/* Adds the suite's one test case, prints the seed and turns the plugin's disk cache off. */
TCase *test_case_new (Suite *suite);

#ifdef __SANITIZE_ADDRESS__
#define SANITIZED TRUE
#else
#define SANITIZED FALSE
#endif

/* Runs the suite's tests in one process, unless CK_FORK says otherwise, so that they load the
 * driver's compiler once. For tests that change nothing global but the variant. */
void test_share_process (TCase *test_case);

/* Makes the pipeline of a launch line. Skips the test if GStreamer lacks one of the elements, and
 * fails it on any other error, or if that element is ours. */
GstElement *test_parse_launch (const char *line);

guint32 test_seed (void);

/* Each test starts at the same point of the seed's sequence. A loop test passes its index here
 * first, to get a sequence of its own. */
void test_random_branch (guint index);

/* From low to high, both included. Not for use from several threads. */
int test_random_int (int low, int high);
double test_random_double (double low, double high);

/* Forces variant (modulo N_VARIANTS) on the contexts that this test makes from now on. */
void test_use_variant (guint variant);

/* The seed, shape and transfer path, for a failure's message. Valid until the next call. */
const char *test_conditions (void);
