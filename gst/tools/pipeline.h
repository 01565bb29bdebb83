/* Builds and runs the pipelines of a command-line program, with errors for people to read. */
#pragma once

#include <gst/gst.h>

/* Builds a bin, with a ghost pad for each end that @description leaves unlinked. @description is
 * parsed, so it must hold no file name. Returns a floating reference, or NULL with @error set. */
GstElement *tool_bin_new (const char *description, GError **error);

/* Sets properties of the element called @name, which must be somewhere inside @bin. */
void tool_bin_set (
    GstElement *bin, const char *name, const char *property, ...) G_GNUC_NULL_TERMINATED;

/* Adds a probe to a static pad of @element, or of its child @name unless that is NULL. */
void tool_add_probe (GstElement *element, const char *name, const char *pad_name,
    GstPadProbeType type, GstPadProbeCallback callback, gpointer user_data);

/* Plays @pipeline until its end, its first error, SIGINT or SIGTERM. Returns whether it reached
 * the end. The caller sets it to NULL afterwards, in either case. */
gboolean tool_pipeline_play (GstElement *pipeline, GError **error);
