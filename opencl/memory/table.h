/* Constant bytes, such as a colour table or a logo, with one copy on each device that reads them.
 * Counted and thread-safe. A table keeps the contexts of those devices until it is freed. */
#pragma once

#include "buffer.h"

typedef struct _OclTable OclTable;

/* Takes over @bytes, which are not empty. */
OclTable *ocl_table_new (GBytes *bytes);
OclTable *ocl_table_ref (OclTable *table);
void ocl_table_unref (OclTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclTable, ocl_table_unref)

GBytes *ocl_table_get_bytes (const OclTable *table);

/* Returns a reference to the copy in @context, which is uploaded at the first call. */
OclBuffer *ocl_table_get_buffer (OclTable *table, OclContext *context, GError **error);
