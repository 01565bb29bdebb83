/* The list of the chain's filters, where they are added, removed, reordered and bypassed. */
#pragma once

#include <gst/gst.h>
#include <gtk/gtk.h>

/* Gets the filters that are to run, of GstElement, and returns whether it takes them; if not, the
 * edit is undone. Or it gets the @error of a description that could not be added. */
typedef gboolean (*EditorFunc) (const GPtrArray *filters, const GError *error, gpointer user_data);

GtkWidget *editor_new (const GPtrArray *filters, EditorFunc func, gpointer user_data);
