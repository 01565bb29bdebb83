/* One row of widgets for one setting: its name, what changes it, and a button that resets it. */
#include "control.h"

#include "slider.h"

enum { NUMBER_CHARS = 6, SLIDER_WIDTH = 150 };

struct _Control {
  const Setting *setting;
  ControlFunc func;
  gpointer user_data;
  GtkWidget *check, *choices, *scale, *entry; /* those that its type needs */
  GtkWidget *first, *reset;
  Slider slider;
  gboolean refreshing, dragging;
  gboolean edited; /* the entry has text that has not been set */
};

static void
refresh_scale (Control *control)
{
  GtkRange *range = GTK_RANGE (control->scale);
  double length;

  slider_plan (control->setting, &control->slider);
  length = slider_get_length (&control->slider);
  gtk_range_set_range (range, 0, length);
  gtk_range_set_increments (range, 1, MAX (length / 10, 1));
  gtk_range_set_value (range, slider_get_position (&control->slider, control->setting));
}

void
control_refresh (Control *control)
{
  g_autofree char *raw = setting_get_text (control->setting);
  g_autofree char *text = g_utf8_make_valid (raw, -1);

  control->refreshing = TRUE;
  if (control->check)
    gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (control->check),
        !g_str_equal (text, "false") && !g_str_equal (text, "0"));
  if (control->choices)
    gtk_combo_box_set_active_id (GTK_COMBO_BOX (control->choices), text);
  /* During a drag, the rounded value would move the slider back, or change its range. */
  if (control->scale && !control->dragging)
    refresh_scale (control);
  if (control->entry && !control->edited)
    gtk_entry_set_text (GTK_ENTRY (control->entry), text);
  gtk_widget_set_sensitive (control->reset, !setting_is_initial (control->setting));
  control->refreshing = FALSE;
}

static void
set (Control *control, const char *text)
{
  g_autoptr (GError) error = NULL;

  if (control->refreshing)
    return;
  control->edited = FALSE;
  setting_set_text (control->setting, text, &error);
  control->func (control->setting, error, control->user_data);
}

static void
on_toggled (GtkToggleButton *check, Control *control)
{
  set (control, gtk_toggle_button_get_active (check) ? "true" : "false");
}

static void
on_chosen (GtkComboBox *choices, Control *control)
{
  set (control, gtk_combo_box_get_active_id (choices));
}

static void
on_slid (GtkRange *range, Control *control)
{
  g_autofree char *text = slider_get_text (&control->slider, gtk_range_get_value (range));

  control->dragging = TRUE;
  set (control, text);
  control->dragging = FALSE;
}

static void
on_typed (GtkEntry *entry, Control *control)
{
  control->edited |= !control->refreshing;
}

static void
on_entered (GtkEntry *entry, Control *control)
{
  if (control->edited)
    set (control, gtk_entry_get_text (entry));
}

static gboolean
on_left (GtkEntry *entry, GdkEvent *event, Control *control)
{
  on_entered (entry, control);
  return GDK_EVENT_PROPAGATE;
}

static void
on_reset (GtkButton *button, Control *control)
{
  control->edited = FALSE;
  setting_reset (control->setting);
  control->func (control->setting, NULL, control->user_data);
}

static GtkWidget *
attach (GtkGrid *grid, int row, int column, int columns, GtkWidget *widget)
{
  gtk_widget_set_valign (widget, GTK_ALIGN_CENTER);
  gtk_grid_attach (grid, widget, column, row, columns, 1);
  return widget;
}

static GtkWidget *
add_widgets (Control *control, GtkGrid *grid, int row)
{
  GParamSpec *spec = control->setting->spec;

  if (G_IS_PARAM_SPEC_BOOLEAN (spec) || control->setting->declared.is_switch) {
    control->check = attach (
        grid, row, 1, 2, g_object_new (GTK_TYPE_CHECK_BUTTON, "halign", GTK_ALIGN_START, NULL));
    g_signal_connect (control->check, "toggled", G_CALLBACK (on_toggled), control);
    return control->check;
  }
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    control->choices = attach (grid, row, 1, 2, gtk_combo_box_text_new ());
    for (const GEnumValue *choice = G_PARAM_SPEC_ENUM (spec)->enum_class->values;
         choice->value_nick; choice++)
      gtk_combo_box_text_append (
          GTK_COMBO_BOX_TEXT (control->choices), choice->value_nick, choice->value_nick);
    g_signal_connect (control->choices, "changed", G_CALLBACK (on_chosen), control);
    return control->choices;
  }
  if (slider_plan (control->setting, &control->slider)) {
    control->scale = attach (grid, row, 1, 1, gtk_scale_new (GTK_ORIENTATION_HORIZONTAL, NULL));
    g_object_set (
        control->scale, "draw-value", FALSE, "hexpand", TRUE, "width-request", SLIDER_WIDTH, NULL);
    g_signal_connect (control->scale, "value-changed", G_CALLBACK (on_slid), control);
  }
  /* Not a spin button, which would round what the command line gave. */
  control->entry = control->scale ? attach (grid, row, 2, 1, gtk_entry_new ())
                                  : attach (grid, row, 1, 2, gtk_entry_new ());
  g_object_set (control->entry, "width-chars", NUMBER_CHARS, "hexpand", !control->scale, NULL);
  g_signal_connect (control->entry, "changed", G_CALLBACK (on_typed), control);
  g_signal_connect (control->entry, "activate", G_CALLBACK (on_entered), control);
  g_signal_connect (control->entry, "focus-out-event", G_CALLBACK (on_left), control);
  return control->scale ? control->scale : control->entry;
}

Control *
control_new (GtkGrid *grid, int row, const Setting *setting, ControlFunc func, gpointer user_data)
{
  Control *control = g_new (Control, 1);
  GtkWidget *label = attach (grid, row, 0, 1, gtk_label_new (setting->name));

  *control = (Control){ setting, func, user_data };
  control->first = add_widgets (control, grid, row);
  g_object_set (label, "xalign", 0.0, "margin-start", 12, "tooltip-text",
      setting->is_parameter ? "A parameter of the code" : g_param_spec_get_blurb (setting->spec),
      "mnemonic-widget", control->first, NULL);
  control->reset = attach (grid, row, 3, 1, gtk_button_new_with_label ("Reset"));
  gtk_button_set_relief (GTK_BUTTON (control->reset), GTK_RELIEF_NONE);
  g_signal_connect (control->reset, "clicked", G_CALLBACK (on_reset), control);
  control_refresh (control);
  return control;
}

void
control_grab_focus (Control *control)
{
  gtk_widget_grab_focus (control->first);
}
