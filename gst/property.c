/* Properties as a table that describes the fields of a settings struct. */
#include "property.h"

#define FLAGS \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_CONTROLLABLE | GST_PARAM_MUTABLE_PLAYING)

/* GstCLLaplace's "mode" has the type GstCLLaplaceMode. */
static GType
register_enum (const GstCLProperty *property, GObjectClass *klass)
{
  GString *name = g_string_new (G_OBJECT_CLASS_NAME (klass));
  GType type;

  for (const char *at = property->name; *at; at++) {
    if (*at != '-')
      g_string_append_c (name, at == property->name || at[-1] == '-' ? g_ascii_toupper (*at) : *at);
  }
  type = g_enum_register_static (name->str, property->choices);
  gst_type_mark_as_plugin_api (type, 0);
  g_string_free (name, TRUE);
  return type;
}

static GParamSpec *
make_spec (const GstCLProperty *row, GObjectClass *klass)
{
  switch (row->type) {
    case GST_CL_PROPERTY_DOUBLE:
      return g_param_spec_double (
          row->name, row->name, row->blurb, row->min, row->max, row->initial, FLAGS);
    case GST_CL_PROPERTY_INT:
      return g_param_spec_int (row->name, row->name, row->blurb, (gint) row->min, (gint) row->max,
          (gint) row->initial, FLAGS);
    case GST_CL_PROPERTY_BOOLEAN:
      return g_param_spec_boolean (row->name, row->name, row->blurb, row->initial != 0, FLAGS);
    case GST_CL_PROPERTY_ENUM:
      return g_param_spec_enum (
          row->name, row->name, row->blurb, register_enum (row, klass), (gint) row->initial, FLAGS);
  }
  g_assert_not_reached ();
}

void
gst_cl_properties_install (const GstCLProperty *table, GObjectClass *klass, guint first_id)
{
  for (guint i = 0; table && table[i].name; i++)
    g_object_class_install_property (klass, first_id + i, make_spec (&table[i], klass));
}

void
gst_cl_properties_set_defaults (const GstCLProperty *table, gpointer settings)
{
  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (row->type == GST_CL_PROPERTY_DOUBLE)
      G_STRUCT_MEMBER (double, settings, row->offset) = row->initial;
    else
      G_STRUCT_MEMBER (gint, settings, row->offset) = (gint) row->initial;
  }
}

void
gst_cl_property_set (const GstCLProperty *property, gpointer settings, const GValue *value)
{
  gpointer field = G_STRUCT_MEMBER_P (settings, property->offset);

  switch (property->type) {
    case GST_CL_PROPERTY_DOUBLE:
      *(double *) field = g_value_get_double (value);
      break;
    case GST_CL_PROPERTY_INT:
      *(gint *) field = g_value_get_int (value);
      break;
    case GST_CL_PROPERTY_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case GST_CL_PROPERTY_ENUM:
      *(gint *) field = g_value_get_enum (value);
      break;
  }
}

void
gst_cl_property_get (const GstCLProperty *property, gconstpointer settings, GValue *value)
{
  gconstpointer field = (const guint8 *) settings + property->offset;

  switch (property->type) {
    case GST_CL_PROPERTY_DOUBLE:
      g_value_set_double (value, *(const double *) field);
      break;
    case GST_CL_PROPERTY_INT:
      g_value_set_int (value, *(const gint *) field);
      break;
    case GST_CL_PROPERTY_BOOLEAN:
      g_value_set_boolean (value, *(const gboolean *) field);
      break;
    case GST_CL_PROPERTY_ENUM:
      g_value_set_enum (value, *(const gint *) field);
      break;
  }
}
