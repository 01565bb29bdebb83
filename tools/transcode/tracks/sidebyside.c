/* An element that puts each frame beside the one that it was made from. The originals wait in a
 * list and not behind a tee, which would deadlock on filters that hold, drop or add frames. */
#include "sidebyside.h"

#include <gst/video/gstvideofilter.h>

#define MAX_WAITING 256

G_DECLARE_FINAL_TYPE (ToolSideBySide, tool_side_by_side, TOOL, SIDE_BY_SIDE, GstVideoFilter)

struct _ToolSideBySide {
  GstVideoFilter parent;
  GstPad *original;
  GQueue waiting; /* of GstBuffer, oldest first; under the object lock */
};

G_DEFINE_TYPE (ToolSideBySide, tool_side_by_side, GST_TYPE_VIDEO_FILTER)

static GstPadProbeReturn
keep_original (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolSideBySide *self = user_data;

  GST_OBJECT_LOCK (self);
  gboolean is_full = self->waiting.length >= MAX_WAITING;
  if (!is_full)
    g_queue_push_tail (&self->waiting, gst_buffer_ref (GST_PAD_PROBE_INFO_BUFFER (probe)));
  GST_OBJECT_UNLOCK (self);
  if (is_full)
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("The filters gave nothing for %d frames, too many to compare.", MAX_WAITING), (NULL));
  return GST_PAD_PROBE_OK;
}

/* The latest original that is not after @time. */
static GstBuffer *
find_original (ToolSideBySide *self, GstClockTime time)
{
  GST_OBJECT_LOCK (self);
  while (self->waiting.length > 1 && GST_BUFFER_PTS (g_queue_peek_nth (&self->waiting, 1)) <= time)
    gst_buffer_unref (g_queue_pop_head (&self->waiting));
  GstBuffer *original = self->waiting.head ? gst_buffer_ref (self->waiting.head->data) : NULL;
  GST_OBJECT_UNLOCK (self);
  return original;
}

static void
copy_side (const GstVideoFrame *half, int side, GstVideoFrame *whole)
{
  for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS (half); c++) {
    gsize bytes = GST_VIDEO_FRAME_COMP_WIDTH (half, c) * GST_VIDEO_FRAME_COMP_PSTRIDE (half, c);
    const guint8 *from = GST_VIDEO_FRAME_COMP_DATA (half, c);
    guint8 *to = GST_VIDEO_FRAME_COMP_DATA (whole, c) + side * bytes;

    for (int row = 0; row < GST_VIDEO_FRAME_COMP_HEIGHT (half, c); row++) {
      memcpy (to, from, bytes);
      from += GST_VIDEO_FRAME_COMP_STRIDE (half, c);
      to += GST_VIDEO_FRAME_COMP_STRIDE (whole, c);
    }
  }
}

static GstFlowReturn
transform_frame (GstVideoFilter *filter, GstVideoFrame *right, GstVideoFrame *whole)
{
  g_autoptr (GstBuffer) original = find_original (TOOL_SIDE_BY_SIDE (filter), right->buffer->pts);
  GstVideoFrame left;

  if (!original || !gst_video_frame_map (&left, &filter->in_info, original, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (filter, STREAM, FAILED, ("An unfiltered frame cannot be read."), (NULL));
    return GST_FLOW_ERROR;
  }
  copy_side (&left, 0, whole);
  copy_side (right, 1, whole);
  gst_video_frame_unmap (&left);
  return GST_FLOW_OK;
}

/* Both pads have the original's shape, but for the width. Until that is known, anything goes. */
static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) original = gst_pad_get_current_caps (TOOL_SIDE_BY_SIDE (base)->original);
  g_autoptr (GstCaps) other =
      original ? gst_caps_copy (original) : gst_caps_new_empty_simple ("video/x-raw");
  GstStructure *fields = gst_caps_get_structure (other, 0);
  int width;

  gst_structure_remove_field (fields, "framerate");
  if (direction == GST_PAD_SINK && gst_structure_get_int (fields, "width", &width))
    gst_structure_set (fields, "width", G_TYPE_INT, 2 * width, NULL);
  if (gst_caps_is_fixed (caps)) {
    const GValue *rate = gst_structure_get_value (gst_caps_get_structure (caps, 0), "framerate");

    if (rate)
      gst_structure_set_value (fields, "framerate", rate);
  }
  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static gboolean
stop (GstBaseTransform *base)
{
  ToolSideBySide *self = TOOL_SIDE_BY_SIDE (base);
  GQueue waiting;

  GST_OBJECT_LOCK (self);
  waiting = self->waiting;
  g_queue_init (&self->waiting);
  GST_OBJECT_UNLOCK (self);
  g_queue_clear_full (&waiting, (GDestroyNotify) gst_buffer_unref);
  return TRUE;
}

static void
finalize (GObject *object)
{
  stop (GST_BASE_TRANSFORM (object));
  gst_object_unref (TOOL_SIDE_BY_SIDE (object)->original);
  G_OBJECT_CLASS (tool_side_by_side_parent_class)->finalize (object);
}

static void
tool_side_by_side_class_init (ToolSideBySideClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("video/x-raw");

  gst_element_class_set_static_metadata (element_class, "Side by side", "Filter/Editor/Video",
      "Joins two versions of one video", PACKAGE);
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps = transform_caps;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = stop;
  GST_VIDEO_FILTER_CLASS (klass)->transform_frame = transform_frame;
}

static void
tool_side_by_side_init (ToolSideBySide *self)
{
}

GstElement *
tool_side_by_side_new (GstPad *original)
{
  ToolSideBySide *self = g_object_new (tool_side_by_side_get_type (), NULL);

  self->original = gst_object_ref (original);
  gst_pad_add_probe (original, GST_PAD_PROBE_TYPE_BUFFER, keep_original, self, NULL);
  return GST_ELEMENT (self);
}
