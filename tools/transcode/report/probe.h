/* Tells a video's size and length, with no device and no output. */
#pragma once

#include <glib.h>

/* Prints a line of JSON for each of @paths. Returns whether all could be read. */
gboolean tool_probe (char **paths, gboolean salvages);
