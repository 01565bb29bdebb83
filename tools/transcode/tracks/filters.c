/* The user's filters, as one element. */
#include "filters.h"

#include "gst/parse/description.h"
#include "tools/transcode/input/pipeline.h"

static const char *
kind_of (GstElement *element)
{
  return GST_OBJECT_NAME (gst_element_get_factory (element));
}

static gboolean
takes_and_gives_video (GstElement *element)
{
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw(ANY)");
  GstElementFactory *factory = gst_element_get_factory (element);

  return element->numsinkpads == 1 && element->numsrcpads == 1 &&
      gst_element_factory_can_sink_any_caps (factory, video) &&
      gst_element_factory_can_src_any_caps (factory, video);
}

static gboolean
fill (GstElement *bin, GPtrArray *elements, GError **error)
{
  GstElement *first = elements->pdata[0], *last = NULL;

  for (guint i = 0; i < elements->len; i++) {
    GstElement *element = elements->pdata[i];

    if (!takes_and_gives_video (element))
      return tool_fail (error,
          "%s is not a filter with one input and one output of raw video. Leave it out.",
          kind_of (element));
    if (!gst_bin_add (GST_BIN (bin), element))
      return tool_fail (error, "Two filters are named %s. Rename one.", GST_OBJECT_NAME (element));
    if (last && !gst_element_link (last, element))
      return tool_fail (error, "%s and %s have no format in common. Put clcolorspace between them.",
          kind_of (last), kind_of (element));
    last = element;
  }
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", first->sinkpads->data));
  gst_element_add_pad (bin,
      gst_ghost_pad_new ("src", GST_ELEMENT (elements->pdata[elements->len - 1])->srcpads->data));
  return TRUE;
}

GstElement *
tool_filters_new (const char *description, GError **error)
{
  g_autoptr (GPtrArray) elements = gst_cl_description_parse (description, error);
  g_autoptr (GstElement) bin = gst_bin_new (NULL);

  return elements && fill (bin, elements, error) ? g_steal_pointer (&bin) : NULL;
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
