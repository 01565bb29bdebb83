/* A launch description between an appsrc and an appsink, which a test feeds frame by frame. */
#pragma once

#include "layout.h"

typedef struct {
  GstElement *pipeline, *source, *sink;
  char *description;
  GAsyncQueue *errors; /* a GError for each error message, the debug text appended */
  guint n_pushed;
} Stream;

/* "appsrc ! DESCRIPTION ! appsink name=sink", in NULL. It starts at the first push. */
Stream *stream_new (const char *description);

/* Sets PLAYING. FALSE if that fails at once; stream_pull () then gives the error. */
gboolean stream_start (Stream *stream);

/* Fails the test unless the pipeline reaches NULL. */
void stream_free (Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, stream_free)

/* The element of that name, which the stream owns. */
GstElement *stream_element (Stream *stream, const char *name);

/* Takes the buffer and pushes it as it is, after the caps if they are new. */
void stream_push_buffer (Stream *stream, GstBuffer *buffer, GstCaps *caps);

/* Pushes the picture as the next frame of a stream of STREAM_FRAME_DURATION. */
#define STREAM_FRAME_DURATION (40 * GST_MSECOND)
void stream_push (Stream *stream, const Picture *picture, Layout layout);

/* Waits for the next frame. NULL after an error, or with no error at the end of the stream.
 * Where error is NULL, an error fails the test. So does a wait of minutes. */
GstSample *stream_pull (Stream *stream, GError **error);
GstSample *stream_pull_from (Stream *stream, GstElement *appsink, GError **error);

/* The next frame, which must come. */
Picture *stream_pull_picture (Stream *stream);

/* Pushes one frame and pulls one. Fails the test if any byte of the pushed buffer changed. */
Picture *stream_filter (Stream *stream, const Picture *picture, Layout layout);

/* Moves a pointer to @position on the output, and makes that its place at the source, or NANs if no
 * event gets there. */
void stream_send_pointer (Stream *stream, double position[2]);

/* Ends the stream and drops the frames still to come. Errors are as in stream_pull (). */
gboolean stream_finish (Stream *stream, GError **error);

/* One frame through a stream of its own. */
Picture *filter_picture (const char *description, const Picture *picture, Layout layout);
