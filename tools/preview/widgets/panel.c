/* The controls of all the filters, under their names. */
#include "panel.h"

#include "gst/parse/text.h"

#include <gst/base/gstaggregator.h>
#include <gst/base/gstbasetransform.h>

enum { SPACING = 6 };

typedef struct {
  GstElement *element;
  GPtrArray *settings;
} Section;

struct _Panel {
  ControlFunc func;
  gpointer user_data;
  GtkWidget *scroller, *grid;
  GArray *sections;
  GPtrArray *controls;
};

static void
section_clear (gpointer data)
{
  Section *section = data;

  g_ptr_array_unref (section->settings);
  gst_object_unref (section->element);
}

static void
add_sections (Panel *panel, const GPtrArray *elements)
{
  for (guint i = 0; i < elements->len; i++) {
    GstElement *element = elements->pdata[i];
    g_autoptr (GPtrArray) inner = settings_list_inner (element);

    if (GST_OBJECT_PARENT (element)) {
      Section section = { gst_object_ref (element), settings_list (element) };

      g_array_append_val (panel->sections, section);
    }
    if (inner)
      add_sections (panel, inner);
  }
}

static void
on_change (const Setting *setting, const GError *error, gpointer user_data)
{
  Panel *panel = user_data;

  /* Destroying the grid makes an entry lose the focus, which calls this. */
  if (!panel->grid)
    return;
  /* One property may change another. */
  for (guint i = 0; i < panel->controls->len; i++)
    control_refresh (panel->controls->pdata[i]);
  panel->func (setting, error, panel->user_data);
}

static void
add_heading (Panel *panel, int row, GstElement *element)
{
  g_autofree char *markup = g_markup_printf_escaped ("<b>%s</b>  <small>%s</small>",
      GST_OBJECT_NAME (element), gst_element_get_metadata (element, GST_ELEMENT_METADATA_LONGNAME));
  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "label", markup, "use-markup", TRUE, "xalign",
      0.0, "ellipsize", PANGO_ELLIPSIZE_END, "margin-top", row > 0 ? 2 * SPACING : 0,
      "tooltip-text", gst_element_get_metadata (element, GST_ELEMENT_METADATA_DESCRIPTION), NULL);

  gtk_grid_attach (GTK_GRID (panel->grid), heading, 0, row, CONTROL_COLUMNS, 1);
}

/* The properties of GStreamer's base classes are about timing, not about the picture. */
static gboolean
is_shown (const Setting *setting)
{
  return setting->spec->owner_type != GST_TYPE_BASE_TRANSFORM &&
      setting->spec->owner_type != GST_TYPE_AGGREGATOR && setting->spec->owner_type != GST_TYPE_BIN;
}

static void
fill (Panel *panel)
{
  int row = 0;

  panel->grid = g_object_new (
      GTK_TYPE_GRID, "row-spacing", 2, "column-spacing", SPACING, "margin", 2 * SPACING, NULL);
  for (guint i = 0; i < panel->sections->len; i++) {
    const Section *section = &g_array_index (panel->sections, Section, i);

    add_heading (panel, row++, section->element);
    for (guint j = 0; j < section->settings->len; j++) {
      if (is_shown (section->settings->pdata[j]))
        g_ptr_array_add (panel->controls,
            control_new (
                GTK_GRID (panel->grid), row++, section->settings->pdata[j], on_change, panel));
    }
  }
  gtk_container_add (GTK_CONTAINER (panel->scroller), panel->grid);
  gtk_container_set_focus_vadjustment (GTK_CONTAINER (panel->grid),
      gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (panel->scroller)));
  gtk_widget_show_all (panel->scroller);
}

static void
empty (Panel *panel)
{
  panel->grid = NULL;
  gtk_widget_destroy (gtk_bin_get_child (GTK_BIN (panel->scroller)));
  g_ptr_array_set_size (panel->controls, 0);
}

Panel *
panel_new (const GPtrArray *filters, ControlFunc func, gpointer user_data)
{
  Panel *panel = g_new (Panel, 1);

  *panel = (Panel){ func, user_data,
    g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, NULL),
    .sections = g_array_new (FALSE, FALSE, sizeof (Section)),
    .controls = g_ptr_array_new_with_free_func (g_free) };
  g_array_set_clear_func (panel->sections, section_clear);
  add_sections (panel, filters);
  fill (panel);
  return panel;
}

void
panel_set_filters (Panel *panel, const GPtrArray *filters)
{
  empty (panel);
  g_array_set_size (panel->sections, 0);
  add_sections (panel, filters);
  fill (panel);
}

void
panel_free (Panel *panel)
{
  empty (panel);
  g_ptr_array_unref (panel->controls);
  g_array_unref (panel->sections);
  g_free (panel);
}

GtkWidget *
panel_get_widget (const Panel *panel)
{
  return panel->scroller;
}

void
panel_grab_focus (Panel *panel)
{
  if (panel->controls->len > 0)
    control_grab_focus (panel->controls->pdata[0]);
}

static gboolean
has_code (const Section *section)
{
  for (guint i = 0; i < section->settings->len; i++) {
    if (setting_is_code (section->settings->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

static guint
hash_setting (const Setting *setting)
{
  g_autofree char *text = setting_get_text (setting);
  g_autofree char *code =
      g_str_equal (setting->name, "location") ? gst_cl_text_load (text, NULL) : NULL;

  return g_str_hash (text) + g_str_hash (code ? code : "");
}

guint
panel_hash_code (const Panel *panel)
{
  guint hash = 0;

  for (guint i = 0; i < panel->sections->len; i++) {
    const Section *section = &g_array_index (panel->sections, Section, i);

    for (guint j = 0; has_code (section) && j < section->settings->len; j++) {
      const Setting *setting = section->settings->pdata[j];

      if (!setting->is_parameter)
        hash = 31 * hash + hash_setting (setting);
    }
  }
  return hash;
}

static gboolean
are_alike (const GPtrArray *old, const GPtrArray *new)
{
  for (guint i = 0; old->len == new->len &&i < old->len; i++) {
    const Setting *a = old->pdata[i], *b = new->pdata[i];

    if (a->object != b->object || a->declared.initial != b->declared.initial ||
        a->declared.whole != b->declared.whole || a->declared.is_switch != b->declared.is_switch)
      return FALSE;
  }
  return old->len == new->len;
}

gboolean
panel_follow_code (Panel *panel)
{
  for (guint i = 0; i < panel->sections->len; i++) {
    Section *section = &g_array_index (panel->sections, Section, i);
    g_autoptr (GPtrArray) settings = has_code (section) ? settings_list (section->element) : NULL;

    if (!settings || are_alike (section->settings, settings))
      continue;
    empty (panel);
    g_ptr_array_unref (section->settings);
    section->settings = g_steal_pointer (&settings);
    fill (panel);
    return TRUE;
  }
  return FALSE;
}
