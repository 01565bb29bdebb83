/* Makes and links elements, with errors for people to read. */
#pragma once

#include <gst/gst.h>

/* Returns a floating element. The error names the package that it is in. */
GstElement *tool_element_new (const char *kind, GError **error);

/* Adds @element, which is floating, to @bin after *@tail, which it then becomes. *@tail may be
 * NULL. Returns FALSE if @element is NULL. */
gboolean tool_append (GstElement *bin, GstElement **tail, GstElement *element);

/* The same for a new element of @kind. Its properties follow, as for g_object_set (). */
gboolean tool_append_new (GstElement *bin, GstElement **tail, GError **error, const char *kind,
    const char *property, ...) G_GNUC_NULL_TERMINATED;

/* Makes a note of the job from any thread. */
void tool_post_note (GstElement *element, const char *format, ...) G_GNUC_PRINTF (2, 3);
