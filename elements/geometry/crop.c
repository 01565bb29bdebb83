/* clcrop: cuts rows and columns off the edges of a picture. */
#include "elements/elements.h"

#include "reframe.h"

typedef struct {
  int left, right, top, bottom;
} Settings;

/* As much as the output's caps ask for. */
enum { AUTOMATIC = -1 };

#define EDGE(name)                                                                          \
  {                                                                                         \
#name, "How many pixels to cut off at the " #name "; -1 is as many as the caps need",   \
        GST_CL_INT(Settings, name), .min = AUTOMATIC, .max = G_MAXINT, .renegotiates = TRUE \
  }

static const GstCLProperty properties[] = {
  EDGE (left),
  EDGE (right),
  EDGE (top),
  EDGE (bottom),
  { NULL },
};

static gint64
get_least_cut (gint before, gint after)
{
  return (gint64) MAX (before, 0) + MAX (after, 0);
}

/* How many pixels go at the start of a side that loses @cut in all. */
static gint
get_start (gint before, gint after, gint cut)
{
  if (before != AUTOMATIC)
    return before;
  return after == AUTOMATIC ? cut / 2 : cut - after;
}

static void
change_side (
    GstPadDirection direction, GstStructure *fields, const char *name, gint before, gint after)
{
  gint64 least = get_least_cut (before, after);
  gint64 most = before == AUTOMATIC || after == AUTOMATIC ? least + G_MAXINT : least;
  g_autoptr (GstStructure) one_pixel =
      gst_structure_new (gst_structure_get_name (fields), name, G_TYPE_INT, 1, NULL);

  /* Frames that are too small are offered as giving one pixel. That way they reach check (), which
   * can say what is wrong, where a failed negotiation could not. */
  if (direction == GST_PAD_SINK)
    reframe_resize (fields, name, -most, -least);
  else
    reframe_resize (
        fields, name, gst_structure_can_intersect (fields, one_pixel) ? 0 : least, most);
}

static gboolean
change_caps (gconstpointer data, GstPadDirection direction, GstStructure *fields)
{
  const Settings *settings = data;

  change_side (direction, fields, "width", settings->left, settings->right);
  change_side (direction, fields, "height", settings->top, settings->bottom);
  if (settings->top == AUTOMATIC)
    gst_structure_remove_field (fields, "field-order");
  else if (settings->top % 2)
    reframe_swap_field_order (fields);
  return TRUE;
}

static GstCaps *
widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  return reframe_widen (settings, direction, caps, change_caps);
}

/* With an automatic top, the order of the fields is known only once the height is. */
static GstCaps *
choose (gconstpointer data, GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  const Settings *settings = data;
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  const char *order = gst_structure_get_string (given, "field-order");
  GstCaps *chosen = reframe_choose (settings, direction, caps, candidates);
  GstStructure *fields = gst_caps_get_structure (chosen, 0);
  gint in, out;

  if (settings->top == AUTOMATIC && order && gst_structure_get_int (given, "height", &in) &&
      gst_structure_get_int (fields, "height", &out)) {
    gst_structure_set (fields, "field-order", G_TYPE_STRING, order, NULL);
    if (get_start (settings->top, settings->bottom, ABS (in - out)) % 2)
      reframe_swap_field_order (fields);
  }
  return chosen;
}

static gboolean
check (gconstpointer data, const GstVideoInfo *input, GError **error)
{
  const Settings *settings = data;

  if (get_least_cut (settings->left, settings->right) < input->width &&
      get_least_cut (settings->top, settings->bottom) < input->height)
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "Cropping by left=%d right=%d top=%d bottom=%d leaves nothing of a frame of %dx%d. Each is "
      "the "
      "number of pixels to cut off at that edge.",
      settings->left, settings->right, settings->top, settings->bottom, input->width,
      input->height);
  return FALSE;
}

static gpointer
make_plan (gconstpointer data, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  const Settings *settings = data;
  OclMap map = {
    .x = get_start (settings->left, settings->right, from->info.width - to->info.width),
    .y = get_start (settings->top, settings->bottom, from->info.height - to->info.height),
    .step_x = 1,
    .step_y = 1,
  };

  return check (settings, &from->info, error) ? reframe_plan (map, from, to) : NULL;
}

const GstCLFilterInfo gst_cl_crop = {
  .name = "clcrop",
  .title = "OpenCL crop",
  .summary = "Cuts rows and columns off the edges of a picture",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = reframe_describe,
  .plan = make_plan,
  .free_plan = g_free,
  .converter = &(const GstCLConverter){ widen, choose, check },
};
