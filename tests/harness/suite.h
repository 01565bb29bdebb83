/* What the environment chooses for a test run: the seed, the size of the matrix, the code paths.
 *
 *   GST_CL_TEST_SEED=N   another seed, or "random"
 *   GST_CL_TEST_FULL=1   the whole matrix
 *   GST_CL_TEST_SMALL=1  each kernel on tiny frames only, for a simulated device
 *   GST_CHECKS=a,b       only the tests of those names
 */
#pragma once

#include <gst/check/gstcheck.h>

typedef enum { SCOPE_SMALL, SCOPE_DEFAULT, SCOPE_FULL } Scope;

/* Kernel shape times transfer path. Variants 0 and 1 are what a CPU and a discrete GPU choose,
 * and between them use both shapes and both paths. Even variants have the CPU's shape. */
#define N_VARIANTS 4

Scope test_scope (void);

/* One of three counts, by the scope. */
int test_count (int small, int usual, int full);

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

/* A failed test leaves its pipelines playing, and in a shared process gst-check would wait for
 * their threads for ever. So they are noted, to be stopped before the next test. */
void test_note_pipeline (GstElement *pipeline);

/* Whether GStreamer has the elements of these @names, up to a NULL. If not, says that the test is
 * skipped. */
gboolean test_has_elements (const char *const *names);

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
