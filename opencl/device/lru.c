/* A bounded cache of counted objects that forgets the least recently used. */
#include "lru.h"

#include <string.h>

struct _OclLru {
  GMutex lock;
  GHashTable *entries; /* GBytes to Entry */
  GQueue order;        /* most recently used first */
  guint capacity;
};

typedef struct {
  GList link;
  GBytes *key;
  gpointer value;
  OclRefFunc ref;
  GDestroyNotify unref;
} Entry;

/* A key may be a table of 100 kB, looked up for each frame: too much for g_bytes_hash. */
static guint
hash_key (gconstpointer key)
{
  gsize size;
  const guint8 *data = g_bytes_get_data ((GBytes *) key, &size);
  guint64 hash = size, word;

  for (gsize at = 0; at + sizeof word <= size; at += sizeof word) {
    memcpy (&word, data + at, sizeof word);
    hash = hash * 33 + word;
  }
  return (guint) (hash ^ hash >> 32);
}

OclLru *
ocl_lru_new (guint capacity)
{
  OclLru *lru = g_new0 (OclLru, 1);

  g_mutex_init (&lru->lock);
  lru->entries = g_hash_table_new (hash_key, g_bytes_equal);
  lru->capacity = capacity;
  return lru;
}

static void
forget_oldest (OclLru *lru)
{
  Entry *entry = g_queue_pop_tail_link (&lru->order)->data;

  g_hash_table_remove (lru->entries, entry->key);
  g_bytes_unref (entry->key);
  entry->unref (entry->value);
  g_free (entry);
}

void
ocl_lru_free (OclLru *lru)
{
  while (lru->order.length > 0)
    forget_oldest (lru);
  g_hash_table_unref (lru->entries);
  g_mutex_clear (&lru->lock);
  g_free (lru);
}

gpointer
ocl_lru_find (OclLru *lru, GBytes *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lru->lock);
  Entry *entry = g_hash_table_lookup (lru->entries, key);

  if (!entry)
    return NULL;
  g_queue_unlink (&lru->order, &entry->link);
  g_queue_push_head_link (&lru->order, &entry->link);
  return entry->ref (entry->value);
}

void
ocl_lru_add (OclLru *lru, GBytes *key, gpointer value, OclRefFunc ref, GDestroyNotify unref)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lru->lock);
  Entry *entry;

  if (g_hash_table_contains (lru->entries, key))
    return;
  if (lru->order.length == lru->capacity)
    forget_oldest (lru);
  entry = g_new (Entry, 1);
  *entry = (Entry){ { entry }, g_bytes_new (g_bytes_get_data (key, NULL), g_bytes_get_size (key)),
    ref (value), ref, unref };
  g_hash_table_insert (lru->entries, entry->key, entry);
  g_queue_push_head_link (&lru->order, &entry->link);
}
