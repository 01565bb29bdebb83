/* The colour table that the rows with a look-up table use. */
#include "lut.h"

enum { SIZE = 33 };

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
