/* The button that plays and pauses an input, and the slider that seeks in it. */
#pragma once

#include "tools/preview/input.h"

#include <gtk/gtk.h>

/* @input must outlast the widget. */
GtkWidget *transport_new (Input *input);

/* Shows the input's state and position. */
void transport_refresh (GtkWidget *transport);

void transport_toggle (GtkWidget *transport);
