/* Seeded inputs of every kind, each of which must come out as the ffmpeg command shows and plays
 * it.
 */
#include "tests/fixtures/film.h"

#include <glib/gstdio.h>

#define PICK(array) ((array)[test_random_int (0, G_N_ELEMENTS (array) - 1)])
#define SECONDS 1.4

enum { B_FRAMES = 1, DEEP = 2, FULL_RANGE = 4, FIELDS = 8, MATRIX = 16, EDITS = 32, TIMES = 64 };
enum { H264 = B_FRAMES | DEEP | FULL_RANGE | FIELDS | MATRIX | TIMES };

#define X264 "libx264 -crf 4 -g 12"
#define X265 "libx265 -x265-params log-level=none:crf=4:keyint=12"

/* A container and a codec, what the two can hold, and the sound that goes with them. */
static const struct {
  const char *name, *video;
  int traits;
  const char *sounds[2];
} kinds[] = {
  { "in.mp4", X264, H264 | EDITS, { "aac", "ac3" } },
  { "in.ts", X264, H264, { "aac", "ac3" } },
  { "in.mkv", "ffv1", DEEP | FULL_RANGE | FIELDS | MATRIX | TIMES, { "flac", "libopus" } },
  { "in.mov", X264, H264 | EDITS, { "pcm_s16le", "aac" } },
  { "in.avi", "mpeg4 -q:v 1", B_FRAMES, { "pcm_s16le", "ac3" } },
  { "in.webm", "libvpx-vp9 -lossless 1 -cpu-used 8", DEEP | FULL_RANGE | MATRIX | TIMES,
      { "libopus", "libvorbis" } },
  { "in.mp4", X265, (H264 & ~FIELDS) | EDITS, { "aac", "eac3" } },
  { "in.mkv", X264, H264, { "libvorbis", "pcm_s24le" } },
  { "in.ts", "mpeg2video -q:v 1", B_FRAMES | FIELDS | MATRIX, { "eac3", "ac3" } },
  { "in.flv", X264, H264 & ~DEEP, { "aac", "aac" } },
};

static const char *const rates[] = { "25", "30000/1001", "24" };
static const char *const aspects[] = { "1", "4/3", "8/9" };
static const char *const matrices[][2] = { { "bt601", "smpte170m" }, { "bt709", "bt709" } };
static const char *const outputs[] = { "out.mp4", "out.mp4", "out.mkv", "out.mkv", "out.mov",
  "out.webm" };
static const struct {
  const char *name;
  int channels;
} layouts[] = { { "mono", 1 }, { "stereo", 2 }, { "5.1", 6 } };

/* A track's matrix takes (x, y) to (ax + cy, bx + dy). ffmpeg does not show the other mirrors right
 * in every version, so the tests of the video have those. */
static const int turns[][4] = { { 0, 1, -1, 0 }, { -1, 0, 0, -1 }, { 0, -1, 1, 0 } };

/* Draws a number, so that each trait has its own, and says whether to use the trait. */
static gboolean
uses (int traits, int trait, int one_in)
{
  return test_random_int (1, one_in) == 1 && traits & trait;
}

/* Four flat quarters with different colours, near black and white too. Green changes with time. */
static void
add_picture (GString *line, int traits, gboolean has_fields)
{
  const char *const *matrix = traits & MATRIX ? PICK (matrices) : matrices[0];
  const char *range = uses (traits, FULL_RANGE, 2) ? "pc" : "tv";
  const char *format = uses (traits, DEEP, 3) ? "yuv420p10le" : "yuv420p";
  const char *order = test_random_int (0, 1) ? "top" : "bottom";

  g_string_append_printf (line,
      " -filter_complex \"color=s=2x2:r=%s:d=%g,format=gbrp,"
      "geq=r='12+77*(X+2*Y)':g='20+mod(N*23+X*90,210)':b='243-77*(2*X+Y)':i=n,"
      "scale=64:64:flags=neighbor,scale=out_range=%s:out_color_matrix=%s:flags=accurate_rnd,format="
      "%s,"
      "setparams=range=%s:colorspace=%s,setsar=%s",
      has_fields ? "50" : PICK (rates), SECONDS, range, matrix[0], format, range, matrix[1],
      PICK (aspects));
  if (has_fields)
    g_string_append_printf (line, ",tinterlace=interleave_%s,setfield=%cff", order, *order);
  else if (uses (traits, TIMES, 3))
    g_string_append (line, ",select='mod(n,7)*mod(n+2,5)+not(n)'");
  g_string_append_printf (line, "\" -fps_mode passthrough -color_range %s -colorspace %s%s", range,
      matrix[1], has_fields ? " -flags +ildct+ilme" : "");
}

/* Each channel clicks at its own time. The subwoofer's is silent, since codecs filter it. */
static void
add_sound (GString *line, int traits)
{
  int layout = test_random_int (0, G_N_ELEMENTS (layouts) - 1);

  g_string_append_printf (
      line, "-itsoffset %g -f lavfi -i \"aevalsrc='", uses (traits, TIMES, 3) ? 0.3 : 0);
  for (int c = 0; c < layouts[layout].channels; c++)
    g_string_append_printf (line, "%s%d*sin(6000*t)*between(mod(t,0.5)-%g,0,0.03)/2", c ? "|" : "",
        c != 3, 0.1 + 0.04 * c);
  g_string_append_printf (line, "':c=%s:s=%d:d=%g\"", layouts[layout].name,
      test_random_int (0, 1) ? 44100 : 48000, SECONDS);
}

static void
turn (const char *path, const int *abcd)
{
  enum { MATRIX_OFFSET = 44, ONE = 0x10000 };
  const gint32 matrix[] = { GINT32_TO_BE (abcd[0] * ONE), GINT32_TO_BE (abcd[1] * ONE), 0,
    GINT32_TO_BE (abcd[2] * ONE), GINT32_TO_BE (abcd[3] * ONE) };

  patch_file (path, "tkhd", MATRIX_OFFSET, matrix, sizeof matrix);
}

/* Returns how it was made. */
static char *
make_input (guint kind, gboolean has_fields)
{
  const char *name = kinds[kind].name;
  int traits = kinds[kind].traits;
  GString *line = g_string_new (NULL);

  add_sound (line, traits);
  add_picture (line, traits, has_fields);
  g_string_append_printf (line, " -c:v %s -bf %d -c:a %s -output_ts_offset %d%s %s",
      kinds[kind].video, uses (traits, B_FRAMES, 2) ? 2 : 0, PICK (kinds[kind].sounds),
      traits & EDITS || !uses (traits, TIMES, 2) ? 0 : 700,
      uses (traits, EDITS, 4) ? " -use_editlist 0" : "", name);
  ffmpeg ("%s", line->str);
  if (uses (traits, EDITS, 2)) {
    ffmpeg ("-ss 0.33 -i %s -c copy cut-%s", name, name);
    g_autofree char *cut = g_strconcat ("cut-", name, NULL);
    fail_unless (g_rename (cut, name) == 0);
    g_string_append (line, ", cut");
  }
  if (uses (traits, EDITS, 2) && !has_fields) {
    turn (name, PICK (turns));
    g_string_append (line, ", turned");
  }
  return g_string_free (line, FALSE);
}

GST_START_TEST (output_holds_what_ffmpeg_shows_and_plays)
{
  test_random_branch (__i__);

  guint kind = (test_seed () + __i__) % G_N_ELEMENTS (kinds);
  gboolean has_fields = uses (kinds[kind].traits, FIELDS, 3);
  const char *input = kinds[kind].name, *output = PICK (outputs);
  g_autofree char *recipe = make_input (kind, has_fields);
  g_autofree char *about = g_strdup_printf ("seed %u, %s of %s", test_seed (), output, recipe);
  g_auto (Outcome) outcome = transcode (WORDS ("--quality=100", input, output));

  fail_unless (outcome.status == 0 && !strstr (outcome.errors, "damaged") &&
          !!strstr (outcome.errors, "Deinterlaced") == has_fields,
      "%s: %.1000s", about, outcome.errors);

  g_autoptr (Film) wanted = has_fields ? film_read_fields (input) : film_read (input);
  g_autoptr (Film) found = film_read (output);
  fail_unless (film_find_click (wanted, 0, 0) >= 0);
  assert_same_film (wanted, found, about);

  g_autofree char *before = probe (input, "v", "stream=color_range,color_space");
  g_autofree char *after = probe (output, "v", "stream=color_range,color_space");
  fail_unless (g_str_has_prefix (before, after) || !(kinds[kind].traits & MATRIX),
      "%s: tagged %s, not %s", about, after, before);
}
GST_END_TEST;

static Suite *
transcode_matrix_suite (void)
{
  Suite *suite = suite_create ("transcode-matrix");
  TCase *tests = transcode_case_new (suite);
  int count = test_scope () == SCOPE_FULL ? 300 : test_scope () == SCOPE_LARGE ? 20 : 4;

  tcase_add_loop_test (tests, output_holds_what_ffmpeg_shows_and_plays, 0, count);
  return suite;
}

TEST_MAIN (transcode_matrix);
