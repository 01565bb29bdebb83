/* Which elements a video goes through, and in what order:
 *
 *   fields, format and tones, turn, the user's filters, format and size again, subtitles.
 */
#include "assembly.h"

#include "elements.h"
#include "overlay.h"
#include "tools/transcode/av/colour.h"

/* Any later frame may be interlaced, and progressive video passes it untouched. */
static gboolean
append_deinterlacer (GstElement *bin, GstElement **tail, const ToolPlan *plan, GError **error)
{
  if (!tool_append_new (bin, tail, error, "cldeinterlace", NULL, NULL))
    return FALSE;
  gst_util_set_object_arg (G_OBJECT (*tail), "fields", plan->first_fields_only ? "first" : "all");
  return TRUE;
}

gboolean
tool_assemble (GstElement *bin, GstElement **tail, const ToolPlan *plan, const GstVideoInfo *input,
    GstElement **filters, GError **error)
{
  ToolShape before = { plan->format, plan->sdr }, after = plan->result;
  GstVideoColorimetry usual = tool_shape_get_colorimetry (&before, input);
  gboolean maps_tones = tool_colour_is_hdr (&input->colorimetry) && !tool_colour_is_hdr (&usual);

  /* A turn would make columns of the fields' lines, so it follows the user's deinterlacer. */
  (plan->traits.deinterlaces ? &after : &before)->orientation = plan->orientation;
  if (maps_tones && plan->traits.maps_tones) {
    before.format = GST_VIDEO_FORMAT_UNKNOWN;
    before.sdr = FALSE;
  }
  after.colorimetry_for_rgb = tool_shape_get_colorimetry (&before, input);

  *filters = NULL;
  if ((!plan->traits.deinterlaces && !append_deinterlacer (bin, tail, plan, error)) ||
      !tool_shape_append (bin, tail, &before, error))
    return FALSE;
  if (plan->filters &&
      !tool_append (bin, tail, *filters = tool_filters_new (plan->filters, maps_tones, error)))
    return FALSE;
  return tool_shape_append (bin, tail, &after, error) &&
      (!plan->cues ||
          (tool_append (
               bin, tail, tool_overlay_new (plan->cues, plan->zero, plan->traits.speed, error)) &&
              tool_append_new (bin, tail, error, "cloverlay", NULL, NULL)));
}
