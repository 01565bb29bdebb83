/* Tests cltensor, and with it the base class's output that is no video. */
#include "tests/harness/pipeline.h"
#include "tests/reference/colorspace.h"

#include <math.h>

#define HD "colorimetry=bt709,chroma-site=mpeg2"

static const double mean[] = { 0.485, 0.456, 0.406 }, deviation[] = { 0.229, 0.224, 0.225 };
static const int border[] = { 0x20, 0x72, 0xe0 };

#define NORMALISED \
  "cltensor name=tensor mean=0.485,0.456,0.406 std=0.229,0.224,0.225 color=0xff2072e0"

typedef struct {
  int width, height;
  const char *fit, *method, *layout, *order, *type;
} Tensor;

static double
decode_half (guint16 bits)
{
  int exponent = bits >> 10 & 31;
  double size = ldexp ((bits & 1023) + (exponent ? 1024 : 0), MAX (exponent, 1) - 25);

  return bits >> 15 ? -size : size;
}

static gsize
get_number_bytes (const Tensor *tensor)
{
  return g_str_equal (tensor->type, "uint8") ? 1 : g_str_equal (tensor->type, "float16") ? 2 : 4;
}

/* Component @c at (@x, @y), as a code from 0 to 255. */
static double
read_code (const Tensor *tensor, gconstpointer data, int c, int x, int y)
{
  int channel = g_str_equal (tensor->order, "rgb") ? c : 2 - c, pixel = y * tensor->width + x;
  int index = g_str_equal (tensor->layout, "nchw")
      ? channel * tensor->width * tensor->height + pixel
      : 3 * pixel + channel;
  gsize bytes = get_number_bytes (tensor);

  if (bytes == 1)
    return ((const guint8 *) data)[index];

  double number =
      bytes == 2 ? decode_half (((const guint16 *) data)[index]) : ((const float *) data)[index];
  return 255 * (number * deviation[c] + mean[c]);
}

static GstVideoRectangle
fit_picture (const Tensor *tensor, const GstVideoInfo *input)
{
  double width = (double) input->width * input->par_n / input->par_d;
  double across = tensor->width / width, down = (double) tensor->height / input->height;
  GstVideoRectangle box;

  if (!g_str_equal (tensor->fit, "stretch"))
    across = down = g_str_equal (tensor->fit, "pad") ? MIN (across, down) : MAX (across, down);
  box.w = MAX ((int) round (width * across), 1);
  box.h = MAX ((int) round (input->height * down), 1);
  box.x = (tensor->width - box.w) / 2;
  box.y = (tensor->height - box.h) / 2;
  return box;
}

static void
assert_meta (GstBuffer *buffer, const GstVideoRectangle *box, const GstVideoInfo *input)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstCLTensorMeta");
  double scale_x, scale_y, x, y;

  fail_unless (meta &&
      gst_structure_get (gst_custom_meta_get_structure (meta), "scale-x", G_TYPE_DOUBLE, &scale_x,
          "scale-y", G_TYPE_DOUBLE, &scale_y, "offset-x", G_TYPE_DOUBLE, &x, "offset-y",
          G_TYPE_DOUBLE, &y, NULL));
  fail_unless (x == box->x && y == box->y && fabs (scale_x * input->width - box->w) < 1e-6 &&
          fabs (scale_y * input->height - box->h) < 1e-6,
      "the meta says %g x + %g, %g y + %g", scale_x, x, scale_y, y);
}

static void
configure (Stream *stream, const Tensor *tensor)
{
  GObject *element = G_OBJECT (stream_element (stream, "tensor"));
  const char *const choices[][2] = { { "fit", tensor->fit }, { "method", tensor->method },
    { "layout", tensor->layout }, { "order", tensor->order }, { "type", tensor->type } };

  g_object_set (element, "width", tensor->width, "height", tensor->height, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (choices); i++)
    gst_util_set_object_arg (element, choices[i][0], choices[i][1]);
}

static void
check (Stream *stream, const Tensor *tensor, const Picture *input)
{
  GstVideoRectangle box = fit_picture (tensor, &input->info);
  gsize bytes = get_number_bytes (tensor);
  double tolerance = bytes == 1 ? 0.51 : bytes == 2 ? 0.07 : 0.01;
  GstVideoInfo rgb;
  GstMapInfo map;

  configure (stream, tensor);
  stream_push (stream, input, layout_random ());
  gst_video_info_set_format (&rgb, GST_VIDEO_FORMAT_RGB, tensor->width, tensor->height);
  if (conversion_needs_light (&input->info, &rgb))
    tolerance += 0.5;

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  g_autoptr (Picture) wanted =
      convert_picture (input, &rgb, (Conversion){ tensor->method, 1000, box, TRUE });
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  fail_unless_equals_int (map.size, 3 * bytes * tensor->width * tensor->height);
  for (int i = 0; i < 3 * tensor->width * tensor->height; i++) {
    int c = i % 3, x = i / 3 % tensor->width, y = i / 3 / tensor->width;
    gboolean inside = x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h;
    double code = inside ? SAMPLE (&wanted->planes[c], x, y) : border[c];
    double found = read_code (tensor, map.data, c, x, y);

    fail_unless (isnan (code) || fabs (found - code) <= tolerance,
        "%dx%d %s to %dx%d %s %s %s: component %d at %d, %d is %g, not %g (%s)", input->info.width,
        input->info.height, GST_VIDEO_INFO_NAME (&input->info), tensor->width, tensor->height,
        tensor->fit, tensor->layout, tensor->type, c, x, y, found, code, test_conditions ());
  }
  gst_buffer_unmap (buffer, &map);
  assert_meta (buffer, &box, &input->info);
}

/* One stream and one program, through which all the other settings change. */
static void
check_settings (const char *fields, const char *type, gboolean aligned)
{
  static const char *const fits[] = { "pad", "crop", "stretch" };
  static const char *const methods[] = { "bilinear", "bicubic", "nearest", "lanczos" };
  g_autoptr (Stream) stream = stream_new (NORMALISED);

  for (int i = 0; i < test_count (2, 8, 12); i++) {
    Tensor tensor = { aligned ? 32 * test_random_int (1, 5)
          : i == 3            ? 1
                              : 2 * test_random_int (1, 80) + 1,
      aligned      ? 4 * test_random_int (1, 9)
          : i == 3 ? 1
                   : test_random_int (1, 40),
      fits[i % 3], methods[i / 2 % 4], i % 2 ? "nhwc" : "nchw",
      test_random_int (0, 1) ? "rgb" : "bgr", type };
    g_autoptr (Picture) input =
        picture_new_random_with ("%s,width=%d,height=%d,pixel-aspect-ratio=%s", fields,
            aligned      ? 64
                : i == 4 ? 1
                         : test_random_int (2, 150),
            aligned      ? 36
                : i == 4 ? 1
                         : test_random_int (2, 60),
            i == 6 ? "4/3" : "1/1");

    check (stream, &tensor, input);
  }
}

static const char *const types[] = { "float32", "uint8", "float16" };

GST_START_TEST (test_types_and_settings)
{
  static const char *const inputs[] = { "format=NV12," HD, "format=BGRA",
    "format=YUY2,interlace-mode=interleaved," HD, "format=GRAY8", "format=NV12," HD,
    "format=P010_10LE,colorimetry=bt2100-pq,chroma-site=cosited" };

  test_random_branch (__i__);
  test_use_variant (test_seed () + __i__);
  check_settings (inputs[__i__], types[__i__ % 3], __i__ == 0 || __i__ == 3);
}
GST_END_TEST;

GST_START_TEST (test_every_format)
{
  g_autofree char *fields = g_strdup_printf (
      "format=%s,chroma-site=mpeg2", gst_video_format_to_string (test_formats[__i__]));

  test_random_branch (__i__);
  test_use_variant (test_random_int (0, N_VARIANTS - 1));
  check_settings (fields, types[__i__ % 3], test_random_int (0, 3) == 0);
}
GST_END_TEST;

GST_START_TEST (test_caps_times_and_metas)
{
  g_autoptr (Stream) stream = stream_new ("cltensor width=21 height=10 layout=nhwc");
  g_autoptr (Picture) input =
      picture_new_random_with ("format=NV12," HD ",width=37,height=18,framerate=30/1");
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&input->info);
  g_autoptr (GstCaps) clock = gst_caps_from_string ("timestamp/x-ntp");
  g_autoptr (GstCaps) wanted =
      gst_caps_from_string ("other/tensors,format=static,num_tensors=1,"
                            "dimensions=(string)3:21:10:1,types=float32,framerate=30/1");
  GstBuffer *buffer = picture_to_buffer (input, LAYOUT_PADDED);

  test_use_variant (test_seed ());
  GST_BUFFER_PTS (buffer) = GST_SECOND;
  GST_BUFFER_DURATION (buffer) = GST_MSECOND;
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 4, 2, 8, 6);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 7, 0);
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  buffer = gst_sample_get_buffer (sample);
  fail_unless (gst_caps_is_equal (gst_sample_get_caps (sample), wanted), "the caps are %s",
      gst_caps_to_string (gst_sample_get_caps (sample)));
  fail_unless (
      GST_BUFFER_PTS (buffer) == GST_SECOND && GST_BUFFER_DURATION (buffer) == GST_MSECOND);
  fail_unless (gst_buffer_get_reference_timestamp_meta (buffer, clock) != NULL);
  fail_if (
      gst_buffer_get_video_meta (buffer) || gst_buffer_get_video_region_of_interest_meta (buffer));
}
GST_END_TEST;

GST_START_TEST (test_mistakes_are_named)
{
  static const char *const cases[][2] = {
    { "cltensor mean=0.5,0.5", "mean needs" },
    { "cltensor std=1,0,1", "above 0" },
    { "clsplit filters=cltensor", "cltensor gives no video" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! %s ! fakesink", 1, cases[i][0]);
    const char *error = pipeline_expect_error (pipeline);

    assert_mentions (error, cases[i][1]);
  }
}
GST_END_TEST;

static Suite *
tensor_suite (void)
{
  Suite *suite = suite_create ("tensor");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  test_add_sampled_loop (tests, test_types_and_settings, 0, test_count (3, 6, 6));
  tcase_add_loop_test (tests, test_every_format, 0, test_count (0, 0, N_FORMATS));
  tcase_add_test (tests, test_caps_times_and_metas);
  tcase_add_test (tests, test_mistakes_are_named);
  return suite;
}

TEST_MAIN (tensor);
