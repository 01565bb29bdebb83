/* A bar for errors and warnings, which is hidden while there is none. */
#include "notice.h"

#define KEY "notice"

enum { WARNING_S = 15, MAX_CHARS = 400 };

typedef struct {
  GtkWidget *label;
  guint timeout;
} Notice;

void
notice_hide (GtkWidget *notice)
{
  Notice *self = g_object_get_data (G_OBJECT (notice), KEY);

  g_clear_handle_id (&self->timeout, g_source_remove);
  gtk_widget_hide (notice);
}

static gboolean
on_timeout (gpointer notice)
{
  notice_hide (notice);
  return G_SOURCE_REMOVE;
}

void
notice_show (GtkWidget *notice, GtkMessageType type, const char *text)
{
  Notice *self = g_object_get_data (G_OBJECT (notice), KEY);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *start = g_utf8_substring (valid, 0, MIN (g_utf8_strlen (valid, -1), MAX_CHARS));

  notice_hide (notice);
  gtk_label_set_text (GTK_LABEL (self->label), start);
  gtk_info_bar_set_message_type (GTK_INFO_BAR (notice), type);
  gtk_widget_show (notice);
  if (type == GTK_MESSAGE_WARNING)
    self->timeout = g_timeout_add_seconds (WARNING_S, on_timeout, notice);
}

GtkWidget *
notice_new (void)
{
  GtkWidget *bar =
      g_object_new (GTK_TYPE_INFO_BAR, "show-close-button", TRUE, "no-show-all", TRUE, NULL);
  Notice *self = g_new0 (Notice, 1);

  self->label = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
      "xalign", 0.0, "visible", TRUE, NULL);
  g_object_set_data_full (G_OBJECT (bar), KEY, self, g_free);
  gtk_container_add (
      GTK_CONTAINER (gtk_info_bar_get_content_area (GTK_INFO_BAR (bar))), self->label);
  g_signal_connect (bar, "response", G_CALLBACK (notice_hide), NULL);
  g_signal_connect (bar, "destroy", G_CALLBACK (notice_hide), NULL);
  return bar;
}
