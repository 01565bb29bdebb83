/* What clcrop, clflip and clpad share: caps of another size, and a plan that is one map. */
#include "reframe.h"

#include "gst/memory/format.h"

typedef struct {
  OclMap map;
  OclGeometry output;
} Plan;

GstCaps *
reframe_widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps, ReframeFunc change)
{
  GstCaps *other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstStructure) fields = gst_structure_copy (gst_caps_get_structure (caps, i));

    if (change (settings, direction, fields))
      other = gst_caps_merge_structure (other, g_steal_pointer (&fields));
  }
  return other;
}

void
reframe_resize (GstStructure *fields, const char *name, gint64 least, gint64 most)
{
  const GValue *size = gst_structure_get_value (fields, name);
  gint low = 1, high = G_MAXINT;

  if (!size || (least == 0 && most == 0))
    return;
  if (G_VALUE_HOLDS_INT (size)) {
    low = high = g_value_get_int (size);
  } else if (GST_VALUE_HOLDS_INT_RANGE (size)) {
    low = gst_value_get_int_range_min (size);
    high = gst_value_get_int_range_max (size);
  }
  low = (gint) CLAMP (low + least, 1, G_MAXINT);
  high = high == G_MAXINT ? high : (gint) CLAMP (high + most, 1, G_MAXINT);
  if (low == high)
    gst_structure_set (fields, name, G_TYPE_INT, low, NULL);
  else
    gst_structure_set (fields, name, GST_TYPE_INT_RANGE, low, high, NULL);
}

void
reframe_swap_field_order (GstStructure *fields)
{
  const char *text = gst_structure_get_string (fields, "field-order");
  GstVideoFieldOrder order =
      text ? gst_video_field_order_from_string (text) : GST_VIDEO_FIELD_ORDER_UNKNOWN;

  if (order != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    gst_structure_set (fields, "field-order", G_TYPE_STRING,
        gst_video_field_order_to_string (order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST),
        NULL);
}

/* Takes over @value. */
static void
prefer_string (GstStructure *fields, const char *name, char *value)
{
  if (value && gst_structure_has_field (fields, name))
    gst_structure_fixate_field_string (fields, name, value);
  else if (value)
    gst_structure_set (fields, name, G_TYPE_STRING, value, NULL);
  g_free (value);
}

GstCaps *
reframe_choose (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  GstCaps *chosen = gst_caps_copy_nth (candidates, 0);
  GstStructure *fields = gst_caps_get_structure (chosen, 0);
  GstVideoInfo in;
  gint height;

  /* The base class reports invalid caps. */
  if (!gst_cl_format_read_caps (&in, caps))
    return gst_caps_fixate (chosen);
  gst_structure_fixate_field_nearest_int (fields, "width", in.width);
  gst_structure_fixate_field_nearest_int (fields, "height", in.height);

  /* What untagged YUV means depends on its height, so at another height it needs its tags. */
  if (GST_VIDEO_INFO_IS_YUV (&in) && gst_structure_get_int (fields, "height", &height) &&
      height != in.height) {
    prefer_string (fields, "colorimetry", gst_video_colorimetry_to_string (&in.colorimetry));
    if (in.finfo->w_sub[1])
      prefer_string (fields, "chroma-site", gst_video_chroma_site_to_string (in.chroma_site));
  }
  return gst_caps_fixate (chosen);
}

gpointer
reframe_plan (OclMap map, const GstCLSide *from, const GstCLSide *to)
{
  Plan plan = { map,
    map.transposed ? gst_cl_format_get_geometry (&to->info, FALSE) : to->geometry };

  plan.map.source_fields = from->geometry.fields;
  return g_memdup2 (&plan, sizeof plan);
}

static OclTransform
get_move (const OclMap *map)
{
  OclTransform move = ocl_transform_scale (map->step_x, map->step_y,
      map->step_x > 0 ? -map->x : map->x + 1, map->step_y > 0 ? -map->y : map->y + 1);
  OclTransform transposition = { { { 0, 1, 0 }, { 1, 0, 0 }, { 0, 0, 1 } } };

  return map->transposed ? ocl_transform_chain (move, transposition) : move;
}

void
reframe_describe (gconstpointer data, OclChain *chain)
{
  const Plan *plan = data;
  const OclMap *map = &plan->map;
  OclGeometry input = *ocl_chain_get_geometry (chain);
  OclStage stage;

  if (map->x == 0 && map->y == 0 && !map->transposed && ocl_geometry_equal (&input, &plan->output))
    return;
  if (input.fields != plan->output.fields) {
    input.fields = plan->output.fields;
    ocl_chain_set_frame (chain,
        ocl_chain_wrap (chain, &input, ocl_chain_realize (chain, ocl_chain_get_frame (chain))));
  }
  stage = ocl_map_get_stage (map, &input, &plan->output);
  ocl_chain_add (chain, &stage);
  ocl_chain_note_move (chain, get_move (map));
  if (input.fields == 2 && map->y % 2)
    ocl_chain_note_field_swap (chain);
}
