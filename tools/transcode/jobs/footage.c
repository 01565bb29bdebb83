/* An input's video as a job's settings make it. To compare, the input is decoded a second time:
 * originals that waited for their filtered frames would fill the memory behind a filter that holds
 * or drops many. */
#include "footage.h"

#include "tools/transcode/av/colour.h"
#include "tools/transcode/av/frame.h"
#include "tools/transcode/write/picture.h"
#include "tools/transcode/write/tracks.h"
#include "tools/transcode/write/video.h"

/* Filters round times. */
#define SLACK TOOL_MSECOND

static gint64
get_time (GstSample *sample)
{
  return (gint64) gst_sample_get_buffer (sample)->pts;
}

static void
note_changes (const ToolFootage *self, GstSample *sample)
{
  const GstBuffer *buffer = gst_sample_get_buffer (sample);
  const ToolMonitor *monitor = self->input->monitor;
  GstVideoInfo info;

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED) &&
      !self->settings->traits.deinterlaces)
    tool_note (monitor, "Deinterlaced it, making a frame of each field.");
  /* WebM has its alpha beside the frames, where FFmpeg's own decoders do not look. */
  if (GST_BUFFER_FLAG_IS_SET (buffer, TOOL_BUFFER_FLAG_TRANSPARENT) ||
      g_strcmp0 (tool_av_get_tag (self->input->video->metadata, "alpha_mode"), "1") == 0)
    tool_note (monitor, "Left out its alpha channel, so nothing is transparent.");
  if (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) &&
      tool_colour_is_hdr (&info.colorimetry) != self->is_input_hdr)
    tool_note (
        monitor, "It changes between SDR and HDR midway. Converted all frames like the first.");
}

static gboolean
feed_filters (gpointer user_data, GstSample **sample, GError **error)
{
  ToolFootage *self = user_data;

  *sample = NULL;
  if (self->is_still && self->input_end > 0)
    return TRUE;
  if (!tool_reader_read (self->after.reader, sample, error))
    return FALSE;
  if (!*sample)
    return TRUE;

  const GstBuffer *buffer = gst_sample_get_buffer (*sample);
  self->input_end = (gint64) (buffer->pts + buffer->duration);
  note_changes (self, *sample);
  return TRUE;
}

static gboolean
feed_original (gpointer reader, GstSample **sample, GError **error)
{
  return tool_reader_read (reader, sample, error);
}

/* An encoder that the user names may take fewer formats than ours do. */
static GstVideoFormat
choose_format (const ToolSettings *settings, gboolean stays_hdr)
{
  GstVideoFormat usual = stays_hdr ? GST_VIDEO_FORMAT_I420_10LE : GST_VIDEO_FORMAT_I420;

  if (settings->format || !settings->encoder)
    return settings->format;

  GstVideoFormat taken = tool_encoder_choose_format (settings->encoder, usual);
  return taken == usual ? GST_VIDEO_FORMAT_UNKNOWN : taken;
}

static void
make_plan (ToolFootage *self, const ToolContainer *container)
{
  const ToolSettings *settings = self->settings;
  const ToolSource *source = tool_reader_get_source (self->after.reader);
  GstVideoInfo info;

  tool_colour_read (source->frame, &info);
  self->is_input_hdr = tool_colour_is_hdr (&info.colorimetry);

  GstVideoFormat format = choose_format (settings, self->is_input_hdr && !settings->sdr);
  self->plan = (ToolPlan){ format, settings->sdr, source->orientation, settings->filters,
    settings->traits,
    { format, settings->sdr, .width = settings->compare ? settings->width / 4 * 2 : settings->width,
        .height = settings->height },
    settings->cues, source->zero, .first_fields_only = self->is_still };
  if (self->is_still)
    tool_picture_set_shape (container, &self->plan.result);
  else if (settings->encoder)
    tool_video_set_shape (container, settings->encoder, &self->plan.result);
}

ToolFootage *
tool_footage_new (
    ToolInput *input, const ToolSettings *settings, const ToolContainer *container, GError **error)
{
  g_autoptr (ToolFootage) self = g_new0 (ToolFootage, 1);

  self->input = input;
  self->settings = settings;
  self->is_still = !container->muxer;
  self->reading = (ToolReading){ settings->start, settings->end, .keeps_times = self->is_still,
    .is_alone = !tool_tracks_exist (input), .flags_pulldown = settings->traits.undoes_pulldown,
    .captions = &self->captions };
  if (!(self->after.reader = tool_reader_new (input, &self->reading, error)))
    return NULL;
  make_plan (self, container);
  self->after.chain = tool_chain_new (&self->plan, feed_filters, self, input->monitor, error);
  return self->after.chain ? g_steal_pointer (&self) : NULL;
}

/* The original gets the height, format and colours of the filtered frames. */
static gboolean
open_original (ToolFootage *self, const GstVideoInfo *after, GError **error)
{
  int width = self->settings->width;
  ToolReading reading = self->reading;
  const ToolPlan plan = { self->plan.format, self->plan.sdr, self->plan.orientation, NULL,
    { .deinterlaces = self->plan.traits.deinterlaces, .speed = 1 },
    { GST_VIDEO_INFO_FORMAT (after), .colorimetry = after->colorimetry,
        .siting = after->chroma_site, .width = width ? width - after->width : after->width,
        .height = after->height, .par_n = after->par_n, .par_d = after->par_d } };

  reading.captions = NULL;
  reading.flags_pulldown = FALSE;
  return (self->before.reader = tool_reader_new (self->input, &reading, error)) &&
      (self->before.chain = tool_chain_new (
           &plan, feed_original, self->before.reader, self->input->monitor, error)) &&
      tool_chain_pull (self->before.chain, &self->before.ahead, error);
}

/* Makes `shown` the latest original that is not after the output's @time. */
static gboolean
find_original (ToolFootage *self, gint64 time, GError **error)
{
  double latest = (double) (time + SLACK) * self->settings->traits.speed;

  while (self->before.ahead && (!self->shown || (double) get_time (self->before.ahead) <= latest)) {
    g_clear_pointer (&self->shown, gst_sample_unref);
    self->shown = g_steal_pointer (&self->before.ahead);
    if (!tool_chain_pull (self->before.chain, &self->before.ahead, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy_side (GstSample *sample, gboolean is_right, GstVideoFrame *whole)
{
  GstVideoFrame half;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&half, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return FALSE;
  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES (&half); p++) {
    gsize step = GST_VIDEO_FRAME_COMP_PSTRIDE (&half, p),
          width = GST_VIDEO_FRAME_COMP_WIDTH (&half, p);
    const guint8 *from = GST_VIDEO_FRAME_PLANE_DATA (&half, p);
    guint8 *to = GST_VIDEO_FRAME_PLANE_DATA (whole, p);

    to += is_right ? (GST_VIDEO_FRAME_COMP_WIDTH (whole, p) - width) * step : 0;
    for (int row = 0; row < GST_VIDEO_FRAME_COMP_HEIGHT (&half, p); row++) {
      memcpy (to, from, width * step);
      from += GST_VIDEO_FRAME_PLANE_STRIDE (&half, p);
      to += GST_VIDEO_FRAME_PLANE_STRIDE (whole, p);
    }
  }
  gst_video_frame_unmap (&half);
  return TRUE;
}

static GstSample *
join (GstSample *left, GstSample *right, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (gst_sample_get_caps (right));
  GstVideoInfo sides[2], info;
  GstVideoFrame whole;

  gst_video_info_from_caps (&sides[0], gst_sample_get_caps (left));
  gst_video_info_from_caps (&sides[1], caps);
  gst_caps_set_simple (caps, "width", G_TYPE_INT, sides[0].width + sides[1].width, NULL);
  gst_video_info_from_caps (&info, caps);

  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, info.size, NULL);
  gst_buffer_copy_into (buffer, gst_sample_get_buffer (right),
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_video_frame_map (&whole, &info, buffer, GST_MAP_WRITE);
  gboolean ok = copy_side (left, FALSE, &whole) && copy_side (right, TRUE, &whole);
  gst_video_frame_unmap (&whole);
  if (ok)
    return gst_sample_new (buffer, caps, NULL, NULL);
  tool_fail (error, "A frame to compare cannot be read. GST_DEBUG=2 shows why.");
  return NULL;
}

gboolean
tool_footage_read (ToolFootage *self, GstSample **sample, GError **error)
{
  g_autoptr (GstSample) after = NULL;
  GstVideoInfo info;

  *sample = NULL;
  if (!tool_chain_pull (self->after.chain, &after, error))
    return FALSE;
  if (!after)
    return self->has_frames || tool_fail (error, "The filters gave no frames.");
  self->has_frames = TRUE;
  if (!self->settings->compare) {
    *sample = g_steal_pointer (&after);
    return TRUE;
  }
  gst_video_info_from_caps (&info, gst_sample_get_caps (after));
  return (self->before.chain || open_original (self, &info, error)) &&
      find_original (self, get_time (after), error) && (*sample = join (self->shown, after, error));
}

static void
clear_side (ToolSide *side)
{
  g_clear_pointer (&side->ahead, gst_sample_unref);
  g_clear_pointer (&side->chain, tool_chain_free);
  g_clear_pointer (&side->reader, tool_reader_free);
}

void
tool_footage_free (ToolFootage *self)
{
  g_clear_pointer (&self->shown, gst_sample_unref);
  clear_side (&self->before);
  clear_side (&self->after);
  g_queue_clear_full (&self->captions, (GDestroyNotify) gst_buffer_unref);
  g_free (self);
}
