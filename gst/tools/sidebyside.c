/* The element "sidebyside": joins two versions of one video into one of twice the width. */
#include "sidebyside.h"

#include <gst/base/gstaggregator.h>
#include <gst/video/video.h>
#include <string.h>

#define N_SIDES 2
#define STILL_DURATION GST_SECOND

G_DECLARE_FINAL_TYPE (ToolSideBySide, tool_side_by_side, TOOL, SIDE_BY_SIDE, GstAggregator)

struct _ToolSideBySide {
  GstAggregator parent;
  GstAggregatorPad *pads[N_SIDES];
  GstVideoInfo half, whole;
  GstClockTime next_time; /* for a frame that has no time of its own */
};

G_DEFINE_TYPE (ToolSideBySide, tool_side_by_side, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (sidebyside, "sidebyside", GST_RANK_NONE, tool_side_by_side_get_type ())

static const char *const side_names[N_SIDES] = { "left", "right" };

/* The first frame settles the output's caps for good: a muxer takes no others. */
static gboolean
announce_caps (ToolSideBySide *self)
{
  g_autoptr (GstCaps) input = gst_pad_get_current_caps (GST_PAD (self->pads[0]));

  if (!input || !gst_video_info_from_caps (&self->half, input))
    return FALSE;

  g_autoptr (GstCaps) output = gst_caps_copy (input);
  gst_caps_set_simple (output, "width", G_TYPE_INT, N_SIDES * self->half.width, NULL);
  gst_aggregator_set_src_caps (GST_AGGREGATOR (self), output);
  return gst_video_info_from_caps (&self->whole, output);
}

static gboolean
copy_side (ToolSideBySide *self, int side, GstBuffer *input, GstVideoFrame *whole)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_PAD (self->pads[side]));
  GstVideoInfo info;
  GstVideoFrame half;

  if (!gst_video_info_from_caps (&info, caps) || info.width != self->half.width ||
      info.height != self->half.height || !gst_video_frame_map (&half, &info, input, GST_MAP_READ))
    return FALSE;

  for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS (&half); c++) {
    gsize width = GST_VIDEO_FRAME_COMP_WIDTH (&half, c);
    const guint8 *from = GST_VIDEO_FRAME_COMP_DATA (&half, c);
    guint8 *to = GST_VIDEO_FRAME_COMP_DATA (whole, c) + side * width;

    for (int row = 0; row < GST_VIDEO_FRAME_COMP_HEIGHT (&half, c); row++) {
      memcpy (to, from, width);
      from += GST_VIDEO_FRAME_COMP_STRIDE (&half, c);
      to += GST_VIDEO_FRAME_COMP_STRIDE (whole, c);
    }
  }
  gst_video_frame_unmap (&half);
  return TRUE;
}

static void
set_times (ToolSideBySide *self, GstBuffer *input, GstBuffer *output)
{
  GstClockTime time =
      gst_segment_to_running_time (&self->pads[0]->segment, GST_FORMAT_TIME, input->pts);

  output->pts = GST_CLOCK_TIME_IS_VALID (time) ? time : self->next_time;
  if (GST_BUFFER_DURATION_IS_VALID (input))
    output->duration = input->duration;
  else if (self->half.fps_n > 0)
    output->duration = gst_util_uint64_scale_int (GST_SECOND, self->half.fps_d, self->half.fps_n);
  else
    output->duration = STILL_DURATION;
  self->next_time = output->pts + output->duration;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  ToolSideBySide *self = TOOL_SIDE_BY_SIDE (aggregator);
  g_autoptr (GstBuffer) left = gst_aggregator_pad_pop_buffer (self->pads[0]);
  g_autoptr (GstBuffer) right = gst_aggregator_pad_pop_buffer (self->pads[1]);

  if (!left || !right)
    return GST_FLOW_EOS;
  if (gst_buffer_get_size (left) == 0)
    return GST_FLOW_OK; /* the base class's stand-in for a gap event */
  if (self->whole.size == 0 && !announce_caps (self))
    return GST_FLOW_NOT_NEGOTIATED;

  g_autoptr (GstBuffer) output = gst_buffer_new_allocate (NULL, self->whole.size, NULL);
  GstVideoFrame whole;
  gboolean copied = gst_video_frame_map (&whole, &self->whole, output, GST_MAP_WRITE);
  if (copied) {
    copied = copy_side (self, 0, left, &whole) && copy_side (self, 1, right, &whole);
    gst_video_frame_unmap (&whole);
  }
  if (!copied) {
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("A frame is unreadable, or not %dx%d like the first.", self->half.width,
            self->half.height),
        (NULL));
    return GST_FLOW_ERROR;
  }
  set_times (self, left, output);
  return gst_aggregator_finish_buffer (aggregator, g_steal_pointer (&output));
}

static gboolean
propose_allocation (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *decided, GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static void
tool_side_by_side_class_init (ToolSideBySideClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_from_string (GST_VIDEO_CAPS_MAKE ("I420"));

  gst_element_class_set_static_metadata (element_class, "Side by side", "Filter/Editor/Video",
      "Joins two versions of one video", PACKAGE);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps, GST_TYPE_AGGREGATOR_PAD));
  for (int side = 0; side < N_SIDES; side++)
    gst_element_class_add_pad_template (element_class,
        gst_pad_template_new_with_gtype (
            side_names[side], GST_PAD_SINK, GST_PAD_ALWAYS, caps, GST_TYPE_AGGREGATOR_PAD));

  aggregator_class->aggregate = aggregate;
  aggregator_class->propose_allocation = propose_allocation;
  aggregator_class->negotiate = NULL;
}

static void
tool_side_by_side_init (ToolSideBySide *self)
{
  for (int side = 0; side < N_SIDES; side++) {
    GstPad *pad = gst_pad_new_from_template (
        gst_element_get_pad_template (GST_ELEMENT (self), side_names[side]), side_names[side]);

    self->pads[side] = GST_AGGREGATOR_PAD (pad);
    gst_element_add_pad (GST_ELEMENT (self), pad);
  }
}
