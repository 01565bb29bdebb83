/* Opens a file as its tracks, still encoded, and decodes those that need it. */
#pragma once

#include <gst/gst.h>

/* Returns whether it linked what it was given. It runs in a streaming thread, before any data. */
typedef gboolean (*ToolTracksFunc) (GPtrArray *pads, gpointer user_data, GError **error);
typedef gboolean (*ToolDecodedFunc) (GstPad *pad, gpointer user_data, GError **error);

/* Adds a reader of @path to @pipeline. Once that plays, @func gets a pad for each track.
 * Returns the filesrc, which the pipeline owns, or NULL. */
GstElement *tool_source_add (GstElement *pipeline, const char *path, ToolTracksFunc func,
    gpointer user_data, GError **error);

/* Adds a decoder after @pad. @func gets its output, once that has caps. */
gboolean tool_source_decode (
    GstElement *pipeline, GstPad *pad, ToolDecodedFunc func, gpointer user_data, GError **error);

/* Whether tool_source_decode () will find a decoder, or needs none. */
gboolean tool_source_can_decode (const GstCaps *caps);

/* The caps that @pad has, or else may have. */
GstCaps *tool_source_get_caps (GstPad *pad);

/* The tags of the file and of the track that have reached @pad. Never NULL. */
GstTagList *tool_source_get_tags (GstPad *pad);
