/* Properties as a table that describes the fields of a settings struct. */
#pragma once

#include <gst/gst.h>

typedef enum {
  GST_CL_PROPERTY_DOUBLE,
  GST_CL_PROPERTY_INT,
  GST_CL_PROPERTY_UINT,
  GST_CL_PROPERTY_BOOLEAN,
  GST_CL_PROPERTY_ENUM,
  GST_CL_PROPERTY_STRING,
} GstCLPropertyType;

/* What a number measures, so that it keeps its meaning on a smaller picture or fewer frames. */
typedef enum {
  GST_CL_UNIT_NONE,
  GST_CL_UNIT_PIXELS,
  GST_CL_UNIT_PER_PIXEL,
  GST_CL_UNIT_PIXELS_A_FRAME,
} GstCLUnit;

/* On the GParamSpec of a row that is marked `names_file`. */
#define GST_CL_PARAM_NAMES_FILE GST_PARAM_USER_SHIFT

/* Every row is mutable while playing, and all but strings are controllable. A table ends in a row
 * with no name. */
typedef struct {
  const char *name;
  const char *blurb;
  GstCLPropertyType type;
  gsize offset;
  const GEnumValue *choices;
  GType (*get_enum_type) (void); /* in place of `choices`, for an enum that GStreamer has */
  double min, max, initial;
  GstCLUnit unit;
  const char *initial_text;
  gboolean renegotiates; /* the caps depend on it, so a new value takes over with new caps */
  gboolean
      names_file;  /* it is a path, or a list with paths, which a server must not let users set */
  gboolean hidden; /* it is no GObject property: `handle_event` sets it */
} GstCLProperty;

/* The fields are a double, an int, a guint, a gboolean, an int, and a char * that may be NULL. */
#define GST_CL_DOUBLE(type, field) GST_CL_PROPERTY_DOUBLE, offsetof (type, field)
#define GST_CL_INT(type, field) GST_CL_PROPERTY_INT, offsetof (type, field)
#define GST_CL_UINT(type, field) GST_CL_PROPERTY_UINT, offsetof (type, field)
#define GST_CL_BOOLEAN(type, field) GST_CL_PROPERTY_BOOLEAN, offsetof (type, field)
#define GST_CL_ENUM(type, field, values) GST_CL_PROPERTY_ENUM, offsetof (type, field), (values)
#define GST_CL_ENUM_OF_TYPE(type, field, get_type) GST_CL_ENUM (type, field, NULL), (get_type)
#define GST_CL_STRING(type, field) GST_CL_PROPERTY_STRING, offsetof (type, field)

/* Row i gets the id @first_id + i. @table may be NULL. */
void gst_cl_properties_install (const GstCLProperty *table, GObjectClass *klass, guint first_id);

/* A settings struct of @size bytes with the initial values, a copy of one, and their end. */
gpointer gst_cl_settings_new (const GstCLProperty *table, gsize size);
gpointer gst_cl_settings_copy (const GstCLProperty *table, gconstpointer settings, gsize size);
void gst_cl_settings_free (const GstCLProperty *table, gpointer settings);

/* Gives the hidden rows, which are integers, their initial values again. */
void gst_cl_settings_reset_hidden (const GstCLProperty *table, gpointer settings);

void gst_cl_property_set (const GstCLProperty *property, gpointer settings, const GValue *value);
void gst_cl_property_get (const GstCLProperty *property, gconstpointer settings, GValue *value);

/* Whether a controller sets that property of @object. */
gboolean gst_cl_property_is_controlled (GstObject *object, const char *name);

/* Gives @settings the values of @earlier, but for the properties of @object that a controller sets
 * and those that renegotiate. Returns whether that changed any. */
gboolean gst_cl_settings_restore (
    const GstCLProperty *table, gpointer settings, gconstpointer earlier, GstObject *object);

/* Copies the properties that renegotiate, and returns whether any differed. */
gboolean gst_cl_settings_copy_renegotiating (
    const GstCLProperty *table, gpointer to, gconstpointer from);

/* Converts the numbers that have a unit, for frames of @scale times the width and height, each of
 * which stands for @frames. Returns whether the table has any. */
gboolean gst_cl_settings_scale (
    const GstCLProperty *table, gpointer settings, double scale, guint frames);
