/* The button that plays and pauses an input, and the slider that seeks in it. */
#include "transport.h"

#define KEY "transport"

typedef struct {
  Input *input;
  GtkWidget *button, *scale, *clock;
} Transport;

static void
append_time (GString *text, GstClockTime time)
{
  guint64 tenths = time / (GST_SECOND / 10);

  g_string_append_printf (text, "%u:%02u.%u", (guint) (tenths / 600), (guint) (tenths / 10 % 60),
      (guint) (tenths % 10));
}

void
transport_refresh (GtkWidget *transport)
{
  Transport *self = g_object_get_data (G_OBJECT (transport), KEY);
  GstClockTime position = input_get_position (self->input);
  GstClockTime duration = input_get_duration (self->input);
  const char *action = input_is_playing (self->input) ? "_Pause" : "_Play";
  g_autoptr (GString) clock = g_string_new (NULL);
  gboolean seeks = GST_CLOCK_TIME_IS_VALID (duration) && GST_CLOCK_TIME_IS_VALID (position);

  if (g_strcmp0 (gtk_button_get_label (GTK_BUTTON (self->button)), action) != 0)
    gtk_button_set_label (GTK_BUTTON (self->button), action);
  gtk_widget_set_sensitive (self->scale, seeks);
  if (seeks) {
    gtk_range_set_range (GTK_RANGE (self->scale), 0, (double) duration / GST_SECOND);
    gtk_range_set_value (GTK_RANGE (self->scale), (double) position / GST_SECOND);
    append_time (clock, position);
    g_string_append (clock, " / ");
    append_time (clock, duration);
  }
  gtk_label_set_text (GTK_LABEL (self->clock), clock->str);
}

void
transport_toggle (GtkWidget *transport)
{
  Transport *self = g_object_get_data (G_OBJECT (transport), KEY);

  input_set_playing (self->input, !input_is_playing (self->input));
  transport_refresh (transport);
}

static gboolean
on_seek (GtkRange *range, GtkScrollType type, double seconds, Input *input)
{
  input_seek (input, (GstClockTime) (MAX (seconds, 0) * GST_SECOND));
  return GDK_EVENT_PROPAGATE;
}

GtkWidget *
transport_new (Input *input)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *label = gtk_label_new_with_mnemonic ("_Time");
  Transport *self = g_new (Transport, 1);

  *self = (Transport){ input,
    g_object_new (GTK_TYPE_BUTTON, "use-underline", TRUE, "width-request", 80, NULL),
    g_object_new (GTK_TYPE_SCALE, "draw-value", FALSE, "hexpand", TRUE, NULL),
    gtk_label_new (NULL) };
  g_object_set_data_full (G_OBJECT (box), KEY, self, g_free);
  gtk_label_set_mnemonic_widget (GTK_LABEL (label), self->scale);
  gtk_range_set_increments (GTK_RANGE (self->scale), 1, 10);
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (transport_toggle), box);
  g_signal_connect (self->scale, "change-value", G_CALLBACK (on_seek), input);
  gtk_container_add (GTK_CONTAINER (box), self->button);
  gtk_container_add (GTK_CONTAINER (box), label);
  gtk_container_add (GTK_CONTAINER (box), self->scale);
  gtk_container_add (GTK_CONTAINER (box), self->clock);
  return box;
}
