/* What gst-cl-transcode makes of the picture: its shape, colours, times and encoding. */
#include "tests/fixtures/transcode.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>

#define HDR_FIELDS                                                                                \
  "mastering-display-info=(string)\"34000:16000:13250:34500:7500:3000:15635:16450:10000000:1\", " \
  "content-light-level=(string)\"900:300\""
#define DEEP "format=I420_10LE, width=64, height=64, colorimetry="
#define H265 " ! x265enc speed-preset=ultrafast log-level=none ! h265parse"

/* x265enc leaks, in part from stacks too short to suppress. This process only makes and reads the
 * files, so its own leak check is off. */
int __lsan_is_turned_off (void);
int
__lsan_is_turned_off (void)
{
  return TRUE;
}

static const GstStructure *
fields_of (GPtrArray *samples)
{
  return gst_caps_get_structure (gst_sample_get_caps (samples->pdata[0]), 0);
}

GST_START_TEST (pixels_are_those_of_the_filters)
{
  make_file ("in.mov", VIDEO (2, SMALL) H264 " ! qtmux");
  assert_transcodes (NULL,
      WORDS ("--quality=100", "--filters", "cllevels contrast=1.1", "--filters",
          "clgamma gamma=1.2 ! clsepia", "in.mov", "out.mp4"));

  g_autoptr (GPtrArray) frames = read_track ("in.mov", "video_0", "decodebin ! " POINT_CHAIN);
  g_autoptr (Picture) wanted = picture_from_sample (frames->pdata[0]);
  g_autoptr (Picture) found = assert_shape ("out.mp4", (Shape){ 64, 48, 1, 1, 2 });

  for (int p = 0; p < wanted->n_planes; p++) {
    gsize size = plane_size (&wanted->planes[p]);
    double error = 0;

    for (gsize i = 0; i < size; i++)
      error += ABS (wanted->planes[p].samples[i] - found->planes[p].samples[i]);
    fail_unless (error / size < 2.5, "plane %d is off by %g on average", p, error / size);
  }
}
GST_END_TEST;

static const struct {
  const char *line, *option;
  Shape shape;
} kinds[] = {
  { VIDEO (3, "format=I420, width=65, height=49") " ! matroskamux", "--", { 64, 48, 1, 1, 3 } },
  { VIDEO (4, SMALL) " ! interlace field-pattern=2:2" H264 " interlaced=true ! mpegtsmux", "--",
      { 64, 48, 1, 1, 4 } },
  { VIDEO (3, SMALL) " ! jpegenc ! avimux", "--", { 64, 48, 1, 1, 3 } },
  { VIDEO (3, SMALL) H264 " ! video/x-h264, stream-format=byte-stream", "--", { 64, 48, 1, 1, 3 } },
  { VIDEO (3, SMALL ", colorimetry=bt709") H264 " ! mp4mux", "--",
      { 64, 48, 1, 1, 3, "I420", "bt709" } },
  { VIDEO (3, "format=I420, width=64, height=640, colorimetry=bt601") H264 " ! mp4mux", "--",
      { 64, 640, 1, 1, 3, "I420", "bt601" } },
  { VIDEO (3, SMALL ", pixel-aspect-ratio=4/3") H264 " ! mp4mux", "--", { 64, 48, 4, 3, 3 } },
  { VIDEO (3, SMALL ", pixel-aspect-ratio=3/2") H264 " ! mp4mux", "--size=x32",
      { 64, 32, 1, 1, 3 } },
  { VIDEO (3, SMALL) " ! matroskamux", "--size=32x", { 32, 24, 1, 1, 3 } },
  { VIDEO (3, SMALL) " ! join. " VIDEO (
        2, "format=I420, width=96, height=72") " ! join."
                                               " concat name=join" H264 " ! mpegtsmux",
      "--", { 64, 48, 1, 1, 5 } },
  { VIDEO (3, SMALL) " ! matroskamux", "--filters=videocrop left=3", { 60, 48, 1, 1, 3 } },
  { VIDEO (3, "format=I420_10LE, width=64, height=48, colorimetry=bt2100-pq") H264 " ! mp4mux",
      "--sdr", { 64, 48, 1, 1, 3, "I420", "bt709" } },
  /* Each of the remaining kinds compiles kernels of its own. */
  { VIDEO (1, "format=RGBA, width=1, height=1") " ! pngenc", "--",
      { 16, 16, 1, 1, 1, "I420", "bt709" } },
  { VIDEO (3, SMALL) " ! matroskamux", "--format=Y444_10LE", { 64, 48, 1, 1, 3, "Y444_10LE" } },
  { VIDEO (3, "format=v210, width=96, height=48") " ! qtmux", "--", { 96, 48, 1, 1, 3 } },
};
#define N_COSTLY_KINDS 3

GST_START_TEST (each_kind_of_file_becomes_plain_video)
{
  make_file ("in", kinds[__i__].line);
  assert_transcodes (NULL, WORDS (kinds[__i__].option, "in", "out.mp4"));
  picture_free (assert_shape ("out.mp4", kinds[__i__].shape));
}
GST_END_TEST;

GST_START_TEST (size_of_another_shape_gets_borders)
{
  make_file (
      "in.mkv", "videotestsrc num-buffers=1 pattern=white ! video/x-raw, " SMALL " ! matroskamux");
  assert_transcodes (NULL, WORDS ("--size=64x24", "in.mkv", "out.mp4"));

  g_autoptr (Picture) picture = assert_shape ("out.mp4", (Shape){ 64, 24, 1, 1, 1 });
  for (int x = 4; x < 64; x += 8)
    fail_unless ((SAMPLE (&picture->planes[0], x, 12) > 128) == (x > 16 && x < 48), "at %d", x);
}
GST_END_TEST;

GST_START_TEST (deep_png_keeps_its_colour)
{
  /* 16x16 of pure green, in 16-bit RGB, which no stock encoder writes. */
  static const char base64[] = "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQEAIAAADAAbR1AAAAH0lEQVR42mNg"
                               "YPj/n4GBluSoBaMWjFowasGoBUPAAgBQpv4Qk6tTlQAAAABJRU5ErkJggg==";
  gsize size;
  g_autofree guchar *png = g_base64_decode (base64, &size);

  test_require_elements (WORDS ("gdkpixbufdec"));
  fail_unless (g_file_set_contents ("in.png", (const char *) png, (gssize) size, NULL));
  assert_transcodes (NULL, WORDS ("in.png", "out.mp4"));

  g_autoptr (Picture) picture = assert_shape ("out.mp4", (Shape){ 16, 16, 1, 1, 1 });
  fail_unless (ABS (SAMPLE (&picture->planes[1], 2, 2) - 42) <= 3);
  fail_unless (ABS (SAMPLE (&picture->planes[2], 2, 2) - 26) <= 3);
}
GST_END_TEST;

/* A track's matrix takes (x, y) to (ax + cy, bx + dy). */
static const struct {
  int a, b, c, d;
} matrices[] = { { 0, 1, -1, 0 }, { -1, 0, 0, -1 }, { 0, -1, 1, 0 }, { -1, 0, 0, 1 },
  { 1, 0, 0, -1 }, { 0, 1, 1, 0 }, { 0, -1, -1, 0 } };

GST_START_TEST (turned_and_mirrored_clips_come_out_upright)
{
  enum { MATRIX_OFFSET = 44, ONE = 0x10000 };
  int a = matrices[__i__].a, b = matrices[__i__].b, c = matrices[__i__].c, d = matrices[__i__].d;
  const gint32 matrix[] = { GINT32_TO_BE (a * ONE), GINT32_TO_BE (b * ONE), 0,
    GINT32_TO_BE (c * ONE), GINT32_TO_BE (d * ONE) };
  Shape shape = a ? (Shape){ 64, 48, 4, 3, 2 } : (Shape){ 48, 64, 3, 4, 2 };

  /* White in the top right quarter, which lies at (1, -1) from the centre. */
  make_file ("in.mp4",
      "videotestsrc num-buffers=2 pattern=white"
      " ! video/x-raw, format=I420, width=32, height=24, pixel-aspect-ratio=4/3"
      " ! videobox left=-32 bottom=-24" H264 " ! mp4mux");
  patch_file ("in.mp4", "tkhd", MATRIX_OFFSET, matrix, sizeof matrix);
  assert_transcodes (NULL, WORDS ("in.mp4", "out.mp4"));
  /* An output that is still tagged as turned would be turned again. */
  if (__i__ == 0) {
    fail_unless (g_rename ("out.mp4", "in.mp4") == 0);
    assert_transcodes (NULL, WORDS ("in.mp4", "out.mp4"));
  }

  g_autoptr (Picture) picture = assert_shape ("out.mp4", shape);
  for (int x = -1; x <= 1; x += 2) {
    for (int y = -1; y <= 1; y += 2) {
      double luma =
          SAMPLE (&picture->planes[0], shape.width * (2 + x) / 4, shape.height * (2 + y) / 4);

      fail_unless ((luma > 128) == (x == a - c && y == b - d), "(%d, %d) is %g", x, y, luma);
    }
  }
}
GST_END_TEST;

GST_START_TEST (full_range_survives_a_container_that_cannot_say_it)
{
  make_file ("in.mov", VIDEO (2, SMALL ", colorimetry=1:3:5:1") H264 " ! qtmux");
  assert_transcodes (NULL, WORDS ("in.mov", "out.mkv"));
  picture_free (assert_shape ("out.mkv", (Shape){ 64, 48, 1, 1, 2, "I420", "1:3:5:1" }));
}
GST_END_TEST;

GST_START_TEST (hdr_stays_h265_with_its_metadata)
{
  static const char *const fields[] = { "mastering-display-info", "content-light-level" };

  test_require_elements (WORDS ("x265enc", "avdec_h265"));
  make_file ("pq.mp4", VIDEO (3, DEEP "bt2100-pq, " HDR_FIELDS) H265 " ! mp4mux");
  make_file ("hlg.mov", VIDEO (3, DEEP "bt2100-hlg") H265 " ! qtmux");
  assert_transcodes (NULL, WORDS ("--output-dir=out", "pq.mp4", "hlg.mov"));
  picture_free (assert_shape ("out/pq.mp4", (Shape){ 64, 64, 1, 1, 3, "I420_10LE", "bt2100-pq" }));
  picture_free (
      assert_shape ("out/hlg.mp4", (Shape){ 64, 64, 1, 1, 3, "I420_10LE", "bt2100-hlg" }));

  g_autoptr (GPtrArray) wanted = read_track ("pq.mp4", "video_0", "h265parse");
  g_autoptr (GPtrArray) found =
      read_track ("out/pq.mp4", "video_0", "video/x-h265, stream-format=hvc1 ! h265parse");
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    fail_unless (gst_structure_has_field (fields_of (wanted), fields[i]));
    fail_unless_equals_string (gst_structure_get_string (fields_of (found), fields[i]),
        gst_structure_get_string (fields_of (wanted), fields[i]));
  }
  assert_transcodes ("Left out HDR metadata", WORDS ("--codec=h264", "pq.mp4", "avc.mp4"));
  assert_transcodes ("Mapped HDR to SDR", WORDS ("--format=I420", "pq.mp4", "sdr.mp4"));
  picture_free (assert_shape ("sdr.mp4", (Shape){ 64, 64, 1, 1, 3, "I420", "bt709" }));
}
GST_END_TEST;

/* Uneven steps, and a pause that matroskademux would skip. */
static const guint frame_ms[] = { 0, 33, 70, 100, 250, 260, 3300, 3340, 3341, 3400, 3500, 3900,
  4300, 4310, 4700, 4740 };

static void
make_uneven_file (const char *path)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("appsrc name=source format=time caps=\"video/x-raw, "
                    "format=I420, width=64, height=64, framerate=0/1\""
                    " ! matroskamux ! filesink location=%s",
          path);
  GstAppSrc *source = GST_APP_SRC (pipeline_element (pipeline, "source"));

  pipeline_reach (pipeline, GST_STATE_READY);
  gst_element_set_state (pipeline->bin, GST_STATE_PAUSED);
  for (gsize i = 0; i + 1 < G_N_ELEMENTS (frame_ms); i++) {
    GstBuffer *frame = gst_buffer_new_allocate (NULL, 64 * 64 * 3 / 2, NULL);

    gst_buffer_memset (frame, 0, 100 + i, gst_buffer_get_size (frame));
    frame->pts = frame_ms[i] * GST_MSECOND;
    frame->duration = (frame_ms[i + 1] - frame_ms[i]) * GST_MSECOND;
    gst_app_src_push_buffer (source, frame);
  }
  gst_app_src_end_of_stream (source);
  fail_unless (pipeline_play (pipeline));
}

static const struct {
  const char *option, *output, *encoder, *type;
} targets[] = {
  { "--", "out.mp4", "x264enc", "video/x-h264" },
  { "--", "OUT.MOV", "x264enc", "video/x-h264" },
  { "--", "out.mkv", "x264enc", "video/x-h264" },
  { "--", "out.webm", "vp9enc", "video/x-vp9" },
  { "--codec=h265", "out.mp4", "x265enc", "video/x-h265" },
  { "--codec=av1", "out.mkv", "av1enc", "video/x-av1" },
};

static int
compare_times (gconstpointer a, gconstpointer b)
{
  GstClockTime first = time_of (*(GstSample **) a), second = time_of (*(GstSample **) b);

  return (first > second) - (first < second);
}

GST_START_TEST (uneven_times_are_kept_in_every_codec_and_container)
{
  test_require_elements (WORDS (targets[__i__].encoder));
  make_uneven_file ("in.mkv");
  assert_transcodes (NULL, WORDS (targets[__i__].option, "in.mkv", targets[__i__].output));

  g_autoptr (GPtrArray) packets =
      read_track (targets[__i__].output, "video_0", targets[__i__].type);
  g_ptr_array_sort (packets, compare_times);
  fail_unless_equals_int (packets->len, G_N_ELEMENTS (frame_ms) - 1);
  for (guint i = 0; i < packets->len; i++)
    fail_unless_equals_uint64 (time_of (packets->pdata[i]), frame_ms[i] * GST_MSECOND);
}
GST_END_TEST;

static goffset
size_at_quality (const char *codec, const char *quality)
{
  GStatBuf status;

  assert_transcodes (
      NULL, WORDS ("--overwrite", "--codec", codec, "--quality", quality, "in.mkv", "out.mkv"));
  fail_unless (g_stat ("out.mkv", &status) == 0);
  return status.st_size;
}

static const char *const codecs[][2] = { { "h264", "x264enc" }, { "hevc", "x265enc" },
  { "vp9", "vp9enc" }, { "av1", "av1enc" } };

GST_START_TEST (higher_quality_takes_more_bytes)
{
  test_require_elements (WORDS (codecs[__i__][1]));
  make_file ("in.mkv",
      "videotestsrc num-buffers=4 pattern=snow"
      " ! video/x-raw, format=I420, width=64, height=64 ! matroskamux");
  fail_unless (
      size_at_quality (codecs[__i__][0], "100") > 2 * size_at_quality (codecs[__i__][0], "0"));
}
GST_END_TEST;

GST_START_TEST (compare_pairs_frames_by_time_when_a_filter_drops_some)
{
  make_file ("in.mkv",
      "videotestsrc num-buffers=10 pattern=blink ! video/x-raw, framerate=25/1, " SMALL
      " ! matroskamux");
  assert_transcodes (NULL,
      WORDS ("--compare", "--filters",
          "videorate drop-only=true max-rate=5 ! videobalance contrast=0.8", "in.mkv", "out.mp4"));

  g_autoptr (GPtrArray) frames = read_track ("out.mp4", "video_0", "decodebin ! video/x-raw");
  gboolean has_white = FALSE;
  fail_unless (frames->len >= 2 && frames->len <= 3, "%u frames", frames->len);
  for (guint i = 0; i < frames->len; i++) {
    g_autoptr (Picture) picture = picture_from_sample (frames->pdata[i]);
    double left = SAMPLE (&picture->planes[0], 32, 24),
           right = SAMPLE (&picture->planes[0], 96, 24);

    fail_unless (ABS (right - (16 + 0.8 * (left - 16))) < 4, "%g beside %g", left, right);
    has_white |= left > 200;
  }
  fail_unless (has_white);
}
GST_END_TEST;

GST_START_TEST (thumbnails_show_each_scene)
{
  static const char *const wanted[] = { "pictures/out-00h00m00.000s.jpg",
    "pictures/out-00h00m01.200s.jpg" };

  make_file ("in.mkv",
      "videotestsrc num-buffers=30 pattern=black ! video/x-raw, framerate=25/1, " SMALL " ! join."
      " videotestsrc num-buffers=5 pattern=checkers-8 ! video/x-raw, framerate=25/1, " SMALL
      " ! join."
      " audiotestsrc num-buffers=60 ! queue ! mux. concat name=join ! queue ! matroskamux "
      "name=mux");
  look_for_leaks ();
  assert_transcodes (NULL, WORDS ("--thumbnails=pictures", "in.mkv", "out.mkv"));

  g_autoptr (GPtrArray) files = files_in ("pictures");
  fail_unless_equals_int (files->len, G_N_ELEMENTS (wanted));
  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++) {
    g_autoptr (Pipeline) pipeline =
        pipeline_new ("filesrc location=%s ! jpegdec ! video/x-raw, width=64, height=48"
                      " ! appsink name=sink wait-on-eos=false",
            wanted[i]);

    fail_unless (pipeline_play (pipeline), "%s is no such picture", wanted[i]);

    g_autoptr (GstSample) sample =
        gst_app_sink_pull_sample (GST_APP_SINK (pipeline_element (pipeline, "sink")));
    g_autoptr (Picture) picture = picture_from_sample (sample);
    /* JPEG's black is 0, and video's is 16. */
    fail_unless ((SAMPLE (&picture->planes[0], 4, 4) < 4) == (i == 0));
  }
  /* Pictures are not replaced either, and the video waits for them. */
  fail_unless (g_unlink ("out.mkv") == 0);
  assert_refuses (1, "--overwrite", WORDS ("--thumbnails=pictures", "in.mkv", "out.mkv"));
}
GST_END_TEST;

static Suite *
transcode_video_suite (void)
{
  Suite *suite = suite_create ("transcode-video");
  TCase *tests = transcode_case_new (suite);
  gboolean is_full = test_scope () == SCOPE_FULL;

  tcase_add_test (tests, pixels_are_those_of_the_filters);
  tcase_add_loop_test (tests, each_kind_of_file_becomes_plain_video, 0,
      G_N_ELEMENTS (kinds) - (is_full ? 0 : N_COSTLY_KINDS));
  tcase_add_test (tests, size_of_another_shape_gets_borders);
  if (is_full)
    tcase_add_test (tests, deep_png_keeps_its_colour);
  tcase_add_loop_test (
      tests, turned_and_mirrored_clips_come_out_upright, 0, G_N_ELEMENTS (matrices));
  tcase_add_test (tests, full_range_survives_a_container_that_cannot_say_it);
  tcase_add_test (tests, hdr_stays_h265_with_its_metadata);
  tcase_add_loop_test (
      tests, uneven_times_are_kept_in_every_codec_and_container, 0, G_N_ELEMENTS (targets));
  tcase_add_loop_test (tests, higher_quality_takes_more_bytes, 0, G_N_ELEMENTS (codecs));
  tcase_add_test (tests, compare_pairs_frames_by_time_when_a_filter_drops_some);
  tcase_add_test (tests, thumbnails_show_each_scene);
  return suite;
}

TEST_MAIN (transcode_video);
