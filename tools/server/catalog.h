/* The elements, properties and presets that a user of the server may choose from. */
#pragma once

#include "failure.h"

#include <gst/gst.h>
#include <json-glib/json-glib.h>

/* Returns a new element, if @name is one of those on offer. */
GstElement *catalog_make_element (const char *name, GError **error);

/* Returns NULL unless a user may set that property. */
GParamSpec *catalog_find_property (GstElement *element, const char *name, GError **error);

/* Returns the kind of upload that a property takes, or NULL if it takes a plain value. */
const char *catalog_get_file_kind (GstElement *element, const GParamSpec *spec);

/* Describes each element on offer, with its properties. */
JsonArray *catalog_list_elements (void);

/* Asks the transcoder for its presets, and waits. Each has its chain as a job's "filters". */
JsonArray *catalog_list_presets (GError **error);
