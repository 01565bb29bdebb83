/* Says how a job went, to people or as JSON. File names are printed as the bytes they are, which
 * g_print would convert. */
#include "report.h"

#include "json.h"

#include <stdio.h>

static void
print_text (const ToolJob *job, const ToolResult *result)
{
  const GstVideoInfo *video = &result->video;
  const ToolSpeed *speed = &result->speed;

  printf ("Output:  %s\n", job->output);
  printf ("         %dx%d %s %s, frames: %u, audio tracks: %u, took %.1f s\n", video->width,
      video->height, tool_codec_get_name (result->encoder), GST_VIDEO_INFO_NAME (video),
      result->frames, result->audio_tracks, result->seconds);
  if (result->thumbnails->len)
    printf ("         thumbnails: %u, in %s\n", result->thumbnails->len, job->settings->thumbnails);
  if (job->settings->compare)
    printf ("         before on the left, after on the right\n");
  if (job->settings->compare || job->settings->has_preset)
    printf ("Chain:   %s\n", job->settings->filters);
  if (result->device)
    printf (
        "Device:  %s%s\n", result->device, result->is_decoded_on_gpu ? ", which also decoded" : "");
  if (speed->frames_per_second > 0)
    printf ("Speed:   %.0f frames/s at %dx%d, host to host, without decoder or encoder\n",
        speed->frames_per_second, speed->width, speed->height);
  if (speed->kernel_ms > 0)
    printf ("         %.3f ms of kernels per frame\n", speed->kernel_ms);
}

static void
print_json (const ToolJob *job, const ToolResult *result, const GError *error)
{
  printf ("{\"ok\":%s", error ? "false" : "true");
  tool_json_print_text ("input", job->input);
  tool_json_print_text ("output", job->output);
  if (error) {
    tool_json_print_text ("error", error->message);
    puts ("}");
    return;
  }
  tool_json_print_text ("codec", tool_codec_get_name (result->encoder));
  tool_json_print_text ("format", GST_VIDEO_INFO_NAME (&result->video));
  tool_json_print_number ("width", result->video.width);
  tool_json_print_number ("height", result->video.height);
  tool_json_print_number ("frames", result->frames);
  tool_json_print_number ("duration", tool_seconds (result->duration));
  tool_json_print_number ("speed", job->settings->traits.speed);
  tool_json_print_number ("audio_tracks", result->audio_tracks);
  tool_json_print_number ("subtitle_tracks", result->subtitle_tracks);
  tool_json_print_text ("device", result->device);
  tool_json_print_number ("elapsed", result->seconds);
  tool_json_print_text ("decoder", result->is_decoded_on_gpu ? "gpu" : "cpu");
  if (job->settings->has_preset)
    tool_json_print_text ("filters", job->settings->filters);
  if (result->speed.frames_per_second > 0)
    tool_json_print_number ("filter_fps", result->speed.frames_per_second);
  if (result->speed.kernel_ms > 0)
    tool_json_print_number ("kernel_ms", result->speed.kernel_ms);
  if (job->settings->thumbnails)
    tool_json_print_list ("input_thumbnails", result->input_thumbnails);
  tool_json_print_list ("thumbnails", result->thumbnails);
  tool_json_print_list ("notes", result->notes);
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
