/* Adds up the profile, for each kind of command on each device. */
#include "profile-totals.h"

struct _OclProfileTotals {
  GMutex lock;
  GArray *rows;
};

static gboolean
is_same_kind (const OclProfileEntry *a, const OclProfileEntry *b)
{
  return a->queue == b->queue && a->owners == b->owners && g_strcmp0 (a->name, b->name) == 0;
}

static OclProfileTotal *
get_row (GArray *rows, const OclProfileEntry *entry)
{
  OclProfileTotal fresh = { *entry, .shortest_ns = G_MAXUINT64 };
  guint at;

  for (at = 0; at < rows->len; at++) {
    OclProfileTotal *row = &g_array_index (rows, OclProfileTotal, at);

    if (row->sum.device_index > entry->device_index)
      break;
    if (row->sum.device_index == entry->device_index && is_same_kind (&row->sum, entry))
      return row;
  }
  fresh.sum.bytes = fresh.sum.duration_ns = 0;
  g_array_insert_val (rows, at, fresh);
  return &g_array_index (rows, OclProfileTotal, at);
}

static void
add (const OclProfileEntry *entry, gpointer user_data)
{
  OclProfileTotals *totals = user_data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&totals->lock);
  OclProfileTotal *row = get_row (totals->rows, entry);

  row->count++;
  row->sum.bytes += entry->bytes;
  row->sum.duration_ns += entry->duration_ns;
  row->shortest_ns = MIN (row->shortest_ns, entry->duration_ns);
}

OclProfileTotals *
ocl_profile_totals_new (void)
{
  OclProfileTotals *totals = g_new (OclProfileTotals, 1);

  g_mutex_init (&totals->lock);
  totals->rows = g_array_new (FALSE, FALSE, sizeof (OclProfileTotal));
  ocl_profile_add_listener (add, totals);
  return totals;
}

void
ocl_profile_totals_free (OclProfileTotals *totals)
{
  ocl_profile_remove_listener (add, totals);
  g_array_unref (totals->rows);
  g_mutex_clear (&totals->lock);
  g_free (totals);
}

GArray *
ocl_profile_totals_take (OclProfileTotals *totals)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&totals->lock);
  GArray *rows = totals->rows;

  totals->rows = g_array_new (FALSE, FALSE, sizeof (OclProfileTotal));
  return rows;
}
