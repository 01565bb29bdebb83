/* The list of the chain's filters, where they are added, removed, reordered and bypassed. */
#include "editor.h"

#include "gst/parse/description.h"

enum { COLUMN_ELEMENT, COLUMN_NAME, COLUMN_BYPASSED, N_COLUMNS };
enum { SPACING = 6, LIST_HEIGHT = 96 };

typedef struct {
  EditorFunc func;
  gpointer user_data;
  GtkListStore *rows;
  GtkTreeSelection *selection;
} Editor;

/* Offers the filters that are not bypassed to the owner. */
static gboolean
commit (Editor *editor)
{
  g_autoptr (GPtrArray) filters = g_ptr_array_new_with_free_func (gst_object_unref);
  GtkTreeModel *model = GTK_TREE_MODEL (editor->rows);
  GtkTreeIter row;

  for (gboolean more = gtk_tree_model_get_iter_first (model, &row); more;
       more = gtk_tree_model_iter_next (model, &row)) {
    g_autoptr (GstElement) element = NULL;
    gboolean bypassed;

    gtk_tree_model_get (model, &row, COLUMN_ELEMENT, &element, COLUMN_BYPASSED, &bypassed, -1);
    if (!bypassed)
      g_ptr_array_add (filters, g_steal_pointer (&element));
  }
  return editor->func (filters, NULL, editor->user_data);
}

/* The cursor goes there too, since the arrow keys start from it. */
static void
select_row (Editor *editor, GtkTreeIter *row)
{
  g_autoptr (GtkTreePath) path = gtk_tree_model_get_path (GTK_TREE_MODEL (editor->rows), row);

  gtk_tree_view_set_cursor (
      gtk_tree_selection_get_tree_view (editor->selection), path, NULL, FALSE);
}

/* Adds rows for @elements after the selected one, or else at the end, and selects the last. */
static void
insert (Editor *editor, const GPtrArray *elements)
{
  for (guint i = 0; i < elements->len; i++) {
    GtkTreeIter selected, row;

    if (gtk_tree_selection_get_selected (editor->selection, NULL, &selected))
      gtk_list_store_insert_after (editor->rows, &row, &selected);
    else
      gtk_list_store_append (editor->rows, &row);
    gtk_list_store_set (editor->rows, &row, COLUMN_ELEMENT, elements->pdata[i], COLUMN_NAME,
        GST_OBJECT_NAME (elements->pdata[i]), -1);
    select_row (editor, &row);
  }
}

/* Selects the row before @row, or else the one after, and removes @row. */
static void
delete_row (Editor *editor, GtkTreeIter *row)
{
  GtkTreeIter before = *row;

  if (gtk_tree_model_iter_previous (GTK_TREE_MODEL (editor->rows), &before)) {
    gtk_list_store_remove (editor->rows, row);
    select_row (editor, &before);
  } else if (gtk_list_store_remove (editor->rows, row)) {
    select_row (editor, row);
  }
}

static void
add (GtkEntry *entry, Editor *editor)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) elements = gst_cl_description_parse (gtk_entry_get_text (entry), &error);
  GtkTreeIter row;

  if (!elements) {
    editor->func (NULL, error, editor->user_data);
    return;
  }
  insert (editor, elements);
  if (commit (editor)) {
    gtk_entry_set_text (entry, "");
    return;
  }
  for (guint i = 0;
       i < elements->len && gtk_tree_selection_get_selected (editor->selection, NULL, &row); i++)
    delete_row (editor, &row);
}

static gboolean
toggle (Editor *editor, GtkTreeIter *row)
{
  gboolean bypassed;

  gtk_tree_model_get (GTK_TREE_MODEL (editor->rows), row, COLUMN_BYPASSED, &bypassed, -1);
  gtk_list_store_set (editor->rows, row, COLUMN_BYPASSED, !bypassed, -1);
  return !bypassed;
}

static void
bypass (Editor *editor)
{
  GtkTreeIter row;

  if (!gtk_tree_selection_get_selected (editor->selection, NULL, &row))
    return;
  toggle (editor, &row);
  if (!commit (editor))
    toggle (editor, &row);
}

static void
remove_selected (Editor *editor)
{
  GtkTreeIter row;

  if (!gtk_tree_selection_get_selected (editor->selection, NULL, &row))
    return;
  /* It goes only if the chain works without it. */
  if (!toggle (editor, &row) || commit (editor))
    delete_row (editor, &row);
  else
    toggle (editor, &row);
}

static void
move (Editor *editor, gboolean (*step) (GtkTreeModel *, GtkTreeIter *))
{
  GtkTreeIter row, other;

  if (!gtk_tree_selection_get_selected (editor->selection, NULL, &row))
    return;
  other = row;
  if (!step (GTK_TREE_MODEL (editor->rows), &other))
    return;
  gtk_list_store_swap (editor->rows, &row, &other);
  if (!commit (editor))
    gtk_list_store_swap (editor->rows, &row, &other);
}

static void
move_up (Editor *editor)
{
  move (editor, gtk_tree_model_iter_previous);
}

static void
move_down (Editor *editor)
{
  move (editor, gtk_tree_model_iter_next);
}

/* Completes the names of this plugin's elements. */
static GtkEntryCompletion *
new_completion (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");
  g_autoptr (GtkListStore) names = gtk_list_store_new (1, G_TYPE_STRING);
  GtkEntryCompletion *completion = gtk_entry_completion_new ();

  for (GList *link = features; link; link = link->next) {
    if (GST_IS_ELEMENT_FACTORY (link->data))
      gtk_list_store_insert_with_values (names, NULL, -1, 0, GST_OBJECT_NAME (link->data), -1);
  }
  gst_plugin_feature_list_free (features);
  gtk_tree_sortable_set_sort_column_id (GTK_TREE_SORTABLE (names), 0, GTK_SORT_ASCENDING);
  gtk_entry_completion_set_model (completion, GTK_TREE_MODEL (names));
  gtk_entry_completion_set_text_column (completion, 0);
  return completion;
}

/* GTK would click after an animation, which the next key cancels. */
static gboolean
click_at_once (GtkButton *button)
{
  gtk_button_clicked (button);
  return TRUE;
}

static void
attach_label (GtkGrid *grid, int row, const char *text, GtkWidget *widget)
{
  gtk_grid_attach (grid,
      g_object_new (GTK_TYPE_LABEL, "label", text, "use-underline", TRUE, "mnemonic-widget", widget,
          "xalign", 0.0, NULL),
      0, row, 1, 1);
}

GtkWidget *
editor_new (const GPtrArray *filters, EditorFunc func, gpointer user_data)
{
  static const struct {
    const char *label;
    void (*action) (Editor *);
  } buttons[] = { { "_Up", move_up }, { "_Down", move_down }, { "_Bypass", bypass },
    { "_Remove", remove_selected } };
  g_autoptr (GtkListStore) rows =
      gtk_list_store_new (N_COLUMNS, GST_TYPE_ELEMENT, G_TYPE_STRING, G_TYPE_BOOLEAN);
  g_autoptr (GtkEntryCompletion) completion = new_completion ();
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", SPACING, "column-spacing", SPACING,
      "margin", 2 * SPACING, NULL);
  GtkWidget *list = g_object_new (
      GTK_TYPE_TREE_VIEW, "model", rows, "headers-visible", FALSE, "enable-search", FALSE, NULL);
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "hexpand", TRUE,
      "shadow-type", GTK_SHADOW_IN, "min-content-height", LIST_HEIGHT, NULL);
  GtkWidget *entry = g_object_new (
      GTK_TYPE_ENTRY, "completion", completion, "placeholder-text", "clgamma gamma=1.2", NULL);
  Editor *editor = g_new (Editor, 1);

  *editor = (Editor){ func, user_data, rows, gtk_tree_view_get_selection (GTK_TREE_VIEW (list)) };
  g_object_set_data_full (G_OBJECT (grid), "editor", editor, g_free);
  gtk_tree_view_insert_column_with_attributes (GTK_TREE_VIEW (list), -1, NULL,
      gtk_cell_renderer_text_new (), "text", COLUMN_NAME, "strikethrough", COLUMN_BYPASSED, NULL);
  insert (editor, filters);

  attach_label (grid, 0, "_Chain", list);
  gtk_grid_attach (grid, scroller, 1, 0, G_N_ELEMENTS (buttons), 1);
  for (int i = 0; i < (int) G_N_ELEMENTS (buttons); i++) {
    GtkWidget *button = gtk_button_new_with_mnemonic (buttons[i].label);

    g_signal_connect_swapped (button, "clicked", G_CALLBACK (buttons[i].action), editor);
    g_signal_connect (button, "mnemonic-activate", G_CALLBACK (click_at_once), NULL);
    gtk_grid_attach (grid, button, 1 + i, 1, 1, 1);
  }
  attach_label (grid, 2, "_Add", entry);
  gtk_grid_attach (grid, entry, 1, 2, G_N_ELEMENTS (buttons), 1);
  g_signal_connect (entry, "activate", G_CALLBACK (add), editor);
  return GTK_WIDGET (grid);
}
