/* Converts video to one format, size and orientation. */
#include "picture.h"

#include "tools/transcode/input/pipeline.h"

/* One macroblock. Given less, x264enc writes nothing and reports no error. */
#define MIN_SIZE 16

/* Conversion comes first, as the stock elements take few formats. Deinterlacing precedes the
 * orientation, which would make columns of the fields' lines; the methods that look at other frames
 * repeat timestamps at both ends of a stream. */
#define CONVERT "clcolorspace method=bicubic ! capsfilter name=shape"
#define DEINTERLACE " ! deinterlace method=linear fields=top"
#define CROP_AND_TURN " ! videocrop name=even ! videoflip video-direction=%d"

static int
nearest_even (double size)
{
  return 2 * (int) (CLAMP (size, MIN_SIZE, G_MAXINT16 * 2) / 2 + 0.5);
}

static void
choose_size (const ToolPicture *picture, GstVideoInfo *info)
{
  double aspect = (double) info->width * info->par_n / info->par_d / info->height;

  if (picture->width || picture->height || picture->square_pixels) {
    int height = picture->height
        ? picture->height
        : nearest_even (picture->width ? picture->width / aspect : info->height);

    info->width = picture->width ? picture->width : nearest_even (height * aspect);
    info->height = height;
    info->par_n = info->par_d = 1;
    return;
  }

  int shorter = MIN (info->width, info->height);
  int zoom = (MIN_SIZE + shorter - 1) / shorter;
  info->width *= zoom;
  info->height *= zoom;
}

static GstPadProbeReturn
adopt_first_shape (GstPad *pad, GstPadProbeInfo *probe, gpointer bin)
{
  const ToolPicture *picture = g_object_get_data (bin, "picture");
  const GstCaps *input = tool_probed_caps (probe);
  GstVideoInfo info;

  if (!input || !gst_video_info_from_caps (&info, input))
    return GST_PAD_PROBE_OK;
  choose_size (picture, &info);

  g_autofree char *colorimetry = gst_video_colorimetry_to_string (&picture->colorimetry);
  g_autoptr (GstCaps) shape = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      gst_video_format_to_string (picture->format), "colorimetry", G_TYPE_STRING, colorimetry,
      "width", G_TYPE_INT, info.width, "height", G_TYPE_INT, info.height, "pixel-aspect-ratio",
      GST_TYPE_FRACTION, info.par_n, info.par_d, NULL);
  tool_bin_set (bin, "shape", "caps", shape, NULL);
  /* Scaling by one pixel would soften all the others. */
  tool_bin_set (bin, "even", "right", info.width % 2, "bottom", info.height % 2, NULL);
  return GST_PAD_PROBE_REMOVE;
}

GstElement *
tool_picture_new (const ToolPicture *picture, GError **error)
{
  GstElement *bin = tool_bin_new (error, CONVERT "%s" CROP_AND_TURN,
      picture->deinterlace ? DEINTERLACE : "", picture->orientation);

  if (!bin)
    return NULL;
  g_object_set_data_full (G_OBJECT (bin), "picture", g_memdup2 (picture, sizeof *picture), g_free);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, adopt_first_shape, bin);
  return bin;
}
