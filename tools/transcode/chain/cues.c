/* Subtitles from an SRT or ASS file. FFmpeg's reader of SRT shows a line of times that it cannot
 * parse as text, and libass passes over a broken line, so both are checked here. */
#include "cues.h"

#include "tools/transcode/av/av.h"

#include <errno.h>
#include <glib/gstdio.h>

#define MAX_BYTES (64 << 20)
#define SRT_TIME "(\\d{1,4}):([0-5]?\\d):([0-5]?\\d)(?:[,.:](\\d{1,3})\\d*)?"
#define SRT_TIMES "^" SRT_TIME "\\s*-+>\\s*" SRT_TIME "(\\s|$)"
/* A line that is meant as times, rightly written or not. */
#define SRT_ATTEMPT "^-?[\\d:,.]+\\s*-+ ?>|^\\d+:\\d+:\\d+[,.]\\d+\\W+\\d+:\\d+"
#define ASS_TIME "\\s*\\d+:\\d+:\\d+\\.\\d+\\s*"
#define ASS_EVENT "^Dialogue:[^,]*," ASS_TIME "," ASS_TIME ","

static char *
read_text (const char *path, const char *charset, GError **error)
{
  g_autofree char *bytes = NULL;
  GStatBuf status;
  gsize size, converted = 0, length;

  if (g_stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size > MAX_BYTES) {
    tool_fail (error, " %s.",
        g_file_test (path, G_FILE_TEST_EXISTS) ? "It is no file of at most 64 MiB"
                                               : g_strerror (errno));
    return NULL;
  }
  if (!g_file_get_contents (path, &bytes, &size, error))
    return NULL;
  if (g_str_has_prefix (bytes, "\xff\xfe") || g_str_has_prefix (bytes, "\xfe\xff"))
    charset = "UTF-16";

  g_autofree char *text = g_convert (
      bytes, (gssize) size, "UTF-8", charset ? charset : "UTF-8", &converted, &length, NULL);
  if (!text || converted != size || strlen (text) != length) {
    tool_fail (error,
        " It is not %s text. Save it as UTF-8, or name its encoding, as in"
        " --subtitles-charset WINDOWS-1252.",
        charset ? charset : "UTF-8");
    return NULL;
  }
  return g_steal_pointer (&text);
}

/* Without line ends, byte order marks, which joined files have midway too, or spaces at the ends.
 */
static char **
split_lines (const char *text)
{
  g_autoptr (GString) plain = g_string_sized_new (strlen (text));

  for (const char *at = text; *at; at++) {
    if (g_str_has_prefix (at, "\xef\xbb\xbf") && (at += 2))
      continue;
    if (*at != '\r' || at[strspn (at, "\r")] != '\n')
      g_string_append_c (plain, *at == '\r' ? '\n' : *at);
  }

  char **lines = g_strsplit (plain->str, "\n", 0);
  for (char **line = lines; *line; line++)
    g_strstrip (*line);
  return lines;
}

static gboolean
read_ass (ToolCues *self, char **lines, GError **error)
{
  g_autoptr (GRegex) event = g_regex_new (ASS_EVENT, G_REGEX_RAW, 0, NULL);
  g_autofree char *text = g_strjoinv ("\n", lines);
  int events = 0;

  for (guint i = 0; lines[i]; i++) {
    if (!g_str_has_prefix (lines[i], "Dialogue:"))
      continue;
    if (!g_regex_match (event, lines[i], 0, NULL))
      return tool_fail (error, "%u: Write the times like 0:01:02.50,0:01:04.00.", i + 1);
    events++;
  }
  self->track = ass_read_memory (self->library, text, strlen (text), NULL);
  return (self->track && self->track->n_events == events) ||
      tool_fail (error,
          " Only %d of its %d Dialogue lines can be read. Check the [Events] section and its "
          "Format.",
          self->track ? self->track->n_events : 0, events);
}

/* In milliseconds, from four groups. The fraction is a decimal one. */
static gint64
read_time (const GMatchInfo *match, int first)
{
  gint64 seconds = 0, ms = 0;

  for (int i = first; i < first + 3; i++) {
    g_autofree char *number = g_match_info_fetch (match, i);

    seconds = 60 * seconds + g_ascii_strtoll (number, NULL, 10);
  }

  g_autofree char *fraction = g_match_info_fetch (match, first + 3);
  for (gsize i = 0; i < 3; i++)
    ms = 10 * ms + (fraction && i < strlen (fraction) ? g_ascii_digit_value (fraction[i]) : 0);
  return 1000 * seconds + ms;
}

/* FFmpeg's decoder turns SRT's markup into ASS. */
static void
add_cue (ToolCues *self, AVCodecContext *decoder, const GString *text, gint64 start, gint64 end)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  AVSubtitle cue;
  int is_decoded = 0;

  if (text->len == 0 || av_new_packet (packet, (int) text->len) < 0)
    return;
  memcpy (packet->data, text->str, text->len);
  if (avcodec_decode_subtitle2 (decoder, &cue, &is_decoded, packet) < 0 || !is_decoded)
    return;
  for (guint i = 0; i < cue.num_rects; i++)
    ass_process_chunk (
        self->track, cue.rects[i]->ass, (int) strlen (cue.rects[i]->ass), start, end - start);
  avsubtitle_free (&cue);
}

/* A number belongs to the next cue if its times follow, and else it is text. */
static gboolean
is_cue_number (char **line, const GRegex *attempt)
{
  if (line[0][strspn (line[0], "0123456789")] != '\0')
    return FALSE;
  for (line++; *line && !**line;)
    line++;
  return *line && g_regex_match (attempt, *line, 0, NULL);
}

static gboolean
read_srt (ToolCues *self, char **lines, GError **error)
{
  g_autoptr (GRegex) times = g_regex_new (SRT_TIMES, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) attempt = g_regex_new (SRT_ATTEMPT, G_REGEX_RAW, 0, NULL);
  g_autoptr (AVCodecContext) decoder =
      avcodec_alloc_context3 (avcodec_find_decoder (AV_CODEC_ID_SUBRIP));
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 start = -1, end = -1;

  if (avcodec_open2 (decoder, NULL, NULL) < 0)
    return tool_fail (error, " This FFmpeg has no decoder for SRT.");
  self->track = ass_new_track (self->library);
  ass_process_codec_private (
      self->track, (char *) decoder->subtitle_header, decoder->subtitle_header_size);
  for (guint i = 0; lines[i]; i++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (g_regex_match (times, lines[i], 0, &match)) {
      add_cue (self, decoder, text, start, end);
      g_string_truncate (text, 0);
      start = read_time (match, 1);
      end = read_time (match, 5);
      if (end < start)
        return tool_fail (
            error, "%u: The subtitle ends before it starts. Correct its times.", i + 1);
    } else if (g_regex_match (attempt, lines[i], 0, NULL)) {
      return tool_fail (error, "%u: Write the times like 00:01:02,500 --> 00:01:04,000.", i + 1);
    } else if (start >= 0 && *lines[i] && !is_cue_number (lines + i, attempt)) {
      g_string_append_printf (text, "%s%s", text->len ? "\n" : "", lines[i]);
    }
  }
  add_cue (self, decoder, text, start, end);
  return TRUE;
}

static void
on_message (int level, const char *format, va_list values, void *self)
{
  ((ToolCues *) self)->lacks_glyph |= strstr (format, "failed to find any fallback") != NULL;
}

static gboolean
has_font (ToolCues *self)
{
  char script[] =
      "[Script Info]\nScriptType: v4.00+\nPlayResY: 100\n[Events]\nFormat: Start, End, Text\n"
      "Dialogue: 0:00:00.00,0:00:01.00,x\n";
  ASS_Track *track = ass_read_memory (self->library, script, strlen (script), NULL);

  ass_set_frame_size (self->renderer, 100, 100);
  gboolean is_drawn = ass_render_frame (self->renderer, track, 0, NULL) != NULL;
  ass_free_track (track);
  return is_drawn;
}

static gboolean
load (ToolCues *self, const char *path, const char *charset, GError **error)
{
  g_autofree char *text = read_text (path, charset, error);
  g_auto (GStrv) lines = text ? split_lines (text) : NULL;
  gboolean is_ass = FALSE;

  if (!lines)
    return FALSE;
  /* It can pass for SRT, but its comments and the names of its cues would show as text. */
  if (lines[0] && g_str_has_prefix (lines[0], "WEBVTT"))
    return tool_fail (error, " It is WebVTT. Convert it first, as in: ffmpeg -i in.vtt out.srt");
  for (char **line = lines; *line; line++)
    is_ass |=
        !g_ascii_strcasecmp (*line, "[Script Info]") || !g_ascii_strcasecmp (*line, "[Events]");
  if (!(is_ass ? read_ass : read_srt) (self, lines, error))
    return FALSE;
  if (self->track->n_events == 0)
    return tool_fail (error, " It has no subtitles in the SRT or the ASS format.");
  self->renderer = ass_renderer_init (self->library);
  if (self->renderer)
    ass_set_fonts (self->renderer, NULL, "sans-serif", ASS_FONTPROVIDER_AUTODETECT, NULL, TRUE);
  return (self->renderer && has_font (self)) ||
      tool_fail (error, " No font is installed. Install one (on Debian, fonts-dejavu-core).");
}

ToolCues *
tool_cues_load (const char *path, const char *charset, GError **error)
{
  g_autoptr (ToolCues) self = g_new0 (ToolCues, 1);

  self->library = ass_library_init ();
  ass_set_message_cb (self->library, on_message, self);
  ass_set_extract_fonts (self->library, TRUE);
  if (load (self, path, charset, error))
    return g_steal_pointer (&self);
  g_prefix_error (error, "%s:", path);
  return NULL;
}

void
tool_cues_free (ToolCues *self)
{
  g_clear_pointer (&self->renderer, ass_renderer_done);
  g_clear_pointer (&self->track, ass_free_track);
  ass_library_done (self->library);
  g_free (self);
}
