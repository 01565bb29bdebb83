/* Constant bytes with one copy on each device that reads them. */
#include "table.h"

typedef struct {
  OclContext *context;
  OclBuffer *buffer;
} Copy;

struct _OclTable {
  GBytes *bytes;
  GMutex lock;
  GArray *copies;
};

static void
copy_clear (gpointer data)
{
  ocl_buffer_unref (((Copy *) data)->buffer);
  ocl_context_unref (((Copy *) data)->context);
}

OclTable *
ocl_table_new (GBytes *bytes)
{
  OclTable *table = g_atomic_rc_box_new (OclTable);

  table->bytes = bytes;
  table->copies = g_array_new (FALSE, FALSE, sizeof (Copy));
  g_array_set_clear_func (table->copies, copy_clear);
  g_mutex_init (&table->lock);
  return table;
}

OclTable *
ocl_table_ref (OclTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

static void
table_clear (gpointer data)
{
  OclTable *table = data;

  g_array_unref (table->copies);
  g_bytes_unref (table->bytes);
  g_mutex_clear (&table->lock);
}

void
ocl_table_unref (OclTable *table)
{
  g_atomic_rc_box_release_full (table, table_clear);
}

GBytes *
ocl_table_get_bytes (const OclTable *table)
{
  return table->bytes;
}

OclBuffer *
ocl_table_get_buffer (OclTable *table, OclContext *context, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->lock);
  OclBuffer *buffer;

  for (guint i = 0; i < table->copies->len; i++) {
    const Copy *copy = &g_array_index (table->copies, Copy, i);

    if (copy->context == context)
      return ocl_buffer_ref (copy->buffer);
  }
  buffer = ocl_buffer_new_from_bytes (context, table->bytes, error);
  if (buffer)
    g_array_append_vals (
        table->copies, &(Copy){ ocl_context_ref (context), ocl_buffer_ref (buffer) }, 1);
  return buffer;
}
