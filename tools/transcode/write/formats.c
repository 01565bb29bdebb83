/* The containers, codecs and pixel formats that the program writes. */
#include "formats.h"

#include "tools/transcode/av/pixels.h"
#include "tools/transcode/monitor.h"

#define PCM "pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_s32be,pcm_f32le,pcm_f64le"
#define MOVIE_TAGS \
  "creation_time,location,title,artist,album,date,comment,description,genre,copyright,keywords"
#define MP4_TAGS                                                             \
  MOVIE_TAGS                                                                 \
  ",album_artist,composer,grouping,lyrics,synopsis,show,episode_id,network," \
  "episode_sort,season_number,media_type,hd_video,gapless_playback,compilation,track,disc"
#define MP4                                                                                    \
  "mp4", "libx264", "libx265", "aac,mp2,mp3,ac3,eac3,alac,opus", "mov_text", "aac", "libopus", \
      "mov_text", .is_mp4 = TRUE, .holds_covers = TRUE, .usual_tags = MP4_TAGS

static const struct {
  const char *name, *alias, *encoder;
} codecs[] = { { "h264", "avc", "libx264" }, { "h265", "hevc", "libx265" },
  { "vp9", "vp9", "libvpx-vp9" }, { "av1", "av1", "libaom-av1" } };

/* FFmpeg would put more codecs into MP4, but few players would play them. */
static const ToolContainer containers[] = {
  { "mp4", MP4 },
  { "m4v", MP4 },
  { "mov", "mov", "libx264", "libx265", "aac,mp3,ac3,eac3,alac," PCM, "mov_text", "aac",
      "pcm_s24le", "mov_text", .is_mp4 = TRUE, .usual_tags = MOVIE_TAGS ",author,make,model" },
  { "mkv", "matroska", "libx264", "libx265",
      "aac,mp2,mp3,ac3,eac3,alac,opus,vorbis,flac,dts,truehd,wavpack,tta," PCM,
      "subrip,ass,webvtt,dvd_subtitle,dvb_subtitle,hdmv_pgs_subtitle", "aac", "pcm_s24le", "subrip",
      .holds_covers = TRUE, .holds_files = TRUE },
  { "webm", "webm", "libvpx-vp9", "libvpx-vp9", "opus,vorbis", "webvtt", "libvorbis", "libopus",
      "webvtt" },
  { "jpg", NULL, "mjpeg" },
  { "jpeg", NULL, "mjpeg" },
  { "png", NULL, "png" },
};

/* Planar YUV, as encoders take it. */
static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_Y444,
  GST_VIDEO_FORMAT_I420_10LE, GST_VIDEO_FORMAT_I422_10LE, GST_VIDEO_FORMAT_Y444_10LE };

/* Returns whether @name is @wanted, and adds it to the list of @names. */
static gboolean
matches (const char *name, const char *wanted, GString *names)
{
  g_string_append_printf (names, "%s%s", names->len ? ", " : "", name);
  return g_ascii_strcasecmp (name, wanted) == 0;
}

const ToolContainer *
tool_container_find (const char *extension, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (containers); i++) {
    if (matches (containers[i].extension, extension, names))
      return &containers[i];
  }
  tool_fail (
      error, "There is no container \"%s\" to write. Choose from %s.", extension, names->str);
  return NULL;
}

GstVideoFormat
tool_format_find (const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (matches (gst_video_format_to_string (formats[i]), name, names))
      return formats[i];
  }
  tool_fail (error, "There is no pixel format \"%s\" to write. Choose from %s.%s", name, names->str,
      tool_container_find (name, NULL) ? " For a container, use --container." : "");
  return GST_VIDEO_FORMAT_UNKNOWN;
}

const AVCodec *
tool_codec_find (const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (codecs); i++) {
    if (matches (codecs[i].name, name, names) || g_ascii_strcasecmp (codecs[i].alias, name) == 0)
      return tool_encoder_find (codecs[i].encoder, error);
  }
  tool_fail (
      error, "There is no codec \"%s\". Choose from %s, or use --encoder.", name, names->str);
  return NULL;
}

const char *
tool_codec_get_name (const AVCodec *encoder)
{
  return encoder->id == AV_CODEC_ID_HEVC ? "h265" : avcodec_get_name (encoder->id);
}

/* FFmpeg's best choice may be on a device, or a palette, which would need a filter to make it. */
enum AVPixelFormat
tool_encoder_choose_pixels (const AVCodec *encoder, enum AVPixelFormat format)
{
  const enum AVPixelFormat *taken = tool_av_get_lists (encoder).pixel_formats;
  enum AVPixelFormat best = taken ? AV_PIX_FMT_NONE : format;

  for (; taken && *taken != AV_PIX_FMT_NONE; taken++) {
    if (*taken == format)
      return format;
    if (!(av_pix_fmt_desc_get (*taken)->flags & (AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_PAL)))
      best = av_find_best_pix_fmt_of_2 (best, *taken, format, FALSE, NULL);
  }
  return best;
}

const AVCodec *
tool_encoder_find (const char *name, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  const AVCodec *encoder = avcodec_find_encoder_by_name (lower);

  if (!encoder || encoder->type != AVMEDIA_TYPE_VIDEO)
    tool_fail (error,
        "This FFmpeg has no video encoder \"%s\". ffmpeg -encoders lists those that it has.", name);
  else if (tool_encoder_choose_pixels (encoder, AV_PIX_FMT_YUV420P) == AV_PIX_FMT_NONE)
    tool_fail (error, "%s takes frames only on its own device. Choose another --encoder.", name);
  else
    return encoder;
  return NULL;
}

GstVideoFormat
tool_encoder_choose_format (const AVCodec *encoder, GstVideoFormat format)
{
  const AVPixFmtDescriptor *taken =
      av_pix_fmt_desc_get (tool_encoder_choose_pixels (encoder, tool_pixels_from_gst (format)));
  gboolean is_deep = taken->comp[0].depth > 8;

  if (taken->log2_chroma_w == 0)
    return is_deep ? GST_VIDEO_FORMAT_Y444_10LE : GST_VIDEO_FORMAT_Y444;
  if (!is_deep)
    return GST_VIDEO_FORMAT_I420;
  return taken->log2_chroma_h == 0 ? GST_VIDEO_FORMAT_I422_10LE : GST_VIDEO_FORMAT_I420_10LE;
}

gboolean
tool_formats_check (
    const ToolContainer *container, const AVCodec *encoder, GstVideoFormat format, GError **error)
{
  const AVOutputFormat *muxer = av_guess_format (container->muxer, NULL, NULL);
  gboolean is_web_codec = encoder->id == AV_CODEC_ID_VP9 || encoder->id == AV_CODEC_ID_AV1;

  if (!muxer)
    return tool_fail (error, "This FFmpeg cannot write .%s files.", container->extension);
  /* QuickTime has tags for them, which its muxer then refuses. */
  if (avformat_query_codec (muxer, encoder->id, FF_COMPLIANCE_NORMAL) != 1 ||
      (is_web_codec && g_str_equal (container->muxer, "mov")))
    return tool_fail (error,
        "A .%s file cannot hold %s. Choose another --codec, or another container.",
        container->extension, tool_codec_get_name (encoder));
  return !format || tool_encoder_choose_format (encoder, format) == format ||
      tool_fail (error,
          "The installed %s cannot encode %s. Choose another --codec, or --format %s.",
          encoder->name, gst_video_format_to_string (format),
          gst_video_format_to_string (tool_encoder_choose_format (encoder, format)));
}
