/* Sets up each of libavcodec's video encoders for constant quality. */
#include "quality.h"

#include <gst/video/video.h>
#include <math.h>

typedef struct {
  const char *name;    /* a pattern */
  const char *options; /* with a Q for the quantizer */
  int worst, best;     /* the quantizer at qualities 0 and 100 */
  /* The option that takes more settings, with those to start from, and the keys for HDR10. */
  const char *params_option, *params, *display_key, *light_key;
} Settings;

static const Settings known[] = {
  { "libx264*", "crf=Q preset=veryfast", 50, 10, "x264-params", "", "mastering-display", "cll" },
  /* With closed groups, a key frame needs no other to decode. */
  { "libx265", "crf=Q preset=veryfast", 51, 12, "x265-params",
      "log-level=none:open-gop=0:", "master-display", "max-cll" },
  { "libvpx-vp9", "crf=Q b=0 deadline=good cpu-used=4 row-mt=1", 63, 12 },
  /* For VP8 the bit rate is a ceiling. */
  { "libvpx", "crf=Q b=1000000000 deadline=good cpu-used=4", 63, 4 },
  { "libaom-av1", "crf=Q b=0 cpu-used=5 row-mt=1 g=250", 63, 12 },
  { "libsvtav1", "crf=Q b=0 preset=8", 63, 12 },
  { "librav1e", "qp=Q b=0 speed=8", 255, 40 },
  { "*_nvenc", "rc=vbr cq=Q b=0", 51, 12 },
  { "*_amf", "rc=cqp qp_i=Q qp_p=Q qp_b=Q", 51, 12 },
  { "*_qsv", "global_quality=Q b=0", 51, 12 },
};

/* FFmpeg's own encoders take a quantizer, and the rest only a bit rate. This gives both. */
static void
configure_any (AVCodecContext *codec, int quality)
{
  double bits_per_pixel = 0.02 * pow (25, quality / 100.0);

  codec->flags |= AV_CODEC_FLAG_QSCALE;
  codec->global_quality = (int) (FF_QP2LAMBDA * 31 * pow (31, -quality / 100.0));
  codec->qmin = 1;
  if (codec->codec->wrapper_name)
    codec->bit_rate =
        (gint64) (bits_per_pixel * codec->width * codec->height * av_q2d (codec->framerate));
}

static void
set_params (AVCodecContext *codec, const Settings *settings, const GstCaps *caps)
{
  g_autoptr (GString) params = g_string_new (settings->params);
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel light;

  if (gst_video_mastering_display_info_from_caps (&display, caps)) {
    const GstVideoMasteringDisplayInfoCoordinates *rgb = display.display_primaries;

    g_string_append_printf (params,
        "%s=G(%u,%u)B(%u,%u)R(%u,%u)WP(%u,%u)L(%u,%u):", settings->display_key, rgb[1].x, rgb[1].y,
        rgb[2].x, rgb[2].y, rgb[0].x, rgb[0].y, display.white_point.x, display.white_point.y,
        display.max_display_mastering_luminance, display.min_display_mastering_luminance);
  }
  if (gst_video_content_light_level_from_caps (&light, caps))
    g_string_append_printf (params, "%s=%u,%u:", settings->light_key, light.max_content_light_level,
        light.max_frame_average_light_level);
  av_opt_set (codec, settings->params_option, params->str, AV_OPT_SEARCH_CHILDREN);
}

void
tool_quality_configure (AVCodecContext *codec, int quality, const GstCaps *caps)
{
  const Settings *settings = known;

  while (!g_pattern_match_simple (settings->name, codec->codec->name)) {
    if (++settings == known + G_N_ELEMENTS (known)) {
      configure_any (codec, quality);
      return;
    }
  }

  g_autoptr (GString) options = g_string_new (settings->options);
  g_autofree char *quantizer = g_strdup_printf (
      "%d", (settings->worst * (100 - quality) + settings->best * quality + 50) / 100);
  g_string_replace (options, "Q", quantizer, 0);
  av_set_options_string (codec, options->str, "=", " ");
  if (settings->params_option)
    set_params (codec, settings, caps);
}
