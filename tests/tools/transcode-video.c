/* What gst-cl-transcode makes of the picture: its shape, times and encoding. */
#include "tests/fixtures/film.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#define LOSSLESS " -c:v ffv1"
#define FIELDS "-vf tinterlace=interleave_top,setfield=tff -c:v ffv1"
/* White in the top right quarter. */
#define CORNER "-f lavfi -i color=black:s=64x48:d=0.08,drawbox=x=32:w=32:h=24:c=white:t=fill"

GST_START_TEST (pixels_are_those_of_the_filters)
{
  ffmpeg (COUNTER LOSSLESS " in.mkv", 2.0);
  assert_transcodes (NULL,
      WORDS ("--quality=100", "--filters", "clgamma gamma=1.2", "--filters", "clgamma gamma=1.5",
          "in.mkv", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  for (guint frame = 10; frame < 50; frame++) {
    double wanted = 255 * pow ((4 + 2.0 * frame) / 219, 1 / 1.8);

    fail_unless (fabs (film_get_pixel (film, frame, 1, 1)[1] - wanted) < 3, "frame %u", frame);
  }
}
GST_END_TEST;

#define FACTS "stream=width,height,sample_aspect_ratio,pix_fmt,nb_read_frames"

/* Five frames are made with these options, in Matroska. */
static const struct {
  const char *making, *option, *note, *facts;
} kinds[] = {
  { "-vf scale=65:49,setsar=1" LOSSLESS, "--", "Cropped", "64,48,1:1,yuv420p,5" },
  { "-vf setsar=3/2", "--size=x32", NULL, "64,32,1:1,yuv420p,5" },
  { "", "--size=32x", NULL, "32,24,1:1,yuv420p,5" },
  { "", "--filters=videocrop left=3", "Cropped", "60,48,1:1,yuv420p,5" },
  { "", "--filters=textoverlay text=Hello ! edgetv ! videoscale ! video/x-raw,width=32,height=24",
      NULL, "32,24,1:1,yuv420p,5" },
  { "", "--filters=cldeinterlace mode=interlaced", NULL, "64,48,1:1,yuv420p,10" },
  { FIELDS, "--filters=deinterlace method=linear fields=top", NULL, "64,48,1:1,yuv420p,2" },
  { FIELDS " -pix_fmt yuv420p10le", "--format=I420_10LE", "Deinterlaced",
      "64,48,1:1,yuv420p10le,4" },
  { "", "--encoder=ffv1", NULL, "64,48,1:1,yuv420p,5" },
  /* Each of the remaining kinds compiles kernels of its own. */
  { "-vf scale=1:1,setsar=1 -c:v png", "--", "Enlarged", "16,16,1:1,yuv420p,5" },
  { "", "--format=Y444_10LE", NULL, "64,48,1:1,yuv444p10le,5" },
  { "-pix_fmt yuv422p16le" LOSSLESS, "--", "Reduced", "64,48,1:1,yuv420p,5" },
  { "-pix_fmt yuva420p" LOSSLESS, "--encoder=prores_ks", NULL, "64,48,1:1,yuv422p10le,5" },
  { "", "--filters=video/x-raw,format=RGBA ! clgamma", NULL, "64,48,1:1,yuv420p,5" },
};
#define N_COSTLY_KINDS 5

GST_START_TEST (each_kind_of_file_and_chain_gives_its_shape)
{
  ffmpeg (PATTERN " %s in.mkv", 0.2, kinds[__i__].making);
  assert_transcodes (kinds[__i__].note, WORDS (kinds[__i__].option, "in.mkv", "out.mkv"));
  assert_probed ("out.mkv", FACTS, kinds[__i__].facts);
}
GST_END_TEST;

GST_START_TEST (fields_that_the_filters_leave_are_encoded_as_fields)
{
  ffmpeg (PATTERN " " FIELDS " in.mkv", 0.16);
  assert_transcodes (NULL, WORDS ("-f", "deinterlace mode=disabled", "in.mkv", "out.mp4"));
  assert_probed ("out.mp4", "frame=interlaced_frame,top_field_first", "1,1,1,1");
  assert_transcodes (
      "as whole frames", WORDS ("-f", "deinterlace mode=disabled", "in.mkv", "out.webm"));
}
GST_END_TEST;

GST_START_TEST (size_of_another_shape_gets_borders)
{
  ffmpeg ("-f lavfi -i color=white:s=64x48:d=0.04 in.mkv");
  assert_transcodes (NULL, WORDS ("--size=64x24", "in.mkv", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (film->width == 64 && film->height == 24);
  for (int x = 0; x < FILM_GRID; x++)
    fail_unless ((*film_get_pixel (film, 0, x, 1) > 128) == (x == 1 || x == 2), "at %d", x);
}
GST_END_TEST;

GST_START_TEST (size_that_changes_midway_is_scaled_to_the_first)
{
  ffmpeg (PATTERN " a.h264 -s 96x72 b.h264", 0.12);

  g_auto (Outcome) join =
      child_finish (child_start (WORDS ("sh", "-c", "cat a.h264 b.h264 > in.h264"), -1));
  assert_transcodes ("size changes", WORDS ("in.h264", "out.mp4"));
  assert_probed ("out.mp4", SHAPE, "64,48,1:1,6");
}
GST_END_TEST;

/* @x and @y are -1 or 1, from the centre. */
static void
assert_white_corner (const Film *film, int x, int y)
{
  for (int column = 0; column < FILM_GRID; column += FILM_GRID - 1) {
    for (int row = 0; row < FILM_GRID; row += FILM_GRID - 1)
      fail_unless ((*film_get_pixel (film, 0, column, row) > 128) ==
              ((column > 0) == (x > 0) && (row > 0) == (y > 0)),
          "column %d, row %d", column, row);
  }
}

/* A track's matrix takes (x, y) to (ax + cy, bx + dy). The last one only scales. */
static const struct {
  int a, b, c, d;
} matrices[] = { { 0, 1, -1, 0 }, { -1, 0, 0, -1 }, { 0, -1, 1, 0 }, { -1, 0, 0, 1 },
  { 1, 0, 0, -1 }, { 0, 1, 1, 0 }, { 0, -1, -1, 0 }, { 2, 0, 0, 2 } };

GST_START_TEST (turned_and_mirrored_clips_come_out_upright)
{
  enum { MATRIX_OFFSET = 44, ONE = 0x10000 };
  int a = matrices[__i__].a, b = matrices[__i__].b, c = matrices[__i__].c, d = matrices[__i__].d;
  const gint32 matrix[] = { GINT32_TO_BE (a * ONE), GINT32_TO_BE (b * ONE), 0,
    GINT32_TO_BE (c * ONE), GINT32_TO_BE (d * ONE) };

  ffmpeg (CORNER " -vf setsar=3/2 in.mp4");
  patch_file ("in.mp4", "tkhd", MATRIX_OFFSET, matrix, sizeof matrix);
  assert_transcodes (NULL, WORDS ("in.mp4", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (film->width == (a ? 64 : 48) && fabs (film->aspect - (a ? 2 : 0.5)) < 0.01);
  assert_white_corner (film, a - c, b - d);
}
GST_END_TEST;

GST_START_TEST (turn_by_an_odd_angle_is_as_ffmpeg_shows_it)
{
  enum { MATRIX_OFFSET = 44, COS_30 = 56756, SIN_30 = 32768 };
  const gint32 matrix[] = { GINT32_TO_BE (COS_30), GINT32_TO_BE (SIN_30), 0, GINT32_TO_BE (-SIN_30),
    GINT32_TO_BE (COS_30) };

  ffmpeg ("-f lavfi -i color=s=64x48:d=0.08,geq=lum=16+X+Y:cb=128:cr=128 -qp 1 in.mp4");
  patch_file ("in.mp4", "tkhd", MATRIX_OFFSET, matrix, sizeof matrix);
  assert_transcodes (NULL, WORDS ("--quality=100", "in.mp4", "out.mp4"));

  g_autoptr (Film) wanted = film_read ("in.mp4"), found = film_read ("out.mp4");
  for (int i = 0; i < 4; i++) {
    int x = 1 + i % 2, y = 1 + i / 2;

    fail_unless (ABS (*film_get_pixel (found, 0, x, y) - *film_get_pixel (wanted, 0, x, y)) <= 3);
  }
}
GST_END_TEST;

/* A broadcast goes from a progressive programme to an interlaced one. */
GST_START_TEST (fields_that_start_midway_become_frames)
{
  ffmpeg (COUNTER " -qp 1 a.h264", 0.2);
  ffmpeg ("-f lavfi -i color=s=64x48:r=50:d=0.2,geq=lum=40+2*N:cb=128:cr=128"
          " -vf tinterlace=interleave_top,setfield=tff -flags +ildct -qp 1 b.h264");

  g_auto (Outcome) join =
      child_finish (child_start (WORDS ("sh", "-c", "cat a.h264 b.h264 > in.h264"), -1));
  assert_transcodes ("Deinterlaced", WORDS ("--quality=100", "in.h264", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless_equals_int (film->times->len, 15);
  for (int frame = 0; frame < 15; frame++) {
    double time = frame < 5 ? frame / 25.0 : 0.2 + (frame - 5) / 50.0;

    fail_unless (fabs (FILM_TIME (film, frame) - time) < 0.001, "frame %d", frame);
    fail_unless_equals_int (film_get_count (film, frame, 1), frame < 5 ? frame : frame + 5);
  }
}
GST_END_TEST;

GST_START_TEST (photo_is_turned_as_its_exif_says)
{
  /* A segment with one tag: the orientation is 6, a quarter turn clockwise. */
  static const char exif[] =
      "\xff\xd8\xff\xe1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
  gsize size;

  ffmpeg (CORNER " -frames:v 1 plain.jpg");

  g_autofree char *plain = read_file ("plain.jpg", &size);
  g_autoptr (GString) photo = g_string_new_len (exif, sizeof exif - 1);
  g_string_append_len (photo, plain + 2, (gssize) size - 2);
  fail_unless (g_file_set_contents ("in.jpg", photo->str, (gssize) photo->len, NULL));
  assert_transcodes (NULL, WORDS ("in.jpg", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless_equals_int (film->width, 48);
  assert_white_corner (film, 1, 1);
}
GST_END_TEST;

GST_START_TEST (stereo_layout_in_the_frames_is_kept)
{
  ffmpeg (PATTERN " -x264-params frame-packing=4 in.mp4", 0.04);
  assert_transcodes (NULL, WORDS ("in.mp4", "out.mkv"));
  assert_probed ("out.mkv", "stream_side_data=type", "top and bottom");
}
GST_END_TEST;

static const char *const targets[][3] = { { "--", "out.mp4", "h264" }, { "--", "OUT.MOV", "h264" },
  { "--", "out.webm", "vp9" }, { "--codec=hevc", "out.mp4", "hevc" },
  { "--codec=av1", "out.mkv", "av1" }, { "--encoder=mpeg4", "out.mp4", "mpeg4" } };

/* The steps grow from a millisecond to over an hour. */
GST_START_TEST (uneven_times_are_kept_in_every_codec_and_container)
{
  ffmpeg (COUNTER
      " -vf settb=1/1000,setpts=pow(3\\\\,N)-1 -fps_mode passthrough -enc_time_base 1:1000" LOSSLESS
      " in.mkv",
      0.6);
  assert_transcodes (NULL, WORDS ("--quality=100", targets[__i__][0], "in.mkv", targets[__i__][1]));
  assert_probed (targets[__i__][1], "stream=codec_name", targets[__i__][2]);

  g_autoptr (Film) wanted = film_read ("in.mkv"), found = film_read (targets[__i__][1]);
  assert_same_film (wanted, found, targets[__i__][1]);
}
GST_END_TEST;

/* Frames are reordered, and the last two are held for a second and for two. */
GST_START_TEST (track_of_uneven_frames_states_its_whole_length)
{
  ffmpeg (COUNTER " -vf setpts=N+24*floor(N/9) -fps_mode passthrough -final_delay 200 in.gif", 0.4);
  assert_transcodes ("Reduced", WORDS (__i__ ? "--codec=h265" : "--", "in.gif", "out.mp4"));
  assert_probed (
      "out.mp4", "stream=duration,nb_read_frames:format=duration", "3.320000,10,3.320000");
}
GST_END_TEST;

static goffset
size_at_quality (const char *option, const char *quality)
{
  GStatBuf status;

  assert_transcodes (
      NULL, WORDS ("--overwrite", option, "--quality", quality, "in.mkv", "out.mkv"));
  fail_unless (g_stat ("out.mkv", &status) == 0);
  return status.st_size;
}

static const char *const encoders[] = { "--codec=h264", "--codec=h265", "--codec=vp9",
  "--codec=av1", "--encoder=mpeg4" };

GST_START_TEST (higher_quality_takes_more_bytes)
{
  ffmpeg (PATTERN " -vf noise=alls=40:allf=t" LOSSLESS " in.mkv", 0.16);
  fail_unless (
      size_at_quality (encoders[__i__], "100") > 2 * size_at_quality (encoders[__i__], "0"));
}
GST_END_TEST;

GST_START_TEST (compare_pairs_frames_by_time_when_a_filter_drops_some)
{
  ffmpeg (COUNTER LOSSLESS " in.mkv", 1.0);
  assert_transcodes (NULL,
      WORDS ("--compare", "--quality=100", "--filters",
          "videorate drop-only=true max-rate=5 ! videobalance brightness=0.0784", "in.mkv",
          "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (film->times->len >= 5 && film->times->len <= 6, "%u frames", film->times->len);
  for (guint i = 0; i < film->times->len; i++)
    fail_unless_equals_int (film_get_count (film, i, 3), film_get_count (film, i, 0) + 10);
}
GST_END_TEST;

GST_START_TEST (job_keeps_the_code_that_it_began_with)
{
  write_text ("look.cl", "float4 effect (Pixel p) { return (float4) (0, 0, 0, 1); }");
  make_clip ("in.mp4", 100);

  Child child = transcode_start (
      WORDS ("--progress=json", "-f", "clkernel location=look.cl ! identity sleep-time=40000",
          "in.mp4", "out.mp4"),
      -1);
  for (char lines[65536] = ""; !g_regex_match_simple ("\"frames\":[1-9]", lines, 0, 0);
       g_usleep (20000))
    fail_unless (pread (child.output, lines, sizeof lines - 1, 0) >= 0);
  write_text ("look.cl", "float4 effect (Pixel p) { return (float4) (1, 1, 1, 1); }");

  g_auto (Outcome) outcome = child_finish (child);
  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (*film_get_pixel (film, 99, 1, 1) < 10);
}
GST_END_TEST;

GST_START_TEST (thumbnails_show_each_scene_before_and_after)
{
  static const char *const names[] = { "out-00h00m00.000s.jpg", "out-00h00m01.200s.jpg" };

  ffmpeg ("-f lavfi -i "
          "\"color=s=64x48:d=1.8,geq=lum='if(lt(N,40),16,150+60*mod(floor(X/4)+floor(Y/"
          "4),2))':cb=128:cr=128\" " CLICKS " -c:a aac in.mp4",
      1.8);
  assert_transcodes (NULL,
      WORDS ("--thumbnails=pictures", "--start=0.4", "-f", "videobalance brightness=0.1", "in.mp4",
          "out.mkv"));

  g_autoptr (GPtrArray) files = files_in ("pictures"), originals = files_in ("pictures/input");
  fail_unless (files->len == 3 && originals->len == 2);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *path = g_build_filename ("pictures", names[i], NULL);
    g_autofree char *input_path = g_build_filename ("pictures", "input", names[i], NULL);
    g_autoptr (Film) after = film_read (path), before = film_read (input_path);
    int was = *film_get_pixel (before, 0, 1, 1), is = *film_get_pixel (after, 0, 1, 1);

    fail_unless ((i ? was > 128 : was < 4) && ABS (is - was - 30) < 12, "%s has %d, then %d",
        names[i], was, is);
  }
  /* Pictures are not replaced either, and the video waits for them. */
  fail_unless (g_unlink ("out.mkv") == 0);
  assert_refuses (1, "--overwrite", WORDS ("--thumbnails=pictures", "in.mp4", "out.mkv"));
}
GST_END_TEST;

/* Each shows a white block from 0.2 to 0.4 s. */
#define BLOCK "<font size=\"200\">\xe2\x96\x88\xe2\x96\x88\xe2\x96\x88</font>"
static const struct {
  const char *text, *charset;
} subtitles[] = {
  { "1\n00:00:00,200 --> 00:00:00,400\n" BLOCK "\n", "UTF-8" },
  { "\r\n1 \r\n0:0:0.2-->0:0:0.4  X1:1\r\n\r\n" BLOCK "\r\n2\r\n00:09:00,000 --> 00:09:01,000\r\n7",
      "UTF-16" },
  { "\xef\xbb\xbf[Script Info]\rScriptType: v4.00+\rPlayResY: 288\r[Events]\rFormat: Layer, Start, "
    "End, Text\r"
    "Dialogue: 0,0:00:00.20,0:00:00.40,{\\an7\\pos(0,0)\\p1}m 0 0 l 999 0 999 999 0 999\r",
      "UTF-8" },
};

GST_START_TEST (subtitles_are_burnt_in_at_their_times)
{
  gsize size;
  g_autofree char *bytes =
      g_convert (subtitles[__i__].text, -1, subtitles[__i__].charset, "UTF-8", NULL, &size, NULL);

  fail_unless (g_file_set_contents ("it's: a,b", bytes, (gssize) size, NULL));
  ffmpeg ("-f lavfi -i color=black:s=64x48:d=0.6 in.mp4");
  assert_transcodes (NULL, WORDS ("--subtitles=it's: a,b", "--start=0.08", "in.mp4", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  for (guint frame = 0; frame < 13; frame++)
    fail_unless ((*film_get_pixel (film, frame, 1, 2) > 200) == (frame >= 3 && frame < 8),
        "frame %u", frame);
}
GST_END_TEST;

/* GStreamer's own blending, on the host, would give the peak of 10 000 nits. */
GST_START_TEST (subtitles_in_hdr_have_diffuse_white)
{
  write_text ("in.ass", subtitles[2].text);
  ffmpeg ("-f lavfi -i color=black:s=64x48:d=0.24 " PQ LOSSLESS " in.mkv");
  assert_transcodes (NULL, WORDS ("--subtitles=in.ass", "--encoder=ffv1", "in.mkv", "out.mkv"));

  g_autoptr (Film) film = film_read ("out.mkv");
  int white = *film_get_pixel (film, 5, 1, 2);
  fail_unless (fabs (white / 255.0 - 0.58) < 0.02, "white is %d", white);
}
GST_END_TEST;

static const char *const bad_subtitles[][2] = {
  { "1\n00:00:01,000 --> 00:00:02,000\nCaf\xe9\n", "--subtitles-charset" },
  { "1\n00:00:01,000 --> 00:00:02,000\nOne\n\n2\n00:03,000 --> 00:04,000\nTwo\n",
      "bad:6: Write the times" },
  { "1\n00:00:03,000 --> 00:00:02,000\nOne\n", "bad:2: The subtitle ends before" },
  { "[Events]\nFormat: Layer, Start, End, Text\nDialogue: 0,1.5,2.5,One\n",
      "bad:3: Write the times" },
  { "Only words\n", "no subtitles" },
  { "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\nOne\n\nNOTE not to be shown\n", "It is WebVTT" },
};

GST_START_TEST (bad_subtitles_are_explained)
{
  write_text ("bad", bad_subtitles[__i__][0]);
  assert_refuses (2, bad_subtitles[__i__][1], WORDS ("--subtitles=bad", "absent.mp4", "out.mp4"));
  /* With the remedy it gets as far as the video. */
  if (__i__ == 0)
    assert_refuses (1, "absent.mp4",
        WORDS ("--subtitles=bad", "--subtitles-charset=WINDOWS-1252", "absent.mp4", "out.mp4"));
}
GST_END_TEST;

/* As when a broadcast goes from 4:3 to 16:9. */
GST_START_TEST (pixels_that_change_shape_midway_get_a_note)
{
  ffmpeg (PATTERN " a.h264 -vf setsar=4/3 b.h264", 0.12);

  g_auto (Outcome) join =
      child_finish (child_start (WORDS ("sh", "-c", "cat a.h264 b.h264 > in.h264"), -1));
  assert_transcodes ("shape changes", WORDS ("in.h264", "out.mp4"));
}
GST_END_TEST;

GST_START_TEST (filters_that_shorten_a_silent_video_get_a_note)
{
  ffmpeg (PATTERN " -final_delay 200 in.gif", 0.2);
  assert_transcodes (
      "length from 2.2 s", WORDS ("-f", "identity eos-after=3", "in.gif", "out.mp4"));
}
GST_END_TEST;

/* As on most DVDs of films: the frames are whole, and flags tell a player to repeat fields. */
GST_START_TEST (inverse_telecine_keeps_whole_film_frames)
{
  enum { SEQUENCE = 1, PICTURE = 8, PROGRESSIVE_SEQUENCE = 0x08 };
  enum { TOP_FIRST = 0x80, REPEATS = 0x02 };
  static const guint8 cadence[] = { TOP_FIRST | REPEATS, 0, REPEATS, TOP_FIRST };
  gsize size, pictures = __i__;

  ffmpeg (COUNTER " -q:v 1 in.m2v", 0.64);

  g_autofree guint8 *bytes = (guint8 *) read_file ("in.m2v", &size);
  for (guint8 *at = bytes; at + 8 < bytes + size; at++) {
    int extension = memcmp (at, "\0\0\1\xb5", 4) == 0 ? at[4] >> 4 : 0;

    if (extension == SEQUENCE)
      at[5] &= ~PROGRESSIVE_SEQUENCE;
    if (extension == PICTURE)
      at[7] = (at[7] & ~(TOP_FIRST | REPEATS)) | cadence[pictures++ % 4];
  }
  fail_unless (g_file_set_contents ("in.m2v", (char *) bytes, (gssize) size, NULL));
  ffmpeg ("-fflags +genpts -i in.m2v -c copy in.mkv");
  assert_transcodes (NULL, WORDS ("--quality=100", "-f", "clivtc", "in.mkv", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless_equals_int (film->times->len, 16);
  for (int frame = 0; frame < 16; frame++)
    fail_unless_equals_int (film_get_count (film, frame, 1), frame);
  /* ffmpeg has put the input's last frame a field off. */
  for (int frame = 0; frame < 15; frame++)
    fail_unless (fabs (FILM_TIME (film, frame) - FILM_TIME (film, 0) - frame / 20.0) < 0.002,
        "frame %d is at %g s", frame, FILM_TIME (film, frame));
}
GST_END_TEST;

static Suite *
transcode_video_suite (void)
{
  Suite *suite = suite_create ("transcode-video");
  TCase *tests = transcode_case_new (suite);
  gboolean is_full = test_scope () == SCOPE_FULL;

  tcase_add_test (tests, pixels_are_those_of_the_filters);
  test_add_sampled_loop (tests, each_kind_of_file_and_chain_gives_its_shape, 0,
      G_N_ELEMENTS (kinds) - (is_full ? 0 : N_COSTLY_KINDS));
  test_add_sampled_loop (
      tests, turned_and_mirrored_clips_come_out_upright, 0, G_N_ELEMENTS (matrices));
  test_add_sampled_loop (
      tests, uneven_times_are_kept_in_every_codec_and_container, 0, G_N_ELEMENTS (targets));
  test_add_sampled_loop (tests, subtitles_are_burnt_in_at_their_times, 0, G_N_ELEMENTS (subtitles));
  test_add_sampled_loop (tests, bad_subtitles_are_explained, 0, G_N_ELEMENTS (bad_subtitles));
  if (test_scope () < SCOPE_LARGE)
    return suite;
  tcase_add_test (tests, fields_that_the_filters_leave_are_encoded_as_fields);
  tcase_add_test (tests, size_of_another_shape_gets_borders);
  tcase_add_test (tests, size_that_changes_midway_is_scaled_to_the_first);
  tcase_add_test (tests, pixels_that_change_shape_midway_get_a_note);
  tcase_add_test (tests, filters_that_shorten_a_silent_video_get_a_note);
  tcase_add_loop_test (tests, track_of_uneven_frames_states_its_whole_length, 0, is_full ? 2 : 1);
  tcase_add_test (tests, stereo_layout_in_the_frames_is_kept);
  tcase_add_test (tests, turn_by_an_odd_angle_is_as_ffmpeg_shows_it);
  tcase_add_test (tests, fields_that_start_midway_become_frames);
  tcase_add_loop_test (tests, inverse_telecine_keeps_whole_film_frames, 0, 2);
  tcase_add_test (tests, subtitles_in_hdr_have_diffuse_white);
  tcase_add_test (tests, photo_is_turned_as_its_exif_says);
  tcase_add_loop_test (tests, higher_quality_takes_more_bytes, 0, G_N_ELEMENTS (encoders));
  tcase_add_test (tests, compare_pairs_frames_by_time_when_a_filter_drops_some);
  tcase_add_test (tests, job_keeps_the_code_that_it_began_with);
  tcase_add_test (tests, thumbnails_show_each_scene_before_and_after);
  return suite;
}

TEST_MAIN (transcode_video);
