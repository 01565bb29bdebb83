/* Reductions on the device against plain loops. */
#include "tests/harness/harness.h"

#include "opencl/chain/cycle.h"
#include "opencl/ops/reduce.h"

#include <math.h>

static float
reduce (OclContext *context, OclReduction reduction, const float *values, guint count)
{
  OclGeometry geometry = { .format = { 1, .depth = 8 }, .width = 1, .height = 1, .fields = 1 };
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (context, (count + 1) * sizeof (float));
  g_autoptr (OclFrame) frame = ocl_frame_new (context, &geometry, buffer);
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_auto (OclOutcome) outcome = { NULL };
  g_autoptr (OclBuffer) result = NULL;

  memcpy (ocl_buffer_write (buffer, NULL), values, (count + 1) * sizeof (float));
  ocl_chain_begin (chain, &(OclChainInput){ frame });
  result = ocl_buffer_ref (ocl_chain_reduce (chain, reduction, buffer, count));
  fail_unless (ocl_chain_end (chain, &outcome, NULL));
  return *(const float *) ocl_buffer_read (result, NULL);
}

GST_START_TEST (agrees_with_a_loop)
{
  const guint counts[] = { 0, 1, 17, test_random_int (200, 4000),
    test_random_int (9000, test_count (10000, 5000000, 5000000)) };
  g_autoptr (OclContext) context = NULL;

  test_use_variant (__i__);
  context = ocl_context_get (ocl_device_find (NULL, NULL), NULL);
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
    guint count = counts[i];
    g_autofree float *values = g_new (float, count + 1);
    double sum = 0, least = INFINITY, most = -INFINITY;
    float found;

    for (guint k = 0; k < count; k++) {
      values[k] = (float) test_random_double (-1, 3);
      sum += values[k];
      least = fmin (least, values[k]);
      most = fmax (most, values[k]);
    }
    values[count] = 1e9f; /* not to be read */
    found = reduce (context, OCL_REDUCE_SUM, values, count);
    fail_unless (fabs (found - sum) <= 1e-5 * count, "%u values sum to %g, not %g (%s)", count, sum,
        found, test_conditions ());
    fail_unless (found == reduce (context, OCL_REDUCE_SUM, values, count));
    fail_unless (least == reduce (context, OCL_REDUCE_MIN, values, count));
    fail_unless (most == reduce (context, OCL_REDUCE_MAX, values, count));
  }
}
GST_END_TEST;

static Suite *
reduce_suite (void)
{
  Suite *suite = suite_create ("reduce");

  tcase_add_loop_test (test_case_new (suite), agrees_with_a_loop, 0, 2);
  return suite;
}

TEST_MAIN (reduce);
