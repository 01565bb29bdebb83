/* Adds up the profile, for each kind of command on each device. */
#include "profile-totals.h"

struct _OclTally {
  GMutex lock;
  GArray *rows;
};

static gboolean
is_same_kind (const OclProfileEntry *a, const OclProfileEntry *b)
{
  return a->queue == b->queue && a->owners == b->owners && g_strcmp0 (a->name, b->name) == 0;
}

static OclTallyRow *
get_row (GArray *rows, const OclProfileEntry *entry)
{
  OclTallyRow fresh = { *entry, .shortest_ns = G_MAXUINT64 };
  guint at;

  for (at = 0; at < rows->len; at++) {
    OclTallyRow *row = &g_array_index (rows, OclTallyRow, at);

    if (row->sum.device_index > entry->device_index)
      break;
    if (row->sum.device_index == entry->device_index && is_same_kind (&row->sum, entry))
      return row;
  }
  fresh.sum.bytes = fresh.sum.duration_ns = 0;
  g_array_insert_val (rows, at, fresh);
  return &g_array_index (rows, OclTallyRow, at);
}

static void
add (const OclProfileEntry *entry, gpointer user_data)
{
  OclTally *tally = user_data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tally->lock);
  OclTallyRow *row = get_row (tally->rows, entry);

  row->count++;
  row->sum.bytes += entry->bytes;
  row->sum.duration_ns += entry->duration_ns;
  row->shortest_ns = MIN (row->shortest_ns, entry->duration_ns);
}

OclTally *
ocl_tally_new (void)
{
  OclTally *tally = g_new (OclTally, 1);

  g_mutex_init (&tally->lock);
  tally->rows = g_array_new (FALSE, FALSE, sizeof (OclTallyRow));
  ocl_profile_add_listener (add, tally);
  return tally;
}

void
ocl_tally_free (OclTally *tally)
{
  ocl_profile_remove_listener (add, tally);
  g_array_unref (tally->rows);
  g_mutex_clear (&tally->lock);
  g_free (tally);
}

GArray *
ocl_tally_take (OclTally *tally)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tally->lock);
  GArray *rows = tally->rows;

  tally->rows = g_array_new (FALSE, FALSE, sizeof (OclTallyRow));
  return rows;
}
