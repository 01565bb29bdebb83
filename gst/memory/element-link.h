/* Links a memory to the element that made it. Thread-safe.
 *
 * A frame may first be computed or downloaded when some other element maps it, and few elements
 * report a failed map. So the memory posts errors, and counts maps, through this link. */
#pragma once

#include "debug.h"

typedef struct _GstCLElementLink GstCLElementLink;

/* Holds no reference to @element. With NULL, errors are only logged. */
GstCLElementLink *gst_cl_element_link_new (GstElement *element);

/* Call before the first frame. A pipeline then posts only the first failed call on that device.
 * @name lasts as long as the process. */
void gst_cl_element_link_set_device (GstCLElementLink *link, const char *name);

GstCLElementLink *gst_cl_element_link_ref (GstCLElementLink *link);
void gst_cl_element_link_unref (GstCLElementLink *link);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLElementLink, gst_cl_element_link_unref)

/* The element has stopped: drops its reference, and later errors are only logged. */
void gst_cl_element_link_close (GstCLElementLink *link);

/* Posts @error, of the domain OCL_ERROR, unless one has been posted. Returns FALSE if there is no
 * running element to post it. */
gboolean gst_cl_element_link_fail (GstCLElementLink *link, const GError *error);

gboolean gst_cl_element_link_has_failed (GstCLElementLink *link);

/* One of the element's frames has been mapped on the host. */
void gst_cl_element_link_note_map (GstCLElementLink *link);

/* Call once for each frame. Returns whether recent ones were mapped, so that this one will be. */
gboolean gst_cl_element_link_expects_map (GstCLElementLink *link);

/* The element has other devices to go on with, so its memory is to stay usable on the host when its
 * own fails. Call it before any memory is made. */
void gst_cl_element_link_set_outlives_device (GstCLElementLink *link);
gboolean gst_cl_element_link_outlives_device (const GstCLElementLink *link);
