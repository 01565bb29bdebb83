/* Writes a job's footage, with the input's other tracks and tags, as a video file. */
#include "movie.h"

#include "tools/transcode/av/colour.h"
#include "tools/transcode/av/pixels.h"
#include "tools/transcode/write/tags.h"
#include "tools/transcode/write/tracks.h"
#include "tools/transcode/write/video.h"

/* Filters that change the rate may add or drop a frame at the end. */
#define LENGTH_TOLERANCE (TOOL_SECOND / 2)

typedef struct {
  ToolSpan span;
  ToolMuxer *muxer;
  ToolVideo *video;
  ToolTracks *tracks;
} Movie;

static void
movie_clear (Movie *self)
{
  g_clear_pointer (&self->tracks, tool_tracks_free);
  g_clear_pointer (&self->video, tool_video_free);
  g_clear_pointer (&self->muxer, tool_muxer_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Movie, movie_clear)

static void
note_picture_losses (const ToolFootage *footage, const GstVideoInfo *info)
{
  const ToolInput *input = footage->input;
  const AVFrame *original = tool_reader_get_source (footage->after.reader)->frame;
  const AVPixFmtDescriptor *was = av_pix_fmt_desc_get (original->format);
  const GstVideoFormatInfo *now = info->finfo;
  gboolean is_mapped = footage->is_input_hdr && !tool_colour_is_hdr (&info->colorimetry);
  gboolean has_colour = was->nb_components >= 3 || was->flags & AV_PIX_FMT_FLAG_PAL;

  if (is_mapped && !footage->settings->sdr && !footage->settings->traits.maps_tones)
    tool_note (input->monitor, "Mapped HDR to SDR, since 8 bits cannot hold it.");
  if (!footage->settings->format &&
      ((!is_mapped && was->comp[0].depth > (int) now->depth[0]) ||
          (has_colour && was->log2_chroma_w + was->log2_chroma_h < now->w_sub[1] + now->h_sub[1])))
    tool_note (input->monitor, "Reduced its pixels from %s to %s. --format can keep more.",
        was->name, now->name);
  if (tool_av_get_side_data (input->video, AV_PKT_DATA_ICC_PROFILE, NULL))
    tool_note (input->monitor, "Left out its ICC colour profile.");
}

static void
note_colour_changes (const ToolFootage *footage, const GstVideoInfo *now)
{
  const AVFrame *original = tool_reader_get_source (footage->after.reader)->frame;
  const ToolShape *shape = &footage->plan.result;
  GstVideoInfo was;

  if (!tool_pixels_are_yuv (original->format))
    return;
  tool_colour_read (original, &was);

  const char *changed[] = { shape->range && shape->range != was.colorimetry.range ? "range" : NULL,
    shape->matrix && shape->matrix != was.colorimetry.matrix ? "matrix" : NULL,
    shape->siting && shape->siting != was.chroma_site && now->finfo->w_sub[1] ? "chroma siting"
                                                                              : NULL };
  for (gsize i = 0; i < G_N_ELEMENTS (changed); i++) {
    if (changed[i])
      tool_note (footage->input->monitor, "Converted its %s to the one that players assume of %s.",
          changed[i], tool_codec_get_name (footage->settings->encoder));
  }
}

static gboolean
start (Movie *self, const ToolJob *job, ToolFootage *footage, GstSample *first, ToolResult *result,
    GError **error)
{
  const ToolSettings *settings = job->settings;
  const ToolContainer *container = job->container;
  const char *usual = tool_colour_is_hdr (&result->video.colorimetry) ? container->hdr_encoder
                                                                      : container->sdr_encoder;
  const ToolEncoding encoding = { settings->encoder ? settings->encoder
                                                    : tool_encoder_find (usual, error),
    settings->quality, tool_reader_get_source (footage->after.reader)->frame, &footage->captions,
    settings->traits.speed };

  if (!encoding.encoder ||
      !tool_formats_check (
          container, encoding.encoder, GST_VIDEO_INFO_FORMAT (&result->video), error))
    return FALSE;
  result->encoder = encoding.encoder;
  note_picture_losses (footage, &result->video);
  note_colour_changes (footage, &result->video);
  if (!(self->video =
              tool_video_new (self->muxer, &encoding, first, footage->input->monitor, error)) ||
      !(self->tracks = tool_tracks_new (footage->input, self->muxer, &self->span, error)))
    return FALSE;
  tool_tags_copy_file (self->muxer, footage->input, &self->span);
  return tool_muxer_start (self->muxer, error);
}

/* The other tracks follow the video's packets, so that the muxer has little to hold back. */
static gboolean
write_frame (Movie *self, GstSample *sample, ToolResult *result, GError **error)
{
  const GstBuffer *buffer = gst_sample_get_buffer (sample);

  if (!tool_video_write (self->video, sample, error))
    return FALSE;
  result->frames++;
  result->duration = (gint64) (buffer->pts + buffer->duration);

  gint64 position = tool_video_get_position (self->video);
  return position == AV_NOPTS_VALUE || tool_tracks_write_until (self->tracks, position, error);
}

static gboolean
finish (Movie *self, const ToolFootage *footage, ToolResult *result, GError **error)
{
  const ToolMonitor *monitor = footage->input->monitor;
  gint64 expected = tool_span_map (&self->span, self->span.zero + footage->input_end);

  if (!tool_video_write (self->video, NULL, error) || !tool_tracks_finish (self->tracks, error) ||
      !tool_muxer_finish (self->muxer, error))
    return FALSE;
  result->audio_tracks = tool_tracks_count (self->tracks, AVMEDIA_TYPE_AUDIO);
  result->subtitle_tracks = tool_tracks_count (self->tracks, AVMEDIA_TYPE_SUBTITLE);
  if (ABS (result->duration - expected) > LENGTH_TOLERANCE + expected / result->frames)
    tool_note (monitor, "The filters changed the video's length from %.1f s to %.1f s%s.",
        tool_seconds (expected), tool_seconds (result->duration),
        result->audio_tracks + result->subtitle_tracks > 0
            ? ", and its sound and subtitles do not follow"
            : "");
  if (footage->captions.length > 0)
    tool_note (monitor, "Left out the closed captions that come after the filters' last frame.");
  return tool_tags_note_losses (self->muxer, monitor, error);
}

gboolean
tool_movie_write (const ToolJob *job, ToolFootage *footage, GstSample *first,
    const ToolOutput *output, ToolResult *result, GError **error)
{
  const ToolSettings *settings = job->settings;
  g_auto (Movie)
      self = { { footage->plan.zero, settings->end, settings->traits.speed, settings->start > 0 },
        tool_muxer_new (job->container, output) };

  if (!start (&self, job, footage, first, result, error) ||
      !write_frame (&self, first, result, error))
    return FALSE;
  while (TRUE) {
    g_autoptr (GstSample) sample = NULL;

    if (!tool_footage_read (footage, &sample, error))
      return FALSE;
    if (!sample)
      return finish (&self, footage, result, error);
    if (!write_frame (&self, sample, result, error))
      return FALSE;
  }
}
