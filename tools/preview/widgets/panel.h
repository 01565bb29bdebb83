/* The controls of all the filters, under their names. */
#pragma once

#include "control.h"

typedef struct _Panel Panel;

/* @filters is of GstElement. */
Panel *panel_new (const GPtrArray *filters, ControlFunc func, gpointer user_data);
void panel_set_filters (Panel *panel, const GPtrArray *filters);
void panel_free (Panel *panel);

GtkWidget *panel_get_widget (const Panel *panel);

/* Gives the focus to the first control, if there is one. */
void panel_grab_focus (Panel *panel);

/* Follows edits to the filters' code, which may add, remove or redeclare parameters. Returns
 * whether one has. */
gboolean panel_follow_code (Panel *panel);

/* Changes when a filter's code does, in its file too, or a property that it is compiled with. */
guint panel_hash_code (const Panel *panel);
