/* Takes one video through the filters into one file. */
#include "job.h"

#include "interrupt.h"
#include "tools/transcode/input/mp4.h"
#include "output.h"
#include "tools/transcode/input/pipeline.h"
#include "progress.h"
#include "tools/transcode/input/qtdemux.h"
#include "tools/transcode/input/source.h"
#include "tools/transcode/tracks/thumbnails.h"
#include "tools/transcode/tracks/tracks.h"

typedef struct {
  ToolCounts *counts;
  ToolProgress progress;
} Display;

static void
run_clear (ToolRun *run)
{
  gst_clear_object (&run->pipeline);
  g_clear_pointer (&run->tracks, g_ptr_array_unref);
  g_clear_pointer (&run->date, gst_date_time_unref);
  g_clear_pointer (&run->first_frame, gst_sample_unref);
  g_clear_pointer (&run->facts.mp4_tracks, g_array_unref);
  g_clear_pointer (&run->counts, tool_counts_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolRun, run_clear)

static void
show_progress (gpointer user_data)
{
  Display *display = user_data;
  double fraction;
  guint frames = tool_counts_get_progress (display->counts, &fraction);

  tool_progress_show (&display->progress, frames, fraction);
}

static gboolean
add_muxer (ToolRun *run, const ToolOutput *output, GError **error)
{
  GstElement *sink = gst_element_factory_make ("fdsink", NULL);

  g_object_set (sink, "fd", output->fd, "sync", FALSE, NULL);
  run->muxer = gst_element_factory_make (run->job->container->muxer, NULL);
  gst_bin_add_many (GST_BIN (run->pipeline), run->muxer, sink, NULL);
  return gst_element_link (run->muxer, sink) || tool_fail (error, "The muxer cannot be linked.");
}

static gboolean
add_source (ToolRun *run, GError **error)
{
  GstElement *file =
      tool_source_add (run->pipeline, run->job->input, tool_tracks_route, run, error);

  if (file)
    tool_qtdemux_keep_short_tracks (run->facts.mp4_tracks, file->srcpads->data);
  return file != NULL;
}

static void
explain (const ToolJob *job, GError **error)
{
  if (g_error_matches (*error, GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND) ||
      g_error_matches (*error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE))
    g_prefix_error (error, "It is not a video or picture of a kind that GStreamer knows. ");
  if (g_error_matches (*error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE) ||
      g_error_matches (*error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT))
    g_prefix_error (error, "Cannot write %s: ", job->output);
}

static gboolean
play (ToolRun *run, const ToolOutput *output, GError **error)
{
  Display display = { run->counts };
  ToolWatcher watcher = { run->result->notes, show_progress, &display };

  run->pipeline = tool_pipeline_new ();
  gboolean ok = add_muxer (run, output, error) && add_source (run, error) &&
      tool_pipeline_play (run->pipeline, &watcher, error);
  tool_progress_erase (&display.progress);
  gst_clear_object (&run->pipeline);
  if (!ok) {
    explain (run->job, error);
    return FALSE;
  }
  if (!tool_counts_check (run->counts, &run->facts, run->result->notes, error))
    return FALSE;
  if (run->filtered_frames == 0)
    return tool_fail (error, "The filters gave no frames.");
  if (run->result->frames != run->filtered_frames)
    return tool_fail (error, "The encoder gave back %u of %u frames. GST_DEBUG=2 shows why.",
        run->result->frames, run->filtered_frames);
  return TRUE;
}

static gboolean
mend_mp4 (const ToolRun *run, const ToolOutput *output, GError **error)
{
  g_autoptr (GDateTime) date = run->date ? gst_date_time_to_g_date_time (run->date) : NULL;

  return !run->job->container->is_mp4 ||
      (tool_mp4_drop_empty_tracks (output->fd) &&
          (!date || tool_mp4_write_date (output->fd, date))) ||
      tool_output_fail (output, error);
}

/* The video comes last, so that its name stands for a finished job. */
static gboolean
publish (const ToolRun *run, ToolOutput *output, GError **error)
{
  const char *folder = run->job->settings->thumbnails;
  g_autoptr (GPtrArray) pictures =
      folder ? tool_thumbnails_make (output, folder, error) : g_ptr_array_new ();

  if (!pictures || !tool_interrupt_check (error))
    return FALSE;
  for (guint i = 0; i < pictures->len; i++) {
    ToolOutput *picture = pictures->pdata[i];

    if (!tool_output_commit (picture, error))
      return FALSE;
    g_ptr_array_add (run->result->thumbnails, g_strdup (picture->path));
  }
  return tool_output_commit (output, error);
}

gboolean
tool_job_run (const ToolJob *job, ToolResult *result, GError **error)
{
  gint64 start_us = g_get_monotonic_time ();
  ToolFileFacts facts;

  result->notes = g_ptr_array_new_with_free_func (g_free);
  result->thumbnails = g_ptr_array_new_with_free_func (g_free);
  if (!tool_truncation_check (job->input, &facts, error))
    return FALSE;

  g_autoptr (ToolOutput) output = tool_output_open (job->output, job->settings->overwrite, error);
  g_auto (ToolRun) run = { job, result, facts, tool_counts_new () };
  if (!output || !play (&run, output, error) || !mend_mp4 (&run, output, error))
    return FALSE;
  result->seconds = (double) (g_get_monotonic_time () - start_us) / G_USEC_PER_SEC;
  if (run.first_frame &&
      !tool_speed_measure (job->settings->filters, run.first_frame, &result->speed, error))
    return FALSE;
  return publish (&run, output, error);
}

void
tool_result_clear (ToolResult *result)
{
  g_clear_pointer (&result->device, g_free);
  g_clear_pointer (&result->thumbnails, g_ptr_array_unref);
  g_clear_pointer (&result->notes, g_ptr_array_unref);
}
