/* A libFuzzer target for the reader of .cube files. tests/fuzz/run builds it. */
#include "elements/colour/cube.h"
#include "gst/parse/text.h"

#include <math.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
check_table (const CubeTable *table, gsize count)
{
  for (int c = 0; c < 3 && count > 0; c++) {
    g_assert_true (isfinite ((float) (table->size / (table->high[c] - table->low[c]))));
    for (gsize i = 0; i < count; i++)
      g_assert_true (isfinite (table->entries[i][c]));
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = gst_cl_text_decode ("fuzz", (const char *) data, size, NULL);
  g_autoptr (GError) error = NULL;
  g_auto (Cube) cube = { { 0 } };

  if (text && cube_parse (&cube, "fuzz", text, &error)) {
    check_table (&cube.curves, cube.curves.size);
    check_table (&cube.lattice, (gsize) cube.lattice.size * cube.lattice.size * cube.lattice.size);
  } else if (text) {
    g_assert_true (g_utf8_validate (error->message, -1, NULL));
    g_assert_true (g_regex_match_simple ("^fuzz:[1-9]\\d*: ", error->message, 0, 0));
  }
  return 0;
}
