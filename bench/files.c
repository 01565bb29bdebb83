/* The files that some rows read: a colour table and a logo. */
#include "files.h"

#include "bench.h"

#include <glib/gstdio.h>
#include <png.h>

enum { SIZE = 33, LOGO_WIDTH = 480, LOGO_HEIGHT = 270 };

gboolean
bench_lut_write (const char *path, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "LUT_3D_SIZE %d\n", SIZE);
  for (int i = 0; i < SIZE * SIZE * SIZE; i++) {
    const int rgb[] = { i % SIZE, i / SIZE % SIZE, i / SIZE / SIZE };

    /* Each colour takes a little of the next one's square. Whole numbers need no locale. */
    for (int c = 0; c < 3; c++)
      g_string_append_printf (
          text, "0.%04d%c", 250 * rgb[c] + rgb[(c + 1) % 3] * rgb[(c + 1) % 3], c < 2 ? ' ' : '\n');
  }
  return g_file_set_contents (path, text->str, -1, error);
}

/* Noise, in alpha too. */
static gboolean
write_logo (const char *path, GError **error)
{
  png_image image = { .version = PNG_IMAGE_VERSION,
    .width = LOGO_WIDTH,
    .height = LOGO_HEIGHT,
    .format = PNG_FORMAT_RGBA };
  gsize size_bytes = (gsize) 4 * LOGO_WIDTH * LOGO_HEIGHT;
  g_autofree guint8 *pixels = g_malloc (size_bytes);

  bench_fill_noise (pixels, size_bytes, G_MAXUINT16);
  return png_image_write_to_file (&image, path, FALSE, pixels, 0, NULL) ||
      bench_fail (error, "cannot write %s: %s", path, image.message);
}

static void
remove_file (gpointer path)
{
  g_remove (path);
  g_free (path);
}

GPtrArray *
bench_files_provide (GstElement *pipeline, GError **error)
{
  static const struct {
    const char *element;
    gboolean (*write) (const char *path, GError **error);
  } files[] = { { "bench-lut", bench_lut_write }, { "bench-logo", write_logo } };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (remove_file);

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (GstElement) reader = gst_bin_get_by_name (GST_BIN (pipeline), files[i].element);
    char *path = NULL;
    gint file;

    if (!reader)
      continue;
    file = g_file_open_tmp ("gst-cl-bench-XXXXXX", &path, error);
    if (file < 0)
      return NULL;
    g_ptr_array_add (paths, path);
    if (!g_close (file, error) || !files[i].write (path, error))
      return NULL;
    g_object_set (reader, "location", path, NULL);
  }
  return g_steal_pointer (&paths);
}
