/* gst-cl-demo: shows the enhance chain on one video, and reports the device and its speed. */
#include "job.h"
#include "output.h"
#include "speed.h"

#include <gst/video/video.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

GST_PLUGIN_STATIC_DECLARE (opencl);

static const char enhance_chain[] = "cllevels brightness=0.02 contrast=1.1 ! clgamma gamma=1.2"
                                    " ! clgaussian sigma=1 ! cllaplace strength=0.5 ! clsepia";

/* File names are printed as the bytes they are, which g_print would convert. */
static gboolean
show (const char *input, const char *folder, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *output =
      tool_output_path (absolute, input ? input : "generated", "-before-after.mp4");
  g_auto (ToolJobResult) result = { 0 };
  ToolJob job = { input, enhance_chain, output };
  ToolSpeed speed;
  GstVideoInfo info;

  printf ("Input:   %s\nChain:   %s\n", input ? input : "a generated clip", job.filters);
  fflush (stdout);
  if (!tool_job_run (&job, &result, error))
    return FALSE;
  for (guint i = 0; i < result.notes->len; i++)
    printf ("Note:    %s\n", (const char *) result.notes->pdata[i]);
  printf ("Output:  %s\n         before on the left, after on the right;"
          " frames: %u, audio tracks: %u\n",
      output, result.frames, result.audio_tracks);

  if (!tool_speed_measure (job.filters, result.first_frame, &speed, error))
    return FALSE;
  gst_video_info_from_caps (&info, gst_sample_get_caps (result.first_frame));
  printf ("Device:  %s\nSpeed:   %.0f frames/s at %dx%d, host to host, without decoder or encoder\n"
          "         %.3f ms of kernels per frame\n",
      speed.device, speed.frames_per_second, info.width, info.height, speed.kernel_ms);
  g_free (speed.device);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = NULL;
  g_auto (GStrv) inputs = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  const GOptionEntry entries[] = {
    { "output-dir", 0, 0, G_OPTION_ARG_FILENAME, &folder,
        "Where NAME-before-after.mp4 goes (default: here)", "FOLDER" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL, "[FILE]" },
    { NULL },
  };

  setlocale (LC_ALL, "");
  g_option_context_set_summary (options,
      "Enhances FILE, or a generated clip, and writes before and after side by side.\n"
      "GST_CL_DEVICE chooses the OpenCL device.");
  g_option_context_add_main_entries (options, entries, NULL);
  g_option_context_add_group (options, gst_init_get_option_group ());
  if (!g_option_context_parse (options, &argc, &argv, &error) || (inputs && inputs[1])) {
    fprintf (stderr, "gst-cl-demo: %s. See --help.\n", error ? error->message : "Give one file");
    return EXIT_USAGE;
  }
  GST_PLUGIN_STATIC_REGISTER (opencl);

  const char *input = inputs ? inputs[0] : NULL;
  if (!show (input, folder ? folder : ".", &error)) {
    fprintf (stderr, "gst-cl-demo: %s: %s\n", input ? input : "generated clip", error->message);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
