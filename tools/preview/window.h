/* The program's window, which joins the input, the filters and the widgets. */
#pragma once

#include <gst/gst.h>

typedef struct _Window Window;

/* Builds the pipelines, and needs no display yet. @uri and @filters, of GstElement, must outlast
 * it, and @filters follows the edits. Filters that do not link give an OCL_ERROR_INPUT. */
Window *window_new (const char *uri, GPtrArray *filters, GError **error);
void window_free (Window *window);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Window, window_free)

/* Shows it, with the input's name as its @title, until it is closed, or until SIGINT or SIGTERM.
 * Fails if there is no display, or if an error comes before the first picture. Later errors are
 * shown and printed. */
gboolean window_run (Window *window, const char *title, GError **error);
