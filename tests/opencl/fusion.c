/* Tests that a fused chain gives the bytes of its filters run one by one, whatever surrounds it. */
#include "tests/reference/reference.h"

#include <gst/controller/controller.h>

#define ENHANCE_CHAIN                                                                 \
  "cllevels brightness=0.05 contrast=1.2 ! clgamma gamma=1.3 ! clgaussian sigma=1 ! " \
  "cllaplace strength=0.7 ! clsepia amount=0.6"

/* The short chain that most tests here cut in two. Each half uses what the other changes. */
#define HEAD "clgamma gamma=1.7"
#define TAIL "clsepia amount=0.6"

static Picture *
small_picture (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_NV12, 45, 14);
}

static void
assert_chain_gave (const char *chain, const Picture *input, const Picture *found)
{
  g_autoptr (Picture) wanted = filter_step_by_step (chain, input);

  assert_picture_equal (wanted, found, "%s, against its steps", chain);
}

static void
check_chain (const char *chain, const Picture *input, Layout layout)
{
  g_autoptr (Picture) fused = filter_picture (chain, input, layout);

  assert_chain_gave (chain, input, fused);
}

static void
append_setting (GString *chain, const char *name, double low, double high)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (chain, " %s=%s", name,
      g_ascii_formatd (text, sizeof text, "%.3f", test_random_double (low, high)));
}

static void
append_random_filter (GString *chain)
{
  /* Mild settings, so that a long chain does not end in a flat picture. */
  static const struct {
    const char *start, *setting;
    double low, high;
  } choices[] = {
    { "cllevels contrast=0.8", "brightness", -0.1, 0.3 },
    { "cllevels pivot=0.5 saturation=1.4", "contrast", 0.5, 1.5 },
    { "cllevels", "saturation", 0, 2 },
    { "clgamma", "gamma", 0.5, 2 },
    { "clgamma", "gamma", 1, 1 },
    { "clgaussian", "sigma", 0.2, 2 },
    { "clgaussian", "sigma", 2, 6 },
    { "cllaplace", "strength", 0.1, 1 },
    { "cllaplace mode=edges", "strength", 0.3, 2 },
    { "clsepia", "amount", 0.1, 1 },
    { "clgray" },
    { "clunsharp", "sigma", 0.2, 6 },
    { "clflip video-direction=horiz" },
    { "clflip video-direction=vert" },
    { "clflip video-direction=90r" },
    { "clcrop left=4 top=4" },
    { "clcrop left=1 bottom=1" },
  };
  int i = test_random_int (0, G_N_ELEMENTS (choices) - 1);

  g_string_append_printf (chain, "%s%s", chain->len ? " ! " : "", choices[i].start);
  if (choices[i].setting)
    append_setting (chain, choices[i].setting, choices[i].low, choices[i].high);
}

GST_START_TEST (test_random_chains)
{
  g_autoptr (GString) chain = g_string_new (NULL);

  test_random_branch (__i__);
  test_use_variant (__i__);
  for (int n = test_random_int (2, test_count (3, 4, 7)); n > 0; n--)
    append_random_filter (chain);

  const char *format =
      gst_video_format_to_string (test_formats[test_random_int (0, N_FORMATS - 1)]);
  int width = test_random_int (1, test_count (70, 600, 1200));
  int height = test_random_int (1, test_count (10, 80, 150));
  /* Each crop takes up to four pixels from a side. */
  for (const char *at = chain->str; (at = strstr (at, "clcrop")); at++) {
    width += 4;
    height += 4;
  }
  if (test_random_int (0, 2) == 0)
    width = GST_ROUND_UP_64 (width);

  const char *mode = test_random_int (0, 3) ? "progressive" : "interleaved";
  g_autoptr (Picture) picture = picture_new_random_with (
      "format=%s,width=%d,height=%d,interlace-mode=%s", format, width, height, mode);
  check_chain (chain->str, picture, layout_random ());
}
GST_END_TEST;

GST_START_TEST (test_enhance_chain)
{
  g_autoptr (Picture) picture = picture_new_random (
      test_formats[__i__ / 2], test_count (64, 576, 576), test_count (10, 70, 70));

  test_use_variant (__i__ % 2);
  check_chain (ENHANCE_CHAIN, picture, LAYOUT_DEFAULT);
}
GST_END_TEST;

/* The first two filters lose levels that the third would bring back, were they not rounded between.
 */
GST_START_TEST (test_a_filter_can_appear_twice)
{
  g_autoptr (Picture) picture = small_picture ();

  test_use_variant (__i__);
  check_chain ("cllevels contrast=0.1 ! clgamma gamma=0.8 ! cllevels contrast=10 ! " TAIL
               " ! clgamma gamma=1.5 ! " TAIL,
      picture, LAYOUT_DEFAULT);
}
GST_END_TEST;

GST_START_TEST (test_other_elements_between)
{
  static const char *const joints[] = { "queue", "identity", "video/x-raw",
    "video/x-raw(memory:CLMemory)", "cldownload ! clupload", "clgamma", "tee" };
  g_autoptr (Picture) picture = small_picture ();

  test_use_variant (__i__);

  g_autoptr (Picture) wanted = filter_step_by_step (HEAD " ! " TAIL, picture);
  for (gsize i = 0; i < G_N_ELEMENTS (joints); i++) {
    g_autofree char *chain = g_strdup_printf (HEAD " ! %s ! " TAIL, joints[i]);
    g_autoptr (Picture) found = filter_picture (chain, picture, LAYOUT_DEFAULT);

    assert_picture_equal (wanted, found, "%s", chain);
  }
}
GST_END_TEST;

static void
put_bin_after (Stream *stream, const char *name, const char *description)
{
  GstElement *bin = gst_parse_bin_from_description (description, TRUE, NULL);
  GstElement *before = stream_element (stream, name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (before, "src");
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  gst_bin_add (GST_BIN (stream->pipeline), bin);
  gst_pad_unlink (pad, peer);
  fail_unless (gst_element_link_many (before, bin, GST_PAD_PARENT (peer), NULL));
}

GST_START_TEST (test_across_ghost_pads)
{
  g_autoptr (Picture) picture = small_picture ();

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new ("identity name=start");
  put_bin_after (stream, "start", TAIL);
  put_bin_after (stream, "start", HEAD);

  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  assert_chain_gave (HEAD " ! " TAIL, picture, found);
}
GST_END_TEST;

/* All frames are pushed before any is read, so that a recycled frame would show. */
GST_START_TEST (test_tee_branches_are_independent)
{
  enum { N_FRAMES = 6 };
  static const char *const branches[][2] = {
    { "plain", HEAD },
    { "sharp", HEAD " ! cllaplace" },
    { "sink", HEAD " ! " TAIL },
  };
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  test_use_variant (__i__);

  g_autoptr (Stream) stream =
      stream_new (HEAD " ! tee name=t "
                       "t. ! queue ! appsink name=plain sync=false async=false "
                       "t. ! cllaplace ! appsink name=sharp sync=false async=false "
                       "t. ! queue ! " TAIL);
  for (int i = 0; i < N_FRAMES; i++) {
    g_ptr_array_add (inputs, small_picture ());
    stream_push (stream, inputs->pdata[i], LAYOUT_DEFAULT);
  }
  for (gsize b = 0; b < G_N_ELEMENTS (branches); b++)
    for (int i = 0; i < N_FRAMES; i++) {
      g_autoptr (GstSample) sample =
          stream_pull_from (stream, stream_element (stream, branches[b][0]), NULL);

      fail_unless (sample != NULL);

      g_autoptr (Picture) found = picture_from_sample (sample);
      assert_chain_gave (branches[b][1], inputs->pdata[i], found);
    }
}
GST_END_TEST;

typedef struct {
  GstVideoInfo info;
  GstBuffer *kept;
  Picture *seen;
  const Picture *replacement;
} Probe;

static void
probe_clear (Probe *probe)
{
  gst_clear_buffer (&probe->kept);
  g_clear_pointer (&probe->seen, picture_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Probe, probe_clear)

static GstPadProbeReturn
read_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Probe *probe = data;

  probe->seen = picture_from_buffer (info->data, &probe->info);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
keep_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ((Probe *) data)->kept = gst_buffer_ref (info->data);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
overwrite_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  info->data = gst_buffer_make_writable (info->data);
  picture_write (((Probe *) data)->replacement, info->data, GST_MAP_WRITE);
  return GST_PAD_PROBE_REMOVE;
}

/* Changes one sample, so the rest must be computed before the map returns. */
static GstPadProbeReturn
edit_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstMapInfo map;

  info->data = gst_buffer_make_writable (info->data);
  fail_unless (gst_buffer_map (info->data, &map, GST_MAP_READWRITE));
  map.data[0] ^= 0x80;
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_REMOVE;
}

/* The callback gets the first frame between HEAD and TAIL. */
static Stream *
probed_stream (GstPadProbeCallback callback, Probe *probe)
{
  Stream *stream = stream_new (HEAD " name=head ! " TAIL);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream_element (stream, "head"), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, callback, probe, NULL);
  return stream;
}

GST_START_TEST (test_probe_reads)
{
  g_autoptr (Picture) picture = small_picture ();
  g_auto (Probe) probe = { picture->info };

  test_use_variant (__i__);

  g_autoptr (Stream) stream = probed_stream (read_frame, &probe);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  assert_chain_gave (HEAD, picture, probe.seen);
  assert_chain_gave (HEAD " ! " TAIL, picture, found);
}
GST_END_TEST;

/* By the time of the map, the input is gone, other frames have passed and the setting has changed.
 */
GST_START_TEST (test_probe_keeps_a_frame_for_later)
{
  g_autoptr (Picture) first = small_picture ();
  g_auto (Probe) probe = { first->info };

  test_use_variant (__i__);

  g_autoptr (Stream) stream = probed_stream (keep_frame, &probe);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&first->info);
  g_autoptr (GstBuffer) input = picture_to_buffer (first, LAYOUT_DEFAULT);
  stream_push_buffer (stream, gst_buffer_ref (input), caps);
  picture_free (stream_pull_picture (stream));

  g_object_set (stream_element (stream, "head"), "gamma", 0.5, NULL);
  for (int i = 0; i < 8; i++) {
    g_autoptr (Picture) other = small_picture ();

    picture_free (stream_filter (stream, other, LAYOUT_DEFAULT));
  }
  /* As a camera does, which has few buffers and fills each again. */
  fail_unless (gst_buffer_is_writable (input) && gst_buffer_is_all_memory_writable (input),
      "the chain still holds its first input");
  gst_buffer_memset (input, 0, 0, first->info.size);

  probe.seen = picture_from_buffer (probe.kept, &first->info);
  assert_chain_gave (HEAD, first, probe.seen);
}
GST_END_TEST;

GST_START_TEST (test_probe_overwrites)
{
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) replacement = small_picture ();
  Probe probe = { .replacement = replacement };

  test_use_variant (__i__);

  g_autoptr (Stream) stream = probed_stream (overwrite_frame, &probe);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  assert_chain_gave (TAIL, replacement, found);

  g_autoptr (Picture) next = stream_filter (stream, picture, LAYOUT_DEFAULT);
  assert_chain_gave (HEAD " ! " TAIL, picture, next);
}
GST_END_TEST;

GST_START_TEST (test_probe_edits)
{
  g_autoptr (Picture) picture = small_picture ();

  test_use_variant (__i__);

  g_autoptr (Stream) stream = probed_stream (edit_frame, NULL);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  g_autoptr (Picture) edited = filter_step_by_step (HEAD, picture);
  edited->planes[0].samples[0] = (int) edited->planes[0].samples[0] ^ 0x80;
  assert_chain_gave (TAIL, edited, found);
}
GST_END_TEST;

/* In and out of neutral, alone and together, and across the blur's size classes. */
static const struct {
  double gamma, sigma, amount;
} timeline[] = {
  { 1, 0, 0 },
  { 1.5, 0, 0 },
  { 0.75, 0, 0.5 },
  { 1, 0, 0.5 },
  { 2, 1, 1 },
  { 2, 0.75, 0 },
  { 1, 0, 0 },
  { 0.5, 2, 0.25 },
  { 0.5, 0, 0.25 },
};
#define TIMELINE_CHAIN \
  "clgamma name=gamma ! clgaussian name=sigma sigma=0 ! clsepia name=amount amount=0"

static void
assert_follows_timeline (Stream *stream, gsize step)
{
  char gamma[G_ASCII_DTOSTR_BUF_SIZE], sigma[sizeof gamma], amount[sizeof gamma];
  g_autofree char *chain =
      g_strdup_printf ("clgamma gamma=%s ! clgaussian sigma=%s ! clsepia amount=%s",
          g_ascii_dtostr (gamma, sizeof gamma, timeline[step].gamma),
          g_ascii_dtostr (sigma, sizeof sigma, timeline[step].sigma),
          g_ascii_dtostr (amount, sizeof amount, timeline[step].amount));
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);

  assert_chain_gave (chain, picture, found);
}

/* Each step runs twice, since a program for a new chain takes over some frames after the change. */
GST_START_TEST (test_properties_change_while_playing)
{
  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (TIMELINE_CHAIN);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (timeline); i++) {
    gsize step = i % G_N_ELEMENTS (timeline);

    g_object_set (stream_element (stream, "gamma"), "gamma", timeline[step].gamma, NULL);
    g_object_set (stream_element (stream, "sigma"), "sigma", timeline[step].sigma, NULL);
    g_object_set (stream_element (stream, "amount"), "amount", timeline[step].amount, NULL);
    assert_follows_timeline (stream, step);
  }
}
GST_END_TEST;

/* For the property of that name on the element of that name. The element owns the result. */
static GstTimedValueControlSource *
control (Stream *stream, const char *name)
{
  GstObject *element = GST_OBJECT (stream_element (stream, name));
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  fail_unless (gst_object_add_control_binding (
      element, gst_direct_control_binding_new_absolute (element, name, source)));
  return GST_TIMED_VALUE_CONTROL_SOURCE (source);
}

GST_START_TEST (test_controllers_act_on_their_own_frame)
{
  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (TIMELINE_CHAIN);
  GstTimedValueControlSource *gamma = control (stream, "gamma"), *sigma = control (stream, "sigma");
  GstTimedValueControlSource *amount = control (stream, "amount");
  for (gsize step = 0; step < G_N_ELEMENTS (timeline); step++) {
    gst_timed_value_control_source_set (gamma, step * STREAM_FRAME_DURATION, timeline[step].gamma);
    gst_timed_value_control_source_set (sigma, step * STREAM_FRAME_DURATION, timeline[step].sigma);
    gst_timed_value_control_source_set (
        amount, step * STREAM_FRAME_DURATION, timeline[step].amount);
  }
  for (gsize step = 0; step < G_N_ELEMENTS (timeline); step++)
    assert_follows_timeline (stream, step);
}
GST_END_TEST;

static Suite *
fusion_suite (void)
{
  Suite *suite = suite_create ("fusion");
  TCase *tests = test_case_new (suite);
  int n_variants = test_count (0, 2, N_VARIANTS);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_enhance_chain, 0, 2 * test_count (1, 1, N_FORMAT_FAMILIES));
  test_add_sampled_loop (tests, test_random_chains, 0, test_count (2, 6, 200));
  tcase_add_loop_test (tests, test_a_filter_can_appear_twice, 0, n_variants);
  tcase_add_loop_test (tests, test_other_elements_between, 0, n_variants);
  tcase_add_loop_test (tests, test_across_ghost_pads, 0, n_variants);
  tcase_add_loop_test (tests, test_tee_branches_are_independent, 0, n_variants);
  tcase_add_loop_test (tests, test_probe_reads, 0, n_variants);
  tcase_add_loop_test (tests, test_probe_keeps_a_frame_for_later, 0, n_variants);
  tcase_add_loop_test (tests, test_probe_overwrites, 0, n_variants);
  tcase_add_loop_test (tests, test_probe_edits, 0, n_variants);
  tcase_add_loop_test (tests, test_properties_change_while_playing, 0, n_variants);
  tcase_add_loop_test (tests, test_controllers_act_on_their_own_frame, 0, n_variants);
  return suite;
}

TEST_MAIN (fusion);
