/* clpad: adds borders of one colour around a picture. */
#include "elements/elements.h"

#include "reframe.h"

typedef struct {
  int left, right, top, bottom;
  guint color;
} Settings;

#define EDGE(name)                                                             \
  {                                                                            \
#name, "How many pixels to add at the " #name, GST_CL_INT(Settings, name), \
        .max = OCL_MAX_SIDE - 1, .renegotiates = TRUE                          \
  }

static const GstCLProperty properties[] = {
  EDGE (left),
  EDGE (right),
  EDGE (top),
  EDGE (bottom),
  { "color", "The colour of the borders, as 0xAARRGGBB", GST_CL_UINT (Settings, color),
      .max = G_MAXUINT32, .initial = 0xff000000 },
  { NULL },
};

static gboolean
change_caps (gconstpointer data, GstPadDirection direction, GstStructure *fields)
{
  const Settings *settings = data;
  gint sign = direction == GST_PAD_SINK ? 1 : -1;
  gint columns = sign * (settings->left + settings->right);
  gint rows = sign * (settings->top + settings->bottom);

  reframe_resize (fields, "width", columns, columns);
  reframe_resize (fields, "height", rows, rows);
  if (settings->top % 2)
    reframe_swap_field_order (fields);
  return TRUE;
}

static GstCaps *
widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  return reframe_widen (settings, direction, caps, change_caps);
}

static gpointer
make_plan (gconstpointer data, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  const Settings *settings = data;
  OclMap map = { -settings->left, -settings->top, 1, 1, .has_border = TRUE };

  ocl_geometry_encode_colour (&to->geometry, settings->color, map.border);
  return reframe_plan (map, from, to);
}

const GstCLFilterInfo gst_cl_pad = {
  .name = "clpad",
  .title = "OpenCL pad",
  .summary = "Adds borders around a picture",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = reframe_describe,
  .plan = make_plan,
  .free_plan = g_free,
  .converter = &(const GstCLConverter){ widen, reframe_choose },
};
