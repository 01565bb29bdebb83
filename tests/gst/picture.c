/* Tests reading picture files, through a script that shows one. */
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"

#include <stdio.h>

/* After stdio.h, which it needs. */
#include <jpeglib.h>

#include <png.h>
#include <unistd.h>

enum { WIDTH = 32, HEIGHT = 16 };

/* The colours of the picture's quarters, in raster order. The last is half transparent. */
static const guint8 colours[4][4] = { { 255, 0, 0, 255 }, { 0, 255, 0, 255 }, { 0, 0, 255, 255 },
  { 102, 102, 102, 128 } };

static int
quarter_at (int x, int y, int width, int height)
{
  return 2 * (2 * y >= height) + (2 * x >= width);
}

static char *
make_chain (void)
{
  return g_strdup_printf ("clscript name=code files=file_a=%s", scratch_path ("still"));
}

static Picture *
show (int width, int height)
{
  g_autofree char *chain = make_chain ();
  g_autoptr (Stream) stream = code_stream_new (chain, "img_out <= file_a;");
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, width, height);

  return stream_filter (stream, input, LAYOUT_DEFAULT);
}

/* Grey is the red channel. */
static void
save_png (int type, int depth, int interlace)
{
  FILE *file = fopen (scratch_path ("still"), "wb");
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct (png);
  guint8 bytes[HEIGHT][WIDTH * 8], alphas[4];
  png_bytep rows[HEIGHT];
  png_color palette[4];

  fail_unless (file != NULL);
  png_init_io (png, file);
  png_set_IHDR (png, info, WIDTH, HEIGHT, depth, type, interlace, 0, 0);
  for (int i = 0; i < 4; i++) {
    palette[i] = (png_color){ colours[i][0], colours[i][1], colours[i][2] };
    alphas[i] = colours[i][3];
  }
  if (type == PNG_COLOR_TYPE_PALETTE) {
    png_set_PLTE (png, info, palette, 4);
    png_set_tRNS (png, info, alphas, 4, NULL);
  }
  for (int y = 0; y < HEIGHT; y++) {
    int channels = png_get_channels (png, info), size = depth == 16 ? 2 : 1;

    rows[y] = bytes[y];
    for (int i = 0; i < WIDTH * channels * size; i++) {
      int quarter = quarter_at (i / size / channels, y, WIDTH, HEIGHT), c = i / size % channels;

      bytes[y][i] =
          type == PNG_COLOR_TYPE_PALETTE ? quarter : colours[quarter][channels == 2 ? 3 * c : c];
    }
  }
  png_set_rows (png, info, rows);
  png_write_png (png, info, PNG_TRANSFORM_PACKING, NULL);
  png_destroy_write_struct (&png, &info);
  fclose (file);
}

GST_START_TEST (every_kind_of_png_is_read)
{
  static const int kinds[][3] = { { PNG_COLOR_TYPE_RGB, 8 }, { PNG_COLOR_TYPE_RGBA, 16 },
    { PNG_COLOR_TYPE_RGBA, 8, PNG_INTERLACE_ADAM7 }, { PNG_COLOR_TYPE_PALETTE, 2 },
    { PNG_COLOR_TYPE_GRAY, 16 }, { PNG_COLOR_TYPE_GRAY_ALPHA, 8 } };

  for (guint k = 0; k < G_N_ELEMENTS (kinds); k++) {
    int type = kinds[k][0];
    gboolean has_alpha = type & (PNG_COLOR_MASK_ALPHA | PNG_COLOR_MASK_PALETTE);
    g_autoptr (Picture) wanted = picture_new_random (GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
    g_autoptr (Picture) found = NULL;

    save_png (type, kinds[k][1], kinds[k][2]);
    found = show (WIDTH, HEIGHT);
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) {
      int c = i % 4, x = i / 4 % WIDTH, y = i / 4 / WIDTH;
      const guint8 *colour = colours[quarter_at (x, y, WIDTH, HEIGHT)];

      SAMPLE (&wanted->planes[c], x, y) =
          c == 3 ? (has_alpha ? colour[3] : 255) : colour[type & PNG_COLOR_MASK_COLOR ? c : 0];
    }
    assert_picture_equal (wanted, found, "kind %u", k);
  }
}
GST_END_TEST;

/* The orientation also chooses the byte order, the colour space and whether it is progressive. */
static void
save_jpeg (guint8 orientation)
{
  const guint8 big[] = { 'E', 'x', 'i', 'f', 0, 0, 'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3,
    0, 0, 0, 1, 0, orientation, 0, 0 };
  const guint8 little[] = { 'E', 'x', 'i', 'f', 0, 0, 'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3,
    0, 1, 0, 0, 0, orientation, 0, 0, 0 };
  FILE *file = fopen (scratch_path ("still"), "wb");
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct jpeg = { .err = jpeg_std_error (&errors) };
  guint8 row[4 * WIDTH];

  fail_unless (file != NULL);
  jpeg_create_compress (&jpeg);
  jpeg_stdio_dest (&jpeg, file);
  jpeg.image_width = WIDTH;
  jpeg.image_height = HEIGHT;
  jpeg.input_components = 4;
  jpeg.in_color_space = orientation == 4 ? JCS_CMYK : JCS_EXT_RGBX;
  jpeg_set_defaults (&jpeg);
  jpeg_set_quality (&jpeg, 100, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  if (orientation % 3 == 0)
    jpeg_simple_progression (&jpeg);
  jpeg_start_compress (&jpeg, TRUE);
  jpeg_write_marker (&jpeg, JPEG_APP0 + 1, orientation % 2 ? big : little, sizeof big);
  for (int y = 0; y < HEIGHT; y++) {
    for (int i = 0; i < 4 * WIDTH; i++)
      row[i] = i % 4 == 3 ? 255 : colours[quarter_at (i / 4, y, WIDTH, HEIGHT)][i % 4];
    jpeg_write_scanlines (&jpeg, &(JSAMPROW){ row }, 1);
  }
  jpeg_finish_compress (&jpeg);
  jpeg_destroy_compress (&jpeg);
  fclose (file);
}

GST_START_TEST (a_jpeg_is_turned_upright)
{
  /* For each orientation, which stored quarter is seen in each quarter. 9 is not one. */
  static const char *const seen[] = { "0123", "1032", "3210", "2301", "0213", "2031", "3120",
    "1302", "0123" };

  for (guint8 orientation = 1; orientation <= 9; orientation++) {
    gboolean swaps = orientation >= 5 && orientation <= 8;
    int width = swaps ? HEIGHT : WIDTH, height = swaps ? WIDTH : HEIGHT;
    g_autoptr (Picture) wanted = picture_new_random (GST_VIDEO_FORMAT_RGBA, width, height);
    g_autoptr (Picture) found = NULL;

    save_jpeg (orientation);
    found = show (width, height);
    for (int i = 0; i < 4 * width * height; i++) {
      int c = i % 4, x = i / 4 % width, y = i / 4 / width;

      SAMPLE (&wanted->planes[c], x, y) =
          c == 3 ? 255 : colours[seen[orientation - 1][quarter_at (x, y, width, height)] - '0'][c];
    }
    assert_picture_near (wanted, found, 2, "orientation %d", orientation);
  }
}
GST_END_TEST;

static void
assert_refused (const char *words)
{
  g_autofree char *chain = make_chain ();

  assert_code_refused (chain, "img_out <= file_a;", words);
}

static void
cut_off (gsize bytes)
{
  g_autofree char *contents = NULL;
  gsize size;

  fail_unless (g_file_get_contents (scratch_path ("still"), &contents, &size, NULL));
  fail_unless (truncate (scratch_path ("still"), (off_t) (size - bytes)) == 0);
}

GST_START_TEST (bad_files_are_refused)
{
  png_image wide = { .version = PNG_IMAGE_VERSION, .width = 16385, .height = 1 };
  g_autofree guint8 *row = g_malloc0 (wide.width);

  assert_refused ("No such file");
  fail_unless (g_file_set_contents (scratch_path ("still"), "#EXTM3U\nother.png\n", -1, NULL));
  assert_refused ("neither a PNG nor a JPEG");
  save_png (PNG_COLOR_TYPE_RGB, 8, 0);
  cut_off (40);
  assert_refused ("cut short");
  save_jpeg (1);
  cut_off (12);
  assert_refused ("cut short");
  fail_unless (png_image_write_to_file (&wide, scratch_path ("still"), FALSE, row, 0, NULL));
  assert_refused ("it is 16385x1, and the limits are 16384 pixels a side");
}
GST_END_TEST;

static Suite *
picture_suite (void)
{
  Suite *suite = suite_create ("picture");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  scratch_add_to (tests);
  tcase_add_test (tests, every_kind_of_png_is_read);
  tcase_add_test (tests, a_jpeg_is_turned_upright);
  tcase_add_test (tests, bad_files_are_refused);
  return suite;
}

TEST_MAIN (picture);
