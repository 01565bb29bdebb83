/* Carries tags, flags and chapters over, and finds which of them the container has not kept. */
#include "tags.h"

#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
#include <math.h>

/* No viewer notices if a chapter moves by less. An MP4 moves its first one to 0. */
#define MAX_CHAPTER_SHIFT (TOOL_SECOND / 4)

/* FFmpeg reads the date in an MP4's header right only from 1970 until this time in 2040. */
#define LAST_MP4_DATE_US (G_GINT64_CONSTANT (2212122495) * G_USEC_PER_SEC)

/* These describe the old file's encoding, in lower case. */
static const char *const stale_tags[] = { "major_brand", "minor_version", "compatible_brands",
  "encoder", "encoder_options", "software", "vendor_id", "rotate", "alpha_mode", "variant_bitrate",
  "bps", "bps-*", "duration", "duration-*", "number_of_*", "_statistics_*" };

/* What a video's stream says that the filters leave true. */
static const struct {
  enum AVPacketSideDataType type;
  const char *name;
} video_side_data[] = { { AV_PKT_DATA_SPHERICAL, "360-degree projection" },
  { AV_PKT_DATA_STEREO3D, "stereo 3D layout" } };

/* FFmpeg knows QuickTime's languages by only one of their two codes in ISO 639-2. */
static const char *const quicktime_languages[][2] = { { "deu", "ger" }, { "ell", "gre" },
  { "fre", "fra" }, { "isl", "ice" }, { "nld", "dut" }, { "swe", "sve" }, { "zho", "chi" } };

static gboolean
is_stale (const AVDictionaryEntry *tag)
{
  g_autofree char *key = g_ascii_strdown (tag->key, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (stale_tags); i++) {
    if (g_pattern_match_simple (stale_tags[i], key))
      return TRUE;
  }
  return !*tag->value || (g_str_equal (key, "language") && g_str_equal (tag->value, "und"));
}

static void
copy_tags (AVDictionary **to, const AVDictionary *from)
{
  TOOL_FOR_EACH_TAG (tag, from)
  {
    if (!is_stale (tag))
      av_dict_set (to, tag->key, tag->value, 0);
  }
}

/* A track's creation time is the file's, and only that has a place in every container. */
void
tool_tags_copy_stream (AVStream *to, const AVStream *from)
{
  to->disposition = from->disposition;
  copy_tags (&to->metadata, from->metadata);
  av_dict_set (&to->metadata, "creation_time", NULL, 0);
}

static void
add_chapter (AVFormatContext *to, gint64 start, gint64 end, const AVDictionary *tags)
{
  AVChapter *chapter = av_malloc (sizeof *chapter);

  *chapter = (AVChapter){ to->nb_chapters + 1, av_make_q (1, 1000), start / TOOL_MSECOND,
    end / TOOL_MSECOND };
  av_dict_copy (&chapter->metadata, tags, 0);
  /* MP4 leaves a chapter that has no title out of its track. */
  av_dict_set (&chapter->metadata, "title", "", AV_DICT_DONT_OVERWRITE);
  av_dynarray_add (&to->chapters, (int *) &to->nb_chapters, chapter);
}

static void
copy_chapters (ToolMuxer *muxer, const ToolInput *input, const ToolSpan *span)
{
  const AVFormatContext *from = input->demuxer->format;
  AVFormatContext *to = muxer->format;

  for (guint i = 0; i < from->nb_chapters; i++) {
    const AVChapter *chapter = from->chapters[i];
    gint64 start = tool_av_to_nanoseconds (chapter->start, chapter->time_base);
    gint64 end = tool_av_to_nanoseconds (chapter->end, chapter->time_base);

    if (start == AV_NOPTS_VALUE)
      continue;
    end = MAX (start, end) - input->origin;
    start -= input->origin;
    if (start >= span->end || (start < span->zero && end <= span->zero))
      continue;
    start = tool_span_map (span, MAX (start, span->zero));
    if (muxer->container->is_mp4 && to->nb_chapters == 0 && start > MAX_CHAPTER_SHIFT) {
      add_chapter (to, 0, start, NULL);
      tool_note (input->monitor, "Added an untitled chapter, since those of a .%s file start at 0.",
          muxer->container->extension);
    }
    add_chapter (to, start, tool_span_map (span, MIN (end, span->end)), chapter->metadata);
  }
}

static gboolean
read_date (const AVDictionaryEntry *tag, gint64 *date_us)
{
  return g_ascii_strcasecmp (tag->key, "creation_time") == 0 &&
      av_parse_time (date_us, tag->value, FALSE) >= 0;
}

/* An MP4 has either iTunes' list of tags, which holds the cover, or QuickTime's free keys. */
static gboolean
needs_free_keys (const ToolMuxer *muxer)
{
  const AVFormatContext *format = muxer->format;

  if (format->streams[format->nb_streams - 1]->disposition & AV_DISPOSITION_ATTACHED_PIC)
    return FALSE;
  TOOL_FOR_EACH_TAG (tag, format->metadata)
  {
    /* FFmpeg gives a tag that has a language again, as in "location-eng". */
    g_autofree char *key = g_strndup (tag->key, strcspn (tag->key, "-"));
    gint64 date_us;

    if (!av_match_name (key, muxer->container->usual_tags) ||
        (read_date (tag, &date_us) && (date_us <= 0 || date_us > LAST_MP4_DATE_US)))
      return TRUE;
  }
  return FALSE;
}

/* MP4 has no name for a track that FFmpeg reads back, and players show the handler's. */
static void
adapt_to_mp4 (ToolMuxer *muxer)
{
  gboolean is_quicktime = g_str_equal (muxer->container->muxer, "mov");

  for (guint i = 0; i < muxer->format->nb_streams; i++) {
    AVDictionary **tags = &muxer->format->streams[i]->metadata;

    if (tool_av_get_tag (*tags, "title"))
      av_dict_set (tags, "handler_name", tool_av_get_tag (*tags, "title"), 0);
    for (gsize l = 0; is_quicktime && l < G_N_ELEMENTS (quicktime_languages); l++) {
      if (g_strcmp0 (tool_av_get_tag (*tags, "language"), quicktime_languages[l][0]) == 0)
        av_dict_set (tags, "language", quicktime_languages[l][1], 0);
    }
  }
  if (needs_free_keys (muxer))
    av_dict_set (&muxer->options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
}

/* A time code ends in a count of frames, which means another moment at another rate. */
static void
rescale_time_code (AVDictionary **tags, AVRational old_rate, AVRational new_rate)
{
  const char *code = tool_av_get_tag (*tags, "timecode");
  g_auto (GStrv) parts =
      g_regex_split_simple ("^(\\d+:\\d+:\\d+[:;.])(\\d{1,4})$", code ? code : "", G_REGEX_RAW, 0);
  gint64 was = old_rate.den > 0 ? llround (av_q2d (old_rate)) : 0,
         now = llround (av_q2d (new_rate));

  if (g_strv_length (parts) < 3 || was <= 0 || was == now)
    return;

  g_autofree char *rescaled = g_strdup_printf (
      "%s%02d", parts[1], (int) (g_ascii_strtoll (parts[2], NULL, 10) * now / was));
  av_dict_set (tags, "timecode", rescaled, 0);
}

void
tool_tags_copy_file (ToolMuxer *muxer, const ToolInput *input, const ToolSpan *span)
{
  const AVFormatContext *from = input->demuxer->format;
  const char *created = tool_av_get_tag (input->video->metadata, "creation_time");
  AVFormatContext *to = muxer->format;
  AVStream *video = to->streams[0];
  AVRational rate = av_guess_frame_rate (input->demuxer->format, input->video, NULL);

  copy_tags (&to->metadata, from->metadata);
  if (created)
    av_dict_set (&to->metadata, "creation_time", created, AV_DICT_DONT_OVERWRITE);
  tool_tags_copy_stream (video, input->video);
  for (gsize i = 0; i < G_N_ELEMENTS (video_side_data); i++) {
    size_t size;
    gconstpointer data = tool_av_get_side_data (input->video, video_side_data[i].type, &size);

    if (data)
      tool_av_add_side_data (video, video_side_data[i].type, data, size);
  }
  if ((span->is_cut_at_start || span->speed != 1) &&
      (tool_av_get_tag (to->metadata, "timecode") ||
          tool_av_get_tag (video->metadata, "timecode"))) {
    av_dict_set (&to->metadata, "timecode", NULL, 0);
    av_dict_set (&video->metadata, "timecode", NULL, 0);
    tool_note (input->monitor, "Left out the time code, which would no longer be true.");
  }
  rescale_time_code (&to->metadata, rate, video->avg_frame_rate);
  rescale_time_code (&video->metadata, rate, video->avg_frame_rate);
  copy_chapters (muxer, input, span);
  if (muxer->container->is_mp4)
    adapt_to_mp4 (muxer);
}

/* A container may spell the value its own way, or keep it under another key. */
static gboolean
has_tag (const AVDictionary *tags, const AVDictionaryEntry *wanted)
{
  TOOL_FOR_EACH_TAG (tag, tags)
  {
    gint64 date_us, wanted_us;

    if (read_date (tag, &date_us) && read_date (wanted, &wanted_us))
      return ABS (date_us - wanted_us) < G_USEC_PER_SEC;
    if (g_str_equal (tag->value, wanted->value) ||
        (g_ascii_strcasecmp (tag->key, wanted->key) == 0 && !is_stale (tag)))
      return TRUE;
  }
  return FALSE;
}

static void
list_lost_tags (const AVDictionary *wanted, const AVDictionary *found, GString *lost)
{
  TOOL_FOR_EACH_TAG (tag, wanted)
  {
    if (!is_stale (tag) && !has_tag (found, tag))
      g_string_append_printf (lost, ", the tag %s", tag->key);
  }
}

static void
list_lost_facts (const AVStream *wanted, const AVStream *found, GString *lost)
{
  list_lost_tags (wanted->metadata, found->metadata, lost);
  for (int bit = 0; bit < 31; bit++) {
    const char *flag = av_disposition_to_string (1 << bit);

    if (flag && wanted->disposition & ~found->disposition & 1 << bit)
      g_string_append_printf (lost, ", the flag %s", flag);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (video_side_data); i++) {
    if (tool_av_get_side_data (wanted, video_side_data[i].type, NULL) &&
        !tool_av_get_side_data (found, video_side_data[i].type, NULL))
      g_string_append_printf (lost, ", the %s", video_side_data[i].name);
  }
}

static gboolean
is_moved (gint64 time, const AVChapter *chapter, gint64 other_time, const AVChapter *other)
{
  return ABS (av_rescale_q (time, chapter->time_base, TOOL_NANOSECONDS) -
             av_rescale_q (other_time, other->time_base, TOOL_NANOSECONDS)) > MAX_CHAPTER_SHIFT;
}

/* An MP4's chapter lasts until the next one, and has only a title. */
static void
list_lost_chapters (const AVFormatContext *wanted, const AVFormatContext *found, GString *lost)
{
  g_autoptr (GString) tags = g_string_new (NULL);
  gboolean has_moved = FALSE;

  if (found->nb_chapters < wanted->nb_chapters) {
    g_string_append_printf (lost, ", %u chapters", wanted->nb_chapters - found->nb_chapters);
    return;
  }
  for (guint i = 0; i < wanted->nb_chapters; i++) {
    const AVChapter *was = wanted->chapters[i], *now = found->chapters[i];

    has_moved |= is_moved (was->start, was, now->start, now) ||
        (i + 1 < wanted->nb_chapters && is_moved (was->end, was, now->end, now));
    list_lost_tags (was->metadata, now->metadata, tags);
  }
  g_string_append (lost, has_moved ? ", the gaps or overlaps between chapters" : "");
  g_string_append (lost, tags->len ? ", some tags of chapters" : "");
}

gboolean
tool_tags_note_losses (const ToolMuxer *muxer, const ToolMonitor *monitor, GError **error)
{
  g_autoptr (ToolDemuxer) demuxer = tool_demuxer_open (muxer->output->partial_path, error);
  g_autoptr (GString) lost = g_string_new (NULL);
  const AVFormatContext *wanted = muxer->format;

  if (!demuxer) {
    g_prefix_error (error, "The output cannot be read back. ");
    return FALSE;
  }

  const AVFormatContext *found = demuxer->format;
  list_lost_tags (wanted->metadata, found->metadata, lost);
  list_lost_chapters (wanted, found, lost);
  if (lost->len)
    tool_note (monitor, "Left out what a .%s file cannot hold: %s.", muxer->container->extension,
        lost->str + 2);

  for (guint i = 0, at = 0; i < wanted->nb_streams && at < found->nb_streams; i++) {
    const AVStream *stream = wanted->streams[i];

    /* Files come last, and an MP4 has no empty tracks. */
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT ||
        stream->disposition & AV_DISPOSITION_ATTACHED_PIC ||
        (muxer->container->is_mp4 && tool_muxer_count_packets (muxer, stream) == 0))
      continue;
    g_string_truncate (lost, 0);
    list_lost_facts (stream, found->streams[at], lost);
    if (found->streams[at++]->disposition & ~stream->disposition & AV_DISPOSITION_DEFAULT &&
        stream->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE)
      tool_note (monitor,
          "Made the output's track %u the default subtitles, since a .%s file has to have one.", at,
          muxer->container->extension);
    if (lost->len)
      tool_note (monitor, "Left out what a .%s file cannot hold of the output's track %u: %s.",
          muxer->container->extension, at, lost->str + 2);
  }
  return TRUE;
}
