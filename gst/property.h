/* Properties as a table that describes the fields of a settings struct. */
#pragma once

#include <gst/gst.h>

typedef enum {
  GST_CL_PROPERTY_DOUBLE,
  GST_CL_PROPERTY_INT,
  GST_CL_PROPERTY_BOOLEAN,
  GST_CL_PROPERTY_ENUM,
} GstCLPropertyType;

/* Every row is controllable, and mutable while playing. A table ends in a row with no name. */
typedef struct {
  const char *name;
  const char *blurb;
  GstCLPropertyType type;
  gsize offset;
  const GEnumValue *choices;
  double min, max, initial;
} GstCLProperty;

/* The fields are a double, an int, a gboolean and an int. */
#define GST_CL_DOUBLE(type, field) GST_CL_PROPERTY_DOUBLE, offsetof (type, field)
#define GST_CL_INT(type, field) GST_CL_PROPERTY_INT, offsetof (type, field)
#define GST_CL_BOOLEAN(type, field) GST_CL_PROPERTY_BOOLEAN, offsetof (type, field)
#define GST_CL_ENUM(type, field, values) GST_CL_PROPERTY_ENUM, offsetof (type, field), (values)

/* Row i gets the id @first_id + i. @table may be NULL. */
void gst_cl_properties_install (const GstCLProperty *table, GObjectClass *klass, guint first_id);
void gst_cl_properties_set_defaults (const GstCLProperty *table, gpointer settings);

void gst_cl_property_set (const GstCLProperty *property, gpointer settings, const GValue *value);
void gst_cl_property_get (const GstCLProperty *property, gconstpointer settings, GValue *value);
