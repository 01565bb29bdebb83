/* Saves the key frames of a finished video as JPEG pictures, and the input's frames at those times.
 * The encoder has put one at each change of scene, whereas an input may have nothing but key
 * frames. */
#include "thumbnails.h"

#include "tools/transcode/chain/chain.h"
#include "tools/transcode/input/reader.h"
#include "tools/transcode/write/picture.h"

/* One strip of pictures. Its frames carry the video's times. */
typedef struct {
  const ToolAlbum *album;
  ToolReader *reader;
  GArray *times; /* of the key frames: the first strip fills it, and the second follows it */
  guint next;
  GstSample *latest;
} Strip;

static GstSample *
with_time (GstSample *sample, gint64 time)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_copy (gst_sample_get_buffer (sample));

  buffer->pts = time;
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT); /* its neighbours are of other scenes */
  return gst_sample_new (buffer, gst_sample_get_caps (sample), NULL, NULL);
}

/* A container may have moved all times a little, so they count from the first frame. */
static gboolean
feed_key_frame (gpointer user_data, GstSample **sample, GError **error)
{
  Strip *strip = user_data;
  g_autoptr (GstSample) frame = NULL;

  if (!tool_reader_read (strip->reader, &frame, error))
    return FALSE;
  if (frame) {
    gint64 time = strip->album->first_time + (gint64) gst_sample_get_buffer (frame)->pts;

    g_array_append_val (strip->times, time);
    *sample = with_time (frame, time);
  }
  return TRUE;
}

/* Past the input's last frame, as a filter may go, that one is repeated. */
static gboolean
feed_original (gpointer user_data, GstSample **sample, GError **error)
{
  Strip *strip = user_data;
  GstSample *frame = NULL;

  if (strip->next == strip->times->len)
    return TRUE;

  gint64 time = g_array_index (strip->times, gint64, strip->next++);
  gint64 original = strip->album->zero + (gint64) ((double) time * strip->album->speed);
  if (!tool_reader_seek (strip->reader, MAX (original, 0), error) ||
      !tool_reader_read (strip->reader, &frame, error))
    return FALSE;
  if (frame) {
    g_clear_pointer (&strip->latest, gst_sample_unref);
    strip->latest = frame;
  }
  if (!strip->latest)
    return tool_fail (error, "It has no frame at %.3f s for a thumbnail.", tool_seconds (original));
  *sample = with_time (strip->latest, time);
  return TRUE;
}

static ToolOutput *
open_picture (const ToolOutput *video, const char *folder, GstClockTime time, GError **error)
{
  guint64 ms = GST_TIME_AS_MSECONDS (time + GST_MSECOND / 2);
  g_autofree char *ending = g_strdup_printf ("-%02uh%02um%02u.%03us.jpg", (guint) (ms / 3600000),
      (guint) (ms / 60000 % 60), (guint) (ms / 1000 % 60), (guint) (ms % 1000));
  g_autofree char *path = tool_output_path (folder, video->path, ending);

  return tool_output_open (path, video->overwrite, error);
}

static gboolean
save_strip (Strip *strip, ToolFeed feed, const ToolMonitor *monitor, const char *folder,
    GPtrArray *pictures, GError **error)
{
  const ToolContainer *jpeg = tool_container_find ("jpg", NULL);
  ToolPlan plan = { .sdr = TRUE,
    .orientation = tool_reader_get_source (strip->reader)->orientation,
    .first_fields_only = TRUE };

  tool_picture_set_shape (jpeg, &plan.result);

  g_autoptr (ToolChain) chain = tool_chain_new (&plan, feed, strip, monitor, error);
  while (chain) {
    g_autoptr (GstSample) sample = NULL;

    if (!tool_chain_pull (chain, &sample, error))
      return FALSE;
    if (!sample)
      return TRUE;

    ToolOutput *picture =
        open_picture (strip->album->video, folder, gst_sample_get_buffer (sample)->pts, error);
    if (picture)
      g_ptr_array_add (pictures, picture);
    if (!picture || !tool_picture_write (jpeg, sample, picture, error))
      return FALSE;
  }
  return FALSE;
}

gboolean
tool_thumbnails_make (
    const ToolAlbum *album, GPtrArray *of_output, GPtrArray *of_input, GError **error)
{
  /* What is done to a thumbnail is no news about the job. */
  const ToolMonitor quiet = { .check = album->input->monitor->check,
    .user_data = album->input->monitor->user_data };
  const ToolReading keys = { 0, TOOL_FOREVER, .is_alone = TRUE, .key_frames_only = TRUE };
  const ToolReading originals = { MAX (album->zero, 0), TOOL_FOREVER, .keeps_times = TRUE };
  g_autofree char *input_folder = g_build_filename (album->folder, "input", NULL);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (ToolInput) video = tool_input_open (
      album->video->partial_path, &(ToolInputOptions){ TOOL_FOREVER }, &quiet, error);
  g_autoptr (ToolReader) key_reader = video ? tool_reader_new (video, &keys, error) : NULL;
  Strip strip = { album, key_reader, times };

  if (!key_reader || !save_strip (&strip, feed_key_frame, &quiet, album->folder, of_output, error))
    return FALSE;

  g_autoptr (ToolReader) reader = strip.reader = tool_reader_new (album->input, &originals, error);
  gboolean ok = reader && save_strip (&strip, feed_original, &quiet, input_folder, of_input, error);
  g_clear_pointer (&strip.latest, gst_sample_unref);
  return ok;
}
