/* A bounded cache of counted objects that forgets the least recently used. Thread-safe. */
#pragma once

#include <glib.h>

typedef struct _OclLru OclLru;
typedef gpointer (*OclRefFunc) (gpointer object);

OclLru *ocl_lru_new (guint capacity);
void ocl_lru_free (OclLru *lru);

/* Returns a new reference, or NULL. */
gpointer ocl_lru_find (OclLru *lru, GBytes *key);

/* Copies @key and takes its own reference to @value. A key that is there keeps its value. */
void ocl_lru_add (OclLru *lru, GBytes *key, gpointer value, OclRefFunc ref, GDestroyNotify unref);
