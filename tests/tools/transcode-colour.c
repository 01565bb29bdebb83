/* What gst-cl-transcode makes of colours: their tags, alpha and HDR. */
#include "tests/fixtures/film.h"

#include <math.h>

GST_START_TEST (rgb_keeps_its_colour)
{
  ffmpeg ("-f lavfi -i color=0x20c060:s=64x48,format=rgb24 -frames:v 1 -pix_fmt %s in.png",
      __i__ ? "rgb48be" : "rgb24");
  assert_transcodes ("Reduced", WORDS ("in.png", "out.mp4"));

  g_autoptr (Film) wanted = film_read ("in.png"), found = film_read ("out.mp4");
  assert_same_film (wanted, found, "in.png");
  assert_probed ("out.mp4", "stream=color_space,duration", "bt709,1.000000");
}
GST_END_TEST;

static const char *const untagged_targets[][3] = { { "--encoder=mpeg4", "out.mp4", "range" },
  { "--encoder=libvpx", "out.webm", "matrix" }, { "--codec=vp9", "out.mp4", "chroma siting" },
  { "--encoder=ffv1", "out.mkv" } };

GST_START_TEST (colours_that_a_codec_cannot_state_are_converted)
{
  const char *const *target = untagged_targets[__i__];

  ffmpeg ("-f lavfi -i color=s=64x48:d=0.04,geq=lum=200:cb=90:cr=90 -color_range pc"
          " -colorspace bt709 -x264-params chromaloc=1 in.mkv");
  assert_transcodes (target[2], WORDS (target[0], "in.mkv", target[1]));

  g_autoptr (Film) wanted = film_read ("in.mkv"), found = film_read (target[1]);
  for (int i = 0; i < 3; i++)
    fail_unless (
        ABS (film_get_pixel (found, 0, 1, 1)[i] - film_get_pixel (wanted, 0, 1, 1)[i]) <= 4);
}
GST_END_TEST;

/* The options, the file, and the frames in which one pixel may be transparent. */
static const char *const with_alpha[][3] = { { "", "in.gif", "1" }, { "-c:v png", "in.mov", "N" },
  { "-pix_fmt yuva444p -c:v ffv1", "in.mkv", "N" } };

GST_START_TEST (alpha_gets_a_note_only_if_something_is_transparent)
{
  const char *const *kind = with_alpha[__i__ / 2];
  gboolean is_transparent = __i__ % 2;

  ffmpeg ("-f lavfi -i \"color=s=64x48:d=0.08,format=rgba,geq=r=9:a='255*not(%d*%s*eq(X+Y,110))',"
          "split[a][b];[a]palettegen[p];[b][p]paletteuse\" %s %s",
      is_transparent, kind[2], kind[0], kind[1]);

  g_auto (Outcome) outcome = transcode (WORDS (kind[1], "out.mp4"));
  fail_unless (outcome.status == 0 && !!strstr (outcome.errors, "alpha") == is_transparent, "%s",
      outcome.errors);
}
GST_END_TEST;

#define COLOURS \
  "stream=codec_name,pix_fmt,color_space,color_transfer,color_primaries,chroma_location"
#define LIGHT "=green_x,max_luminance,max_content"

GST_START_TEST (hdr_stays_h265_with_its_metadata_and_siting)
{
  ffmpeg (PATTERN " " HDR10 " in.mkv", 0.04);
  assert_transcodes (NULL, WORDS ("in.mkv", "out.mp4"));
  assert_probed ("out.mp4", COLOURS, "hevc,yuv420p10le,bt2020nc,smpte2084,bt2020,topleft");
  /* In the stream, and in the container. */
  ffmpeg ("-i out.mp4 -c copy bare.hevc");
  assert_probed ("bare.hevc", "frame_side_data" LIGHT, "13250/50000,10000000/10000,900");
  assert_probed ("out.mp4", "stream_side_data" LIGHT, "13250/50000,10000000/10000,900");
}
GST_END_TEST;

GST_START_TEST (icc_profile_of_the_container_gets_a_note)
{
  ffmpeg (PATTERN " -movflags write_colr in.mp4", 0.04);
  patch_file ("in.mp4", "nclx", 0, "prof", 4);
  assert_transcodes ("ICC", WORDS ("in.mp4", "out.mp4"));
}
GST_END_TEST;

static const char *const ways_to_sdr[][2] = { { "--sdr" }, { "--format=I420", "Mapped HDR to SDR" },
  { "--filters=clcolorspace ! video/x-raw,colorimetry=bt709" } };

GST_START_TEST (hdr_becomes_sdr_without_its_metadata)
{
  ffmpeg (PATTERN " " HDR10 " in.mkv", 0.04);
  assert_transcodes (ways_to_sdr[__i__][1], WORDS (ways_to_sdr[__i__][0], "in.mkv", "out.mp4"));
  assert_probed (
      "out.mp4", COLOURS ":stream_side_data" LIGHT, "h264,yuv420p,bt709,bt709,bt709,topleft");
}
GST_END_TEST;

GST_START_TEST (own_tone_mapping_replaces_ours)
{
  ffmpeg ("-f lavfi -i color=0xa0a0a0:s=64x48:d=0.04 " HDR10 " in.mkv");
  assert_transcodes (NULL, WORDS ("--sdr", "in.mkv", "ours.mp4"));
  assert_transcodes (NULL, WORDS ("--sdr", "-f", "clcolorspace peak=10000", "in.mkv", "own.mp4"));

  g_autoptr (Film) ours = film_read ("ours.mp4"), own = film_read ("own.mp4");
  fail_unless (*film_get_pixel (own, 0, 1, 1) < *film_get_pixel (ours, 0, 1, 1) - 5);
}
GST_END_TEST;

/* The box of bit rates becomes Dolby's record: a version, the profile, and the base layer's kind.
 */
GST_START_TEST (dolby_vision_gets_a_note_or_without_a_usable_picture_an_error)
{
  ffmpeg (PATTERN " " HDR10 " -write_btrt 1 in.mp4", 0.04);
  patch_file ("in.mp4", "btrt", 0, "dvcC\x01\x00\x10\x05\x10", 9);
  assert_transcodes ("Dolby Vision's metadata", WORDS ("in.mp4", "eight.mp4"));
  patch_file ("in.mp4", "dvcC", 6, "\x0a\x05\x00", 3);
  assert_refuses (1, "profile 5", WORDS ("in.mp4", "five.mp4"));
}
GST_END_TEST;

GST_START_TEST (hdr_that_starts_midway_gets_a_note)
{
  ffmpeg (PATTERN " -vf setparams=color_trc=bt709 a.h264 " PQ " b.h264", 0.08);
  ffmpeg ("-i concat:a.h264|b.h264 -c copy in.h264");
  assert_transcodes ("between SDR and HDR", WORDS ("in.h264", "out.mp4"));
}
GST_END_TEST;

static Suite *
transcode_colour_suite (void)
{
  Suite *suite = suite_create ("transcode-colour");
  TCase *tests = transcode_case_new (suite);
  gboolean is_full = test_scope () == SCOPE_FULL;

  tcase_add_test (tests, hdr_stays_h265_with_its_metadata_and_siting);
  if (test_scope () < SCOPE_LARGE)
    return suite;
  tcase_add_loop_test (tests, rgb_keeps_its_colour, 0, is_full ? 2 : 1);
  tcase_add_loop_test (tests, colours_that_a_codec_cannot_state_are_converted, 0,
      is_full ? G_N_ELEMENTS (untagged_targets) : 2);
  tcase_add_loop_test (tests, alpha_gets_a_note_only_if_something_is_transparent, 0,
      is_full ? 2 * G_N_ELEMENTS (with_alpha) : 4);
  tcase_add_test (tests, icc_profile_of_the_container_gets_a_note);
  tcase_add_loop_test (tests, hdr_becomes_sdr_without_its_metadata, 0, G_N_ELEMENTS (ways_to_sdr));
  tcase_add_test (tests, own_tone_mapping_replaces_ours);
  tcase_add_test (tests, dolby_vision_gets_a_note_or_without_a_usable_picture_an_error);
  tcase_add_test (tests, hdr_that_starts_midway_gets_a_note);
  return suite;
}

TEST_MAIN (transcode_colour);
