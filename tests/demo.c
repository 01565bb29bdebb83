/* The demo program, on small files made here: what it writes, says and refuses. */
#include "scratch.h"
#include "trial.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>
#include <unistd.h>

#define VIDEO(frames, caps) \
  "videotestsrc num-buffers=" #frames " ! video/x-raw, framerate=25/1, " caps
#define SMALL "format=I420, width=64, height=48"
#define H264 " ! x264enc speed-preset=ultrafast"
#define AUDIO_RATE 48000

typedef struct {
  gboolean ok;
  char *said; /* on both streams */
} Outcome;

static void
outcome_clear (Outcome *outcome)
{
  g_free (outcome->said);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Outcome, outcome_clear)

static Outcome
run_demo (const char *input)
{
  const char *command[] = { g_getenv ("GST_CL_TEST_DEMO"), "--output-dir", scratch_path ("out"),
    "--", input, NULL };
  g_autofree char *output = NULL;
  g_autofree char *errors = NULL;
  int status;

  fail_unless (command[0] != NULL, "GST_CL_TEST_DEMO must name gst-cl-demo");
  fail_unless (
      g_spawn_sync (NULL, (char **) command, NULL, 0, NULL, NULL, &output, &errors, &status, NULL));
  fail_unless (WIFEXITED (status), "the demo crashed: %.2000s", errors);
  fail_unless (WEXITSTATUS (status) || !*errors, "the demo complained: %.2000s", errors);
  return (Outcome){ WEXITSTATUS (status) == 0, g_strconcat (output, errors, NULL) };
}

/* Runs the demo, which must write just one file and say where. Returns that file. */
static char *
demo_output (const char *input, const char *must_say)
{
  g_auto (Outcome) outcome = run_demo (input);
  g_autoptr (GPtrArray) files = files_in (scratch_path ("out"));

  fail_unless (outcome.ok, "%.2000s", outcome.said);
  fail_unless_equals_int (files->len, 1);
  assert_mentions (outcome.said, (const char *) files->pdata[0]);
  assert_mentions (outcome.said, must_say);
  return g_strdup (files->pdata[0]);
}

static void
assert_refusal (const char *input, const char *reason)
{
  g_auto (Outcome) outcome = run_demo (input);
  g_autoptr (GPtrArray) files = files_in (scratch_path ("out"));

  fail_if (outcome.ok, "%s was accepted", input);
  assert_mentions (outcome.said, reason);
  fail_unless_equals_int (files->len, 0);
}

/* @line ends in the element that gives the file's bytes. */
static const char *
make_file (const char *name, const char *line)
{
  const char *path = scratch_path (name);
  Trial *trial = trial_new ("%s ! filesink name=file", line);

  g_object_set (trial_element (trial, "file"), "location", path, NULL);
  g_ptr_array_unref (trial_finish (trial));
  return path;
}

/* Every sample of one track of an MP4 or Matroska file, decoded. */
static GPtrArray *
decode (const char *path, const char *track, const char *conversion)
{
  g_autoptr (Trial) trial =
      trial_new ("filesrc name=file ! %s name=tracks tracks.%s ! decodebin ! %s ! appsink name=sink"
                 " sync=false wait-on-eos=false",
          g_str_has_suffix (path, ".mp4") ? "qtdemux" : "matroskademux", track, conversion);
  GstAppSink *sink = GST_APP_SINK (trial_element (trial, "sink"));
  GPtrArray *samples = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);

  g_object_set (trial_element (trial, "file"), "location", path, NULL);
  fail_unless (trial_play (trial), "track %s of %s does not play", track, path);
  for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (sink, 0));)
    g_ptr_array_add (samples, sample);
  fail_unless (samples->len > 0);
  return samples;
}

static GstClockTime
time_of (GstSample *sample)
{
  return gst_segment_to_running_time (
      gst_sample_get_segment (sample), GST_FORMAT_TIME, gst_sample_get_buffer (sample)->pts);
}

typedef struct {
  int width, height; /* of one side */
  int par_n, par_d;
  guint frames;
} Shape;

/* Returns the first frame. */
static Picture *
assert_shape (const char *path, Shape shape)
{
  g_autoptr (GPtrArray) frames = decode (path, "video_0", "identity");
  Picture *picture = picture_from_sample (frames->pdata[0]);
  const GstVideoInfo *info = &picture->info;

  fail_unless_equals_string (GST_VIDEO_INFO_NAME (info), "I420");
  fail_unless_equals_int (info->width, 2 * shape.width);
  fail_unless_equals_int (info->height, shape.height);
  fail_unless_equals_int (info->par_n * shape.par_d, info->par_d * shape.par_n);
  fail_unless (gst_video_colorimetry_matches (&info->colorimetry, "bt709"));
  fail_if (GST_VIDEO_INFO_IS_INTERLACED (info));
  fail_unless_equals_int (frames->len, shape.frames);
  return picture;
}

GST_START_TEST (generated_clip_comes_with_a_report)
{
  g_auto (Outcome) outcome = run_demo (NULL);
  g_autoptr (Trial) trial = trial_new (TRIAL_SOURCE " ! clgamma name=filter ! fakesink", 1);
  g_autofree char *device = NULL;

  fail_unless (outcome.ok, "%.2000s", outcome.said);
  trial_reach (trial, GST_STATE_PAUSED);
  g_object_get (trial_element (trial, "filter"), "device-name", &device, NULL);
  assert_mentions (outcome.said, device);
  assert_mentions (outcome.said, ENHANCE_CHAIN);
  fail_unless (g_regex_match_simple (" [1-9][0-9]* frames/s", outcome.said, 0, 0));
  fail_unless (g_regex_match_simple ("[1-9][0-9.]* ms of kernels", outcome.said, 0, 0));
  picture_free (assert_shape (
      scratch_path ("out/generated-before-after.mp4"), (Shape){ 1280, 720, 1, 1, 120 }));
}
GST_END_TEST;

static const struct {
  const char *line;
  Shape shape;
} kinds[] = {
  { VIDEO (3, "format=I420, width=65, height=49") " ! matroskamux", { 64, 48, 1, 1, 3 } },
  { VIDEO (4, SMALL) " ! interlace field-pattern=2:2" H264 " interlaced=true ! mpegtsmux",
      { 64, 48, 1, 1, 4 } },
  { VIDEO (3, "format=I420_10LE, width=64, height=48, colorimetry=bt2100-pq") H264 " ! mp4mux",
      { 64, 48, 1, 1, 3 } },
  { VIDEO (1, "format=RGBA, width=1, height=1") " ! pngenc", { 16, 16, 1, 1, 1 } },
  { VIDEO (3, SMALL) " ! join. " VIDEO (
        2, "format=I420, width=96, height=32") " ! join."
                                               " concat name=join" H264 " ! mpegtsmux",
      { 64, 48, 1, 1, 5 } },
};

GST_START_TEST (odd_interlaced_hdr_tiny_and_changing_files_become_plain_video)
{
  g_autofree char *output = demo_output (make_file ("in", kinds[__i__].line), "frames/s");

  picture_free (assert_shape (output, kinds[__i__].shape));
}
GST_END_TEST;

GST_START_TEST (deep_png_keeps_its_colour)
{
  /* 16x16 of pure green, in 16-bit RGB, which no stock encoder writes. */
  static const char base64[] = "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQEAIAAADAAbR1AAAAH0lEQVR42mNg"
                               "YPj/n4GBluSoBaMWjFowasGoBUPAAgBQpv4Qk6tTlQAAAABJRU5ErkJggg==";
  const char *input = scratch_path ("in.png");
  gsize size;
  g_autofree guchar *png = g_base64_decode (base64, &size);

  fail_unless (g_file_set_contents (input, (const char *) png, (gssize) size, NULL));
  g_autofree char *output = demo_output (input, "frames/s");
  g_autoptr (Picture) picture = assert_shape (output, (Shape){ 16, 16, 1, 1, 1 });
  fail_unless (ABS (SAMPLE (&picture->planes[1], 2, 2) - 42) <= 3);
  fail_unless (ABS (SAMPLE (&picture->planes[2], 2, 2) - 26) <= 3);
}
GST_END_TEST;

/* mp4mux writes no rotation, so put a quarter turn clockwise into the track header's matrix. */
static void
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

GST_START_TEST (sides_are_upright_and_only_the_right_is_filtered)
{
  enum { WIDTH = 48, HEIGHT = 64, GREY = 128 };
  /* Grey in the top left quarter, black elsewhere. */
  const char *input = make_file ("in.mp4",
      "videotestsrc num-buffers=2 pattern=solid-color foreground-color=0xff828282"
      " ! video/x-raw, format=I420, width=32, height=24, pixel-aspect-ratio=4/3"
      " ! videobox right=-32 bottom=-24" H264 " ! mp4mux");

  tag_quarter_turn (input);
  g_autofree char *output = demo_output (input, "frames/s");
  g_autoptr (Picture) picture = assert_shape (output, (Shape){ WIDTH, HEIGHT, 3, 4, 2 });
  const Plane *luma = &picture->planes[0], *red = &picture->planes[2];

  for (int column = 0; column < 4; column++) {
    for (int row = 0; row < 2; row++) {
      double y = SAMPLE (luma, WIDTH / 4 + column * WIDTH / 2, HEIGHT / 4 + row * HEIGHT / 2);

      fail_unless (
          (y > 100) == (row == 0 && column % 2 == 1), "row %d, column %d is %g", row, column, y);
    }
  }
  fail_unless (ABS (SAMPLE (luma, 36, 16) - GREY) <= 3 && ABS (SAMPLE (red, 18, 8) - GREY) <= 2);
  fail_unless (SAMPLE (red, 18 + WIDTH / 2, 8) > GREY + 8, "the right side is not sepia");
}
GST_END_TEST;

/* When the first loud sample after half a second comes. */
static double
seconds_to_click (const char *path, const char *track)
{
  g_autoptr (GPtrArray) samples = decode (path, track,
      "audioconvert ! audio/x-raw, format=F32LE, channels=1, rate=" G_STRINGIFY (AUDIO_RATE));

  for (guint i = 0; i < samples->len; i++) {
    GstBuffer *buffer = gst_sample_get_buffer (samples->pdata[i]);
    float value;

    for (gsize n = 0; gst_buffer_extract (buffer, n * sizeof value, &value, sizeof value); n++) {
      double seconds = (double) time_of (samples->pdata[i]) / GST_SECOND + (double) n / AUDIO_RATE;

      if (seconds > 0.5 && ABS (value) > 0.3)
        return seconds;
    }
  }
  ck_abort_msg ("%s of %s has no click", track, path);
  return 0;
}

#define CLICKS(offset, layout)                                                     \
  "audiotestsrc wave=ticks freq=2000 samplesperbuffer=4800 num-buffers=15 " offset \
  " ! audio/x-raw, format=S16LE, rate=" G_STRINGIFY (AUDIO_RATE) layout " ! queue ! mux. "

GST_START_TEST (audio_tracks_stay_in_sync_and_subtitles_are_reported)
{
  /* A click each second, and the same in a track that starts late. */
  const char *input = make_file ("in.mkv",
      VIDEO (40, SMALL) " ! queue ! mux. " CLICKS ("", "") CLICKS ("timestamp-offset=200000000",
          "") "fakesrc num-buffers=1 sizetype=fixed sizemax=4 filltype=zero format=time datarate=4"
              " ! text/x-raw, format=utf8 ! mux. matroskamux name=mux");
  g_autofree char *output = demo_output (input, "Left out a track (text/x-raw)");
  g_autoptr (GPtrArray) frames = decode (output, "video_0", "identity");
  static const char *const tracks[] = { "audio_0", "audio_1" };

  fail_unless_equals_int (frames->len, 40);
  for (guint i = 0; i < frames->len; i++)
    fail_unless_equals_uint64 (time_of (frames->pdata[i]), i * GST_SECOND / 25);
  for (gsize i = 0; i < G_N_ELEMENTS (tracks); i++) {
    double late = seconds_to_click (output, tracks[i]) - seconds_to_click (input, tracks[i]);

    fail_unless (ABS (late) < 0.003, "%s is %g s late", tracks[i], late);
  }
}
GST_END_TEST;

static const char *const speaker_layouts[] = {
  "channels=6, channel-mask=(bitmask)0xc0f",
  "channels=4, channel-mask=(bitmask)0",
  "channels=10, channel-mask=(bitmask)0",
};

GST_START_TEST (any_speaker_layout_is_kept_audible)
{
  g_autofree char *line = g_strdup_printf (
      VIDEO (40, SMALL) " ! queue ! mux. " CLICKS ("", ", %s") " matroskamux name=mux",
      speaker_layouts[__i__]);
  g_autofree char *output = demo_output (make_file ("in.mkv", line), "audio tracks: 1");

  fail_unless (seconds_to_click (output, "audio_0") < 1.1);
}
GST_END_TEST;

GST_START_TEST (any_file_name_works_and_the_input_is_never_replaced)
{
  g_autofree char *padding = g_strnfill (210, 'n');
  g_autofree char *name =
      g_strconcat ("-a ! b \"c\" 'd' $e %s\\ #?\n\xff\xc3\xa9", padding, ".mkv", NULL);
  const char *input = make_file (name, VIDEO (2, SMALL) " ! matroskamux");
  g_autofree char *output = demo_output (input, input);
  GStatBuf before, after;

  /* Now the input leads to the very file that the demo would write. */
  fail_unless (g_unlink (input) == 0 && symlink (output, input) == 0);
  fail_unless (g_stat (input, &before) == 0);
  g_auto (Outcome) outcome = run_demo (input);
  fail_if (outcome.ok);
  assert_mentions (outcome.said, "would replace the input");
  fail_unless (g_stat (input, &after) == 0 && before.st_ino == after.st_ino &&
      before.st_size == after.st_size);
}
GST_END_TEST;

GST_START_TEST (bad_input_is_explained_and_leaves_no_file)
{
  const char *text = scratch_path ("text"), *empty = scratch_path ("empty");
  const char *gif = scratch_path ("gif");

  fail_unless (
      g_file_set_contents (text, "These are some words, and no picture at all.\n", -1, NULL));
  fail_unless (g_file_set_contents (empty, "", 0, NULL));
  assert_refusal (scratch_path ("absent"), g_strerror (ENOENT));
  assert_refusal (scratch_path ("."), g_strerror (EISDIR));
  fail_unless (
      g_file_set_contents (gif, "GIF89a, and whatever may follow that signature", -1, NULL));
  assert_refusal (gif, "GIF is not supported");
  assert_refusal (text, "not a video");
  assert_refusal (empty, "not a video");
  assert_refusal (make_file ("sound", "audiotestsrc num-buffers=3 ! wavenc"), "no video");

  const char *clip = make_file ("clip", VIDEO (100, SMALL) " ! matroskamux");
  g_setenv ("GST_CL_DEVICE", "nonesuch", TRUE);
  assert_refusal (clip, "nonesuch");
}
GST_END_TEST;

GST_START_TEST (truncated_input_is_reported)
{
  const char *clip = make_file ("clip", VIDEO (100, SMALL) " ! matroskamux");
  GStatBuf whole;

  fail_unless (g_stat (clip, &whole) == 0 && truncate (clip, whole.st_size / 4) == 0);
  g_free (demo_output (clip, "cut short"));
}
GST_END_TEST;

static Suite *
demo_suite (void)
{
  Suite *suite = suite_create ("demo");
  TCase *tests = test_case_new (suite);

  g_setenv ("LC_ALL", "C", TRUE);
  scratch_add_to (tests);
  tcase_add_test (tests, bad_input_is_explained_and_leaves_no_file);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, generated_clip_comes_with_a_report);
  tcase_add_loop_test (tests, odd_interlaced_hdr_tiny_and_changing_files_become_plain_video, 0,
      G_N_ELEMENTS (kinds));
  tcase_add_test (tests, deep_png_keeps_its_colour);
  tcase_add_test (tests, sides_are_upright_and_only_the_right_is_filtered);
  tcase_add_test (tests, audio_tracks_stay_in_sync_and_subtitles_are_reported);
  tcase_add_loop_test (
      tests, any_speaker_layout_is_kept_audible, 0, G_N_ELEMENTS (speaker_layouts));
  tcase_add_test (tests, any_file_name_works_and_the_input_is_never_replaced);
  tcase_add_test (tests, truncated_input_is_reported);
  return suite;
}

GST_CHECK_MAIN (demo);
