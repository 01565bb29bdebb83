/* Turns the devices' measured times into their shares of the work.
 *
 * Sharing has costs that no formula knows: copies, overlaps, a bus or cores in common. So it is
 * timed against the fastest device alone, and whichever loses is tried again now and then. */
#include "balance.h"

#include <string.h>

enum {
  /* A time is the median of the last few, since the first frames also compile and allocate. */
  SAMPLES = 5,
  SAMPLES_PER_REVIEW = 8,

  /* To time all devices in turn, with the frames in flight, takes fewer than 60. */
  FRAMES_PER_ROUND = 48,
  SHORTEST_VISIT = 3,
  LONGEST_VISIT = 12,

  /* Trying again costs at most about a hundredth of the time. */
  PAUSE_PER_TRIAL = 100,
  SHORTEST_PAUSE_US = 2 * G_USEC_PER_SEC,

  /* Sharing is judged on a few frames, so one busy moment can make it lose. It is therefore tried
   * again soon, with four times the pause after each loss. */
  EARLY_RETRIES = 3,
  FIRST_RETRY_FRAMES = 32,
};

/* A device that is this many times slower than the fastest is left out. */
#define SLOWEST_FOR_STRIPS 10.0
#define SLOWEST_FOR_FRAMES 3.0

/* A change must promise this much, or noise would keep moving the work. */
#define GAIN_TO_SHIFT 1.04
#define GAIN_TO_SWITCH 1.25

typedef struct {
  DeviceStats known;
  double samples[SAMPLES];
  guint count;      /* since the work was last shared out anew, or reviewed */
  double shared_us; /* its time while sharing; 0 if unknown */
} Device;

struct _Balance {
  GMutex lock;
  Device *devices;
  guint n_devices;

  Policy policy;
  guint most;
  guint ticket;  /* times under earlier ones are of other shares */
  guint64 frame; /* since the reset */

  gboolean alone;
  double shared_us; /* what a frame takes when shared */
  double alone_us;  /* and what it took the leader when last left alone; 0 if unknown */
  gint64 next_trial_us;
  guint losses;        /* of sharing, in a row */
  guint64 retry_frame; /* when sharing has an early retry */
};

Balance *
balance_new (guint n_devices)
{
  Balance *balance = g_new0 (Balance, 1);

  g_mutex_init (&balance->lock);
  balance->devices = g_new0 (Device, n_devices);
  balance->n_devices = n_devices;
  return balance;
}

void
balance_free (Balance *balance)
{
  g_mutex_clear (&balance->lock);
  g_free (balance->devices);
  g_free (balance);
}

#define EACH_DEVICE(device, balance)           \
  for (Device * (device) = (balance)->devices; \
       (device) < (balance)->devices + (balance)->n_devices; (device)++)

static void
reset (Balance *balance)
{
  EACH_DEVICE (device, balance) {
    device->known.time_us = device->shared_us = 0;
    device->count = 0;
  }
  balance->ticket++;
  balance->frame = 0;
  balance->alone = FALSE;
  balance->alone_us = 0;
  balance->next_trial_us = 0;
  balance->losses = 0;
}

void
balance_reset (Balance *balance)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&balance->lock);

  reset (balance);
}

void
balance_retire (Balance *balance, guint device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&balance->lock);

  balance->devices[device].known.retired = TRUE;
  balance->devices[device].known.share = 0;
  reset (balance);
}

static guint
count_working (const Balance *balance)
{
  guint count = 0;

  EACH_DEVICE (device, balance)
    count += !device->known.retired;
  return count;
}

/* Gives equal shares to @count of the devices that work, from number @first among them. */
static void
share_equally (Balance *balance, guint first, guint count)
{
  guint rank = 0;

  EACH_DEVICE (device, balance) {
    if (device->known.retired)
      continue;
    device->known.share = rank >= first && rank < first + count ? 1.0 / count : 0;
    rank++;
  }
}

static void
give_all (Balance *balance, const Device *chosen)
{
  EACH_DEVICE (device, balance)
    device->known.share = device == chosen;
}

/* clswitch */

static void
stay_with_fastest (Balance *balance, gboolean settled)
{
  const Device *fastest = NULL;
  double least_us = G_MAXDOUBLE;

  EACH_DEVICE (device, balance) {
    gboolean favoured = settled && device->known.share > 0;
    double time_us = device->known.time_us / (favoured ? GAIN_TO_SWITCH : 1);

    if (time_us > 0 && time_us < least_us) {
      fastest = device;
      least_us = time_us;
    }
  }
  if (fastest)
    give_all (balance, fastest);
}

static void
visit (Balance *balance)
{
  guint working = count_working (balance);
  guint length = CLAMP (FRAMES_PER_ROUND / working, SHORTEST_VISIT, LONGEST_VISIT);
  guint64 visits = balance->frame / length;

  /* The last device's times come in during one more visit. */
  if (visits < working || balance->policy == POLICY_ROTATE)
    share_equally (balance, visits % working, 1);
  else
    stay_with_fastest (balance, visits > working);
}

/* clsplit */

static void
start_timing (Balance *balance)
{
  EACH_DEVICE (device, balance)
    device->count = 0;
  balance->ticket++;
}

/* The fastest of those that have shared. */
static Device *
find_leader (Balance *balance)
{
  Device *leader = balance->devices;

  EACH_DEVICE (device, balance) {
    if (device->shared_us > 0 && (leader->shared_us == 0 || device->shared_us < leader->shared_us))
      leader = device;
  }
  return leader;
}

/* The speed that @device counts for, if the leader's is 1. On @trial, nobody is left out. */
static double
get_weight (Balance *balance, const Device *device, gboolean trial)
{
  double least = 1 / (balance->policy == POLICY_FRAMES ? SLOWEST_FOR_FRAMES : SLOWEST_FOR_STRIPS);
  double weight;

  if (device->shared_us == 0)
    return 0;
  weight = find_leader (balance)->shared_us / device->shared_us;
  return weight >= least ? weight : trial ? 1 / SLOWEST_FOR_STRIPS : 0;
}

static double
sum_weights (Balance *balance, gboolean trial)
{
  double total = 0;

  EACH_DEVICE (device, balance)
    total += get_weight (balance, device, trial);
  return total;
}

static void
share_by_speed (Balance *balance, gboolean trial)
{
  double total = sum_weights (balance, trial);

  EACH_DEVICE (device, balance)
    device->known.share = get_weight (balance, device, trial) / total;
  balance->alone = FALSE;
  start_timing (balance);
}

static gboolean
has_fresh_times (const Balance *balance)
{
  /* A device that has just been left alone allocates whole frames for a while. */
  guint needed = SAMPLES_PER_REVIEW + (balance->alone ? SAMPLES : 0);

  EACH_DEVICE (device, balance) {
    if (device->known.share > 0 && device->count < needed)
      return FALSE;
  }
  return TRUE;
}

static void
put_off_trial (Balance *balance)
{
  double slowest_us = 0;

  EACH_DEVICE (device, balance)
    slowest_us = MAX (slowest_us, device->shared_us);
  balance->next_trial_us = g_get_monotonic_time () +
      MAX ((gint64) (slowest_us * SAMPLES_PER_REVIEW * PAUSE_PER_TRIAL), SHORTEST_PAUSE_US);
}

static void
work_alone (Balance *balance)
{
  const Device *leader = find_leader (balance);
  gboolean has_rival = FALSE;

  EACH_DEVICE (device, balance)
    has_rival |= device != leader && device->shared_us > 0 &&
        device->shared_us < leader->shared_us * SLOWEST_FOR_STRIPS;
  balance->retry_frame = has_rival && balance->losses < EARLY_RETRIES
      ? balance->frame + (FIRST_RETRY_FRAMES << 2 * balance->losses++)
      : G_MAXUINT64;
  give_all (balance, leader);
  balance->alone = TRUE;
  balance->alone_us = 0;
  put_off_trial (balance);
  start_timing (balance);
}

static void
review_alone (Balance *balance)
{
  const Device *leader = find_leader (balance);
  gboolean due =
      g_get_monotonic_time () >= balance->next_trial_us || balance->frame >= balance->retry_frame;
  gboolean overtaken = FALSE;

  if (balance->alone_us == 0)
    balance->alone_us = leader->known.time_us;
  EACH_DEVICE (device, balance)
    overtaken |=
        device != leader && device->shared_us > 0 && device->shared_us < leader->known.time_us;

  if (due || overtaken) {
    share_by_speed (balance, TRUE);
  } else if (sum_weights (balance, FALSE) > 1 &&
      leader->known.time_us > balance->shared_us * GAIN_TO_SHIFT) {
    balance->losses = 0;
    share_by_speed (balance, FALSE);
  }
}

static void
review_shared (Balance *balance, gboolean live)
{
  double now_us = 0, total;
  gboolean due = g_get_monotonic_time () >= balance->next_trial_us;

  EACH_DEVICE (device, balance) {
    if (device->known.share > 0)
      device->shared_us = device->known.time_us;
    now_us = MAX (now_us, device->known.share * device->shared_us);
  }
  total = sum_weights (balance, FALSE);
  balance->shared_us = find_leader (balance)->shared_us / total;

  /* A live stream may need all of several equal devices to keep up. */
  if (total == 1 || (due && (!live || total < 1.5)) ||
      (balance->alone_us > 0 && balance->alone_us * GAIN_TO_SWITCH < balance->shared_us)) {
    work_alone (balance);
  } else if (due || now_us > balance->shared_us * GAIN_TO_SHIFT) {
    share_by_speed (balance, FALSE);
    if (due)
      put_off_trial (balance);
  } else {
    start_timing (balance);
  }
}

guint
balance_share (Balance *balance, Policy policy, guint most, gboolean live, double *shares)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&balance->lock);

  most = policy == POLICY_FIRST ? 1 : MIN (most, count_working (balance));
  if (policy != balance->policy || most != balance->most)
    reset (balance);
  balance->policy = policy;
  balance->most = most;

  if (most > 1 && (policy == POLICY_FASTEST || policy == POLICY_ROTATE))
    visit (balance);
  else if (balance->frame == 0)
    share_equally (balance, 0, most);
  else if (most > 1 && has_fresh_times (balance) && balance->alone)
    review_alone (balance);
  else if (most > 1 && has_fresh_times (balance))
    review_shared (balance, live);

  balance->frame++;
  for (guint i = 0; i < balance->n_devices; i++)
    shares[i] = balance->devices[i].known.share;
  return balance->ticket;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

void
balance_note (Balance *balance, guint ticket, guint index, double fraction, gint64 time_us)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&balance->lock);
  Device *device = &balance->devices[index];
  double sorted[SAMPLES];
  guint known;

  device->known.frames++;
  if (ticket != balance->ticket)
    return;
  device->samples[device->count++ % SAMPLES] = (double) MAX (time_us, 1) / fraction;
  known = MIN (device->count, SAMPLES);
  memcpy (sorted, device->samples, sizeof sorted);
  qsort (sorted, known, sizeof *sorted, compare_doubles);
  device->known.time_us = sorted[(known - 1) / 2];
}

void
balance_count (Balance *balance, guint device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&balance->lock);

  balance->devices[device].known.frames++;
}

DeviceStats
balance_get_stats (Balance *balance, guint device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&balance->lock);

  return balance->devices[device].known;
}
