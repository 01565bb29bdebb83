/* Ready-made chains of filters, by name. */
#pragma once

#include <glib.h>

/* Returns the chain's description. The error lists the names. */
const char *tool_preset_find (const char *name, GError **error);

/* Prints them all on the standard output. */
void tool_presets_print (gboolean json);
