/* Converts video to one format, colorimetry, size and orientation. */
#include "shape.h"

#include "elements.h"
#include "tools/transcode/av/colour.h"

/* One macroblock, which is the least that x265 takes. */
#define MIN_SIZE 16

typedef struct {
  ToolShape shape;
  GstElement *filter, *crop;
} Shaper;

static gboolean
stays_hdr (const ToolShape *shape, const GstVideoInfo *input)
{
  return tool_colour_is_hdr (&input->colorimetry) && !shape->sdr &&
      (!shape->format || gst_video_format_get_info (shape->format)->depth[0] > 8);
}

static GstVideoColorimetry
follow_colorimetry (const ToolShape *shape, const GstVideoInfo *input)
{
  GstVideoColorimetry chosen = input->colorimetry;
  gboolean is_hdr = stays_hdr (shape, input);

  if (is_hdr != tool_colour_is_hdr (&chosen)) {
    gst_video_colorimetry_from_string (&chosen, GST_VIDEO_COLORIMETRY_BT709);
  } else if (!GST_VIDEO_INFO_IS_YUV (input)) {
    if (shape->colorimetry_for_rgb.range &&
        is_hdr == tool_colour_is_hdr (&shape->colorimetry_for_rgb))
      return shape->colorimetry_for_rgb;
    chosen.range = GST_VIDEO_COLOR_RANGE_16_235;
    chosen.matrix = chosen.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020
        ? GST_VIDEO_COLOR_MATRIX_BT2020
        : GST_VIDEO_COLOR_MATRIX_BT709;
  }
  return chosen;
}

GstVideoColorimetry
tool_shape_get_colorimetry (const ToolShape *shape, const GstVideoInfo *input)
{
  if (shape->colorimetry.range)
    return shape->colorimetry;

  GstVideoColorimetry chosen = follow_colorimetry (shape, input);
  chosen.range = shape->range ? shape->range : chosen.range;
  chosen.matrix = shape->matrix ? shape->matrix : chosen.matrix;
  return chosen;
}

static int
nearest_even (double size)
{
  return 2 * (int) (CLAMP (size, MIN_SIZE, G_MAXINT16) / 2 + 0.5);
}

static gboolean
swaps_sides (GstVideoOrientationMethod method)
{
  return method == GST_VIDEO_ORIENTATION_90R || method == GST_VIDEO_ORIENTATION_90L ||
      method == GST_VIDEO_ORIENTATION_UL_LR || method == GST_VIDEO_ORIENTATION_UR_LL;
}

/* The size before the turn. */
static void
choose_size (const Shaper *self, GstVideoInfo *info)
{
  const ToolShape *shape = &self->shape;
  double aspect = (double) info->width * info->par_n / info->par_d / info->height;
  gboolean swaps = swaps_sides (shape->orientation.method);
  int width = swaps ? shape->height : shape->width, height = swaps ? shape->width : shape->height;
  int shorter = MIN (info->width, info->height);

  if (width || height || shape->square_pixels) {
    info->height = height ? height : nearest_even (width ? width / aspect : info->height);
    info->width = width ? width : nearest_even (info->height * aspect);
    info->par_n = MAX (swaps ? shape->par_d : shape->par_n, 1);
    info->par_d = MAX (swaps ? shape->par_n : shape->par_d, 1);
  } else if (shorter < MIN_SIZE) {
    int zoom = GST_ROUND_UP_2 ((MIN_SIZE + shorter - 1) / shorter);

    tool_post_note (self->filter, "Enlarged its %dx%d pixels %d times, for the encoder.",
        info->width, info->height, zoom);
    info->width *= zoom;
    info->height *= zoom;
  }
}

static GstCaps *
choose_caps (const ToolShape *shape, const GstVideoInfo *input, const GstVideoInfo *sized)
{
  GstVideoFormat usual =
      stays_hdr (shape, input) ? GST_VIDEO_FORMAT_I420_10LE : GST_VIDEO_FORMAT_I420;
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (shape->format ? shape->format : usual);
  GstVideoColorimetry colorimetry = tool_shape_get_colorimetry (shape, input);
  g_autofree char *colour = gst_video_colorimetry_to_string (&colorimetry);
  GstCaps *caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format->name,
      "colorimetry", G_TYPE_STRING, colour, "width", G_TYPE_INT, sized->width, "height", G_TYPE_INT,
      sized->height, "pixel-aspect-ratio", GST_TYPE_FRACTION, sized->par_n, sized->par_d, NULL);

  if (format->w_sub[1]) {
    /* Chroma that has to be resampled goes where players look for it. */
    gboolean keeps_siting = input->chroma_site && input->finfo->w_sub[1] == format->w_sub[1] &&
        input->finfo->h_sub[1] == format->h_sub[1];
    g_autofree char *siting = gst_video_chroma_site_to_string (shape->siting ? shape->siting
            : keeps_siting                                                   ? input->chroma_site
                           : GST_VIDEO_CHROMA_SITE_MPEG2);

    gst_caps_set_simple (caps, "chroma-site", G_TYPE_STRING, siting, NULL);
  }
  return caps;
}

static GstPadProbeReturn
adopt_first_shape (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  const Shaper *self = user_data;
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstCaps *given = NULL;
  GstVideoInfo input;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &given);
  if (!given || !gst_video_info_from_caps (&input, given))
    return GST_PAD_PROBE_OK;

  GstVideoInfo sized = input;
  choose_size (self, &sized);

  g_autoptr (GstCaps) caps = choose_caps (&self->shape, &input, &sized);
  g_object_set (self->filter, "caps", caps, NULL);
  /* Scaling by one pixel would soften all the others. */
  g_object_set (self->crop, "right", sized.width % 2, "bottom", sized.height % 2, NULL);
  if (sized.width % 2 || sized.height % 2)
    tool_post_note (
        self->crop, "Cropped its %dx%d pixels to an even size.", sized.width, sized.height);
  return GST_PAD_PROBE_REMOVE;
}

gboolean
tool_shape_append (GstElement *bin, GstElement **tail, const ToolShape *shape, GError **error)
{
  const ToolOrientation *turn = &shape->orientation;
  Shaper shaper = { *shape };

  if (!tool_append_new (bin, tail, error, "clcolorspace", NULL, NULL))
    return FALSE;

  GstElement *converter = *tail;
  gst_util_set_object_arg (G_OBJECT (converter), "method", "bicubic");
  if (!tool_append (bin, tail, shaper.filter = tool_element_new ("capsfilter", error)) ||
      !tool_append (bin, tail, shaper.crop = tool_element_new ("clcrop", error)))
    return FALSE;
  gst_pad_add_probe (converter->sinkpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      adopt_first_shape, g_memdup2 (&shaper, sizeof shaper), g_free);
  if (turn->degrees)
    return tool_append_new (bin, tail, error, "clwarp", "angle", (double) turn->degrees, NULL);
  return turn->method == GST_VIDEO_ORIENTATION_IDENTITY ||
      tool_append_new (bin, tail, error, "clflip", "video-direction", turn->method, NULL);
}
