/* Tests how clsplit divides the work between devices, on simulated timings. */
#include "elements/split/balance.h"

#include "tests/harness/harness.h"

#include <math.h>

enum { DEVICES = 3, IN_FLIGHT = 4, COMPILE_US = 2000000 };

typedef struct {
  Policy policy;
  double time_us[DEVICES]; /* for a whole frame */
  double sharing_cost;     /* a factor on the times, unless one device has it all */
  double shares[DEVICES];  /* what is wanted */
} Case;

/* Timings arrive some frames late, and a device's first one includes compiling. */
static void
simulate (Balance *balance, const Case *setting, int n_frames)
{
  double shares[IN_FLIGHT][DEVICES] = { { 0 } };
  guint tickets[IN_FLIGHT] = { 0 };

  for (int frame = 0; frame < n_frames; frame++) {
    double *slot = shares[frame % IN_FLIGHT];

    for (guint i = 0; i < DEVICES; i++) {
      double time_us = setting->time_us[i] * slot[i] * (slot[i] < 1 ? setting->sharing_cost : 1);

      if (slot[i] > 0)
        balance_note (balance, tickets[frame % IN_FLIGHT], i, slot[i],
            balance_get_stats (balance, i).frames == 0
                ? COMPILE_US
                : (gint64) (time_us * test_random_double (0.99, 1.01)));
    }
    tickets[frame % IN_FLIGHT] = balance_share (balance, setting->policy, DEVICES, FALSE, slot);
    fail_unless (fabs (slot[0] + slot[1] + slot[2] - 1) < 1e-9);
  }
}

static void
assert_shares (Balance *balance, const Case *setting)
{
  for (guint i = 0; i < DEVICES; i++)
    fail_unless (fabs (balance_get_stats (balance, i).share - setting->shares[i]) < 0.03,
        "device %u has a share of %g, not %g", i, balance_get_stats (balance, i).share,
        setting->shares[i]);
}

/* In pairs: before and after the devices' speeds change. */
static const Case cases[][2] = {
  { { POLICY_STRIPS, { 1e5, 1e5, 2e5 }, 1, { 0.4, 0.4, 0.2 } },
      { POLICY_STRIPS, { 4e5, 1e5, 2e5 }, 1, { 1 / 7.0, 4 / 7.0, 2 / 7.0 } } },
  { { POLICY_STRIPS, { 5e6, 1e5, 5e6 }, 1, { 0, 1, 0 } },
      { POLICY_STRIPS, { 3e6, 6e6, 6e6 }, 1, { 0.5, 0.25, 0.25 } } },
  { { POLICY_STRIPS, { 2e5, 2e5, 1e5 }, 3, { 0, 0, 1 } },
      { POLICY_STRIPS, { 4e5, 4e5, 4e5 }, 1, { 1 / 3.0, 1 / 3.0, 1 / 3.0 } } },
  { { POLICY_FRAMES, { 1e5, 5e5, 1e5 }, 1, { 0.5, 0, 0.5 } },
      { POLICY_FRAMES, { 1e5, 5e5, 9e5 }, 1, { 1, 0, 0 } } },
  { { POLICY_FASTEST, { 3e5, 2e5, 1e5 }, 1, { 0, 0, 1 } },
      { POLICY_FASTEST, { 3e5, 2e5, 9e5 }, 1, { 0, 1, 0 } } },
  { { POLICY_FASTEST, { 1e5, 1.1e5, 3e5 }, 1, { 1, 0, 0 } },
      { POLICY_FASTEST, { 1.2e5, 1.1e5, 3e5 }, 1, { 1, 0, 0 } } },
  { { POLICY_FIRST, { 3e5, 2e5, 1e5 }, 1, { 1, 0, 0 } },
      { POLICY_FIRST, { 9e5, 2e5, 1e5 }, 1, { 1, 0, 0 } } },
};

GST_START_TEST (shares_settle_and_follow_a_change)
{
  Balance *balance = balance_new (DEVICES);

  for (int phase = 0; phase < 2; phase++) {
    simulate (balance, &cases[__i__][phase], 60);
    assert_shares (balance, &cases[__i__][phase]);
  }
  balance_free (balance);
}
GST_END_TEST;

GST_START_TEST (a_hiccup_does_not_end_working_alone)
{
  const Case usual = { POLICY_STRIPS, { 1e5, 3e5 * (1 + 9 * __i__), 9e6 }, 3, { 1, 0, 0 } };
  Case hiccup = usual;
  Balance *balance = balance_new (DEVICES);

  hiccup.time_us[0] *= 4;
  simulate (balance, &usual, 60);
  simulate (balance, &hiccup, 12);
  simulate (balance, &usual, 30);
  assert_shares (balance, &usual);
  balance_free (balance);
}
GST_END_TEST;

/* Another program takes the cores just while sharing is first timed, or slows one device. */
GST_START_TEST (a_hiccup_does_not_end_sharing)
{
  static const Case hiccups[] = {
    { POLICY_STRIPS, { 1e5, 1e5, 1e5 }, 3.3 },
    { POLICY_FRAMES, { 1e5, 1e5, 1e5 }, 3.3 },
    { POLICY_FRAMES, { 1e5, 4e5, 4e5 }, 1 },
  };
  const Case usual = { hiccups[__i__].policy, { 1e5, 1e5, 1e5 }, 1, { 1 / 3.0, 1 / 3.0, 1 / 3.0 } };
  Balance *balance = balance_new (DEVICES);

  simulate (balance, &hiccups[__i__], 16);
  simulate (balance, &usual, 64);
  assert_shares (balance, &usual);
  balance_free (balance);
}
GST_END_TEST;

/* Sharing really is slower, at first for devices that are alike and then for ones that are not. */
GST_START_TEST (trying_again_gets_rare)
{
  enum { N_FRAMES = 3000 };
  const Case setting = { POLICY_STRIPS, { 1e5, __i__ ? 2e6 : 2e5, 3e6 }, 3 };
  Balance *balance = balance_new (DEVICES);

  simulate (balance, &setting, N_FRAMES);
  fail_unless (balance_get_stats (balance, 1).frames <= (__i__ ? 15 : 60),
      "the loser had a part in %d frames", (int) balance_get_stats (balance, 1).frames);
  balance_free (balance);
}
GST_END_TEST;

static Suite *
split_balance_suite (void)
{
  Suite *suite = suite_create ("split-balance");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (tests, shares_settle_and_follow_a_change, 0, G_N_ELEMENTS (cases));
  tcase_add_loop_test (tests, a_hiccup_does_not_end_working_alone, 0, 2);
  tcase_add_loop_test (tests, a_hiccup_does_not_end_sharing, 0, 3);
  tcase_add_loop_test (tests, trying_again_gets_rare, 0, 2);
  return suite;
}

TEST_MAIN (split_balance);
