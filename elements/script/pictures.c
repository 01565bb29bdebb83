/* Reads and writes the picture files of a script. */
#include "pictures.h"

#include "opencl/ops/rgba.h"

#include <gst/video/video.h>
#include <string.h>

#define TIMEOUT (20 * GST_SECOND)

enum { MAX_SIDE = 16384 };

struct _Picture {
  OclGeometry geometry;
  guint8 *pixels;
  GMutex lock;
  GPtrArray *frames; /* one for each device */
};

static GstSample *
decode (const char *path, GError **error)
{
  g_autofree char *line =
      g_strdup_printf ("filesrc name=file ! decodebin ! videoconvert ! video/x-raw, format=RGBA, "
                       "width=[1,%d], height=[1,%d] ! fakesink name=sink",
          MAX_SIDE, MAX_SIDE);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  g_autoptr (GstMessage) message = NULL;
  GstSample *sample = NULL;

  if (!pipeline)
    return NULL;
  gst_object_ref_sink (pipeline);
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "file::location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), TIMEOUT, GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR);
  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  else
    gst_child_proxy_get (GST_CHILD_PROXY (pipeline), "sink::last-sample", &sample, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  return sample;
}

Picture *
picture_load (const char *path, GError **error)
{
  gboolean regular = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstSample) sample = regular ? decode (path, &cause) : NULL;
  g_autofree char *shown = g_filename_display_name (path);
  GstVideoFrame frame;
  GstVideoInfo info;
  gsize row_bytes;
  Picture *picture;

  if (!sample || !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ)) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "Cannot read the picture %s: %s Name a PNG or a JPEG of up to %d pixels a side.", shown,
        cause         ? cause->message
            : regular ? "It has no picture."
                      : "There is no such file.",
        MAX_SIDE);
    return NULL;
  }
  picture = g_new0 (Picture, 1);
  picture->geometry = rgba_make_geometry (info.width, info.height, 1, 8);
  picture->pixels = g_malloc (picture->geometry.size_bytes);
  picture->frames = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  g_mutex_init (&picture->lock);
  row_bytes = picture->geometry.planes[0].stride_bytes;
  for (gsize y = 0; y < (gsize) info.height; y++)
    memcpy (picture->pixels + y * row_bytes,
        (const guint8 *) frame.data[0] + y * frame.info.stride[0], row_bytes);
  gst_video_frame_unmap (&frame);
  return picture;
}

void
picture_free (Picture *picture)
{
  g_ptr_array_unref (picture->frames);
  g_mutex_clear (&picture->lock);
  g_free (picture->pixels);
  g_free (picture);
}

const OclGeometry *
picture_get_geometry (const Picture *picture)
{
  return &picture->geometry;
}

OclFrame *
picture_get_frame (Picture *picture, OclChain *chain)
{
  OclContext *context = ocl_frame_get_context (ocl_chain_get_frame (chain));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&picture->lock);
  g_autoptr (GError) error = NULL;
  OclBuffer *buffer;
  OclFrame *frame;
  guint8 *pixels;

  for (guint i = 0; i < picture->frames->len; i++) {
    if (ocl_frame_get_context (picture->frames->pdata[i]) == context)
      return picture->frames->pdata[i];
  }
  buffer = ocl_chain_new_buffer (chain, picture->geometry.size_bytes);
  frame = ocl_chain_wrap (chain, &picture->geometry, buffer);
  if (ocl_chain_is_dry (chain))
    return frame;
  pixels = ocl_buffer_write (buffer, &error);
  if (pixels)
    memcpy (pixels, picture->pixels, picture->geometry.size_bytes);
  if (pixels && ocl_buffer_move_to_device (buffer, &error))
    g_ptr_array_add (picture->frames, ocl_frame_ref (frame));
  else
    ocl_chain_fail (chain, error->code, "%s", error->message);
  return frame;
}

const char *
picture_get_media_type (const char *path)
{
  static const char *const types[][2] = { { ".png", "image/png" }, { ".jpg", "image/jpeg" },
    { ".jpeg", "image/jpeg" } };
  const char *ending = strrchr (path, '.');

  for (guint i = 0; ending && i < G_N_ELEMENTS (types); i++) {
    if (g_ascii_strcasecmp (ending, types[i][0]) == 0)
      return types[i][1];
  }
  return NULL;
}

gboolean
picture_save (const char *path, gconstpointer pixels, gint width, gint height, GError **error)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_memdup (pixels, (gsize) 4 * width * height);
  g_autoptr (GstCaps) wanted = gst_caps_new_empty_simple (picture_get_media_type (path));
  g_autoptr (GstCaps) caps = NULL;
  g_autoptr (GstSample) raw = NULL;
  g_autoptr (GstSample) encoded = NULL;
  g_autofree gpointer bytes = NULL;
  GstVideoInfo info;
  gsize size;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, width, height);
  caps = gst_video_info_to_caps (&info);
  raw = gst_sample_new (buffer, caps, NULL, NULL);
  encoded = gst_video_convert_sample (raw, wanted, TIMEOUT, error);
  if (!encoded)
    return FALSE;
  gst_buffer_extract_dup (gst_sample_get_buffer (encoded), 0, G_MAXSSIZE, &bytes, &size);
  return g_file_set_contents_full (
      path, bytes, (gssize) size, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}
