/* clflip: mirrors a picture, or turns it by quarters. */
#include "elements/elements.h"

#include "reframe.h"

typedef struct {
  int direction;
  int stream_tag, global_tag; /* what the orientation tags of each scope ask for, or UNTAGGED */
} Settings;

enum { UNTAGGED = -1 };

static const GstCLProperty properties[] = {
  { "video-direction", "How to turn or mirror the picture",
      GST_CL_ENUM_OF_TYPE (Settings, direction, gst_video_orientation_method_get_type),
      .renegotiates = TRUE },
  { "stream-tag", NULL, GST_CL_INT (Settings, stream_tag), .initial = UNTAGGED,
      .renegotiates = TRUE, .hidden = TRUE },
  { "global-tag", NULL, GST_CL_INT (Settings, global_tag), .initial = UNTAGGED,
      .renegotiates = TRUE, .hidden = TRUE },
  { NULL },
};

/* Returns the map but for its origin, which depends on the size. */
static OclMap
get_turn (const Settings *settings)
{
  static const struct {
    gboolean reverses_x, reverses_y, transposes;
  } turns[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
    [GST_VIDEO_ORIENTATION_90R] = { FALSE, TRUE, TRUE },
    [GST_VIDEO_ORIENTATION_180] = { TRUE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_90L] = { TRUE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_HORIZ] = { TRUE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_VERT] = { FALSE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_UL_LR] = { FALSE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { TRUE, TRUE, TRUE },
  };
  int tag = settings->stream_tag != UNTAGGED ? settings->stream_tag : settings->global_tag;
  int direction = settings->direction == GST_VIDEO_ORIENTATION_AUTO && tag != UNTAGGED
      ? tag
      : settings->direction;

  return (OclMap){ .step_x = turns[direction].reverses_x ? -1 : 1,
    .step_y = turns[direction].reverses_y ? -1 : 1,
    .transposed = turns[direction].transposes };
}

static void
swap_sides (GstStructure *fields)
{
  g_autoptr (GstStructure) before = gst_structure_copy (fields);
  const GValue *width = gst_structure_get_value (before, "width");
  const GValue *height = gst_structure_get_value (before, "height");
  gint n, d;

  gst_structure_remove_fields (fields, "width", "height", "pixel-aspect-ratio", NULL);
  if (height)
    gst_structure_set_value (fields, "width", height);
  if (width)
    gst_structure_set_value (fields, "height", width);
  if (gst_structure_get_fraction (before, "pixel-aspect-ratio", &n, &d) && n > 0)
    gst_structure_set (fields, "pixel-aspect-ratio", GST_TYPE_FRACTION, d, n, NULL);
}

/* The lines of the fields become columns, which no caps can say. So the output is progressive. */
static gboolean
drop_fields (GstPadDirection direction, GstStructure *fields)
{
  g_autoptr (GstStructure) progressive = gst_structure_new (
      gst_structure_get_name (fields), "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  gboolean possible =
      direction == GST_PAD_SINK || gst_structure_can_intersect (fields, progressive);

  gst_structure_remove_fields (fields, "interlace-mode", "field-order", NULL);
  if (direction == GST_PAD_SINK)
    gst_structure_set (fields, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  return possible;
}

static gboolean
change_caps (gconstpointer settings, GstPadDirection direction, GstStructure *fields)
{
  OclMap turn = get_turn (settings);
  gint height;

  if (turn.transposed) {
    swap_sides (fields);
    return drop_fields (direction, fields);
  }
  if (turn.step_y < 0 && !gst_structure_get_int (fields, "height", &height))
    gst_structure_remove_field (fields, "field-order");
  else if (turn.step_y < 0 && height % 2 == 0)
    reframe_swap_field_order (fields);
  return TRUE;
}

static GstCaps *
widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  return reframe_widen (settings, direction, caps, change_caps);
}

static gpointer
make_plan (gconstpointer settings, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  OclMap map = get_turn (settings);

  map.x = map.step_x < 0 ? from->info.width - 1 : 0;
  map.y = map.step_y < 0 ? from->info.height - 1 : 0;
  return reframe_plan (map, from, to);
}

static const char *
review (gconstpointer settings)
{
  return ((const Settings *) settings)->direction == GST_VIDEO_ORIENTATION_CUSTOM
      ? "video-direction=custom does nothing. For any other angle, use clwarp."
      : NULL;
}

static GstEvent *
handle_event (gpointer data, GstEvent *event)
{
  Settings *settings = data;
  GstVideoOrientationMethod method;
  GstTagList *tags;
  GstEvent *upright;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    settings->stream_tag = UNTAGGED;
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return event;
  gst_event_parse_tag (event, &tags);
  if (!gst_video_orientation_from_tag (tags, &method))
    return event;
  *(gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_GLOBAL ? &settings->global_tag
                                                          : &settings->stream_tag) = (int) method;
  if (settings->direction != GST_VIDEO_ORIENTATION_AUTO)
    return event;

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  upright = gst_event_new_tag (tags);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

const GstCLFilterInfo gst_cl_flip = {
  .name = "clflip",
  .title = "OpenCL flip",
  .summary = "Mirrors a picture, or turns it by quarters",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .get_interface = gst_video_direction_get_type,
  .describe = reframe_describe,
  .plan = make_plan,
  .free_plan = g_free,
  .review = review,
  .handle_event = handle_event,
  .converter = &(const GstCLConverter){ widen, reframe_choose },
};
