/* Gives some of an input's video as GStreamer's samples, in a format that the filters take. */
#include "reader.h"

#include "decoder.h"
#include "tools/transcode/av/colour.h"
#include "tools/transcode/av/frame.h"
#include "tools/transcode/av/pixels.h"

#include <math.h>

/* Times that people read off a player, and Matroska's own, are rounded to a millisecond. */
#define ROUNDING (TOOL_MSECOND * 3 / 4)
/* A frame that is still shown this long after the start is kept, though it began before. */
#define LONG_HOLD (TOOL_SECOND / 4)
/* Up to this far ahead, decoding on is quicker than seeking. */
#define NEAR TOOL_SECOND
#define STILL_DURATION TOOL_SECOND
#define SAME_SHAPE 0.001

struct ToolReader {
  ToolInput *input;
  ToolReading reading;
  ToolSource source;
  ToolDecoder *decoder;
  ToolConverter *converter;
  GQueue ahead;    /* frames that were read to find the start */
  gint64 position; /* of the latest decoded frame */
  gboolean has_ended, has_woven, has_progressive, has_soft_pulldown;
  GstCaps *hdr; /* the first frame's metadata: later ones may not repeat it */
};

static double
get_aspect (const AVFrame *frame)
{
  return frame->sample_aspect_ratio.num > 0 ? av_q2d (frame->sample_aspect_ratio) : 1;
}

static gboolean
inspect (ToolReader *self, const AVFrame *frame, GError **error)
{
  const ToolInput *input = self->input;
  ToolOrientation orientation;
  gboolean has_orientation = tool_facts_get_orientation (frame, input->video, &orientation);

  if (!self->source.frame) {
    self->source.frame = av_frame_clone (frame);
    self->source.orientation = orientation;
    self->hdr = gst_caps_new_empty_simple ("video/x-raw");
    tool_colour_read_hdr (frame, input->video, self->hdr);
  } else if (has_orientation && orientation.method != self->source.orientation.method) {
    tool_note (input->monitor, "Its orientation changes midway. Turned all frames like the first.");
  }
  if (frame->width != self->source.frame->width || frame->height != self->source.frame->height)
    tool_note (input->monitor, "Its size changes midway. Scaled all frames to fit the first.");
  else if (fabs (get_aspect (frame) / get_aspect (self->source.frame) - 1) > SAME_SHAPE)
    tool_note (input->monitor, "Its shape changes midway. Scaled all frames to fit the first.");
  self->position = frame->pts;
  return tool_facts_check (frame, input->video, input->monitor, error);
}

/* Sets *@frame to NULL at the end of the video. */
static gboolean
read_frame (ToolReader *self, AVFrame **frame, GError **error)
{
  g_autoptr (AVFrame) decoded = NULL;

  if ((*frame = g_queue_pop_head (&self->ahead)) || self->has_ended)
    return TRUE;
  if (!tool_decoder_read (self->decoder, &decoded, error))
    return FALSE;
  if ((self->has_ended = !decoded))
    return TRUE;
  if (!inspect (self, decoded, error) ||
      !tool_pixels_convert (
          &self->converter, &decoded, tool_pixels_find_shared (decoded->format), error))
    return FALSE;
  *frame = g_steal_pointer (&decoded);
  return TRUE;
}

/* Where a player stops showing @frame, if @next follows it, or NULL. */
static gint64
get_shown_end (const ToolReader *self, const AVFrame *frame, const AVFrame *next)
{
  gint64 end = frame->pts + TOOL_FRAME_DURATION (frame);
  gint64 stated = self->input->is_damaged ? 0 : self->input->video_end;

  if (next)
    return next->pts;
  return stated > end + TOOL_FRAME_DURATION (frame) ? stated : end;
}

/* Leaves the first frame to give at the head of `ahead`, if there is one. */
static gboolean
skip_to (ToolReader *self, gint64 start, GError **error)
{
  g_autoptr (AVFrame) before = NULL;
  AVFrame *frame;

  while (TRUE) {
    if (!read_frame (self, &frame, error))
      return FALSE;
    if (!frame || start == 0 || frame->pts >= start - ROUNDING)
      break;
    av_frame_free (&before);
    before = frame;
  }
  if (frame)
    g_queue_push_head (&self->ahead, frame);
  if (!before)
    return TRUE;

  gint64 end = get_shown_end (self, before, frame);
  if (end > start + (frame ? LONG_HOLD : ROUNDING)) {
    before->pts = start;
    TOOL_FRAME_DURATION (before) = end - start;
    g_queue_push_head (&self->ahead, g_steal_pointer (&before));
  }
  return TRUE;
}

static void
forget_frames (ToolReader *self)
{
  g_queue_clear_full (&self->ahead, (GDestroyNotify) tool_free_AVFrame);
  self->has_ended = FALSE;
}

gboolean
tool_reader_seek (ToolReader *self, gint64 start, GError **error)
{
  if (start < self->reading.start || start > self->position + NEAR) {
    forget_frames (self);
    if (!tool_decoder_seek (self->decoder, start + ROUNDING, error))
      return FALSE;
  }
  self->reading.start = start;
  return skip_to (self, start, error);
}

/* One frame of a picture format would last only a twenty-fifth of a second. */
static gboolean
lengthen_still (ToolReader *self, GError **error)
{
  const char *format = self->input->demuxer->format->iformat->name;
  AVFrame *second;

  if (!g_str_equal (format, "image2") && !g_str_has_suffix (format, "_pipe"))
    return TRUE;

  AVFrame *first = g_queue_pop_head (&self->ahead);
  gboolean ok = read_frame (self, &second, error);
  if (ok && second)
    g_queue_push_head (&self->ahead, second);
  else if (first->pts == 0)
    TOOL_FRAME_DURATION (first) = STILL_DURATION;
  g_queue_push_head (&self->ahead, first);
  return ok;
}

static gboolean
start (ToolReader *self, GError **error)
{
  const ToolReading *reading = &self->reading;

  if (!tool_reader_seek (self, reading->start, error))
    return FALSE;

  const AVFrame *first = g_queue_peek_head (&self->ahead);
  if (!self->source.frame)
    return tool_fail (error, "Its video has no frame that can be decoded.");
  if (!first || first->pts >= reading->end - ROUNDING)
    return tool_fail (error, "It has no frame between --start and --end. One is at %.3f s.",
        tool_seconds (first ? first->pts : self->position));

  gboolean starts_with_frame = reading->is_alone || first->pts < reading->start ||
      (reading->start > 0 && first->pts <= reading->start + LONG_HOLD);
  self->source.zero = reading->keeps_times ? MIN (first->pts, 0)
      : starts_with_frame                  ? first->pts
                                           : reading->start;
  return lengthen_still (self, error);
}

ToolReader *
tool_reader_new (ToolInput *input, const ToolReading *reading, GError **error)
{
  g_autoptr (ToolReader) self = g_new0 (ToolReader, 1);

  self->input = input;
  self->reading = *reading;
  self->decoder = tool_decoder_new (input, reading->key_frames_only, error);
  return self->decoder && start (self, error) ? g_steal_pointer (&self) : NULL;
}

const ToolSource *
tool_reader_get_source (const ToolReader *self)
{
  return &self->source;
}

static gboolean
repeats_field (const AVFrame *frame)
{
  return frame && frame->repeat_pict == 1;
}

/* Containers give frames with two fields and with three one duration, so it is counted here. */
static void
flag_pulldown (GstBuffer *buffer, const AVFrame *frame, const GstVideoInfo *info)
{
  buffer->duration =
      av_rescale ((2 + repeats_field (frame)) * TOOL_SECOND / 2, info->fps_d, info->fps_n);
  if (repeats_field (frame))
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_RFF);
  if (tool_av_is_top_first (frame))
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

static void
describe (ToolReader *self, const AVFrame *frame, GstVideoInfo *info)
{
  AVRational rate = self->has_soft_pulldown ? tool_decoder_get_coded_rate (self->decoder)
                                            : tool_decoder_get_rate (self->decoder);
  AVRational aspect = frame->sample_aspect_ratio;
  ToolFields fields = tool_av_get_fields (frame);

  gst_video_info_set_format (info, tool_pixels_to_gst (frame->format), frame->width, frame->height);
  tool_colour_read (frame, info);
  if (!GST_VIDEO_INFO_IS_YUV (info))
    info->chroma_site = GST_VIDEO_CHROMA_SITE_UNKNOWN;
  if (aspect.num > 0 && aspect.den > 0)
    av_reduce (&info->par_n, &info->par_d, aspect.num, aspect.den, G_MAXUINT16);
  info->par_n = MAX (info->par_n, 1);
  info->fps_n = rate.num;
  info->fps_d = rate.den;

  self->has_woven |= fields != TOOL_PROGRESSIVE;
  self->has_progressive |= fields == TOOL_PROGRESSIVE;
  if ((self->has_woven && self->has_progressive) || self->has_soft_pulldown) {
    info->interlace_mode = GST_VIDEO_INTERLACE_MODE_MIXED;
  } else if (self->has_woven) {
    info->interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    GST_VIDEO_INFO_FIELD_ORDER (info) = fields == TOOL_TOP_FIRST
        ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
        : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  }
}

static void
keep_captions (const AVFrame *frame, GQueue *captions)
{
  const AVFrameSideData *found = av_frame_get_side_data (frame, AV_FRAME_DATA_A53_CC);

  if (captions && found && found->size > 0) {
    GstBuffer *caption = gst_buffer_new_memdup (found->data, found->size);

    caption->pts = frame->pts;
    g_queue_push_tail (captions, caption);
  }
}

/* The next frame ends any other, but nothing would end the last one that is given. */
static gboolean
hold_if_last (ToolReader *self, AVFrame *frame, GError **error)
{
  gint64 end = self->reading.end;
  AVFrame *next;

  if (!read_frame (self, &next, error))
    return FALSE;
  if (next)
    g_queue_push_head (&self->ahead, next);

  gint64 held = MIN (get_shown_end (self, frame, next), end) - frame->pts;
  if (!next || next->pts >= end - ROUNDING)
    TOOL_FRAME_DURATION (frame) = MAX (TOOL_FRAME_DURATION (frame), held);
  return TRUE;
}

gboolean
tool_reader_read (ToolReader *self, GstSample **sample, GError **error)
{
  g_autoptr (AVFrame) frame = NULL;
  gint64 end = self->reading.end;
  GstVideoInfo info;

  *sample = NULL;
  if (!read_frame (self, &frame, error))
    return FALSE;
  if (!frame || frame->pts >= end - ROUNDING)
    return TRUE;
  if (!self->reading.keeps_times && !hold_if_last (self, frame, error))
    return FALSE;
  if (frame->pts + TOOL_FRAME_DURATION (frame) > end + LONG_HOLD)
    TOOL_FRAME_DURATION (frame) = end - frame->pts;
  frame->pts = MAX (frame->pts - self->source.zero, 0);
  keep_captions (frame, self->reading.captions);
  /* Every other frame repeats a field, so the first one may not tell. */
  self->has_soft_pulldown |= self->reading.flags_pulldown &&
      (repeats_field (frame) || repeats_field (g_queue_peek_head (&self->ahead)));
  describe (self, frame, &info);

  g_autoptr (GstBuffer) buffer = tool_frame_to_buffer (frame, &info);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  if (!buffer)
    return tool_fail (error, "There is no memory for a frame of %dx%d.", info.width, info.height);
  if (self->has_soft_pulldown)
    flag_pulldown (buffer, frame, &info);

  const GstStructure *hdr = gst_caps_get_structure (self->hdr, 0);
  for (int i = 0; i < gst_structure_n_fields (hdr); i++) {
    const char *name = gst_structure_nth_field_name (hdr, i);

    gst_caps_set_value (caps, name, gst_structure_get_value (hdr, name));
  }
  *sample = gst_sample_new (buffer, caps, NULL, NULL);
  return TRUE;
}

void
tool_reader_free (ToolReader *self)
{
  forget_frames (self);
  g_clear_pointer (&self->decoder, tool_decoder_free);
  g_clear_pointer (&self->converter, tool_converter_free);
  av_frame_free (&self->source.frame);
  gst_clear_caps (&self->hdr);
  g_free (self);
}
