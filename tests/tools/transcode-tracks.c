/* What gst-cl-transcode makes of sound, subtitles, other tracks and tags. */
#include "tests/fixtures/film.h"

#include <math.h>

#define PICTURE "-f lavfi -i color=gray:s=64x48:r=5:d=%g"

static void
assert_same (const char *input, const char *output)
{
  g_autoptr (Film) wanted = film_read (input), found = film_read (output);

  fail_unless (film_find_click (wanted, 0, 0) >= 0);
  assert_same_film (wanted, found, output);
}

static void
assert_entries (const char *path, const char *streams, const char *entries, const char *wanted)
{
  g_autofree char *found = probe (path, streams, entries);

  fail_unless_equals_string (found, wanted);
}

static const struct {
  const char *encoder, *input, *output;
  const char *note; /* NULL if the sound is copied */
} sounds[] = {
  { "aac", "in.mov", "out.mp4" },
  { "aac", "in.mp4", "out.webm", "as Vorbis" },
  { "aac", "in.mp4", "out.mkv" },
  { "pcm_s24le", "in.mkv", "out.mov" },
  { "libopus", "in.webm", "out.mp4" },
  { "libopus", "in.webm", "out.mkv" },
  { "libmp3lame", "in.avi", "out.mp4" },
  { "dca -strict -2", "in.ts", "out.mkv" },
};

GST_START_TEST (sound_is_copied_or_else_stays_in_sync)
{
  const char *input = sounds[__i__].input, *output = sounds[__i__].output;

  ffmpeg (PICTURE " " CLICKS " -c:a %s %s", 1.0, 1.0, sounds[__i__].encoder, input);
  assert_transcodes (sounds[__i__].note, WORDS (input, output));
  assert_same (input, output);

  g_autofree char *sums = ffmpeg_print (
      "-i %s -i %s -map 0:a -c copy -f md5 - -map 1:a -c copy -f md5 -", input, output);
  g_auto (GStrv) lines = g_strsplit (sums, "\n", 0);
  fail_unless (g_str_equal (lines[0], lines[1]) == !sounds[__i__].note);
}
GST_END_TEST;

static const char *const pauses[][3] = { { "pcm_s16le", "out.mp4", "as AAC" },
  { "pcm_s16le", "out.mov" }, { "aac", "out.mp4" } };

GST_START_TEST (sound_that_starts_late_and_pauses_keeps_its_times)
{
  ffmpeg (PICTURE
      " " CLICKS
      " -af \"aselect='between(t,0.6,1.1)+between(t,2.1,2.6)+gt(t,14.1)'\" -c:a %s in.mkv",
      15.0, 15.0, pauses[__i__][0]);
  assert_transcodes (pauses[__i__][2], WORDS ("in.mkv", pauses[__i__][1]));
  assert_same ("in.mkv", pauses[__i__][1]);
}
GST_END_TEST;

/* Such a file's header has no list of tracks, and a look at its start finds no sound. */
GST_START_TEST (track_that_appears_midway_is_kept)
{
  ffmpeg (PICTURE " -itsoffset 19 " CLICKS " -c:v mpeg2video -c:a mp2 in.mpg", 20.0, 1.0);
  assert_transcodes ("", WORDS ("in.mpg", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (fabs (film_find_click (film, 0, 0) - 19.25) < 0.01);
}
GST_END_TEST;

/* Only one channel clicks, and it must come out in the one that is named. */
static const struct {
  const char *layout;
  int channel;
  const char *output, *found;
  int found_channel;
} speakers[] = {
  { "stereo", 0, "out.mp4", "2,stereo", 0 },
  { "5.1(side)", 4, "out.mp4", "6,5.1", 4 },
  { "7.1", 6, "out.webm", "8,7.1", 6 },
  { "6.1", 5, "out.mp4", "8,7.1", 6 },
  { "quad", 2, "out.mkv", "4,quad", 2 },
  { "hexadecagonal", 13, "out.mp4", "16,unknown", 13 },
};

GST_START_TEST (each_channel_keeps_its_place)
{
  ffmpeg (PICTURE " " CLICKS " -af pan=%s|c%d=0.99*c0 -c:a pcm_s16le in.mov", 0.6, 0.6,
      speakers[__i__].layout, speakers[__i__].channel);
  assert_transcodes ("Encoded the sound", WORDS ("in.mov", speakers[__i__].output));
  assert_entries (
      speakers[__i__].output, "a", "stream=channels,channel_layout", speakers[__i__].found);
  /* ffmpeg would give 16 channels a layout of its own. */
  ffmpeg (
      "-guess_layout_max 0 -i %s -af \"pan=stereo|c0=c%d|c1=c%d\" -c:v copy -c:a pcm_s16le two.mkv",
      speakers[__i__].output, speakers[__i__].found_channel, speakers[__i__].found_channel + 1);

  g_autoptr (Film) film = film_read ("two.mkv");
  fail_unless (
      fabs (film_find_click (film, 0, 0) - 0.25) < 0.01 && film_find_click (film, 1, 0) < 0);
}
GST_END_TEST;

GST_START_TEST (deep_samples_keep_their_places_and_values_in_matroska)
{
  const char *depth = __i__ ? "f32le" : "s32le";

  ffmpeg (PICTURE " " CLICKS " -af pan=quad|c2=0.99*c0 -c:a pcm_%s in.mov", 0.4, 0.4, depth);
  assert_transcodes ("as WavPack.", WORDS ("in.mov", "out.mkv"));
  assert_entries ("out.mkv", "a", "stream=channel_layout", "quad");

  g_autofree char *wanted = ffmpeg_print ("-i in.mov -vn -c:a pcm_%s -f md5 -", depth);
  g_autofree char *found = ffmpeg_print ("-i out.mkv -vn -c:a pcm_%s -f md5 -", depth);
  fail_unless_equals_string (found, wanted);
}
GST_END_TEST;

/* FFmpeg lists the speakers of quad sound in the first packet only. */
GST_START_TEST (surround_aac_of_a_broadcast_survives_a_cut)
{
  ffmpeg (PICTURE " " CLICKS " -af pan=quad|c0=0.99*c0 -c:a aac in.ts", 1.0, 1.0);
  assert_transcodes ("as AAC", WORDS ("--start=0.6", "in.ts", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (film->channels == 4 && fabs (film_find_click (film, 0, 0) - 0.15) < 0.03);
}
GST_END_TEST;

GST_START_TEST (aac_that_changes_its_channels_plays_to_the_end)
{
  ffmpeg (CLICKS " -ac 6 a.aac -ac 2 b.aac", 0.5);
  ffmpeg (PICTURE " -i concat:a.aac|b.aac -c:a copy in.avi", 1.0);
  assert_transcodes ("as AAC", WORDS ("in.avi", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (film_find_click (film, 0, 0.5) > 0.7);
}
GST_END_TEST;

GST_START_TEST (track_for_one_speaker_keeps_it_or_gets_a_note)
{
  ffmpeg (PICTURE " " CLICKS " -af pan=LFE|c0=0.99*c0 -c:a pcm_s16le in.mov", 0.4, 0.4);
  assert_transcodes (NULL, WORDS ("in.mov", "out.mov"));
  assert_entries ("out.mov", "a", "stream=channel_layout", "1 channels (LFE)");
  assert_transcodes ("(LFE) placed in mono", WORDS ("in.mov", "out.mkv"));
}
GST_END_TEST;

GST_START_TEST (ten_channels_without_places_are_all_kept)
{
  ffmpeg (PICTURE " -f lavfi -i aevalsrc=0|0|0|0|0|0|0|0|0|sin(999*t):d=0.2 -c:a pcm_s16le in.mkv",
      0.2);
  assert_transcodes ("10 channels in order", WORDS ("in.mkv", "out.mp4"));
  assert_entries ("out.mp4", "a", "stream=channels", "10");
}
GST_END_TEST;

#define CUES "1\n00:00:00,200 --> 00:00:00,600\n<i>Caf\xc3\xa9</i> & tea\n\n"

GST_START_TEST (sound_and_subtitles_follow_a_change_of_speed)
{
  write_text ("in.srt", CUES);
  ffmpeg (PATTERN " " CLICKS " -i in.srt -c:a flac in.mkv", 1.0, 1.0);
  assert_transcodes ("new speed", WORDS ("-f", "videorate rate=0.5", "in.mkv", "out.mkv"));

  g_autoptr (Film) film = film_read ("out.mkv");
  fail_unless (film->times->len >= 49 && fabs ((double) film->samples / FILM_RATE - 2) < 0.06);
  fail_unless (fabs (film_find_click (film, 0, 1) - 1.5) < 0.06);
  assert_entries ("out.mkv", "s", "packet=pts_time,duration_time", "0.400000,0.800000");
}
GST_END_TEST;

GST_START_TEST (empty_sound_track_leaves_a_file_that_plays)
{
  ffmpeg (PICTURE " " CLICKS " -c:a aac -bsf:a noise=drop=1 in.mkv", 0.6, 0.6);
  assert_transcodes ("has no sound", WORDS ("in.mkv", "out.mp4"));
  assert_entries ("out.mp4", "", "stream=nb_read_frames", "3");
}
GST_END_TEST;

static const char *const subtitle_steps[][2] = { { "in.mkv", "out.mp4" }, { "in.mp4", "out.mkv" },
  { "in.mp4", "out.webm" } };

GST_START_TEST (subtitles_keep_their_text_and_times_in_every_container)
{
  const char *input = subtitle_steps[__i__][0], *output = subtitle_steps[__i__][1];

  write_text ("in.srt", CUES);
  ffmpeg (PICTURE " -i in.srt -c:s %s -disposition:s default %s", 1.0, __i__ ? "mov_text" : "srt",
      input);
  assert_transcodes (NULL, WORDS (input, output));

  g_autofree char *text = ffmpeg_print ("-i %s -f srt -", output);
  fail_unless_equals_string (text, CUES);
}
GST_END_TEST;

static const char *const styled_cues[][2] = {
  { "1\n00:00:00,000 --> 00:00:00,200\n{\\an8}At the top\n", "out.mp4" },
  { "1\n00:00:00,000 --> 00:00:00,200\n<font color=\"red\">Red</font>\n", "out.webm" },
  { "WEBVTT\n\n00:00.000 --> 00:00.200 line:0\nAt the top\n", "out.mp4" },
};

GST_START_TEST (places_and_colours_that_subtitles_lose_get_a_note)
{
  write_text ("cues", styled_cues[__i__][0]);
  ffmpeg (PICTURE " -i cues -c:s copy in.mkv", 0.2);
  assert_transcodes ("places and some styles", WORDS ("in.mkv", styled_cues[__i__][1]));
}
GST_END_TEST;

GST_START_TEST (cover_is_kept_and_no_picture_is_taken_for_the_video)
{
  ffmpeg ("-f lavfi -i color=s=96x96:d=0.04 -frames:v 1 cover.jpg");
  ffmpeg ("-i cover.jpg " PICTURE
          " -map 0 -map 1 -c:v:0 copy -attach cover.jpg -metadata:s:t mimetype=image/jpeg in.mkv",
      0.6);
  assert_transcodes ("only one video is kept", WORDS ("in.mkv", "out.mp4"));
  assert_transcodes (NULL, WORDS ("out.mp4", "out.mkv"));
  assert_entries ("out.mkv", "", "stream=width,nb_read_frames:stream_disposition=attached_pic",
      "64,3,0,96,1,1");
}
GST_END_TEST;

/* Each frame gets a message of ATSC A/53 with one triplet, after its access unit's delimiter. */
static void
make_captioned_stream (const char *path)
{
  static const char delimiter[] = "\0\0\0\1\x09";
  static const char message[] = "\0\0\1\x06\x04\x0e\xb5\0\x31GA94\x03\x41\xff\xfc\xc8\xe9\xff\x80";
  g_autoptr (GString) stream = g_string_new (NULL);
  gsize size;

  ffmpeg (PICTURE " -aud 1 -bf 0 plain.h264", 0.6);

  g_autofree char *plain = read_file ("plain.h264", &size);
  for (gsize at = 0; at < size; at++) {
    g_string_append_c (stream, plain[at]);
    if (at >= 5 && memcmp (plain + at - 5, delimiter, 5) == 0)
      g_string_append_len (stream, message, sizeof message - 1);
  }
  fail_unless (g_file_set_contents (path, stream->str, (gssize) stream->len, NULL));
}

GST_START_TEST (closed_captions_are_kept_once_each_or_reported)
{
  gsize size, count = 0;

  make_captioned_stream ("in.h264");
  assert_transcodes ("closed captions", WORDS ("--codec=vp9", "in.h264", "other.mp4"));
  assert_transcodes ("after the filters' last frame",
      WORDS ("-f", "identity eos-after=2", "in.h264", "short.mp4"));
  assert_transcodes (NULL, WORDS ("-f", "cldeinterlace mode=interlaced", "in.h264", "out.mp4"));

  g_autofree char *bytes = read_file ("out.mp4", &size);
  for (gsize at = 0; at + 10 <= size; at++)
    count += memcmp (bytes + at, "GA94", 4) == 0 && memcmp (bytes + at + 7, "\xfc\xc8\xe9", 3) == 0;
  fail_unless_equals_int (count, 3);
}
GST_END_TEST;

static const char *const tagged_outputs[] = { "out.mkv", "out.mp4" };

GST_START_TEST (tags_flags_and_chapters_are_kept)
{
  const char *output = tagged_outputs[__i__];

  write_text ("in.srt", CUES);
  write_text ("tags",
      ";FFMETADATA1\ntitle=Holiday\ncreation_time=2019-05-04T03:02:01Z\nlocation=+48.8584+002.2945/"
      "\n"
      "com.apple.quicktime.make=Maker\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n"
      "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Two\n");
  ffmpeg (PICTURE " " CLICKS
                  " -i in.srt -i tags -map 0 -map 1 -map 1 -map 2 -map_metadata 3 -c:a aac -c:s srt"
                  " -metadata:s:a:0 language=deu -metadata:s:a:1 language=fra -disposition:a:0 "
                  "comment -disposition:a:1 default"
                  " -disposition:s default+forced in.mkv",
      1.0, 1.0);
  assert_transcodes (NULL, WORDS ("in.mkv", output));

  g_autofree char *tags = probe (output, "", "format_tags:chapter=start_time:chapter_tags");
  const char *const *wanted =
      WORDS ("Holiday", "2019-05-04T03:02:01", "+48.8584+002.2945", "Maker", "One,0.400000,Two");
  for (; *wanted; wanted++)
    assert_mentions (tags, *wanted);
  assert_entries (
      output, "a", "stream_disposition=default,comment:stream_tags=language", "0,1,deu,1,0,fra");
  assert_entries (output, "s", "stream_disposition=forced", "1");
  /* QuickTime has no such flags. */
  if (__i__ == 0)
    assert_transcodes ("track 2: the flag comment.", WORDS ("in.mkv", "out.mov"));
}
GST_END_TEST;

/* As on a scanned home movie. An MP4 with a cover has no place for it but the header. */
GST_START_TEST (date_before_1970_is_kept_or_reported)
{
  ffmpeg (
      PICTURE " -metadata creation_time=1965-01-02T03:04:05Z in.mkv -frames:v 1 cover.png", 0.2);
  assert_transcodes (NULL, WORDS ("in.mkv", "out.mp4"));

  g_autofree char *date = probe ("out.mp4", "", "format_tags=creation_time");
  assert_mentions (date, "1965-01-02T03:04:05");
  ffmpeg ("-i in.mkv -c copy -metadata creation_time=1965-01-02T03:04:05Z -attach cover.png"
          " -metadata:s:t mimetype=image/png covered.mkv");
  assert_transcodes ("the tag creation_time", WORDS ("covered.mkv", "covered.mp4"));
}
GST_END_TEST;

static void
add_segment (GString *file, double seconds, char type, const char *bytes, gsize size)
{
  char header[13] = { 'P', 'G', [10] = type, [12] = (char) size };

  GST_WRITE_UINT32_BE (header + 2, (guint32) (seconds * 90000));
  g_string_append_len (file, header, sizeof header);
  g_string_append_len (file, bytes, (gssize) size);
}

#define SEGMENT(file, seconds, type, bytes) \
  add_segment (file, seconds, type, bytes, sizeof bytes - 1)

/* A Blu-ray's subtitle: a white line from 0.2 s, and then an empty screen from 1.4 s. */
static void
make_picture_subtitles (const char *path)
{
  g_autoptr (GString) file = g_string_new (NULL);

  SEGMENT (file, 0.2, 0x16, "\0\x40\0\x30\x10\0\0\x80\0\0\1\0\0\0\0\0\x08\0\x08");
  SEGMENT (file, 0.2, 0x14, "\0\0\1\xeb\x80\x80\xff");
  SEGMENT (file, 0.2, 0x15, "\0\0\0\xc0\0\0\x0e\0\x10\0\2\0\x90\1\0\0\0\x90\1\0\0");
  SEGMENT (file, 0.2, '\x80', "");
  SEGMENT (file, 1.4, 0x16, "\0\x40\0\x30\x10\0\1\0\0\0\0");
  SEGMENT (file, 1.4, '\x80', "");
  fail_unless (g_file_set_contents (path, file->str, (gssize) file->len, NULL));
}

/* Their packets have no duration. */
GST_START_TEST (picture_subtitle_that_is_shown_at_the_start_is_kept)
{
  const char *input = __i__ ? "in.vob" : "in.mkv";

  make_picture_subtitles ("in.sup");
  ffmpeg (PATTERN " -fix_sub_duration -i in.sup -copyts -c:s %s %s", 2.0, __i__ ? "dvdsub" : "copy",
      input);
  assert_transcodes (NULL, WORDS ("--start=1", input, "out.mkv"));
  assert_entries ("out.mkv", "s", "packet=pts_time", __i__ ? "0.000000" : "0.000000,0.400000");
  if (__i__ == 0)
    return;
  assert_transcodes (NULL, WORDS ("--start=1.6", input, "late.mkv"));
  assert_entries ("late.mkv", "s", "packet=pts_time", "");
  assert_transcodes ("old lengths", WORDS ("-f", "videorate rate=2", input, "fast.mkv"));
}
GST_END_TEST;

GST_START_TEST (first_chapter_that_starts_late_keeps_its_time)
{
  write_text ("tags", ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=6\nEND=10\ntitle=One\n");
  ffmpeg (PICTURE " -i tags -map_chapters 1 in.mkv", 1.0);
  assert_transcodes ("untitled chapter", WORDS ("in.mkv", "out.mp4"));

  g_autofree char *chapters = probe ("out.mp4", "", "chapter=start_time:chapter_tags");
  assert_mentions (chapters, "0.600000,One");
}
GST_END_TEST;

GST_START_TEST (gaps_and_tags_of_chapters_are_kept_or_reported)
{
  write_text ("tags",
      ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=2\ntitle=One\nartist=Band\n"
      "[CHAPTER]\nTIMEBASE=1/10\nSTART=8\nEND=10\ntitle=Two\n");
  ffmpeg (PICTURE " -i tags -map_chapters 1 in.mkv", 1.0);
  assert_transcodes ("between chapters, some tags of chapters.", WORDS ("in.mkv", "out.mp4"));
  assert_transcodes (NULL, WORDS ("in.mkv", "out.mkv"));
}
GST_END_TEST;

GST_START_TEST (time_code_names_the_same_moment_after_deinterlacing)
{
  ffmpeg (PATTERN " -flags +ildct -top 1 -timecode 10:00:00:20 in.%s", 0.08, __i__ ? "mxf" : "mov");
  assert_transcodes ("Deinterlaced", WORDS (__i__ ? "in.mxf" : "in.mov", "out.mov"));
  assert_entries ("out.mov", "v", "stream=r_frame_rate:stream_tags=timecode", "50/1,10:00:00:40");
}
GST_END_TEST;

static Suite *
transcode_tracks_suite (void)
{
  Suite *suite = suite_create ("transcode-tracks");
  TCase *tests = transcode_case_new (suite);
  gboolean is_full = test_scope () == SCOPE_FULL;

  test_add_sampled_loop (tests, sound_is_copied_or_else_stays_in_sync, 0, G_N_ELEMENTS (sounds));
  test_add_sampled_loop (
      tests, sound_that_starts_late_and_pauses_keeps_its_times, 0, G_N_ELEMENTS (pauses));
  test_add_sampled_loop (tests, each_channel_keeps_its_place, 0, G_N_ELEMENTS (speakers));
  test_add_sampled_loop (tests, subtitles_keep_their_text_and_times_in_every_container, 0,
      G_N_ELEMENTS (subtitle_steps));
  test_add_sampled_loop (tests, tags_flags_and_chapters_are_kept, 0, G_N_ELEMENTS (tagged_outputs));
  tcase_add_test (tests, sound_and_subtitles_follow_a_change_of_speed);
  if (test_scope () < SCOPE_LARGE)
    return suite;
  tcase_add_test (tests, track_that_appears_midway_is_kept);
  tcase_add_test (tests, first_chapter_that_starts_late_keeps_its_time);
  tcase_add_loop_test (tests, picture_subtitle_that_is_shown_at_the_start_is_kept, 0, 2);
  tcase_add_loop_test (
      tests, deep_samples_keep_their_places_and_values_in_matroska, 0, is_full ? 2 : 1);
  tcase_add_test (tests, date_before_1970_is_kept_or_reported);
  tcase_add_test (tests, gaps_and_tags_of_chapters_are_kept_or_reported);
  tcase_add_loop_test (
      tests, time_code_names_the_same_moment_after_deinterlacing, 0, is_full ? 2 : 1);
  tcase_add_test (tests, surround_aac_of_a_broadcast_survives_a_cut);
  tcase_add_test (tests, aac_that_changes_its_channels_plays_to_the_end);
  tcase_add_loop_test (tests, places_and_colours_that_subtitles_lose_get_a_note, 0,
      is_full ? G_N_ELEMENTS (styled_cues) : 1);
  tcase_add_test (tests, track_for_one_speaker_keeps_it_or_gets_a_note);
  tcase_add_test (tests, ten_channels_without_places_are_all_kept);
  tcase_add_test (tests, empty_sound_track_leaves_a_file_that_plays);
  tcase_add_test (tests, cover_is_kept_and_no_picture_is_taken_for_the_video);
  tcase_add_test (tests, closed_captions_are_kept_once_each_or_reported);
  return suite;
}

TEST_MAIN (transcode_tracks);
