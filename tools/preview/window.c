/* The program's window, which joins the input, the filters and the widgets. */
#include "window.h"

#include "launch-line.h"
#include "renderer.h"
#include "widgets/editor.h"
#include "widgets/notice.h"
#include "widgets/panel.h"
#include "widgets/times.h"
#include "widgets/transport.h"
#include "widgets/view.h"

#include <glib-unix.h>
#include <stdio.h>

enum { WIDTH = 1200, HEIGHT = 640, SPACING = 6, TICK_MS = 250 };

/* A filter looks for edits to its code, and takes them over, only while frames pass. So after an
 * edit a paused frame is repeated for as long as a compiler may need. */
enum { EDIT_TICKS = 60 * 1000 / TICK_MS };

struct _Window {
  const char *uri;
  GPtrArray *filters;
  Listener listener;
  Renderer *renderer;
  Input *input;

  /* While it runs. */
  const char *title;
  GtkWidget *top, *views[N_SIDES], *transport, *times, *notice, *line;
  Panel *panel;
  gboolean has_picture;
  guint code_hash, edit_ticks;
  GError *error;
};

static void
show (gpointer user_data, Side side, GstSample *picture)
{
  Window *window = user_data;

  window->has_picture |= side == SIDE_AFTER;
  view_show (window->views[side], picture);
  if (side == SIDE_BEFORE)
    transport_refresh (window->transport);
}

static void
show_times (gpointer user_data, const GArray *kernels, guint frames)
{
  times_show (((Window *) user_data)->times, kernels, frames);
}

static void
notify_user (Window *window, GtkMessageType type, const char *text)
{
  fprintf (stderr, "%s: %s\n", g_get_prgname (), text);
  notice_show (window->notice, type, text);
}

static void
show_message (gpointer user_data, const char *subject, GstMessage *message)
{
  Window *window = user_data;
  gboolean is_error = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;
  g_autofree char *text = NULL;
  const char *detail;

  (is_error ? gst_message_parse_error : gst_message_parse_warning) (message, &error, &debug);
  /* The first line only says where in the source it was posted. */
  detail = debug ? strchr (debug, '\n') : NULL;
  text = g_strconcat (subject ? subject : window->title, ": ", error->message, detail, NULL);
  if (!is_error || window->has_picture) {
    notify_user (window, is_error ? GTK_MESSAGE_ERROR : GTK_MESSAGE_WARNING, g_strchomp (text));
  } else if (!window->error) {
    window->error = g_error_new_literal (error->domain, error->code, g_strchomp (text));
    gtk_main_quit ();
  }
}

static void
refresh_line (Window *window)
{
  g_autofree char *line = launch_line_write_filters (window->filters);

  gtk_label_set_text (GTK_LABEL (window->line), line);
}

static void
on_change (const Setting *setting, const GError *error, gpointer user_data)
{
  Window *window = user_data;

  if (error) {
    notify_user (window, GTK_MESSAGE_WARNING, error->message);
    return;
  }
  notice_hide (window->notice);
  refresh_line (window);
  renderer_restart (window->renderer, setting_needs_restart (setting));
  if (!input_is_playing (window->input))
    renderer_repeat (window->renderer);
}

static gboolean
on_edit (const GPtrArray *filters, const GError *wrong_text, gpointer user_data)
{
  Window *window = user_data;
  g_autoptr (GError) error = NULL;

  if (wrong_text || !renderer_set_filters (window->renderer, filters, &error)) {
    notify_user (window, GTK_MESSAGE_WARNING, (wrong_text ? wrong_text : error)->message);
    return FALSE;
  }
  g_ptr_array_set_size (window->filters, 0);
  for (guint i = 0; i < filters->len; i++)
    g_ptr_array_add (window->filters, gst_object_ref (filters->pdata[i]));
  panel_set_filters (window->panel, filters);
  notice_hide (window->notice);
  refresh_line (window);
  return TRUE;
}

static gboolean
tick (gpointer user_data)
{
  Window *window = user_data;
  guint code_hash = panel_hash_code (window->panel);

  transport_refresh (window->transport);
  renderer_set_paused (window->renderer, !input_is_playing (window->input));
  if (panel_follow_code (window->panel))
    refresh_line (window);
  if (code_hash != window->code_hash) {
    window->code_hash = code_hash;
    window->edit_ticks = EDIT_TICKS;
    renderer_restart (window->renderer, FALSE);
  }
  if (window->edit_ticks == 0)
    return G_SOURCE_CONTINUE;
  window->edit_ticks--;
  if (!input_is_playing (window->input))
    renderer_repeat (window->renderer);
  return G_SOURCE_CONTINUE;
}

static void
copy (Window *window, const char *text)
{
  gtk_clipboard_set_text (
      gtk_widget_get_clipboard (window->top, GDK_SELECTION_CLIPBOARD), text, -1);
}

static void
copy_command (Window *window)
{
  g_autofree char *command = launch_line_write_command (window->uri, window->filters);

  copy (window, command);
}

static void
copy_filters (Window *window)
{
  g_autofree char *filters = launch_line_write_filters (window->filters);
  g_autofree char *quoted = g_shell_quote (filters);

  copy (window, quoted);
}

static gboolean
quit (gpointer unused)
{
  gtk_main_quit ();
  return TRUE;
}

static gboolean
on_key (GtkWindow *top, GdkEventKey *event, Window *window)
{
  GtkWidget *focus = gtk_window_get_focus (top);

  if ((event->state & GDK_CONTROL_MASK) && event->keyval == GDK_KEY_q)
    return quit (NULL);
  if (event->keyval != GDK_KEY_space || GTK_IS_ENTRY (focus) || GTK_IS_BUTTON (focus))
    return GDK_EVENT_PROPAGATE;
  transport_toggle (window->transport);
  return GDK_EVENT_STOP;
}

static GtkWidget *
add (GtkWidget *container, GtkWidget *widget)
{
  gtk_container_add (GTK_CONTAINER (container), widget);
  return widget;
}

static void
add_button (Window *window, GtkWidget *box, const char *label, void (*action) (Window *))
{
  g_signal_connect_swapped (
      add (box, gtk_button_new_with_mnemonic (label)), "clicked", G_CALLBACK (action), window);
}

static GtkWidget *
build_viewer (Window *window)
{
  static const char *const captions[N_SIDES] = { "<b>Before</b>", "<b>After</b>" };
  GtkWidget *viewer = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
      "spacing", SPACING, "margin", 2 * SPACING, NULL);
  GtkWidget *pictures = add (viewer,
      g_object_new (GTK_TYPE_GRID, "column-homogeneous", TRUE, "column-spacing", SPACING,
          "row-spacing", SPACING, NULL));
  GtkWidget *footer;

  for (Side side = 0; side < N_SIDES; side++) {
    window->views[side] = view_new ();
    gtk_grid_attach (GTK_GRID (pictures),
        g_object_new (GTK_TYPE_LABEL, "label", captions[side], "use-markup", TRUE, NULL), side, 0,
        1, 1);
    gtk_grid_attach (GTK_GRID (pictures), window->views[side], side, 1, 1, 1);
  }
  window->notice = add (viewer, notice_new ());
  window->transport = add (viewer, transport_new (window->input));
  window->times = add (viewer, times_new ());

  footer = add (viewer, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING));
  window->line = add (footer,
      g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0, "single-line-mode", TRUE,
          "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  add_button (window, footer, "Copy _filters", copy_filters);
  add_button (window, footer, "Copy _launch line", copy_command);
  return viewer;
}

static void
build (Window *window)
{
  GtkWidget *panes, *side = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  window->top = g_object_new (GTK_TYPE_WINDOW, "title", window->title, "default-width", WIDTH,
      "default-height", HEIGHT, NULL);
  window->panel = panel_new (window->filters, on_change, window);
  panes = add (window->top, gtk_paned_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_paned_pack1 (GTK_PANED (panes), build_viewer (window), TRUE, FALSE);
  add (side, editor_new (window->filters, on_edit, window));
  gtk_box_pack_start (GTK_BOX (side), panel_get_widget (window->panel), TRUE, TRUE, 0);
  gtk_paned_pack2 (GTK_PANED (panes), side, FALSE, FALSE);
  g_signal_connect (window->top, "delete-event", G_CALLBACK (quit), NULL);
  g_signal_connect (window->top, "key-press-event", G_CALLBACK (on_key), window);
  refresh_line (window);
  transport_refresh (window->transport);
  gtk_widget_show_all (window->top);
  panel_grab_focus (window->panel);
  window->code_hash = panel_hash_code (window->panel);
}

gboolean
window_run (Window *window, const char *title, GError **error)
{
  guint sources[3];

  if (!gtk_init_check (NULL, NULL)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_WRITE,
        "There is no display to open a window on. Set DISPLAY or WAYLAND_DISPLAY, or log in with "
        "ssh -X.");
    return FALSE;
  }
  input_set_playing (window->input, TRUE);
  window->title = title;
  build (window);
  sources[0] = g_timeout_add (TICK_MS, tick, window);
  sources[1] = g_unix_signal_add (SIGINT, quit, NULL);
  sources[2] = g_unix_signal_add (SIGTERM, quit, NULL);
  gtk_main ();

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);
  panel_free (window->panel);
  gtk_widget_destroy (window->top);
  if (!window->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&window->error));
  return FALSE;
}

Window *
window_new (const char *uri, GPtrArray *filters, GError **error)
{
  g_autoptr (Window) window = g_new (Window, 1);

  *window = (Window){ uri, filters, { show, show_times, show_message, window } };
  window->renderer = renderer_new (filters, &window->listener, error);
  if (window->renderer)
    window->input = input_new (uri, &window->listener, renderer_add_frame, window->renderer, error);
  return window->input ? g_steal_pointer (&window) : NULL;
}

void
window_free (Window *window)
{
  g_clear_pointer (&window->input, input_free);
  g_clear_pointer (&window->renderer, renderer_free);
  g_free (window);
}
