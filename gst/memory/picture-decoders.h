/* Decodes PNG and JPEG files for picture.c. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* A picture as its file stores it. The caller frees the members, also after a failure. */
typedef struct {
  gint width, height;
  guint8 *rgba; /* 8 bits a sample, in rows with no padding */
  GBytes *exif; /* from the TIFF header on; may be NULL */
} GstCLDecoded;

/* Errors give a cause and a remedy, for the caller to put after the file's name. */
gboolean gst_cl_picture_decode (FILE *file, GstCLDecoded *decoded, GError **error);
