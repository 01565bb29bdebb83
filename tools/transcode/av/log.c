/* Collects what FFmpeg's demuxers, codecs and muxers say. */
#include "log.h"

GST_DEBUG_CATEGORY_STATIC (ffmpeg_debug);

/* How decoders start the messages for damage that they report in no other sure way. Their other
 * complaints come of whole files too. */
static const char *const signs_of_damage[] = { "concealing ", "Error parsing NAL unit",
  "cu_qp_delta ", "The cu_qp_delta ", "CABAC_MAX_BIN", "slice CRC mismatch", "CRC mismatch" };

static ToolLog *
find_log (void *context)
{
  const AVClass *type = context ? *(const AVClass **) context : NULL;

  /* The check of a picture's size speaks for its decoder. */
  if (type && type->parent_log_context_offset) {
    context = *(void **) ((char *) context + type->parent_log_context_offset);
    type = context ? *(const AVClass **) context : NULL;
  }
  if (!type)
    return NULL;
  if (type == avformat_get_class ())
    return ((AVFormatContext *) context)->opaque;
  return type == avcodec_get_class () ? ((AVCodecContext *) context)->opaque : NULL;
}

static void
on_message (void *context, int level, const char *format, va_list values)
{
  ToolLog *log = find_log (context);
  char text[sizeof log->complaint];
  gboolean is_damage = FALSE;

  if (level > AV_LOG_INFO)
    return;
  g_vsnprintf (text, sizeof text, format, values);
  for (char *at = text; *at; at++)
    *at = g_ascii_isprint (*at) ? *at : ' ';
  g_strchomp (text);
  if (g_str_has_suffix (text, "."))
    text[strlen (text) - 1] = '\0';
  GST_CAT_LEVEL_LOG (
      ffmpeg_debug, level <= AV_LOG_WARNING ? GST_LEVEL_WARNING : GST_LEVEL_INFO, NULL, "%s", text);

  for (gsize i = 0; i < G_N_ELEMENTS (signs_of_damage); i++)
    is_damage |= g_str_has_prefix (text, signs_of_damage[i]);
  if (!log || (level > AV_LOG_ERROR && !is_damage))
    return;
  g_mutex_lock (&log->lock);
  if (!*log->complaint)
    memcpy (log->complaint, text, sizeof text);
  log->is_damage |= is_damage;
  g_mutex_unlock (&log->lock);
}

void
tool_log_install (void)
{
  GST_DEBUG_CATEGORY_INIT (ffmpeg_debug, "ffmpeg", 0, "FFmpeg's libraries");
  av_log_set_callback (on_message);
}

char *
tool_log_take (ToolLog *log, gboolean *is_damage)
{
  g_mutex_lock (&log->lock);
  char *complaint = *log->complaint ? g_strdup (log->complaint) : NULL;
  if (is_damage)
    *is_damage = log->is_damage;
  *log->complaint = '\0';
  log->is_damage = FALSE;
  g_mutex_unlock (&log->lock);
  return complaint;
}

char *
tool_log_explain (ToolLog *log, int code)
{
  char *complaint = tool_log_take (log, NULL);

  return complaint ? complaint : g_strdup (av_err2str (code));
}
