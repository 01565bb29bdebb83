/* Writes the picture files of a script. */
#include "export.h"

#include <gst/video/video.h>
#include <string.h>

#define TIMEOUT (20 * GST_SECOND)

const char *
export_get_media_type (const char *path)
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
export_save (const char *path, gconstpointer pixels, gint width, gint height, GError **error)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_memdup (pixels, (gsize) 4 * width * height);
  /* Without a size, a picture that the encoder does not take would be scaled in silence. */
  g_autoptr (GstCaps) wanted = gst_caps_new_simple (
      export_get_media_type (path), "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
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
