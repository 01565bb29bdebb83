/* Saves the key frames of a finished video as JPEG pictures. The encoder has put one at each change
 * of scene, whereas an input may have nothing but key frames. */
#include "thumbnails.h"

#include "picture.h"
#include "tools/transcode/input/pipeline.h"
#include "tools/transcode/input/source.h"

#include <gst/app/gstappsink.h>

/* Full range and BT.601's matrix, which JPEG has no tag to deny. */
static const GstVideoColorimetry jpeg_colorimetry = { GST_VIDEO_COLOR_RANGE_0_255,
  GST_VIDEO_COLOR_MATRIX_BT601, GST_VIDEO_TRANSFER_SRGB, GST_VIDEO_COLOR_PRIMARIES_BT709 };

typedef struct {
  const ToolOutput *video;
  const char *folder;
  GstElement *pipeline;
  GPtrArray *pictures;
} Album;

static gboolean
save (Album *album, GstSample *sample, GError **error)
{
  GstBuffer *jpeg = gst_sample_get_buffer (sample);
  GstClockTime time =
      gst_segment_to_running_time (gst_sample_get_segment (sample), GST_FORMAT_TIME, jpeg->pts);
  guint ms = GST_TIME_AS_MSECONDS (time + GST_MSECOND / 2);
  g_autofree char *ending = g_strdup_printf (
      "-%02uh%02um%02u.%03us.jpg", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
  g_autofree char *path = tool_output_path (album->folder, album->video->path, ending);
  ToolOutput *picture = tool_output_open (path, album->video->overwrite, error);
  g_autofree gpointer bytes = NULL;
  gsize size;

  if (!picture)
    return FALSE;
  g_ptr_array_add (album->pictures, picture);
  gst_buffer_extract_dup (jpeg, 0, gst_buffer_get_size (jpeg), &bytes, &size);
  return tool_output_fill (picture, bytes, size, error);
}

static GstFlowReturn
on_picture (GstAppSink *sink, gpointer album)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  g_autoptr (GError) error = NULL;

  if (!sample || save (album, sample, &error))
    return GST_FLOW_OK;
  tool_post_error (GST_ELEMENT (sink), error);
  return GST_FLOW_ERROR;
}

static gboolean
on_decoded (GstPad *pad, gpointer user_data, GError **error)
{
  Album *album = user_data;
  ToolPicture picture = { GST_VIDEO_FORMAT_I420, jpeg_colorimetry, .square_pixels = TRUE };
  g_autoptr (GstPad) tail = gst_object_ref (pad);

  if (!tool_append (album->pipeline, &tail, tool_picture_new (&picture, error), error))
    return FALSE;

  GstElement *bin = tool_bin_new (
      error, "jpegenc quality=90 ! appsink name=sink emit-signals=true sync=false async=false");
  if (bin) {
    g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (bin), "sink");

    g_signal_connect (sink, "new-sample", G_CALLBACK (on_picture), album);
  }
  return tool_append (album->pipeline, &tail, bin, error);
}

static GstPadProbeReturn
keep_key_frames (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  return GST_BUFFER_FLAG_IS_SET (GST_PAD_PROBE_INFO_BUFFER (probe), GST_BUFFER_FLAG_DELTA_UNIT)
      ? GST_PAD_PROBE_DROP
      : GST_PAD_PROBE_OK;
}

/* The video is the first track of a file of ours. */
static gboolean
on_tracks (GPtrArray *pads, gpointer user_data, GError **error)
{
  Album *album = user_data;

  gst_pad_add_probe (pads->pdata[0], GST_PAD_PROBE_TYPE_BUFFER, keep_key_frames, NULL, NULL);
  return tool_source_decode (album->pipeline, pads->pdata[0], on_decoded, album, error);
}

GPtrArray *
tool_thumbnails_make (const ToolOutput *video, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) pictures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) tool_output_free);
  g_autoptr (GstElement) pipeline = tool_pipeline_new ();
  Album album = { video, folder, pipeline, pictures };

  if (tool_source_add (pipeline, video->partial_path, on_tracks, &album, error) &&
      tool_pipeline_play (pipeline, NULL, error))
    return g_steal_pointer (&pictures);
  return NULL;
}
