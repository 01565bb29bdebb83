/* The user's filters, as one element. */
#include "filters.h"

#include "elements.h"
#include "gst/parse/description.h"
#include "tools/transcode/monitor.h"

#define MAX_SPEED 10000

/* The elements whose `rate` is a speed. */
static const char *const speed_changers[] = { "videorate", "clinterpolate", NULL };

typedef void (*Visit) (GstElement *element, gpointer user_data);

static const char *
kind_of (GstElement *element)
{
  return GST_OBJECT_NAME (gst_element_get_factory (element));
}

static gboolean
is_kind (GstElement *element, const char *kind)
{
  return element && g_str_equal (kind_of (element), kind);
}

static gboolean
is_ours (GstElement *element)
{
  GstPluginFeature *factory = GST_PLUGIN_FEATURE (gst_element_get_factory (element));

  return g_strcmp0 (gst_plugin_feature_get_plugin_name (factory), "opencl") == 0;
}

static gboolean
is_foreign (GstElement *element)
{
  return element && !is_ours (element) && !is_kind (element, "capsfilter");
}

static gboolean
has_property (GstElement *element, const char *name, GType type)
{
  const GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);

  return spec && spec->value_type == type;
}

/* Also visits the filters inside a clsplit. */
static void
visit_all (GstElement *element, Visit visit, gpointer user_data)
{
  if (gst_element_get_factory (element))
    visit (element, user_data);
  for (guint i = 0; GST_IS_CHILD_PROXY (element); i++) {
    g_autoptr (GObject) child = gst_child_proxy_get_child_by_index (GST_CHILD_PROXY (element), i);

    if (!child)
      break;
    if (GST_IS_ELEMENT (child))
      visit_all (GST_ELEMENT (child), visit, user_data);
  }
}

/* Returns the only one of @pads for raw video, or NULL. An overlay's input for text stays idle. */
static GstPad *
find_video_pad (const GList *pads)
{
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw(ANY)");
  GstPad *found = NULL;

  for (; pads; pads = pads->next) {
    g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (pads->data);

    if (!gst_caps_can_intersect (caps, video))
      continue;
    if (found)
      return NULL;
    found = pads->data;
  }
  return found;
}

static gboolean
sets_colorimetry (GstElement *element)
{
  g_autoptr (GstCaps) caps = NULL;

  if (element && has_property (element, "caps", GST_TYPE_CAPS))
    g_object_get (element, "caps", &caps, NULL);
  return caps && gst_caps_get_size (caps) > 0 &&
      gst_structure_has_field (gst_caps_get_structure (caps, 0), "colorimetry");
}

static gboolean
is_given_peak (GstElement *element)
{
  double peak = 0;

  if (is_kind (element, "clcolorspace"))
    g_object_get (element, "peak", &peak, NULL);
  return peak > 0;
}

/* The converter to put between two elements, either of which may be NULL for an end. Caps after a
 * foreign element are that element's to meet. */
static const char *
choose_converter (GstElement *before, GstElement *after)
{
  if (is_kind (before, "clcolorspace") || is_kind (before, "videoconvert") ||
      is_kind (after, "videoconvert"))
    return NULL;
  if (is_kind (after, "capsfilter"))
    return !before || is_ours (before) ? "clcolorspace" : NULL;
  return is_foreign (before) || is_foreign (after) ? "videoconvert" : NULL;
}

static gboolean
insert (GPtrArray *elements, guint *at, const char *kind, GError **error)
{
  GstElement *element = tool_element_new (kind, error);

  if (element)
    g_ptr_array_insert (elements, (int) (*at)++, gst_object_ref_sink (element));
  return element != NULL;
}

static gboolean
add_converters (GPtrArray *elements, gboolean wants_sdr, GError **error)
{
  for (guint i = 0; i <= elements->len; i++) {
    GstElement *before = i > 0 ? elements->pdata[i - 1] : NULL;
    GstElement *after = i < elements->len ? elements->pdata[i] : NULL;
    const char *converter = choose_converter (before, after);

    if (wants_sdr && is_given_peak (before) && !sets_colorimetry (after)) {
      if (!insert (elements, &i, "capsfilter", error))
        return FALSE;
      gst_util_set_object_arg (elements->pdata[i - 1], "caps", "video/x-raw, colorimetry=bt709");
      converter = choose_converter (elements->pdata[i - 1], after);
    }
    if (converter && !insert (elements, &i, converter, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
fill (GstElement *bin, GPtrArray *elements, GError **error)
{
  GstElement *first = elements->pdata[0], *last = NULL;

  for (guint i = 0; i < elements->len; i++) {
    GstElement *element = elements->pdata[i];

    if (!find_video_pad (element->sinkpads) || !find_video_pad (element->srcpads) ||
        element->numsrcpads != 1)
      return tool_fail (error,
          "%s is not a filter with one input and one output of raw video. Leave it out.",
          kind_of (element));
    if (!gst_bin_add (GST_BIN (bin), element))
      return tool_fail (error, "Two filters are named %s. Rename one.", GST_OBJECT_NAME (element));
    if (last && gst_pad_link (last->srcpads->data, find_video_pad (element->sinkpads)))
      return tool_fail (error, "%s and %s have no format in common. Put clcolorspace between them.",
          kind_of (last), kind_of (element));
    last = element;
  }
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", find_video_pad (first->sinkpads)));
  gst_element_add_pad (bin,
      gst_ghost_pad_new ("src", GST_ELEMENT (elements->pdata[elements->len - 1])->srcpads->data));
  return TRUE;
}

/* A job keeps the code and the tables that it began with. */
static void
stop_reloading (GstElement *element, gpointer user_data)
{
  if (has_property (element, "reload", G_TYPE_BOOLEAN))
    g_object_set (element, "reload", FALSE, NULL);
}

GstElement *
tool_filters_new (const char *description, gboolean wants_sdr, GError **error)
{
  g_autoptr (GPtrArray) elements = gst_cl_description_parse (description, error);
  g_autoptr (GstElement) bin = gst_bin_new (NULL);

  if (!elements || !add_converters (elements, wants_sdr, error) || !fill (bin, elements, error))
    return NULL;
  visit_all (bin, stop_reloading, NULL);
  return g_steal_pointer (&bin);
}

static void
add_traits (GstElement *element, gpointer user_data)
{
  ToolTraits *traits = user_data;
  double speed = 1;

  if (g_strv_contains (speed_changers, kind_of (element)))
    g_object_get (element, "rate", &speed, NULL);
  traits->speed *= speed;
  traits->has_foreign |= is_foreign (element);
  traits->maps_tones |= sets_colorimetry (element) || is_given_peak (element);
  traits->undoes_pulldown |= g_str_has_suffix (kind_of (element), "ivtc");
  traits->deinterlaces |= traits->undoes_pulldown || strstr (kind_of (element), "deinterlace") ||
      strstr (gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS), "Deinterlace");
}

gboolean
tool_filters_get_traits (const char *description, ToolTraits *traits, GError **error)
{
  g_autoptr (GstElement) filters =
      description ? tool_filters_new (description, FALSE, error) : NULL;

  *traits = (ToolTraits){ .speed = 1 };
  if (!filters)
    return !description;
  visit_all (filters, add_traits, traits);
  return (traits->speed >= 1.0 / MAX_SPEED && traits->speed <= MAX_SPEED) ||
      tool_fail (error, "The filters' rate is %g. Keep it from 1/%d to %d.", traits->speed,
          MAX_SPEED, MAX_SPEED);
}

static void
take_device_name (const GValue *item, gpointer user_data)
{
  GObject *element = g_value_get_object (item);
  char **name = user_data;

  if (!*name && g_object_class_find_property (G_OBJECT_GET_CLASS (element), "device-name"))
    g_object_get (element, "device-name", name, NULL);
}

char *
tool_filters_get_device (GstElement *filters)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (filters));
  char *name = NULL;

  gst_iterator_foreach (elements, take_device_name, &name);
  return name;
}
