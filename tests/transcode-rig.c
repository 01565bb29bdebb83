/* Runs gst-cl-transcode as a user would, and makes and reads its files with GStreamer. */
#include "transcode-rig.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_US 20000

/* This process has read its own options already. */
static void
add_sanitizer_options (const char *more)
{
  const char *usual = g_getenv ("ASAN_OPTIONS");
  g_autofree char *all = g_strconcat (usual ? usual : "", ":", more, NULL);

  g_setenv ("ASAN_OPTIONS", all, TRUE);
}

void
look_for_leaks (void)
{
  add_sanitizer_options ("detect_leaks=1:fast_unwind_on_malloc=0");
}

static void
set_up (void)
{
  fail_unless (g_chdir (scratch_path (".")) == 0);
  add_sanitizer_options ("detect_leaks=0");
}

TCase *
transcode_case_new (Suite *suite)
{
  TCase *tests = test_case_new (suite);

  g_setenv ("LC_ALL", "C", TRUE);
  scratch_add_to (tests);
  tcase_add_checked_fixture (tests, set_up, NULL);
  return test_has_elements (WORDS (
             "x264enc", "avdec_h264", "avenc_aac", "avdec_aac", "h264parse", "mp4mux", "mpegtsmux"))
      ? tests
      : NULL;
}

void
outcome_clear (Outcome *outcome)
{
  g_free (outcome->output);
  g_free (outcome->errors);
}

const char *
transcode_program (void)
{
  const char *path = g_getenv ("GST_CL_TEST_TRANSCODE");

  fail_unless (path != NULL, "GST_CL_TEST_TRANSCODE must name gst-cl-transcode");
  return path;
}

static int
open_nameless_file (void)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (NULL, &path, NULL);

  fail_unless (fd >= 0 && g_unlink (path) == 0);
  return fd;
}

static char *
read_and_close (int fd)
{
  gsize size = lseek (fd, 0, SEEK_END);
  char *text = g_malloc0 (size + 1);

  fail_unless (pread (fd, text, size, 0) == (ssize_t) size);
  close (fd);
  return text;
}

Child
child_start (const char *const *command, int terminal)
{
  Child child = { 0, open_nameless_file (), open_nameless_file () };

  fail_unless (g_spawn_async_with_fds (NULL, (char **) command, NULL,
      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, NULL, NULL, &child.pid, -1, child.output,
      terminal >= 0 ? terminal : child.errors, NULL));
  return child;
}

Outcome
child_finish (Child child)
{
  int status;

  fail_unless (waitpid (child.pid, &status, 0) == child.pid);
  return (Outcome){ WIFEXITED (status) ? WEXITSTATUS (status) : -WTERMSIG (status),
    read_and_close (child.output), read_and_close (child.errors) };
}

Child
transcode_start (const char *const *arguments, int terminal)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, transcode_program ());
  g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) command = g_strv_builder_end (builder);
  return child_start ((const char *const *) command, terminal);
}

Outcome
transcode (const char *const *arguments)
{
  return child_finish (transcode_start (arguments, -1));
}

void
assert_transcodes (const char *note, const char *const *arguments)
{
  g_auto (Outcome) outcome = transcode (arguments);

  fail_unless (outcome.status == 0 && (note ? !!strstr (outcome.errors, note) : !*outcome.errors),
      "status %d, with the note \"%s\" wanted: %.2000s", outcome.status, note ? note : "",
      outcome.errors);
}

void
assert_refuses (int status, const char *reason, const char *const *arguments)
{
  g_autofree char *before = describe_files ();
  g_auto (Outcome) outcome = transcode (arguments);
  g_autofree char *after = describe_files ();

  fail_unless (outcome.status == status && strstr (outcome.errors, reason),
      "status %d, with %d and \"%s\" wanted: %.2000s", outcome.status, status, reason,
      outcome.errors);
  fail_unless_equals_string (after, before);
}

char *
read_file (const char *path, gsize *size)
{
  char *bytes;

  fail_unless (g_file_get_contents (path, &bytes, size, NULL), "cannot read %s", path);
  return bytes;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
describe_folder (const char *folder, GString *text)
{
  g_autoptr (GPtrArray) files = files_in (folder);

  g_ptr_array_sort (files, compare_paths);
  for (guint i = 0; i < files->len; i++) {
    const char *path = files->pdata[i];
    gsize size = 0;
    g_autofree char *bytes =
        g_file_test (path, G_FILE_TEST_IS_REGULAR) ? read_file (path, &size) : NULL;
    g_autofree char *sum = g_compute_checksum_for_data (G_CHECKSUM_MD5, (guchar *) bytes, size);

    if (g_file_test (path, G_FILE_TEST_IS_DIR))
      describe_folder (path, text);
    else
      g_string_append_printf (text, "%s %.8s\n", path, sum);
  }
}

char *
describe_files (void)
{
  GString *text = g_string_new (NULL);

  describe_folder (".", text);
  return g_string_free (text, FALSE);
}

/* The test's own time limit ends a wait in vain. */
void
wait_for_files (const char *folder, guint count)
{
  for (;; g_usleep (POLL_US)) {
    g_autoptr (GPtrArray) files = files_in (folder);

    if (files->len >= count)
      return;
  }
}

const char *
make_file (const char *path, const char *line)
{
  Trial *trial = trial_new ("%s ! filesink name=file", line);

  g_object_set (trial_element (trial, "file"), "location", path, NULL);
  g_ptr_array_unref (trial_finish (trial));
  return path;
}

GPtrArray *
read_track (const char *path, const char *track, const char *steps)
{
  gboolean is_matroska = g_str_has_suffix (path, ".mkv") || g_str_has_suffix (path, ".webm");
  g_autoptr (Trial) trial =
      trial_new ("filesrc name=file ! %s name=tracks tracks.%s ! %s ! appsink name=sink sync=false"
                 " wait-on-eos=false",
          is_matroska ? "matroskademux max-gap-time=0" : "qtdemux", track, steps);
  GstAppSink *sink = GST_APP_SINK (trial_element (trial, "sink"));
  GPtrArray *samples = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);

  g_object_set (trial_element (trial, "file"), "location", path, NULL);
  fail_unless (trial_play (trial), "track %s of %s does not play", track, path);
  for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (sink, 0));)
    g_ptr_array_add (samples, sample);
  fail_unless (samples->len > 0);
  return samples;
}

GstClockTime
time_of (GstSample *sample)
{
  return gst_segment_to_running_time (
      gst_sample_get_segment (sample), GST_FORMAT_TIME, gst_sample_get_buffer (sample)->pts);
}

Picture *
assert_shape (const char *path, Shape shape)
{
  g_autoptr (GPtrArray) frames = read_track (path, "video_0", "decodebin ! video/x-raw");
  Picture *picture = picture_from_sample (frames->pdata[0]);
  const GstVideoInfo *info = &picture->info;
  g_autofree char *colorimetry = gst_video_colorimetry_to_string (&info->colorimetry);

  fail_unless_equals_string (GST_VIDEO_INFO_NAME (info), shape.format ? shape.format : "I420");
  fail_unless_equals_int (info->width, shape.width);
  fail_unless_equals_int (info->height, shape.height);
  fail_unless_equals_int (info->par_n * shape.par_d, info->par_d * shape.par_n);
  if (shape.colorimetry)
    fail_unless_equals_string (colorimetry, shape.colorimetry);
  fail_if (GST_VIDEO_INFO_IS_INTERLACED (info));
  fail_unless_equals_int (frames->len, shape.frames);
  return picture;
}

void
patch_file (const char *path, const char *marker, gsize offset, gconstpointer bytes, gsize size)
{
  gsize length, at = 0;
  g_autofree char *contents = read_file (path, &length);

  while (memcmp (contents + at, marker, strlen (marker)) != 0)
    fail_unless (
        ++at + MAX (strlen (marker), offset + size) <= length, "%s has no %s", path, marker);
  memcpy (contents + at + offset, bytes, size);
  fail_unless (g_file_set_contents (path, contents, (gssize) length, NULL));
}
