/* The devices of a clsplit or a clswitch: which does what with each frame, and which has the
 * history.
 *
 * A strip is only a shorter frame. The rows that a device owns are right at every filter, so when
 * the cuts move, the history is put together again from its owners. Devices that take frames in
 * turn catch up on those that they missed. */
#include "scheduler.h"

#include <math.h>
#include <string.h>

#define GST_CAT_DEFAULT gst_cl_debug

/* Strips start on multiples of this, which keeps blocks of chroma and fields whole. */
enum { UNIT_ROWS = 16 };

#define NEVER G_MAXUINT

/* One device's rows of a frame. */
typedef struct {
  guint member;
  OclRows held, owned;
} Cut;

typedef struct {
  Lane *lane;
  gboolean retired;
  guint missed;  /* frames since its history was up to date, or NEVER */
  double credit; /* towards its next whole frame */
} Member;

struct _Team {
  GstElement *element;
  Member *members;
  guint size, n_filters;
  Balance *balance;
  double *shares;
  const char *explained; /* the filter that was last said to keep the work on one device */
  gint policy, abreast;  /* atomic */

  /* The frame before. */
  GArray *cuts; /* Cut; none if there is no history */
  gboolean took_turns, spread;
  GPtrArray *recent; /* Turn, oldest first, while devices take turns */
};

const GError *
work_wait (const Work *work)
{
  const GError *error = NULL;

  for (guint i = 0; work->parts && i < work->parts->len; i++) {
    Part *part = work->parts->pdata[i];

    part_wait (part);
    error = error ? error : part->error;
  }
  return error;
}

GstBuffer *
work_finish (Work *work)
{
  work_wait (work);
  g_clear_pointer (&work->parts, g_ptr_array_unref);
  if (work->joined)
    gst_buffer_unmap (work->joined, &work->map);
  return g_steal_pointer (&work->joined);
}

static void
warn (GstElement *element, const OclDevice *device, const GError *error)
{
  GST_ELEMENT_WARNING (element, RESOURCE, FAILED,
      ("Device %u, %s, has failed, and the others take over its work.", device->index,
          device->name),
      ("%s", error->message));
}

static GPtrArray *
open_devices (GstElement *element, const char *names, GError **error)
{
  g_autoptr (GPtrArray) devices = ocl_device_find_all (names, error);
  g_autoptr (GPtrArray) contexts =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_context_unref);

  for (guint i = 0; devices && i < devices->len; i++) {
    g_autoptr (GError) problem = NULL;
    OclContext *context = ocl_context_get (devices->pdata[i], &problem);

    if (context) {
      g_ptr_array_add (contexts, context);
    } else if (problem->code == OCL_ERROR_INPUT || (contexts->len == 0 && i + 1 == devices->len)) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return NULL;
    } else {
      warn (element, devices->pdata[i], problem);
    }
  }
  return devices ? g_steal_pointer (&contexts) : NULL;
}

Team *
team_new (
    GstElement *element, GstCLOrigin *origin, const char *devices, guint n_filters, GError **error)
{
  g_autoptr (GPtrArray) contexts = open_devices (element, devices, error);
  Team *team;

  if (!contexts)
    return NULL;
  if (contexts->len > 1)
    gst_cl_origin_set_outlives_device (origin);
  team = g_new (Team, 1);
  *team = (Team){ element, g_new0 (Member, contexts->len), contexts->len, n_filters,
    balance_new (contexts->len), g_new0 (double, contexts->len), .policy = POLICY_FIRST,
    .abreast = 1, .cuts = g_array_new (FALSE, FALSE, sizeof (Cut)),
    .recent = g_ptr_array_new_with_free_func ((GDestroyNotify) turn_unref) };
  for (guint i = 0; i < team->size; i++)
    team->members[i].lane = lane_new (contexts->pdata[i], origin, n_filters, team->size == 1);
  return team;
}

void
team_free (Team *team)
{
  g_ptr_array_unref (team->recent);
  for (guint i = 0; i < team->size; i++)
    lane_free (team->members[i].lane);
  g_array_unref (team->cuts);
  balance_free (team->balance);
  g_free (team->shares);
  g_free (team->members);
  g_free (team);
}

OclContext *
team_get_home (const Team *team)
{
  return lane_get_context (team->members[0].lane);
}

guint
team_get_size (const Team *team)
{
  return team->size;
}

void
team_forget (Team *team)
{
  for (guint i = 0; i < team->size; i++) {
    lane_forget (team->members[i].lane);
    team->members[i].missed = NEVER;
  }
  g_array_set_size (team->cuts, 0);
  g_ptr_array_set_size (team->recent, 0);
}

/* Gives up the devices that have failed. Fails if no other could do better. */
static gboolean
retire_failed (Team *team, GError **error)
{
  guint working = 0;

  for (guint i = 0; i < team->size; i++)
    working += !team->members[i].retired;
  for (guint i = 0; i < team->size; i++) {
    Member *member = &team->members[i];
    const GError *cause = member->retired ? NULL : lane_get_error (member->lane);

    if (!cause)
      continue;
    if (cause->code == OCL_ERROR_INPUT || --working == 0) {
      g_propagate_error (error, g_error_copy (cause));
      return FALSE;
    }
    warn (team->element, ocl_context_get_device (lane_get_context (member->lane)), cause);
    member->retired = TRUE;
    balance_retire (team->balance, i);
    team_forget (team);
  }
  return TRUE;
}

static void
explain (Team *team, const Needs *needs)
{
  const char *filter = needs->rooted ? needs->rooted : needs->whole;

  if (team->size == 1 || team->explained == filter)
    return;
  team->explained = filter;
  if (needs->rooted)
    GST_ELEMENT_INFO (team->element, STREAM, FAILED,
        ("The filters run on one device, since %s keeps a state there from frame to frame.",
            filter),
        (NULL));
  else
    GST_ELEMENT_INFO (team->element, STREAM, FAILED,
        ("The filters run on one device, since %s needs whole frames and %s needs all of them in "
         "turn.",
            filter, needs->serial),
        (NULL));
}

static gboolean
choose_policy (Team *team, const Work *work, Policy *policy, GError **error)
{
  static const Policy named[] = {
    [MODE_STRIPS] = POLICY_STRIPS,
    [MODE_FRAMES] = POLICY_FRAMES,
    [MODE_SWITCH_AUTO] = POLICY_FASTEST,
    [MODE_BENCHMARK] = POLICY_ROTATE,
    [MODE_FORCED] = POLICY_FIRST,
  };
  const Needs *needs = &work->turn->needs;

  if (work->mode == MODE_STRIPS && needs->whole) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s, as it is set, needs whole frames, so mode=strips is impossible. Use mode=auto.",
        needs->whole);
    return FALSE;
  }
  if (work->mode == MODE_FRAMES && needs->serial) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s, as it is set, needs its own result for the frame before, so mode=frames is "
        "impossible. Use mode=auto.",
        needs->serial);
    return FALSE;
  }
  *policy = named[work->mode];
  /* Frames cost no overlap, but are no sooner done, and each device repeats the history's work. */
  if (work->mode == MODE_SPLIT_AUTO)
    *policy = !needs->whole && (work->live || needs->depth > 0) ? POLICY_STRIPS : POLICY_FRAMES;
  if (*policy != POLICY_FIRST && (needs->rooted || (*policy == POLICY_FRAMES && needs->serial))) {
    explain (team, needs);
    *policy = POLICY_FIRST;
  }
  return TRUE;
}

static guint
count_sharers (const Team *team)
{
  guint count = 0;

  for (guint i = 0; i < team->size; i++)
    count += team->shares[i] > 0;
  return count;
}

/* Each device with a share gets at least one of the frame's units. */
static void
cut_strips (const Team *team, gint height, gint reach, GArray *cuts)
{
  gint units = (height - 1) / UNIT_ROWS + 1, left = (gint) count_sharers (team), first = 0;
  gint overlap = GST_ROUND_UP_N (reach, UNIT_ROWS);
  double total = 0;

  for (guint i = 0; i < team->size; i++) {
    Cut cut = { i };
    gint end;

    if (team->shares[i] == 0)
      continue;
    total += team->shares[i];
    left--;
    end = left > 0 ? (gint) lround (total * height / UNIT_ROWS) : units;
    end = CLAMP (end, first + 1, units - left);
    cut.owned = (OclRows){ first * UNIT_ROWS, MIN (end * UNIT_ROWS, height) };
    cut.held =
        (OclRows){ MAX (cut.owned.first - overlap, 0), MIN (cut.owned.end + overlap, height) };
    g_array_append_val (cuts, cut);
    first = end;
  }
}

static void
add_whole (GArray *cuts, guint member, gint height)
{
  g_array_append_vals (cuts, &(Cut){ member, { 0, height }, { 0, height } }, 1);
}

/* Spreads each device's frames as evenly as its share allows. */
static guint
choose_next (Team *team)
{
  Member *next = NULL;

  for (guint i = 0; i < team->size; i++) {
    Member *member = &team->members[i];

    member->credit = team->shares[i] > 0 ? member->credit + team->shares[i] : 0;
    if (team->shares[i] > 0 && (!next || member->credit > next->credit))
      next = member;
  }
  g_assert (next);
  next->credit--;
  return next - team->members;
}

static OclHolder *
get_holders (const Team *team, const GArray *cuts, guint filter, const GstVideoInfo *info)
{
  OclHolder *holders = g_new (OclHolder, cuts->len);

  for (guint i = 0; i < cuts->len; i++) {
    const Cut *cut = &g_array_index (cuts, Cut, i);
    const Lane *lane = team->members[cut->member].lane;

    holders[i] = (OclHolder){ lane_get_chain (lane, filter), lane_get_context (lane), cut->held,
      cut->owned, strip_get_geometry (info, cut->held, FALSE) };
  }
  return holders;
}

/* Returns FALSE if a lane has failed, before or now. */
static gboolean
move_history (Team *team, const GArray *cuts, const GstVideoInfo *info, gboolean only_feedback,
    gint64 *time_us)
{
  g_autoptr (GError) error = NULL;
  OclContext *culprit = NULL;
  gint64 start_us;

  for (guint i = 0; i < team->size; i++) {
    lane_drain (team->members[i].lane);
    if (!team->members[i].retired && lane_get_error (team->members[i].lane))
      return FALSE;
  }
  start_us = g_get_monotonic_time ();
  for (guint filter = 0; filter < team->n_filters && !error; filter++) {
    g_autofree OclHolder *from = get_holders (team, team->cuts, filter, info);
    g_autofree OclHolder *to = get_holders (team, cuts, filter, info);

    ocl_history_move (from, team->cuts->len, to, cuts->len, only_feedback, &culprit, &error);
  }
  *time_us = only_feedback ? g_get_monotonic_time () - start_us : 0;
  for (guint i = 0; i < team->size; i++) {
    if (error && lane_get_context (team->members[i].lane) == culprit)
      lane_fail (team->members[i].lane, error);
    team->members[i].missed = NEVER;
  }
  for (guint i = 0; i < cuts->len; i++)
    team->members[g_array_index (cuts, Cut, i).member].missed = 0;
  return !error;
}

/* Sees that those who make @cuts have the history, or can catch up on it. */
static gboolean
hand_over (Team *team, Work *work, const GArray *cuts, gboolean take_turns)
{
  const Turn *turn = work->turn;
  g_autoptr (GArray) all = NULL;

  if (team->cuts->len == 0 || (take_turns && team->took_turns))
    return TRUE;
  if (take_turns) {
    all = g_array_new (FALSE, FALSE, sizeof (Cut));
    for (guint i = 0; i < team->size; i++) {
      if (!team->members[i].retired)
        add_whole (all, i, turn->info.height);
    }
    return move_history (team, all, &turn->info, FALSE, &work->exchange_us);
  }
  if (cuts->len != team->cuts->len ||
      memcmp (cuts->data, team->cuts->data, cuts->len * sizeof (Cut)) != 0 ||
      (cuts->len > 1 && turn->needs.reach_changed))
    return move_history (team, cuts, &turn->info, FALSE, &work->exchange_us);
  return cuts->len == 1 || !team->spread ||
      move_history (team, cuts, &turn->info, TRUE, &work->exchange_us);
}

static void
push_part (Team *team, Work *work, const Cut *cut)
{
  Member *member = &team->members[cut->member];
  Part *part = part_new (member->lane, work->turn, cut->held, cut->owned);
  guint known = team->recent->len;

  part->output = work->joined ? work->map.data : NULL;
  part->forgets = member->missed > known;
  for (guint i = known - MIN (member->missed, known); i < known; i++)
    g_ptr_array_add (part->missed, turn_ref (team->recent->pdata[i]));
  g_ptr_array_add (work->parts, part);
  lane_push (part);
}

static void
push_parts (Team *team, Work *work, const GArray *cuts, gboolean take_turns)
{
  const Needs *needs = &work->turn->needs;

  if (!take_turns)
    g_ptr_array_set_size (team->recent, 0);
  work->parts = g_ptr_array_new_with_free_func ((GDestroyNotify) part_free);
  for (guint i = 0; i < cuts->len; i++)
    push_part (team, work, &g_array_index (cuts, Cut, i));

  for (guint i = 0; i < team->size; i++)
    team->members[i].missed += team->members[i].missed != NEVER;
  for (guint i = 0; i < cuts->len; i++)
    team->members[g_array_index (cuts, Cut, i).member].missed = 0;
  if (take_turns && needs->depth > 0)
    g_ptr_array_add (team->recent, turn_copy (work->turn));
  if (team->recent->len > needs->depth)
    g_ptr_array_remove_range (team->recent, 0, team->recent->len - needs->depth);
  g_array_set_size (team->cuts, 0);
  if (needs->history != OCL_HISTORY_NONE)
    g_array_append_vals (team->cuts, cuts->data, cuts->len);
  team->took_turns = take_turns;
  team->spread = needs->spreads;
}

static gboolean
map_joined (Work *work, GError **error)
{
  if (gst_buffer_pool_acquire_buffer (work->pool, &work->joined, NULL) == GST_FLOW_OK &&
      gst_buffer_map (work->joined, &work->map, GST_MAP_WRITE))
    return TRUE;
  gst_clear_buffer (&work->joined);
  g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
      "There is no memory for an output frame. Scale the frames down first.");
  return FALSE;
}

gboolean
team_dispatch (Team *team, Work *work, GError **error)
{
  g_autoptr (GArray) cuts = g_array_new (FALSE, FALSE, sizeof (Cut));
  gint height = work->turn->info.height;
  gboolean take_turns;
  Policy policy;

  if (!choose_policy (team, work, &policy, error))
    return FALSE;
  do {
    if (!retire_failed (team, error))
      return FALSE;
    work->ticket = balance_share (team->balance, policy,
        policy == POLICY_STRIPS ? (guint) (height - 1) / UNIT_ROWS + 1 : team->size, work->live,
        team->shares);
    take_turns = policy == POLICY_FRAMES && count_sharers (team) > 1;
    g_array_set_size (cuts, 0);
    if (policy == POLICY_STRIPS)
      cut_strips (team, height, work->turn->needs.reach, cuts);
    else
      add_whole (cuts, choose_next (team), height);
  } while (!hand_over (team, work, cuts, take_turns));

  if (cuts->len > 1 && !map_joined (work, error))
    return FALSE;
  push_parts (team, work, cuts, take_turns);
  g_atomic_int_set (&team->policy, policy);
  g_atomic_int_set (&team->abreast, policy == POLICY_FRAMES ? (gint) team->size : 1);
  return TRUE;
}

void
team_retime (Team *team)
{
  balance_reset (team->balance);
}

void
team_note (Team *team, const Work *work)
{
  for (guint k = 0; k < work->parts->len; k++) {
    const Part *part = work->parts->pdata[k];
    double fraction = (double) (part->owned.end - part->owned.first) / work->turn->info.height;

    for (guint i = 0; i < team->size; i++) {
      if (team->members[i].lane == part->lane)
        balance_note (team->balance, work->ticket, i, fraction, part->time_us + work->exchange_us);
    }
  }
}

guint
team_get_frames_abreast (Team *team)
{
  return g_atomic_int_get (&team->abreast);
}

GstStructure *
team_get_stats (Team *team)
{
  Policy policy = g_atomic_int_get (&team->policy);
  GstStructure *stats = gst_structure_new ("stats", "mode", G_TYPE_STRING,
      policy == POLICY_STRIPS       ? "strips"
          : policy == POLICY_FRAMES ? "frames"
                                    : "single",
      NULL);
  GValue list = G_VALUE_INIT;

  gst_value_array_init (&list, team->size);
  for (guint i = 0; i < team->size; i++) {
    const OclDevice *device = ocl_context_get_device (lane_get_context (team->members[i].lane));
    Standing standing = balance_get_standing (team->balance, i);
    GValue entry = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&entry, GST_TYPE_STRUCTURE),
        gst_structure_new ("device", "index", G_TYPE_UINT, device->index, "name", G_TYPE_STRING,
            device->name, "share", G_TYPE_DOUBLE, standing.share, "time", G_TYPE_UINT64,
            (guint64) (standing.time_us * GST_USECOND), "frames", G_TYPE_UINT64, standing.frames,
            "failed", G_TYPE_BOOLEAN, standing.retired, NULL));
    gst_value_array_append_and_take_value (&list, &entry);
  }
  gst_structure_take_value (stats, "devices", &list);
  return stats;
}
