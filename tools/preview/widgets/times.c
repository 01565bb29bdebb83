/* A table of what each kernel costs for a frame. */
#include "times.h"

#include "gst/memory/element-link.h"

#include "opencl/device/profile-totals.h"

enum { ELEMENTS, STAGES, DEVICE, LAUNCHES, TIME, N_COLUMNS };
enum { HEIGHT = 150 };

GtkWidget *
times_new (void)
{
  static const char *const titles[N_COLUMNS] = { "Kernel of", "Stages", "Device", "Launches",
    "ms a frame" };
  g_autoptr (GtkListStore) store = gtk_list_store_new (
      N_COLUMNS, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);
  GtkWidget *table = g_object_new (GTK_TYPE_TREE_VIEW, "model", store, "can-focus", FALSE, NULL);
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "shadow-type", GTK_SHADOW_IN,
      "min-content-height", HEIGHT, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);

  for (int i = 0; i < N_COLUMNS; i++) {
    gboolean is_number = i >= DEVICE;
    GtkCellRenderer *cell =
        g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "xalign", is_number ? 1.0 : 0.0, "ellipsize",
            is_number ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END, NULL);
    GtkTreeViewColumn *column =
        gtk_tree_view_column_new_with_attributes (titles[i], cell, "text", i, NULL);

    gtk_tree_view_column_set_expand (column, !is_number);
    gtk_tree_view_append_column (GTK_TREE_VIEW (table), column);
  }
  gtk_tree_selection_set_mode (
      gtk_tree_view_get_selection (GTK_TREE_VIEW (table)), GTK_SELECTION_NONE);
  gtk_container_add (GTK_CONTAINER (scroller), table);
  return scroller;
}

/* Writes over the rows that there are, so that a scrolled table stays where it is. */
static void
set_row (
    GtkListStore *store, int index, const OclProfileTotal *row, const char *device, guint frames)
{
  g_autofree char *launches = g_strdup_printf ("%.3g", (double) row->count / frames);
  g_autofree char *time = g_strdup_printf ("%.3f", (double) row->sum.duration_ns / 1e6 / frames);
  GtkTreeIter iter;

  GST_DEBUG ("kernel of %s: %s launches and %s ms a frame", GST_STR_NULL (row->sum.owners),
      launches, time);
  if (!gtk_tree_model_iter_nth_child (GTK_TREE_MODEL (store), &iter, NULL, index))
    gtk_list_store_append (store, &iter);
  gtk_list_store_set (store, &iter, ELEMENTS, row->sum.owners, STAGES, row->sum.name, DEVICE,
      device, LAUNCHES, launches, TIME, time, -1);
}

void
times_show (GtkWidget *times, const GArray *kernels, guint frames)
{
  GtkTreeModel *model =
      gtk_tree_view_get_model (GTK_TREE_VIEW (gtk_bin_get_child (GTK_BIN (times))));
  OclProfileTotal all = { { .owners = "All kernels" } };
  int count = (int) kernels->len;
  GtkTreeIter iter;

  for (int i = 0; i < count; i++) {
    const OclProfileTotal *row = &g_array_index (kernels, OclProfileTotal, i);
    g_autofree char *device = g_strdup_printf ("%u", row->sum.device_index);

    set_row (GTK_LIST_STORE (model), i, row, device, frames);
    all.count += row->count;
    all.sum.duration_ns += row->sum.duration_ns;
  }
  set_row (GTK_LIST_STORE (model), count, &all, NULL, frames);
  while (gtk_tree_model_iter_nth_child (model, &iter, NULL, count + 1))
    gtk_list_store_remove (GTK_LIST_STORE (model), &iter);
}
