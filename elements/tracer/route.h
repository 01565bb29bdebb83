/* Follows buffers from element to element, to find where frames leave a device and come back.
 * Thread-safe. */
#pragma once

#include <gst/gst.h>

typedef struct _Route Route;

Route *route_new (void);
void route_free (Route *route);

/* Call as any @pad pushes @buffer. */
void route_note_push (Route *route, GstPad *pad, GstBuffer *buffer);

/* Call as any @object is destroyed, since another may get its address. */
void route_note_destroyed (Route *route, gconstpointer object);

typedef struct {
  char *elements;  /* on the CPU, in the order of the stream, joined as the profile's owners are */
  char *from, *to; /* the OpenCL elements around them */
  guint64 frames;
} RoundTrip;

/* Returns the RoundTrip so far, and starts afresh. @rows, of OclProfileTotal, tell which of our
 * elements have run kernels: the others only pass frames on. */
GArray *route_take_round_trips (Route *route, const GArray *rows);

/* Whether @element is one of the plugin's. */
gboolean route_is_ours (GstElement *element);
