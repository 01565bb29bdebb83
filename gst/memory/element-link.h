/* The way back from a memory to the element that made it. Thread-safe.
 *
 * A frame may first be computed or downloaded when some other element maps it, and few elements
 * report a failed map. So the memory reports it here. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cl_debug);

/* Makes that category, unless it exists. */
void gst_cl_debug_init (void);

/* The interned name under which the profile reports the kernels of @element, or NULL while nobody
 * listens. */
const char *gst_cl_get_profile_name (GstElement *element);

typedef struct _GstCLOrigin GstCLOrigin;

/* Holds no reference to @element. With NULL, errors are only logged. */
GstCLOrigin *gst_cl_origin_new (GstElement *element);

/* Before any frame. Only the first failed call on that device in a pipeline is then posted. @name
 * lasts as long as the process. */
void gst_cl_origin_set_device (GstCLOrigin *origin, const char *name);

GstCLOrigin *gst_cl_origin_ref (GstCLOrigin *origin);
void gst_cl_origin_unref (GstCLOrigin *origin);

/* The element has stopped: drops its reference, and later errors are only logged. */
void gst_cl_origin_close (GstCLOrigin *origin);

/* Posts @error, of the domain OCL_ERROR, unless one has been posted. */
void gst_cl_origin_fail (GstCLOrigin *origin, const GError *error);

gboolean gst_cl_origin_has_failed (GstCLOrigin *origin);

/* One of the element's frames has been mapped on the host. */
void gst_cl_origin_note_map (GstCLOrigin *origin);

/* Call once for each frame. Returns whether recent ones were mapped, so that this one will be. */
gboolean gst_cl_origin_expects_map (GstCLOrigin *origin);

/* The element has other devices to go on with, so its memory is to stay usable on the host when its
 * own fails. Call it before any memory is made. */
void gst_cl_origin_set_outlives_device (GstCLOrigin *origin);
gboolean gst_cl_origin_outlives_device (const GstCLOrigin *origin);
