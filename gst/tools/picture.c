/* Turns any decoded video into pictures that every player shows. */
#include "picture.h"

#include "pipeline.h"

#include <gst/video/video.h>

/* One macroblock. Given less, x264enc writes nothing and reports no error. */
#define MIN_SIZE 16

/* Conversion comes first, as the stock elements take few formats. Deinterlacing precedes the turn,
 * which would make columns of the fields' lines; the methods that look at other frames repeat
 * timestamps at both ends of a stream. */
static const char description[] = "clcolorspace method=bicubic ! capsfilter name=shape"
                                  " ! deinterlace method=linear fields=top"
                                  " ! videocrop name=even ! videoflip video-direction=auto";

static GstPadProbeReturn
adopt_first_shape (GstPad *pad, GstPadProbeInfo *probe, gpointer bin)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstCaps *input = NULL;
  GstVideoInfo info;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &input);
  if (!input || !gst_video_info_from_caps (&info, input))
    return GST_PAD_PROBE_OK;

  int shorter = MIN (info.width, info.height);
  int zoom = (MIN_SIZE + shorter - 1) / shorter;
  int width = zoom * info.width, height = zoom * info.height;
  g_autoptr (GstCaps) shape =
      gst_caps_from_string ("video/x-raw, format=I420, colorimetry=bt709, chroma-site=mpeg2");
  gst_caps_set_simple (shape, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height,
      "pixel-aspect-ratio", GST_TYPE_FRACTION, info.par_n, info.par_d, NULL);
  tool_bin_set (bin, "shape", "caps", shape, NULL);
  /* Scaling by one pixel would soften all the others. */
  tool_bin_set (bin, "even", "right", width % 2, "bottom", height % 2, NULL);
  return GST_PAD_PROBE_REMOVE;
}

GstElement *
tool_picture_new (GError **error)
{
  GstElement *bin = tool_bin_new (description, error);

  if (bin)
    tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, adopt_first_shape, bin);
  return bin;
}
