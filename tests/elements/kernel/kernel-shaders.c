/* Tests what clkernel has for shaders: sampling, pictures, vectors, constants and sums of boxes. */
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"
#include "tests/fixtures/stills.h"
#include "tests/spy/spy.h"

#include <math.h>

#define KERNEL "clkernel name=code"
#define EFFECT(body) "float4 effect (Pixel p) { " body " }"

static const char *const usual_caps[] = { "RGBA", "NV12,interlace-mode=interleaved" };

/* Cases past the usual ones take every format in turn, and now and then a single pixel. */
static Picture *
random_frame (int index)
{
  gboolean tiny = index >= 2 && index % 7 == 2;

  test_random_branch (index);
  test_use_variant (index + 1);
  return picture_new_random_with ("format=%s,width=%d,height=%d",
      index < 2 ? usual_caps[index] : gst_video_format_to_string (test_formats[index - 2]),
      tiny ? 1 : 2 * test_random_int (2, test_count (6, 20, 600)) + 1,
      tiny ? 1 : test_random_int (test_count (66, 66, 2), test_count (67, 140, 140)));
}

/* Sets @colour to @rgb at @u, @v, weighted by the alpha of @picture. It reads the field of @row. */
static void
sample (const Picture *picture, const Rgb *rgb, double u, double v, int row, double *colour)
{
  const Plane *planes[] = { &rgb->red, &rgb->green, &rgb->blue };
  int field = picture->interlaced ? row % 2 : 0;
  double x = u * picture->info.width - 0.5;
  double y = (v * picture->info.height - 0.5 - field) / (picture->interlaced ? 2 : 1);

  for (int c = 0; c < 3; c++) {
    double plain = 0, weighted = 0, alphas = 0;

    for (int i = 0; i < 4; i++) {
      int dx = (int) floor (x) + i % 2, dy = (int) floor (y) + i / 2;
      double weight = (1 - fabs (x - dx)) * (1 - fabs (y - dy));
      double value = plane_neighbour (planes[c], picture->interlaced, 0, field, dx, dy);
      double alpha = picture->n_planes == 4
          ? plane_neighbour (&picture->planes[3], picture->interlaced, 0, field, dx, dy)
          : 1;

      plain += weight * value;
      weighted += weight * alpha * value;
      alphas += weight * alpha;
    }
    colour[c] = alphas > 0 ? weighted / alphas : plain;
  }
}

/* Near a pixel of no alpha, the last bit of a coordinate would decide the colour. */
static void
make_faintly_visible (Picture *picture)
{
  for (gsize i = 0; picture->n_planes == 4 && i < plane_size (&picture->planes[3]); i++)
    picture->planes[3].samples[i] =
        MAX (picture->planes[3].samples[i], floor (picture_max_code (picture, 3) / 4.0));
}

GST_START_TEST (the_heat_example_gives_what_its_shader_does)
{
  const double warm[] = { 1, 0.7, 0.4 }, wind[] = { 1 / sqrt (10), 3 / sqrt (10) };
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) noise = picture_new_random (GST_VIDEO_FORMAT_RGBA, 5, 3);
  g_autoptr (Stream) stream = code_stream_new (KERNEL, NULL);
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_EXAMPLES"), "heat.cl", NULL);
  g_autofree char *images = g_strconcat ("noise=", scratch_path ("noise.png"), NULL);
  g_auto (Rgb) from = picture_get_rgb (input), to = picture_get_rgb (input);
  g_auto (Rgb) grains = picture_get_rgb (noise);
  Plane *results[] = { &to.red, &to.green, &to.blue };
  int width = input->info.width, height = input->info.height;

  make_faintly_visible (input);
  make_faintly_visible (noise);
  still_save (noise, scratch_path ("noise.png"));
  g_object_set (stream_element (stream, "code"), "location", path, "images", images, "params",
      "warm = (1, 0.9, 0.4), strength=0.2, warm.y=0.7", NULL);
  for (int t = 0; t < 2; t++) {
    g_autoptr (Picture) output = stream_filter (stream, input, layout_random ());
    g_autoptr (Picture) wanted = picture_copy (input);

    for (int i = 0; i < width * height; i++) {
      int x = i % width, y = i / width;
      double u = (x + 0.5) / width, v = (y + 0.5) / height, s = CLAMP ((1 - v) / 0.8, 0, 1);
      double heat = 1 - s * s * (3 - 2 * s), moved = 0.1 * t * 0.04, colour[3];

      sample (
          noise, &grains, fmod (u + moved * wind[0], 1), fmod (v + moved * wind[1], 1), 0, colour);
      sample (input, &from, u + 0.2 * heat * (colour[0] - 0.5), v, y, colour);
      for (int c = 0; c < 3; c++)
        SAMPLE (results[c], x, y) = colour[c] * (1 + heat * (warm[c] - 1));
    }
    picture_set_rgb (wanted, &to);
    for (gsize i = 0; wanted->n_planes == 4 && i < plane_size (&wanted->planes[3]); i++)
      wanted->planes[3].samples[i] = picture_max_code (wanted, 3);
    assert_picture_near (wanted, output, 1, "frame %d", t);
  }
}
GST_END_TEST;

GST_START_TEST (the_manual_ports_that_example)
{
  g_autofree char *page_path = g_build_filename (g_getenv ("GST_CL_TEST_DOCS"), "shaders.md", NULL);
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_EXAMPLES"), "heat.cl", NULL);
  g_autofree char *page = NULL, *example = NULL;
  g_auto (GStrv) lines = NULL;
  const char *at;

  fail_unless (g_file_get_contents (page_path, &page, NULL, NULL));
  fail_unless (g_file_get_contents (path, &example, NULL, NULL));
  lines = g_strsplit (strstr (example, "*/") + 2, "\n", -1);
  at = page;
  for (char **line = lines; *line; line++) {
    at = strstr (at, *line);
    fail_unless (at != NULL, "the page lacks: %s", *line);
  }
}
GST_END_TEST;

static double
sum_box (const Picture *picture, const Plane *luma, int x, int y, const int *box)
{
  double sum = 0;

  for (int dy = box[1]; dy < box[1] + box[3]; dy++)
    for (int dx = box[0]; dx < box[0] + box[2]; dx++)
      sum += plane_neighbour (luma, picture->interlaced, x, y, dx, dy);
  return sum;
}

GST_START_TEST (box_sum_gives_the_luma_of_any_box)
{
  static const int boxes[][4] = { { 0, 0, 1, 1 }, { -3, -2, 7, 4 }, { -30, 9, 50, 33 } };
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) wanted = picture_copy (input);
  g_autoptr (Picture) output = NULL;
  g_autoptr (Stream) stream = code_stream_new (KERNEL,
      EFFECT ("float far = box_sum (p, INT_MAX, INT_MIN, -1, INT_MAX);\n"
              "return (float4) (box_sum (p, 0, 0, 1, 1), box_sum (p, -3, -2, 7, 4) / 28,\n"
              "    box_sum (p, -30, 9, 50, 33) / 1650 + far, at (p, 0, 0).w);"));
  g_auto (Plane) luma = picture_get_luma (input);
  g_auto (Rgb) rgb = picture_get_rgb (input);
  Plane *results[] = { &rgb.red, &rgb.green, &rgb.blue };

  for (int i = 0; i < 3 * (int) plane_size (&luma); i++) {
    int c = i % 3, x = i / 3 % luma.width, y = i / 3 / luma.width;

    SAMPLE (results[c], x, y) =
        fmin (fmax (sum_box (input, &luma, x, y, boxes[c]) / boxes[c][2] / boxes[c][3], 0), 1);
  }
  picture_set_rgb (wanted, &rgb);
  output = stream_filter (stream, input, layout_random ());
  assert_picture_near (wanted, output, 1.01, "three boxes");
}
GST_END_TEST;

/* Each multiplies the colour by a half, in one launch with the filter after it. */
static const char *const halvings[] = {
  "PARAM (int2, counts, (int2) (1, 3), 0, 4); PARAM (float4, gains, 0.25);\n"
  "#define ROOT(x) sqrt (x)\n"
  "const int N = 2;\n"
  "static const float weights[N] = { .25, 25e-2 };\n"
  "const float root = ROOT (4.0), quarter = gains.w * root / 2.;\n"
  "typedef float2 vec2; typedef struct { vec2 v; } Pair;\n"
  "const vec2 unit = normalize ((vec2) (root, 0)); const Pair pair = { unit };\n"
  "#if 0\nconst float hidden = sqrt (nothing);\n#endif\n"
  "const float twice (float root) { return root * quarter * 8.0 * pair.v.x; }\n"
  "float4 effect (Pixel p) {\n"
  "  float4 sample = at (p, 0, 0);\n"
  "  sample.xyz = clamp (sample, 0.0, 1.0).xyz * twice (weights[counts.y - 2]) * 1.0;\n"
  "  return sample;\n"
  "}",
  "#define PICTURE(x) (x)\n"
  "float box_sum (void) { return 0.5f; }\n"
  "float4 sample (Pixel p, float gain) { return at (p, 0, 0) * (float4) ((float3) (gain), 1); }\n"
  "float4 effect (Pixel p) { return PICTURE (sample (p, box_sum ())); }",
};

GST_START_TEST (constants_and_own_names_work_as_in_a_shader)
{
  g_autoptr (Stream) stream = code_stream_new (KERNEL " ! clsepia amount=0.0001", halvings[__i__]);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) wanted = picture_times (input, 0.5);
  g_autoptr (Picture) output = NULL;

  spy_reset ();
  output = stream_filter (stream, input, LAYOUT_DEFAULT);
  assert_picture_near (wanted, output, 1, "snippet %d", __i__);
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 1);
}
GST_END_TEST;

GST_START_TEST (a_range_holds_a_value_that_is_set_directly)
{
  g_autoptr (Stream) stream = code_stream_new (KERNEL " params=gains=1",
      "PARAM (float4, gains, 0.5, 0.5, 1);" EFFECT ("return at (p, 0, 0) * gains;"));
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) wanted = picture_times (input, 0.5);
  g_autoptr (Picture) output = NULL;

  gst_child_proxy_set (GST_CHILD_PROXY (stream_element (stream, "code")), "gains.x::value", 0.1,
      "gains.y::value", -9.0, "gains.z::value", 0.5, NULL);
  output = stream_filter (stream, input, LAYOUT_DEFAULT);
  assert_picture_near (wanted, output, 1, "the lowest gains");
}
GST_END_TEST;

#define TINT "PARAM (float3, tint, 1, 0, 2);" EFFECT ("return tint.x;")

static const struct {
  const char *settings, *source, *words;
} refusals[] = {
  { "params=tint.y=3", TINT, "gives 3 for tint.y, whose range in the code is from 0 to 2" },
  { "params=\"tint=(1,2)\"", TINT, "It has tint.x, tint.y, tint.z." },
  { "", "PARAM (float3, tint, 1, 0.5, 0.2);", "Put a vector's numbers in brackets" },
  { "", "PARAM (float3, tint, (1, 2));", "source:1:1: write a parameter as" },
  { "", "\nPICTURE (logo);" EFFECT ("return 0;"), "source:2:1: nothing gives logo a picture" },
  { "images=lgo=a.png", "PICTURE (logo);" EFFECT ("return 0;"), "It has logo." },
  { "images=logo=/", "PICTURE (logo);" EFFECT ("return 0;"), "Cannot read the picture /" },
  { "", "PICTURE (logo);" EFFECT ("return box_sum (logo, 0, 0, 1, 1);"), "sums the video" },
  { "", "float f (void);\n#define F f ()\nconst float a = F;" EFFECT ("return a;"),
      "source:3:17: a const outside functions can call only built-in" },
  { "", "const float a[] = { sqrt (2.0) };" EFFECT ("return 0;"), "must start from plain numbers" },
  { "", EFFECT ("return past (p, 65, 0, 0);"), "can look back 64 frames" },
  { "", "#define OLD past\n" EFFECT ("return OLD (p, 1, 0, 0);"), "set `history`" },
  /* The driver's columns count characters that the user did not write. */
  { "", "PARAM (int, n, 1); const float a = 1.0, b = sqrt (2.0) + oops;" EFFECT ("return 0;"),
      "source:1:58: " },
};

GST_START_TEST (mistakes_are_refused_in_the_users_terms)
{
  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++) {
    g_autofree char *chain = g_strconcat (KERNEL " ", refusals[i].settings, NULL);

    assert_code_refused (chain, refusals[i].source, refusals[i].words);
  }
}
GST_END_TEST;

static Suite *
kernel_shaders_suite (void)
{
  Suite *suite = suite_create ("kernel-shaders");
  TCase *tests = test_case_new (suite);
  int cases = test_scope () == SCOPE_LARGE ? 2 : test_count (1, 1, 2 + N_FORMATS);

  test_share_process (tests);
  scratch_add_to (tests);
  tcase_add_loop_test (tests, the_heat_example_gives_what_its_shader_does, 0, cases);
  tcase_add_loop_test (tests, box_sum_gives_the_luma_of_any_box, 0, cases);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, the_manual_ports_that_example);
  test_add_sampled_loop (tests, constants_and_own_names_work_as_in_a_shader, 0, 2);
  if (test_scope () >= SCOPE_LARGE)
    tcase_add_test (tests, a_range_holds_a_value_that_is_set_directly);
  tcase_add_test (tests, mistakes_are_refused_in_the_users_terms);
  return suite;
}

TEST_MAIN (kernel_shaders);
