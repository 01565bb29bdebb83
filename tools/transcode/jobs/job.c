/* Takes one video through the filters into one file. */
#include "job.h"

#include "tools/transcode/interrupt.h"
#include "movie.h"
#include "thumbnails.h"
#include "tools/transcode/write/picture.h"

typedef struct {
  const ToolJob *job;
  ToolResult *result;
  ToolProgress progress;
  ToolMonitor monitor;
  double length; /* that the video should get, in nanoseconds; 0 while unknown */
  gboolean needs_survey;
} Run;

static gboolean
on_check (gpointer user_data, GError **error)
{
  Run *run = user_data;

  tool_progress_show (&run->progress, run->result->frames,
      run->length > 0 ? (double) run->result->duration / run->length : 0);
  return tool_interrupt_check (error);
}

static void
on_note (const char *note, gpointer run)
{
  tool_progress_note (&((Run *) run)->progress, note);
}

static gboolean
write_still (
    const ToolJob *job, GstSample *sample, ToolOutput *output, ToolResult *result, GError **error)
{
  result->encoder = avcodec_find_encoder_by_name (job->container->sdr_encoder);
  result->frames = 1;
  return tool_picture_write (job->container, sample, output, error);
}

/* Sets the times in @album, and for `compare` a frame to time the filters on. */
static gboolean
write_output (
    Run *run, ToolOutput *output, ToolAlbum *album, GstSample **unfiltered, GError **error)
{
  const ToolJob *job = run->job;
  const ToolSettings *settings = job->settings;
  g_autoptr (ToolFootage) footage =
      tool_footage_new (album->input, settings, job->container, error);
  g_autoptr (GstSample) first = NULL;

  if (!footage || !tool_footage_read (footage, &first, error))
    return FALSE;
  gst_video_info_from_caps (&run->result->video, gst_sample_get_caps (first));
  run->result->device = tool_chain_get_device (footage->after.chain);
  run->result->is_decoded_on_gpu = album->input->is_decoded_on_gpu;
  if (footage->is_still)
    return write_still (job, first, output, run->result, error);

  album->first_time = (gint64) gst_sample_get_buffer (first)->pts;
  album->zero = footage->plan.zero;
  run->length = (double) (MIN (album->input->duration, settings->end) - album->zero) / album->speed;

  GstSample *filters_input = tool_chain_get_filters_input (footage->after.chain);
  if (settings->compare && filters_input &&
      !(*unfiltered = tool_speed_copy_frame (filters_input, error)))
    return FALSE;
  return tool_movie_write (job, footage, first, output, run->result, error);
}

static gboolean
commit_all (GPtrArray *pictures, GPtrArray *paths, GError **error)
{
  for (guint i = 0; i < pictures->len; i++) {
    ToolOutput *picture = pictures->pdata[i];

    if (!tool_output_commit (picture, error))
      return FALSE;
    g_ptr_array_add (paths, g_strdup (picture->path));
  }
  return TRUE;
}

/* The video comes last, so that its name stands for a finished job. */
static gboolean
publish (const ToolAlbum *album, ToolOutput *output, ToolResult *result, GError **error)
{
  g_autoptr (GPtrArray) of_output =
      g_ptr_array_new_with_free_func ((GDestroyNotify) tool_output_free);
  g_autoptr (GPtrArray) of_input =
      g_ptr_array_new_with_free_func ((GDestroyNotify) tool_output_free);

  return (!album->folder || tool_thumbnails_make (album, of_output, of_input, error)) &&
      tool_interrupt_check (error) && commit_all (of_output, result->thumbnails, error) &&
      commit_all (of_input, result->input_thumbnails, error) && tool_output_commit (output, error);
}

static gboolean
run_steps (Run *run, GError **error)
{
  const ToolJob *job = run->job;
  const ToolSettings *settings = job->settings;
  gboolean is_still = !job->container->muxer;
  const ToolInputOptions options = { is_still ? settings->start : settings->end, !is_still,
    settings->salvage, settings->gpu, run->needs_survey };
  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (ToolInput) input = tool_input_open (job->input, &options, &run->monitor, error);
  g_autoptr (ToolOutput) output =
      input ? tool_output_open (job->output, settings->overwrite, error) : NULL;
  g_autoptr (GstSample) unfiltered = NULL;
  ToolAlbum album = { output, settings->thumbnails, input, .speed = settings->traits.speed };

  if (!output)
    return FALSE;
  if (!write_output (run, output, &album, &unfiltered, error)) {
    run->needs_survey = input->needs_survey;
    return FALSE;
  }
  run->result->seconds = (double) (g_get_monotonic_time () - start_us) / G_USEC_PER_SEC;
  if (unfiltered &&
      !tool_speed_measure (
          settings->filters, unfiltered, &run->monitor, &run->result->speed, error))
    return FALSE;
  return publish (&album, output, run->result, error);
}

gboolean
tool_job_run (const ToolJob *job, ToolProgressStyle style, ToolResult *result, GError **error)
{
  result->notes = g_ptr_array_new_with_free_func (g_free);
  result->thumbnails = g_ptr_array_new_with_free_func (g_free);
  result->input_thumbnails = g_ptr_array_new_with_free_func (g_free);

  Run run = { job, result, { style, job->input, job->output },
    { result->notes, on_note, on_check, &run } };
  gboolean ok = run_steps (&run, error);

  /* A survey reads the whole file once more, so most formats get one only when it proves needed. */
  if (!ok && run.needs_survey) {
    g_clear_error (error);
    g_clear_pointer (&result->device, g_free);
    result->frames = 0;
    result->duration = 0;
    ok = run_steps (&run, error);
  }
  tool_progress_erase (&run.progress);
  return ok;
}

void
tool_result_clear (ToolResult *result)
{
  g_clear_pointer (&result->device, g_free);
  g_clear_pointer (&result->thumbnails, g_ptr_array_unref);
  g_clear_pointer (&result->input_thumbnails, g_ptr_array_unref);
  g_clear_pointer (&result->notes, g_ptr_array_unref);
}
