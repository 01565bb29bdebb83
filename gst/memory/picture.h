/* A picture from a PNG or a JPEG file, with one copy on each device that reads it. Immutable,
 * counted and thread-safe. */
#pragma once

#include "opencl/chain/call.h"

enum { GST_CL_PICTURE_MAX_SIDE = 16384, GST_CL_PICTURE_MAX_PIXELS = 1 << 27 };

typedef struct {
  OclGeometry geometry; /* packed 8-bit RGBA, with straight alpha */
  OclTable *pixels;
} GstCLPicture;

/* Decodes the regular file at @path, whatever its name, and turns it as its EXIF data says. It
 * opens nothing else. A picture past the limits is refused before it is decoded. */
GstCLPicture *gst_cl_picture_load (const char *path, GError **error);
GstCLPicture *gst_cl_picture_ref (GstCLPicture *picture);
void gst_cl_picture_unref (GstCLPicture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPicture, gst_cl_picture_unref)

/* Returns @picture on the chain's device, until the cycle ends. It is uploaded once. */
OclFrame *gst_cl_picture_get_frame (const GstCLPicture *picture, OclChain *chain);
