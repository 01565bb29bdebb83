/* Writes the picture files of a script. */
#pragma once

#include <glib.h>

/* Returns the media type that the ending of @path stands for, or NULL. */
const char *export_get_media_type (const char *path);

/* Replaces the file at @path, in one step, with packed 8-bit RGBA. */
gboolean export_save (
    const char *path, gconstpointer pixels, gint width, gint height, GError **error);
