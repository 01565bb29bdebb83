/* The user's filters, as one element. */
#pragma once

#include <gst/gst.h>

/* What the filters do that the program would otherwise do itself, or has to follow. */
typedef struct {
  gboolean deinterlaces, undoes_pulldown, maps_tones;
  gboolean has_foreign; /* some are not ours, and may take only default strides */
  double speed;         /* 0.5 for slow motion */
} ToolTraits;

/* Returns a floating bin. With @wants_sdr, a clcolorspace that is given a `peak` maps the tones. */
GstElement *tool_filters_new (const char *description, gboolean wants_sdr, GError **error);

/* @description may be NULL. */
gboolean tool_filters_get_traits (const char *description, ToolTraits *traits, GError **error);

/* The name of the device that they run on, or NULL. */
char *tool_filters_get_device (GstElement *filters);
