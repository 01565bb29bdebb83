/* What gst-cl-transcode makes of audio, subtitles, other tracks and tags. */
#include "tests/fixtures/transcode.h"

#include <gst/app/app.h>

#define RATE 48000
#define PICTURE(frames) VIDEO (frames, SMALL) H264 " tune=zerolatency ! queue ! mux. "
/* A click each second, for a second and a half. */
#define CLICKS(properties, layout)                                                     \
  "audiotestsrc wave=ticks freq=2000 samplesperbuffer=4800 num-buffers=15 " properties \
  " ! audio/x-raw, format=S16LE, rate=" G_STRINGIFY (RATE) layout " ! audioconvert"
#define LATE "timestamp-offset=600000000"
#define TO_MUX " ! queue ! mux. "
#define SYNC_TOLERANCE 0.003 /* seconds */

/* When the first loud sample after 0.7 s, past a late start, comes. */
static double
seconds_to_click (const char *path, const char *track)
{
  g_autoptr (GPtrArray) samples = read_track (path, track,
      "decodebin ! audioconvert ! audio/x-raw, format=F32LE, channels=1, rate=" G_STRINGIFY (RATE));

  for (guint i = 0; i < samples->len; i++) {
    GstBuffer *buffer = gst_sample_get_buffer (samples->pdata[i]);
    float value;

    for (gsize n = 0; gst_buffer_extract (buffer, n * sizeof value, &value, sizeof value); n++) {
      double seconds = (double) time_of (samples->pdata[i]) / GST_SECOND + (double) n / RATE;

      if (seconds > 0.7 && ABS (value) > 0.3)
        return seconds;
    }
  }
  ck_abort_msg ("%s of %s has no click", track, path);
  return 0;
}

static void
assert_in_sync (const char *input, const char *output, const char *track)
{
  double late = seconds_to_click (output, track) - seconds_to_click (input, track);

  fail_unless (ABS (late) < SYNC_TOLERANCE, "%s of %s is %g s late", track, output, late);
}

/* Of all the track's bytes, however they are cut into packets. */
static char *
checksum_of (const char *path, const char *track)
{
  g_autoptr (GPtrArray) packets = read_track (path, track, "identity");
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);

  for (guint i = 0; i < packets->len; i++) {
    GstBuffer *packet = gst_sample_get_buffer (packets->pdata[i]);
    GstMapInfo map;

    fail_unless (gst_buffer_map (packet, &map, GST_MAP_READ));
    g_checksum_update (sum, map.data, (gssize) map.size);
    gst_buffer_unmap (packet, &map);
  }
  return g_strdup (g_checksum_get_string (sum));
}

static const struct {
  const char *encoder, *input, *muxer, *output;
  const char *note; /* NULL if the audio is copied */
} sounds[] = {
  { "avenc_aac", "in.mov", "qtmux", "out.mp4" },
  { "avenc_aac", "in.mp4", "mp4mux", "out.mkv" },
  { "avenc_aac", "in.mp4", "mp4mux", "out.webm", "as Vorbis" },
  { "identity", "in.mkv", "matroskamux", "out.mov" },
  { "identity", "in.mkv", "matroskamux", "out.mp4", "as AAC" },
  { "vorbisenc", "in.mkv", "matroskamux", "out.mp4", "as AAC" },
  { "opusenc", "in.mkv", "matroskamux", "out.webm" },
};

GST_START_TEST (audio_is_copied_or_else_stays_in_sync)
{
  static const char *const tracks[] = { "audio_0", "audio_1" };
  const char *encoder = sounds[__i__].encoder, *output = sounds[__i__].output;

  test_require_elements (WORDS (encoder, g_str_has_suffix (output, ".webm") ? "vp9enc" : NULL));

  g_autofree char *line = g_strdup_printf (
      PICTURE (40) CLICKS ("", "") " ! %s" TO_MUX CLICKS (LATE, "") " ! %s" TO_MUX "%s name=mux",
      encoder, encoder, sounds[__i__].muxer);
  const char *input = make_file (sounds[__i__].input, line);
  assert_transcodes (sounds[__i__].note, WORDS (input, output));

  g_autoptr (GPtrArray) frames = read_track (output, "video_0", "decodebin ! video/x-raw");
  g_autoptr (GPtrArray) originals = read_track (input, "video_0", "decodebin ! video/x-raw");
  fail_unless_equals_int (frames->len, 40);
  for (guint i = 0; i < frames->len; i++)
    fail_unless_equals_uint64 (time_of (frames->pdata[i]), time_of (originals->pdata[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (tracks); i++) {
    g_autofree char *wanted = checksum_of (input, tracks[i]);
    g_autofree char *found = checksum_of (output, tracks[i]);

    assert_in_sync (input, output, tracks[i]);
    fail_unless (g_str_equal (found, wanted) == !sounds[__i__].note, "%s", tracks[i]);
  }
}
GST_END_TEST;

GST_START_TEST (aac_from_a_transport_stream_is_copied)
{
  make_file ("in.ts", PICTURE (40) CLICKS ("", "") " ! avenc_aac" TO_MUX "mpegtsmux name=mux");
  make_file ("twin.mp4", PICTURE (40) CLICKS ("", "") " ! avenc_aac" TO_MUX "mp4mux name=mux");
  assert_transcodes (NULL, WORDS ("in.ts", "out.mp4"));
  assert_in_sync ("twin.mp4", "out.mp4", "audio_0");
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
      PICTURE (40) CLICKS ("", ", %s") TO_MUX "matroskamux name=mux", speaker_layouts[__i__]);

  if (__i__ == 1)
    look_for_leaks ();
  assert_transcodes ("as AAC", WORDS (make_file ("in.mkv", line), "out.mp4"));
  fail_unless (seconds_to_click ("out.mp4", "audio_0") < 1.1);
}
GST_END_TEST;

/* qtdemux takes a short track for a preview, and matroskademux sends gaps before a late one. */
GST_START_TEST (short_audio_late_in_a_long_video_is_kept)
{
  g_autofree char *line = g_strdup_printf (PICTURE (300) CLICKS ("timestamp-offset=9300000000",
                                               ", channels=1") " ! avenc_ac3" TO_MUX "%s name=mux",
      __i__ ? "matroskamux" : "mp4mux");

  assert_transcodes (NULL, WORDS (make_file ("in", line), "out.mov"));
  assert_transcodes (NULL, WORDS ("out.mov", "out.mkv"));
  double seconds = seconds_to_click ("out.mkv", "audio_0");
  fail_unless (seconds > 9.3 && seconds < 10.4, "the click is at %g s", seconds);
}
GST_END_TEST;

GST_START_TEST (empty_audio_track_leaves_a_file_that_plays)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      PICTURE (3) CLICKS ("", "") " ! valve drop=true drop-mode=forward-sticky-events" TO_MUX
                                  "matroskamux name=mux ! filesink location=in.mkv");
  gsize size;

  fail_unless (pipeline_play (pipeline));
  pipeline_stop (pipeline);
  assert_transcodes ("has no sound", WORDS ("in.mkv", "out.mp4"));
  picture_free (assert_shape ("out.mp4", (Shape){ 64, 48, 1, 1, 3 }));

  /* qtdemux passes over a broken track, which other players do not. */
  g_autofree char *bytes = read_file ("out.mp4", &size);
  guint tracks = 0;
  for (gsize i = 0; i + 4 <= size; i++)
    tracks += memcmp (bytes + i, "trak", 4) == 0;
  fail_unless_equals_int (tracks, 1);
}
GST_END_TEST;

static void
make_subtitled_file (const char *path, const char *text)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      PICTURE (40) "appsrc name=cues format=time caps=\"text/x-raw, format=utf8\" ! mux.subtitle_0"
                   " matroskamux name=mux ! filesink location=%s",
      path);
  GstAppSrc *cues = GST_APP_SRC (pipeline_element (pipeline, "cues"));
  GstBuffer *cue = gst_buffer_new_memdup (text, strlen (text));

  gst_element_set_state (pipeline->bin, GST_STATE_PAUSED);
  cue->pts = cue->duration = GST_SECOND / 2;
  gst_app_src_push_buffer (cues, cue);
  gst_app_src_end_of_stream (cues);
  fail_unless (pipeline_play (pipeline));
}

static void
assert_cue (const char *path, const char *text)
{
  g_autoptr (GPtrArray) cues = read_track (path, "subtitle_0", "identity");
  GstSample *sample = cues->pdata[cues->len - 1];
  GstBuffer *cue = gst_sample_get_buffer (sample);
  char found[100] = "";

  gst_buffer_extract (cue, 0, found, sizeof found - 1);
  fail_unless_equals_string (found, text);
  fail_unless_equals_uint64 (time_of (sample), GST_SECOND / 2);
  fail_unless_equals_uint64 (cue->duration, GST_SECOND / 2);
}

GST_START_TEST (subtitles_are_copied_or_reported)
{
  make_subtitled_file ("in.mkv", "<i>Caf\xc3\xa9</i> & tea");
  assert_transcodes (NULL, WORDS ("in.mkv", "out.mp4"));
  assert_cue ("out.mp4", "Caf\xc3\xa9 & tea");
  assert_transcodes (NULL, WORDS ("out.mp4", "out.mkv"));
  /* matroskademux gives markup. */
  assert_cue ("out.mkv", "Caf\xc3\xa9 &amp; tea");
  test_require_elements (WORDS ("vp9enc"));
  assert_transcodes ("Left out track 2", WORDS ("in.mkv", "out.webm"));
}
GST_END_TEST;

GST_START_TEST (cover_art_is_not_taken_for_the_video)
{
  make_file ("in.mkv",
      VIDEO (1, "format=I420, width=96, height=96") " ! jpegenc ! queue ! mux.video_0 " VIDEO (
          3, SMALL) H264 " ! queue ! mux.video_1 matroskamux name=mux");
  assert_transcodes ("only one video is kept", WORDS ("in.mkv", "out.mp4"));
  picture_free (assert_shape ("out.mp4", (Shape){ 64, 48, 1, 1, 3 }));
}
GST_END_TEST;

GST_START_TEST (track_that_gstreamer_hides_is_reported)
{
  make_file ("in.mp4", PICTURE (3) CLICKS ("", "") " ! avenc_aac" TO_MUX "mp4mux name=mux");
  patch_file ("in.mp4", "soun", 0, "camm", 4);
  assert_transcodes ("Left out a track of the type camm", WORDS ("in.mp4", "out.mp4"));
}
GST_END_TEST;

GST_START_TEST (dynamic_hdr_metadata_is_reported)
{
  static const struct {
    const char *name, *start;
  } kinds[] = { { "Dolby Vision", "\x7c\x01\x19\x08\x09\x08" },
    { "HDR10+", "\xb5\x00\x3c\x00\x01\x04" } };

  make_file ("in.mp4", VIDEO (3, SMALL) H264 " ! mp4mux");
  assert_transcodes (NULL, WORDS ("in.mp4", "plain.mp4"));
  /* The encoder signs its first packet, in a place that decoders pass over. */
  patch_file ("in.mp4", "x264 - core", 20, kinds[__i__].start, 6);
  assert_transcodes (kinds[__i__].name, WORDS ("in.mp4", "out.mp4"));
}
GST_END_TEST;

static GstPadProbeReturn
add_caption (GstPad *pad, GstPadProbeInfo *probe, gpointer caption)
{
  GstBuffer *frame = gst_buffer_make_writable (GST_PAD_PROBE_INFO_BUFFER (probe));

  gst_buffer_add_video_caption_meta (
      frame, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption, strlen (caption));
  GST_PAD_PROBE_INFO_DATA (probe) = frame;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (closed_captions_are_kept_or_reported)
{
  static const char caption[] = "\xfc\xc8\xe9";
  Pipeline *pipeline =
      pipeline_new (VIDEO (3, SMALL) H264 " name=encoder ! mp4mux ! filesink location=in.mp4");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline_element (pipeline, "encoder"), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, add_caption, (gpointer) caption, NULL);
  g_ptr_array_unref (pipeline_finish (pipeline));
  assert_transcodes ("closed captions", WORDS ("--codec", "h265", "in.mp4", "other.mp4"));
  assert_transcodes (NULL, WORDS ("in.mp4", "out.mp4"));

  g_autoptr (GPtrArray) frames = read_track ("out.mp4", "video_0", "avdec_h264");
  fail_unless_equals_int (frames->len, 3);
  for (guint i = 0; i < frames->len; i++) {
    const GstVideoCaptionMeta *meta =
        gst_buffer_get_video_caption_meta (gst_sample_get_buffer (frames->pdata[i]));

    fail_unless (meta && meta->size == 3 && memcmp (meta->data, caption, 3) == 0);
  }
}
GST_END_TEST;

static GstTagList *
read_tags (const char *path, const char *demuxer)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("filesrc location=%s ! %s ! fakesink name=sink", path, demuxer);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline_element (pipeline, "sink"), "sink");
  GstTagList *all = gst_tag_list_new_empty (), *tags;
  GstEvent *event;

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  for (guint i = 0; (event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i)); i++) {
    gst_event_parse_tag (event, &tags);
    gst_tag_list_insert (all, tags, GST_TAG_MERGE_KEEP);
    gst_event_unref (event);
  }
  return all;
}

GST_START_TEST (recording_date_and_title_are_kept)
{
  /* 2019-05-04 03:02:01 UTC, in seconds from 1904. */
  const guint32 creation_time = GUINT32_TO_BE (1556938921U + 2082844800U);
  static const char *const steps[][3] = { { "in.mp4", "out.mkv", "matroskademux" },
    { "out.mkv", "out.mp4", "qtdemux" } };

  make_file ("in.mp4", VIDEO (3, SMALL) " ! taginject tags=title=Holiday" H264 " ! mp4mux");
  patch_file ("in.mp4", "mvhd", 8, &creation_time, sizeof creation_time);
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    assert_transcodes (NULL, WORDS (steps[i][0], steps[i][1]));

    g_autoptr (GstTagList) tags = read_tags (steps[i][1], steps[i][2]);
    g_autoptr (GstDateTime) date = NULL;
    g_autofree char *title = NULL;
    fail_unless (gst_tag_list_get_date_time (tags, GST_TAG_DATE_TIME, &date));
    fail_unless (gst_tag_list_get_string_index (tags, GST_TAG_TITLE, 0, &title));

    g_autofree char *text = gst_date_time_to_iso8601_string (date);
    fail_unless_equals_string (text, "2019-05-04T03:02:01Z");
    fail_unless_equals_string (title, "Holiday");
  }
}
GST_END_TEST;

static Suite *
transcode_tracks_suite (void)
{
  Suite *suite = suite_create ("transcode-tracks");
  TCase *tests = transcode_case_new (suite);

  tcase_add_loop_test (tests, audio_is_copied_or_else_stays_in_sync, 0, G_N_ELEMENTS (sounds));
  tcase_add_test (tests, aac_from_a_transport_stream_is_copied);
  tcase_add_loop_test (
      tests, any_speaker_layout_is_kept_audible, 0, G_N_ELEMENTS (speaker_layouts));
  tcase_add_loop_test (tests, short_audio_late_in_a_long_video_is_kept, 0, 2);
  tcase_add_test (tests, empty_audio_track_leaves_a_file_that_plays);
  tcase_add_test (tests, subtitles_are_copied_or_reported);
  tcase_add_test (tests, cover_art_is_not_taken_for_the_video);
  tcase_add_test (tests, track_that_gstreamer_hides_is_reported);
  tcase_add_loop_test (tests, dynamic_hdr_metadata_is_reported, 0, 2);
  tcase_add_test (tests, closed_captions_are_kept_or_reported);
  tcase_add_test (tests, recording_date_and_title_are_kept);
  return suite;
}

TEST_MAIN (transcode_tracks);
