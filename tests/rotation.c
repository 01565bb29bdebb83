/* Marks a QuickTime or MP4 file as rotated, by the matrix in its track header. */
#include "rotation.h"

#include <gst/check/gstcheck.h>

void
tag_quarter_turn (const char *path)
{
  enum { MATRIX_OFFSET = 44 };
  static const gint32 matrix[] = { 0, 0x10000, 0, -0x10000, 0 };
  g_autofree char *bytes = NULL;
  gsize size, at = 0;

  fail_unless (g_file_get_contents (path, &bytes, &size, NULL));
  while (memcmp (bytes + at, "tkhd", 4) != 0)
    fail_unless (++at + MATRIX_OFFSET + sizeof matrix < size);
  for (gsize i = 0; i < G_N_ELEMENTS (matrix); i++)
    GST_WRITE_UINT32_BE (bytes + at + MATRIX_OFFSET + 4 * i, matrix[i]);
  fail_unless (g_file_set_contents (path, bytes, (gssize) size, NULL));
}
