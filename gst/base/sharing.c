/* Decides which device an element runs on, together with its neighbours and the application. */
#include "sharing.h"

/* A GstCLContext is an OclContext under its public name. */
G_DEFINE_BOXED_TYPE (GstCLContext, gst_cl_context, (GBoxedCopyFunc) ocl_context_ref,
    (GBoxedFreeFunc) ocl_context_unref)

void
gst_cl_sharing_install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, GST_CL_PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto, gpu, cpu, an index, a UUID or a part of a name. With auto, the device that a "
          "neighbour names, else $GST_CL_DEVICE, else the best one",
          "auto", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, GST_CL_PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name", "The device in use, while running", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

void
gst_cl_sharing_set_device (GstCLSharing *sharing, const GValue *value)
{
  const char *name = g_value_get_string (value);

  GST_OBJECT_LOCK (sharing->element);
  g_free (sharing->device);
  sharing->device = name && *name && g_ascii_strcasecmp (name, "auto") ? g_strdup (name) : NULL;
  GST_OBJECT_UNLOCK (sharing->element);
}

void
gst_cl_sharing_get_property (GstCLSharing *sharing, guint id, GValue *value)
{
  GST_OBJECT_LOCK (sharing->element);
  if (id == GST_CL_PROP_DEVICE)
    g_value_set_string (value, sharing->device ? sharing->device : "auto");
  else if (sharing->context)
    g_value_set_string (value, ocl_context_get_device (sharing->context)->name);
  GST_OBJECT_UNLOCK (sharing->element);
}

GstContext *
gst_cl_sharing_wrap (OclContext *context, gboolean persistent)
{
  GstContext *wrapped = gst_context_new (GST_CL_CONTEXT_TYPE, persistent);

  gst_structure_set (
      gst_context_writable_structure (wrapped), "context", GST_TYPE_CL_CONTEXT, context, NULL);
  return wrapped;
}

/* Returns a reference, or NULL. */
static OclContext *
unwrap (GstContext *wrapped)
{
  OclContext *context = NULL;

  if (wrapped && gst_context_has_context_type (wrapped, GST_CL_CONTEXT_TYPE))
    gst_structure_get (
        gst_context_get_structure (wrapped), "context", GST_TYPE_CL_CONTEXT, &context, NULL);
  return context;
}

/* Swaps under the lock, and unrefs outside it: the last reference waits for the device. */
static void
replace (GstCLSharing *sharing, OclContext *context)
{
  g_autoptr (OclContext) old = NULL;

  GST_OBJECT_LOCK (sharing->element);
  old = sharing->context;
  sharing->context = context;
  GST_OBJECT_UNLOCK (sharing->element);
}

static OclContext *
get_own (GstCLSharing *sharing)
{
  OclContext *context;

  GST_OBJECT_LOCK (sharing->element);
  context = sharing->context ? ocl_context_ref (sharing->context) : NULL;
  GST_OBJECT_UNLOCK (sharing->element);
  return context;
}

/* What gst_element_set_context () has given the element. */
static OclContext *
get_given (GstCLSharing *sharing, gboolean only_persistent)
{
  g_autoptr (GstContext) given = gst_element_get_context (sharing->element, GST_CL_CONTEXT_TYPE);

  return given && (!only_persistent || gst_context_is_persistent (given)) ? unwrap (given) : NULL;
}

static char *
get_named_device (GstCLSharing *sharing)
{
  char *name;

  GST_OBJECT_LOCK (sharing->element);
  name = g_strdup (sharing->device);
  GST_OBJECT_UNLOCK (sharing->element);
  return name;
}

static OclContext *
open_device (GstCLSharing *sharing, const char *name, GError **error)
{
  g_autoptr (OclContext) given = get_given (sharing, TRUE);
  OclDevice *device = ocl_device_find (name, error);

  if (given && ocl_context_get_device (given) == device)
    return ocl_context_renew (given, error);
  return device ? ocl_context_get (device, error) : NULL;
}

gboolean
gst_cl_sharing_answer (GstCLSharing *sharing, GstQuery *query)
{
  g_autoptr (OclContext) context = NULL;
  g_autoptr (GstContext) wrapped = NULL;
  g_autofree char *name = NULL;
  const char *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_CONTEXT_TYPE))
    return FALSE;
  context = get_own (sharing);
  /* Sinks start first, so an element that names its device has to answer before it has started. */
  if (!context && (name = get_named_device (sharing)))
    context = open_device (sharing, name, NULL);
  if (!context)
    return FALSE;
  wrapped = gst_cl_sharing_wrap (context, FALSE);
  gst_query_set_context (query, wrapped);
  return TRUE;
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer query)
{
  return !gst_pad_peer_query (pad, query);
}

static OclContext *
ask_around (GstCLSharing *sharing)
{
  GstElement *element = sharing->element;
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CL_CONTEXT_TYPE);
  OclContext *given = get_given (sharing, TRUE);
  GstContext *answer = NULL;

  if (given)
    return given;
  gst_element_foreach_src_pad (element, ask_peer, query);
  gst_query_parse_context (query, &answer);
  if (!answer) {
    gst_element_foreach_sink_pad (element, ask_peer, query);
    gst_query_parse_context (query, &answer);
  }
  if (answer)
    return unwrap (answer);
  gst_element_post_message (
      element, gst_message_new_need_context (GST_OBJECT (element), GST_CL_CONTEXT_TYPE));
  return get_given (sharing, FALSE);
}

static void
announce (GstElement *element, OclContext *context, gboolean chosen_by_user)
{
  const OclDevice *device = ocl_context_get_device (context);

  GST_INFO_OBJECT (element, "running on %s", device->name);
  if (!device->is_gpu && !chosen_by_user)
    GST_ELEMENT_INFO (element, RESOURCE, NOT_FOUND,
        ("No GPU has an OpenCL driver, so the filters run on %s.", device->name), (NULL));
  gst_element_post_message (element,
      gst_message_new_have_context (GST_OBJECT (element), gst_cl_sharing_wrap (context, FALSE)));
}

gboolean
gst_cl_sharing_open (GstCLSharing *sharing, GError **error)
{
  g_autofree char *name = get_named_device (sharing);
  g_autoptr (OclContext) shared = name ? NULL : ask_around (sharing);
  OclContext *context =
      shared ? ocl_context_renew (shared, error) : open_device (sharing, name, error);

  if (!context)
    return FALSE;
  replace (sharing, context);
  if (context != shared)
    announce (sharing->element, context, name || shared || g_getenv ("GST_CL_DEVICE"));
  return TRUE;
}

void
gst_cl_sharing_close (GstCLSharing *sharing)
{
  if (sharing->context)
    ocl_context_trim (sharing->context);
  replace (sharing, NULL);
}

void
gst_cl_sharing_clear (GstCLSharing *sharing)
{
  g_clear_pointer (&sharing->device, g_free);
}

gboolean
gst_cl_sharing_uses (GstCLSharing *sharing, const OclContext *context)
{
  g_autoptr (OclContext) own = get_own (sharing);

  return own == context;
}
