/* Still pictures: read from files for a script, and written to files by it. */
#pragma once

#include "opencl/chain/call.h"

#include <gst/gst.h>

/* Thread-safe. */
typedef struct _Still Still;

/* Decodes the first frame of any file that GStreamer can play. */
Still *still_load (const char *path, GError **error);
void still_free (Still *still);

/* Packed 8-bit RGBA. */
const OclGeometry *still_get_geometry (const Still *still);

/* Returns it on the chain's device. It is uploaded once, and lasts as long as @still. */
OclFrame *still_get_frame (Still *still, OclChain *chain);

/* Returns the media type that the ending of @path stands for, or NULL. */
const char *picture_get_media_type (const char *path);

/* Replaces the file at @path, in one step, with packed 8-bit RGBA. */
gboolean picture_save (
    const char *path, gconstpointer pixels, gint width, gint height, GError **error);
