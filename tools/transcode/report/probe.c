/* Reads an input as a job would, up to its first frame. */
#include "probe.h"

#include "tools/transcode/input/reader.h"
#include "json.h"

#include <math.h>
#include <stdio.h>

static gboolean
is_on_its_side (GstVideoOrientationMethod method)
{
  return method == GST_VIDEO_ORIENTATION_90R || method == GST_VIDEO_ORIENTATION_90L ||
      method == GST_VIDEO_ORIENTATION_UL_LR || method == GST_VIDEO_ORIENTATION_UR_LL;
}

static gboolean
probe_one (const char *path, gboolean salvages)
{
  const ToolMonitor quiet = { NULL };
  g_autoptr (GError) error = NULL;
  g_autoptr (ToolInput) input =
      tool_input_open (path, &(ToolInputOptions){ TOOL_FOREVER, FALSE, salvages }, &quiet, &error);
  g_autoptr (ToolReader) reader =
      input ? tool_reader_new (input, &(ToolReading){ 0, TOOL_FOREVER }, &error) : NULL;

  printf ("{\"ok\":%s", reader ? "true" : "false");
  tool_json_print_text ("input", path);
  if (reader) {
    const ToolSource *source = tool_reader_get_source (reader);
    gboolean turns = is_on_its_side (source->orientation.method);
    /* The sound may go on for longer, but there is no frame to ask for there. */
    gint64 duration = input->video_end > 0 ? input->video_end : input->duration;

    tool_json_print_number ("width", turns ? source->frame->height : source->frame->width);
    tool_json_print_number ("height", turns ? source->frame->width : source->frame->height);
    tool_json_print_number ("duration", duration > 0 ? tool_seconds (duration) : NAN);
  } else {
    tool_json_print_text ("error", error->message);
  }
  puts ("}");
  return reader != NULL;
}

gboolean
tool_probe (char **paths, gboolean salvages)
{
  gboolean ok = TRUE;

  for (; *paths; paths++)
    ok &= probe_one (*paths, salvages);
  return ok;
}
