/* The containers, codecs and pixel formats that the program writes. */
#include "formats.h"

#include "tools/transcode/input/pipeline.h"

enum { H264, H265, VP9, AV1 };

static const ToolCodec codecs[] = {
  /* x264enc treats its bit rate as a ceiling even at constant quality, unless its buffer is off. */
  [H264] = { "h264", "avc", "x264enc", NULL, "video/x-h264, stream-format=avc",
      "pass=qual quantizer=Q vbv-buf-capacity=0 speed-preset=veryfast", 50, 10,
      .holds_captions = TRUE },
  /* Apple's players take only hvc1. With closed groups, a key frame needs no other to decode. */
  [H265] = { "h265", "hevc", "x265enc", "h265parse", "video/x-h265, stream-format=hvc1",
      "option-string=crf=Q:open-gop=0 speed-preset=veryfast tune=0 log-level=error", 51, 12,
      .holds_light_levels = TRUE, .needs_frame_rate = TRUE },
  /* The bit rate is a ceiling here too. vp9enc 1.22 loses the last frames if it looks ahead. */
  [VP9] = { "vp9", NULL, "vp9enc", "vp9parse", "video/x-vp9",
      "end-usage=cq cq-level=Q target-bitrate=2000000000 deadline=1000000 cpu-used=4 row-mt=true"
      " threads=8 lag-in-frames=0",
      63, 12 },
  [AV1] = { "av1", NULL, "av1enc", "av1parse",
      "video/x-av1, stream-format=obu-stream, alignment=tu",
      "end-usage=q min-quantizer=Q max-quantizer=Q cpu-used=5", 63, 12 },
};

static const ToolCodec aac = { "AAC", .encoder = "avenc_aac",
  .caps = "audio/mpeg, mpegversion=4, stream-format=raw", .properties = "" };
static const ToolCodec vorbis = { "Vorbis", .encoder = "vorbisenc", .caps = "audio/x-vorbis",
  .properties = "quality=0.6" };

static const ToolContainer containers[] = {
  { "mp4", "mp4mux", &codecs[H264], &codecs[H265], &aac, .is_mp4 = TRUE, .holds_subtitles = TRUE },
  { "m4v", "mp4mux", &codecs[H264], &codecs[H265], &aac, .is_mp4 = TRUE, .holds_subtitles = TRUE },
  { "mov", "qtmux", &codecs[H264], &codecs[H265], &aac, .is_mp4 = TRUE, .holds_subtitles = TRUE },
  { "mkv", "matroskamux", &codecs[H264], &codecs[H265], &aac, .holds_subtitles = TRUE },
  /* webmmux offers pads for subtitles of kinds that WebM forbids. */
  { "webm", "webmmux", &codecs[VP9], &codecs[VP9], &vorbis },
};

/* Planar YUV that videoflip can turn. */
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

const ToolCodec *
tool_codec_find (const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (codecs); i++) {
    if (matches (codecs[i].name, name, names) ||
        (codecs[i].alias && g_ascii_strcasecmp (codecs[i].alias, name) == 0))
      return &codecs[i];
  }
  tool_fail (error, "There is no codec \"%s\". Choose from %s.", name, names->str);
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

static gboolean
element_takes (const char *element, const char *pad_template, const GstCaps *caps)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);

  for (const GList *l = gst_element_factory_get_static_pad_templates (factory); l; l = l->next) {
    GstStaticPadTemplate *template = l->data;
    g_autoptr (GstCaps) taken = gst_static_pad_template_get_caps (template);

    if (g_str_equal (template->name_template, pad_template))
      return gst_caps_can_intersect (caps, taken);
  }
  return FALSE;
}

gboolean
tool_container_takes (const ToolContainer *container, const char *pad_template, const GstCaps *caps)
{
  return element_takes (container->muxer, pad_template, caps);
}

gboolean
tool_formats_check (
    const ToolContainer *container, const ToolCodec *codec, GstVideoFormat format, GError **error)
{
  g_autoptr (GstCaps) encoded = gst_caps_from_string (codec->caps);

  if (!tool_require (container->muxer, error) || !tool_require (codec->encoder, error) ||
      (codec->parser && container->is_mp4 && !tool_require (codec->parser, error)))
    return FALSE;
  if (!tool_container_takes (container, "video_%u", encoded))
    return tool_fail (error, "A .%s file cannot hold %s. Choose another --codec, or write .mkv.",
        container->extension, codec->name);
  if (format == GST_VIDEO_FORMAT_UNKNOWN)
    return TRUE;

  const char *name = gst_video_format_to_string (format);
  g_autoptr (GstCaps) raw =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, name, NULL);
  return element_takes (codec->encoder, "sink", raw) ||
      tool_fail (error,
          "The installed %s cannot encode %s. Choose another --codec, or --format I420.",
          codec->encoder, name);
}
