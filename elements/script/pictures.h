/* Reads and writes the picture files of a script. */
#pragma once

#include "opencl/chain/call.h"

#include <gst/gst.h>

/* A decoded file, with a copy on each device that has used it. Thread-safe. */
typedef struct _Picture Picture;

/* Decodes the first frame of any file that GStreamer can play. */
Picture *picture_load (const char *path, GError **error);
void picture_free (Picture *picture);

/* Packed 8-bit RGBA. */
const OclGeometry *picture_get_geometry (const Picture *picture);

/* Returns it on the chain's device. It is uploaded once, and lasts as long as @picture. */
OclFrame *picture_get_frame (Picture *picture, OclChain *chain);

/* Returns the media type that the ending of @path stands for, or NULL. */
const char *picture_get_media_type (const char *path);

/* Replaces the file at @path, in one step, with packed 8-bit RGBA. */
gboolean picture_save (
    const char *path, gconstpointer pixels, gint width, gint height, GError **error);
