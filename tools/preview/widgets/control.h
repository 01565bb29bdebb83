/* One row of widgets for one setting: its name, what changes it, and a button that resets it. */
#pragma once

#include "tools/preview/setting.h"

#include <gtk/gtk.h>

typedef struct _Control Control;

/* The user has changed @setting, or else has given a value that @error refuses. */
typedef void (*ControlFunc) (const Setting *setting, const GError *error, gpointer user_data);

enum { CONTROL_COLUMNS = 4 };

/* Fills @row of @grid. The result, which g_free () frees, and @setting must outlast the grid. */
Control *control_new (
    GtkGrid *grid, int row, const Setting *setting, ControlFunc func, gpointer user_data);

void control_grab_focus (Control *control);

/* Shows the setting's present value. */
void control_refresh (Control *control);
