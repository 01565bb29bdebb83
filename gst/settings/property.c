/* Properties as a table that describes the fields of a settings struct. */
#include "property.h"

#include <math.h>
#include <string.h>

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
    case GST_CL_PROPERTY_UINT:
      return g_param_spec_uint (row->name, row->name, row->blurb, (guint) row->min,
          (guint) row->max, (guint) row->initial, FLAGS);
    case GST_CL_PROPERTY_BOOLEAN:
      return g_param_spec_boolean (row->name, row->name, row->blurb, row->initial != 0, FLAGS);
    case GST_CL_PROPERTY_ENUM:
      return g_param_spec_enum (row->name, row->name, row->blurb,
          row->choices ? register_enum (row, klass) : row->get_enum_type (), (gint) row->initial,
          FLAGS);
    case GST_CL_PROPERTY_STRING:
      return g_param_spec_string (row->name, row->name, row->blurb, row->initial_text,
          (FLAGS & ~GST_PARAM_CONTROLLABLE) | (row->names_file ? GST_CL_PARAM_NAMES_FILE : 0));
  }
  g_assert_not_reached ();
}

void
gst_cl_properties_install (const GstCLProperty *table, GObjectClass *klass, guint first_id)
{
  for (guint i = 0; table && table[i].name; i++) {
    if (!table[i].hidden)
      g_object_class_install_property (klass, first_id + i, make_spec (&table[i], klass));
  }
}

/* Strings are counted, so that a copy of the settings is cheap. */
static void
set_text (char **field, const char *text)
{
  g_clear_pointer (field, g_ref_string_release);
  *field = text ? g_ref_string_new (text) : NULL;
}

/* GLib gives NULL for no bytes, which callers take for settings that have yet to be made. */
#define ALLOCATED_BYTES(size) MAX (size, 1)

gpointer
gst_cl_settings_new (const GstCLProperty *table, gsize size)
{
  gpointer settings = g_malloc0 (ALLOCATED_BYTES (size));

  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (row->type == GST_CL_PROPERTY_DOUBLE)
      G_STRUCT_MEMBER (double, settings, row->offset) = row->initial;
    else if (row->type == GST_CL_PROPERTY_STRING)
      set_text (G_STRUCT_MEMBER_P (settings, row->offset), row->initial_text);
    else
      G_STRUCT_MEMBER (gint, settings, row->offset) = (gint) (gint64) row->initial;
  }
  return settings;
}

gpointer
gst_cl_settings_copy (const GstCLProperty *table, gconstpointer settings, gsize size)
{
  gpointer copy = g_memdup2 (settings, ALLOCATED_BYTES (size));

  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (row->type == GST_CL_PROPERTY_STRING && G_STRUCT_MEMBER (char *, copy, row->offset))
      g_ref_string_acquire (G_STRUCT_MEMBER (char *, copy, row->offset));
  }
  return copy;
}

void
gst_cl_settings_free (const GstCLProperty *table, gpointer settings)
{
  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (row->type == GST_CL_PROPERTY_STRING)
      set_text (G_STRUCT_MEMBER_P (settings, row->offset), NULL);
  }
  g_free (settings);
}

void
gst_cl_settings_reset_hidden (const GstCLProperty *table, gpointer settings)
{
  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (row->hidden)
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
    case GST_CL_PROPERTY_UINT:
      *(guint *) field = g_value_get_uint (value);
      break;
    case GST_CL_PROPERTY_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case GST_CL_PROPERTY_ENUM:
      *(gint *) field = g_value_get_enum (value);
      break;
    case GST_CL_PROPERTY_STRING:
      set_text (field, g_value_get_string (value));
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
    case GST_CL_PROPERTY_UINT:
      g_value_set_uint (value, *(const guint *) field);
      break;
    case GST_CL_PROPERTY_BOOLEAN:
      g_value_set_boolean (value, *(const gboolean *) field);
      break;
    case GST_CL_PROPERTY_ENUM:
      g_value_set_enum (value, *(const gint *) field);
      break;
    case GST_CL_PROPERTY_STRING:
      g_value_set_string (value, *(char *const *) field);
      break;
  }
}

gboolean
gst_cl_property_is_controlled (GstObject *object, const char *name)
{
  g_autoptr (GstControlBinding) binding = gst_object_get_control_binding (object, name);

  return binding && !gst_control_binding_is_disabled (binding);
}

static gboolean
agree (const GstCLProperty *row, gconstpointer settings, gconstpointer other)
{
  gsize size = row->type == GST_CL_PROPERTY_STRING ? sizeof (char *)
      : row->type == GST_CL_PROPERTY_DOUBLE        ? sizeof (double)
                                                   : sizeof (gint);

  return memcmp ((const guint8 *) settings + row->offset, (const guint8 *) other + row->offset,
             size) == 0;
}

static void
copy_row (const GstCLProperty *row, gpointer to, gconstpointer from)
{
  if (row->type == GST_CL_PROPERTY_STRING) {
    char *text = G_STRUCT_MEMBER (char *, from, row->offset);

    set_text (G_STRUCT_MEMBER_P (to, row->offset), NULL);
    G_STRUCT_MEMBER (char *, to, row->offset) = text ? g_ref_string_acquire (text) : NULL;
  } else if (row->type == GST_CL_PROPERTY_DOUBLE) {
    G_STRUCT_MEMBER (double, to, row->offset) = G_STRUCT_MEMBER (double, from, row->offset);
  } else {
    G_STRUCT_MEMBER (gint, to, row->offset) = G_STRUCT_MEMBER (gint, from, row->offset);
  }
}

gboolean
gst_cl_settings_restore (
    const GstCLProperty *table, gpointer settings, gconstpointer earlier, GstObject *object)
{
  gboolean changed = FALSE;

  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (!row->renegotiates && !agree (row, settings, earlier) &&
        !gst_cl_property_is_controlled (object, row->name)) {
      copy_row (row, settings, earlier);
      changed = TRUE;
    }
  }
  return changed;
}

gboolean
gst_cl_settings_copy_renegotiating (const GstCLProperty *table, gpointer to, gconstpointer from)
{
  gboolean changed = FALSE;

  for (const GstCLProperty *row = table; row && row->name; row++) {
    if (row->renegotiates && !agree (row, to, from)) {
      copy_row (row, to, from);
      changed = TRUE;
    }
  }
  return changed;
}

gboolean
gst_cl_settings_scale (const GstCLProperty *table, gpointer settings, double scale, guint frames)
{
  const double factors[] = {
    [GST_CL_UNIT_PIXELS] = scale,
    [GST_CL_UNIT_PER_PIXEL] = 1 / scale,
    [GST_CL_UNIT_PIXELS_A_FRAME] = scale * frames,
  };
  gboolean any = FALSE;

  for (const GstCLProperty *row = table; row && row->name; row++) {
    gpointer field = G_STRUCT_MEMBER_P (settings, row->offset);

    if (row->unit == GST_CL_UNIT_NONE)
      continue;
    if (row->type == GST_CL_PROPERTY_DOUBLE)
      *(double *) field = CLAMP (*(double *) field * factors[row->unit], row->min, row->max);
    else
      *(gint *) field =
          (gint) CLAMP (round (*(gint *) field * factors[row->unit]), row->min, row->max);
    any = TRUE;
  }
  return any;
}
