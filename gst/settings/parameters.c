/* The parameters of a user's code, as children of its element. */
#include "parameters.h"

#include "gst/parse/text.h"

#include "opencl/device/error.h"

#include <float.h>
#include <math.h>

#define CHILDREN "gst-cl-parameters"

typedef struct {
  GstObject parent;

  /* Under the object lock. Until it is set, the value follows edits to the initial one. */
  double value;
  gboolean is_set;
  GstCLParameter declared; /* with no name */
} GstCLParameterValue;

typedef GstObjectClass GstCLParameterValueClass;

GType gst_cl_parameter_value_get_type (void);
G_DEFINE_TYPE (GstCLParameterValue, gst_cl_parameter_value, GST_TYPE_OBJECT)

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCLParameterValue *self = (GstCLParameterValue *) object;

  GST_OBJECT_LOCK (self);
  self->value = g_value_get_double (value);
  self->is_set = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  g_value_set_double (value, ((GstCLParameterValue *) object)->value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_parameter_value_class_init (GstCLParameterValueClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_double ("value", "value", "The parameter's value", -FLT_MAX, FLT_MAX, 0,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_CONTROLLABLE |
              GST_PARAM_MUTABLE_PLAYING));
}

static void
gst_cl_parameter_value_init (GstCLParameterValue *self)
{
}

static void
parameter_clear (gpointer parameter)
{
  g_free (((GstCLParameter *) parameter)->name);
}

GArray *
gst_cl_parameter_list_new (void)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (GstCLParameter));

  g_array_set_clear_func (list, parameter_clear);
  return list;
}

static const GstCLParameter *
find_parameter (const GArray *list, const char *name)
{
  for (guint i = 0; list && i < list->len; i++) {
    if (g_str_equal (g_array_index (list, GstCLParameter, i).name, name))
      return &g_array_index (list, GstCLParameter, i);
  }
  return NULL;
}

static gboolean
parse_value (const char *text, double *value)
{
  char *end;

  *value = !g_ascii_strcasecmp (text, "true");
  if (*value != 0 || !g_ascii_strcasecmp (text, "false"))
    return TRUE;
  *value = g_ascii_strtod (text, &end);
  return end != text && !end[*end == 'f'] && fabs (*value) <= FLT_MAX;
}

/* Gives the members of the vector @name its numbers, if there is one for each or one for all. A
 * member that is named itself keeps that value. */
static gboolean
spread_vector (GHashTable *pairs, const char *name, const GPtrArray *names)
{
  g_autofree char *start = g_strconcat (name, ".", NULL);
  g_autofree char *given = g_strdelimit (g_strdup (g_hash_table_lookup (pairs, name)), "()", ' ');
  g_auto (GStrv) numbers = g_regex_split_simple ("\\s+", g_strstrip (given), 0, 0);
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  guint count = g_strv_length (numbers);

  for (guint i = 0; i < names->len; i++) {
    if (g_str_has_prefix (names->pdata[i], start))
      g_ptr_array_add (members, names->pdata[i]);
  }
  if (members->len == 0 || (count != 1 && count != members->len))
    return FALSE;
  for (guint i = 0; i < members->len; i++) {
    if (!g_hash_table_contains (pairs, members->pdata[i]))
      g_hash_table_insert (pairs, g_strdup (members->pdata[i]), g_strdup (numbers[i % count]));
  }
  return TRUE;
}

/* Returns the pairs of `params`, with vectors spread over those of @names that are their members.
 */
static GHashTable *
split_params (const char *text, const GPtrArray *names, GError **error)
{
  g_autofree char *spaced = g_strdup (text);
  g_autofree gpointer *given = NULL;
  gboolean in_brackets = FALSE;
  GHashTable *pairs;

  for (char *at = spaced; at && *at; at++) {
    in_brackets = *at == '(' || (in_brackets && *at != ')');
    if (in_brackets && *at == ',')
      *at = ' ';
  }
  pairs = gst_cl_text_split_pairs ("params", spaced, error);
  given = pairs ? g_hash_table_get_keys_as_array (pairs, NULL) : NULL;
  for (gpointer *name = given; name && *name; name++) {
    if (spread_vector (pairs, *name, names))
      g_hash_table_remove (pairs, *name);
  }
  return pairs;
}

static GPtrArray *
list_names (const GArray *list)
{
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; list && i < list->len; i++)
    g_ptr_array_add (names, g_array_index (list, GstCLParameter, i).name);
  return names;
}

static gboolean
check_value (const GstCLParameter *parameter, const char *given, GError **error)
{
  g_autofree char *shown = g_utf8_make_valid (given, -1);
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
  double value;

  if (!parse_value (given, &value) ||
      (parameter->whole && (fabs (value) > G_MAXINT32 || value != (gint32) value)))
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "`params` gives \"%s\" for %s, which takes a %s.", shown, parameter->name,
        parameter->whole ? "32-bit whole number, as the code declares it" : "finite number");
  else if (parameter->has_range && (value < parameter->min || value > parameter->max))
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "`params` gives %s for %s, whose range in the code is from %s to %s.", shown,
        parameter->name, g_ascii_formatd (low, sizeof low, "%g", parameter->min),
        g_ascii_formatd (high, sizeof high, "%g", parameter->max));
  else
    return TRUE;
  return FALSE;
}

gboolean
gst_cl_parameter_list_check (const GArray *list, const char *text, GError **error)
{
  g_autoptr (GPtrArray) names = list_names (list);
  g_autoptr (GHashTable) pairs = split_params (text, names, error);
  gpointer name, given;
  GHashTableIter iter;

  if (!pairs)
    return FALSE;
  g_hash_table_iter_init (&iter, pairs);
  while (g_hash_table_iter_next (&iter, &name, &given)) {
    const GstCLParameter *parameter = find_parameter (list, name);

    if (!parameter) {
      gst_cl_text_refuse_name (error, "params", "parameter", name, names);
      return FALSE;
    }
    if (!check_value (parameter, given, error))
      return FALSE;
  }
  return TRUE;
}

static gpointer
copy_child (gconstpointer child, gpointer unused)
{
  return gst_object_ref ((gpointer) child);
}

/* Under the element's object lock. */
static GList *
peek_children (GstElement *element)
{
  return g_object_get_data (G_OBJECT (element), CHILDREN);
}

static GList *
list_children (GstElement *element)
{
  GList *children;

  GST_OBJECT_LOCK (element);
  children = g_list_copy_deep (peek_children (element), copy_child, NULL);
  GST_OBJECT_UNLOCK (element);
  return children;
}

static gint
compare_name (gconstpointer child, gconstpointer name)
{
  return g_strcmp0 (GST_OBJECT_NAME (child), name);
}

static void
assign (GstObject *child, GHashTable *pairs)
{
  const char *given = pairs ? g_hash_table_lookup (pairs, GST_OBJECT_NAME (child)) : NULL;
  double value;

  if (given && parse_value (given, &value))
    g_object_set (child, "value", value, NULL);
}

static void
declare_child (GstCLParameterValue *child, const GstCLParameter *parameter)
{
  GST_OBJECT_LOCK (child);
  child->declared = *parameter;
  child->declared.name = NULL;
  if (!child->is_set)
    child->value = parameter->initial;
  GST_OBJECT_UNLOCK (child);
}

gboolean
gst_cl_parameter_get_declaration (GObject *object, GstCLParameter *declared)
{
  if (G_OBJECT_TYPE (object) != gst_cl_parameter_value_get_type ())
    return FALSE;
  GST_OBJECT_LOCK (object);
  *declared = ((GstCLParameterValue *) object)->declared;
  GST_OBJECT_UNLOCK (object);
  return TRUE;
}

static void
add_child (GstElement *element, const GstCLParameter *parameter, GHashTable *pairs)
{
  GstObject *child =
      g_object_new (gst_cl_parameter_value_get_type (), "name", parameter->name, NULL);

  declare_child ((GstCLParameterValue *) child, parameter);
  assign (child, pairs);
  gst_object_set_parent (child, GST_OBJECT (element));
  GST_OBJECT_LOCK (element);
  g_object_set_data (G_OBJECT (element), CHILDREN, g_list_append (peek_children (element), child));
  GST_OBJECT_UNLOCK (element);
  gst_child_proxy_child_added (GST_CHILD_PROXY (element), G_OBJECT (child), parameter->name);
}

static void
remove_child (GstElement *element, GstObject *child)
{
  GST_OBJECT_LOCK (element);
  g_object_set_data (G_OBJECT (element), CHILDREN, g_list_remove (peek_children (element), child));
  GST_OBJECT_UNLOCK (element);
  gst_child_proxy_child_removed (
      GST_CHILD_PROXY (element), G_OBJECT (child), GST_OBJECT_NAME (child));
  gst_object_unparent (child);
}

void
gst_cl_parameters_declare (GstElement *element, const GArray *list, const char *text)
{
  g_autoptr (GPtrArray) names = list_names (list);
  g_autoptr (GHashTable) pairs = split_params (text, names, NULL);
  g_autolist (GstObject) children = list_children (element);

  for (const GList *link = children; link; link = link->next) {
    GstCLParameterValue *child = link->data;
    const GstCLParameter *parameter = find_parameter (list, GST_OBJECT_NAME (child));

    if (parameter)
      declare_child (child, parameter);
    else
      remove_child (element, link->data);
  }
  for (guint i = 0; list && i < list->len; i++) {
    const GstCLParameter *parameter = &g_array_index (list, GstCLParameter, i);

    if (!g_list_find_custom (children, parameter->name, compare_name))
      add_child (element, parameter, pairs);
  }
}

void
gst_cl_parameters_assign (GstElement *element, const char *text)
{
  g_autolist (GstObject) children = list_children (element);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GHashTable) pairs = NULL;

  for (const GList *link = children; link; link = link->next)
    g_ptr_array_add (names, GST_OBJECT_NAME (link->data));
  pairs = split_params (text, names, NULL);
  for (const GList *link = children; link; link = link->next)
    assign (link->data, pairs);
}

double *
gst_cl_parameters_read (GstElement *element, const GArray *list, GstClockTime stream_time)
{
  g_autolist (GstObject) children = list_children (element);
  double *values = g_new (double, list->len);

  for (guint i = 0; i < list->len; i++) {
    const GstCLParameter *parameter = &g_array_index (list, GstCLParameter, i);
    const GList *link = g_list_find_custom (children, parameter->name, compare_name);

    values[i] = parameter->initial;
    if (link && GST_CLOCK_TIME_IS_VALID (stream_time))
      gst_object_sync_values (link->data, stream_time);
    if (link)
      g_object_get (link->data, "value", &values[i], NULL);
    if (parameter->has_range)
      values[i] = CLAMP (values[i], parameter->min, parameter->max);
    if (parameter->whole)
      values[i] = round (CLAMP (values[i], G_MININT32, G_MAXINT32));
  }
  return values;
}

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  g_autolist (GstObject) children = list_children (GST_ELEMENT (proxy));
  gpointer child = g_list_nth_data (children, index);

  return child ? gst_object_ref (child) : NULL;
}

static guint
get_children_count (GstChildProxy *proxy)
{
  g_autolist (GstObject) children = list_children (GST_ELEMENT (proxy));

  return g_list_length (children);
}

void
gst_cl_parameters_init_proxy (gpointer interface, gpointer unused)
{
  GstChildProxyInterface *proxy = interface;

  proxy->get_child_by_index = get_child_by_index;
  proxy->get_children_count = get_children_count;
}
