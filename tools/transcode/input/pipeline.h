/* Builds and runs the program's pipelines, with errors for people to read. */
#pragma once

#include <gst/gst.h>

/* Sets an error of the program's own, and returns FALSE. */
gboolean tool_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Returns whether GStreamer has an element. If not, the error names the package to install. */
gboolean tool_require (const char *element, GError **error);

/* Returns the best factory of @type that takes @caps, or NULL. */
GstElementFactory *tool_find_factory (GstElementFactoryListType type, const GstCaps *caps);

/* Changes an element's rank, if it is installed. */
void tool_set_rank (const char *element, guint rank);

/* Builds a bin, with a ghost pad for each end that the description leaves unlinked. It is parsed,
 * so it must hold no text of the user's. Returns a floating reference, or NULL. */
GstElement *tool_bin_new (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Sets properties of the element called @name, which must be somewhere inside @bin. */
void tool_bin_set (
    GstElement *bin, const char *name, const char *property, ...) G_GNUC_NULL_TERMINATED;

/* Adds a probe to a static pad of @element, or of its child @name unless that is NULL. */
void tool_add_probe (GstElement *element, const char *name, const char *pad_name,
    GstPadProbeType type, GstPadProbeCallback callback, gpointer user_data);

/* The caps of the probed event, or NULL if it is of another kind. The event owns them. */
GstCaps *tool_probed_caps (GstPadProbeInfo *probe);

/* Puts @event in the place of the probed one. */
void tool_replace_probed_event (GstPadProbeInfo *probe, GstEvent *event);

/* Extends a branch that ends at *@tail by @element, which is floating, or NULL if making it set
 * @error. *@tail becomes its source pad, if it has one. The pipeline may be running, but no data
 * may reach the branch until it is whole. */
gboolean tool_append (GstElement *pipeline, GstPad **tail, GstElement *element, GError **error);

/* From any thread: fails the pipeline that holds @element, or adds a sentence to its notes. */
void tool_post_error (GstElement *element, const GError *error);
void tool_post_note (GstElement *element, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Brackets the adding of elements from a streaming thread, which must not overlap the pipeline's
 * shutdown. FALSE means that it is too late, and needs no tool_pipeline_end_change (). */
gboolean tool_pipeline_begin_change (GstElement *pipeline);
void tool_pipeline_end_change (GstElement *pipeline);

typedef struct {
  GPtrArray *notes;            /* receives the text of warnings, once each; may be NULL */
  void (*tick) (gpointer run); /* called a few times a second; may be NULL */
  gpointer run;
} ToolWatcher;

GstElement *tool_pipeline_new (void);

/* Plays @pipeline until its end, its first error or a signal, and sets it to NULL. Returns whether
 * it reached the end. A filter's warning about its settings counts as an error. */
gboolean tool_pipeline_play (GstElement *pipeline, const ToolWatcher *watcher, GError **error);
