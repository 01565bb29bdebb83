/* Says how a job went, to people or as JSON. File names are printed as the bytes they are, which
 * g_print would convert. */
#include "report.h"

#include <stdio.h>

static void
print_text (const ToolJob *job, const ToolResult *result)
{
  const GstVideoInfo *video = &result->video;
  const ToolSpeed *speed = &result->speed;

  printf ("Output:  %s\n", job->output);
  printf ("         %dx%d %s %s, frames: %u, audio tracks: %u, took %.1f s\n", video->width,
      video->height, result->codec->name, GST_VIDEO_INFO_NAME (video), result->frames,
      result->audio_tracks, result->seconds);
  if (result->thumbnails->len)
    printf ("         thumbnails: %u, in %s\n", result->thumbnails->len, job->settings->thumbnails);
  if (job->settings->compare)
    printf (
        "         before on the left, after on the right\nChain:   %s\n", job->settings->filters);
  if (result->device)
    printf ("Device:  %s\n", result->device);
  if (speed->frames_per_second > 0)
    printf ("Speed:   %.0f frames/s at %dx%d, host to host, without decoder or encoder\n",
        speed->frames_per_second, speed->width, speed->height);
  if (speed->kernel_ms > 0)
    printf ("         %.3f ms of kernels per frame\n", speed->kernel_ms);
}

/* A byte that is no part of UTF-8 becomes a lone surrogate, as in Python's file names. */
static void
print_string (const char *text)
{
  putchar ('"');
  for (const char *at = text, *next; *at; at = next) {
    gunichar c = g_utf8_get_char_validated (at, -1);
    gboolean is_valid = g_unichar_validate (c);

    next = is_valid ? g_utf8_next_char (at) : at + 1;
    if (!is_valid)
      printf ("\\udc%02x", (guchar) *at);
    else if (c < ' ')
      printf ("\\u%04x", c);
    else
      printf ("%s%.*s", c == '"' || c == '\\' ? "\\" : "", (int) (next - at), at);
  }
  putchar ('"');
}

static void
print_text_member (const char *key, const char *text)
{
  printf (",\"%s\":", key);
  if (text)
    print_string (text);
  else
    printf ("null");
}

static void
print_number_member (const char *key, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  printf (",\"%s\":%s", key, g_ascii_formatd (text, sizeof text, "%.10g", number));
}

static void
print_list_member (const char *key, const GPtrArray *texts)
{
  printf (",\"%s\":[", key);
  for (guint i = 0; i < texts->len; i++) {
    printf ("%s", i ? "," : "");
    print_string (texts->pdata[i]);
  }
  putchar (']');
}

static void
print_json (const ToolJob *job, const ToolResult *result, const GError *error)
{
  printf ("{\"ok\":%s", error ? "false" : "true");
  print_text_member ("input", job->input);
  print_text_member ("output", job->output);
  if (error) {
    print_text_member ("error", error->message);
    puts ("}");
    return;
  }
  print_text_member ("codec", result->codec->name);
  print_text_member ("format", GST_VIDEO_INFO_NAME (&result->video));
  print_number_member ("width", result->video.width);
  print_number_member ("height", result->video.height);
  print_number_member ("frames", result->frames);
  print_number_member ("duration", (double) result->duration / GST_SECOND);
  print_number_member ("audio_tracks", result->audio_tracks);
  print_number_member ("subtitle_tracks", result->subtitle_tracks);
  print_text_member ("device", result->device);
  print_number_member ("elapsed", result->seconds);
  if (result->speed.frames_per_second > 0)
    print_number_member ("filter_fps", result->speed.frames_per_second);
  if (result->speed.kernel_ms > 0)
    print_number_member ("kernel_ms", result->speed.kernel_ms);
  print_list_member ("thumbnails", result->thumbnails);
  print_list_member ("notes", result->notes);
  puts ("}");
}

void
tool_report (const ToolJob *job, const ToolResult *result, const GError *error, gboolean json)
{
  if (error)
    fprintf (stderr, "gst-cl-transcode: %s: %s\n", job->input, error->message);
  for (guint i = 0; !error && i < result->notes->len; i++)
    fprintf (stderr, "gst-cl-transcode: %s: note: %s\n", job->input,
        (const char *) result->notes->pdata[i]);
  if (json)
    print_json (job, result, error);
  else if (!error)
    print_text (job, result);
  fflush (stdout);
}
