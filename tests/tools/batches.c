/* The recipes of docs/batches.md, as written there, on two devices. */
#include "tests/fixtures/film.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

enum { LOCAL, LIST_FAILURES, CLUSTER, SLURM, N_RECIPES };

#define VICTIM "in.mov"
#define N_INPUTS 3
static const char *const inputs[N_INPUTS] = { VICTIM, "in.mp4", "-it's {} $(a) \"b\".mp4" };

/* A wrapper of gst-cl-transcode on PATH, which stalls or kills VICTIM's first job if a marker file
 * asks for that. The other jobs wait until a stalled one has its device. */
static const char wrapper[] =
    "#!/bin/bash\n"
    "if [[ $* == *' " VICTIM " '* ]]; then\n"
    "  rm crash 2> /dev/null && kill -KILL $$\n"
    "  if [[ -e hold ]]; then\n"
    "    echo $$ > pid\n"
    "    exec \"$GST_CL_TEST_TRANSCODE\" --filters 'identity sleep-time=100000000' \"$@\"\n"
    "  fi\n"
    "fi\n"
    "while [[ -e hold ]] && ! compgen -G 'out/.gst-cl-*' > /dev/null; do sleep 0.1; done\n"
    "exec \"$GST_CL_TEST_TRANSCODE\" \"$@\"\n";

static const char srun[] = "#!/bin/bash\n"
                           "while [[ $1 == --* ]]; do shift; done\n"
                           "exec \"$@\"\n";

static void
write_file (const char *path, const char *text)
{
  fail_unless (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0700, NULL));
}

static void
set_up (void)
{
  g_autofree char *path = g_strconcat (scratch_path ("bin"), ":", g_getenv ("PATH"), NULL);

  fail_unless (g_mkdir ("bin", 0700) == 0);
  fail_unless (symlink (g_getenv ("GST_CL_TEST_DEVICES"), "bin/gst-cl-devices") == 0);
  write_file ("bin/gst-cl-transcode", wrapper);
  write_file ("bin/srun", srun);
  g_setenv ("PATH", path, TRUE);
  g_setenv ("PARALLEL_HOME", scratch_path ("bin"), TRUE);
  g_setenv ("XDG_RUNTIME_DIR", scratch_path ("bin"), TRUE);
  g_setenv ("SLURM_NTASKS", "2", TRUE);
  /* Two of PoCL's devices whose names differ. */
  g_setenv ("POCL_DEVICES", "basic pthread", TRUE);
  ffmpeg ("-f lavfi -i color=gray:s=64x48:d=0.12 " VICTIM);
  for (int i = 1; i < N_INPUTS; i++)
    fail_unless (link (VICTIM, inputs[i]) == 0);
}

static Child
start_recipe (int index)
{
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_DOCS"), "batches.md", NULL);
  g_autofree char *page = read_file (path, NULL);
  g_auto (GStrv) blocks = g_strsplit (page, "```sh\n", 0);

  fail_unless_equals_int (g_strv_length (blocks), 1 + N_RECIPES);
  *strstr (blocks[1 + index], "```") = '\0';
  return child_start (WORDS ("bash", "-e", "-c", blocks[1 + index]), -1);
}

/* Returns its standard output. */
static char *
run_recipe (int index)
{
  g_auto (Outcome) outcome = child_finish (start_recipe (index));

  fail_unless (outcome.status == 0, "status %d: %.2000s", outcome.status, outcome.errors);
  return g_steal_pointer (&outcome.output);
}

/* Each input must have been written once, and nothing else. Returns the report's lines. */
static char **
assert_batch_is_done (void)
{
  g_autoptr (GPtrArray) files = files_in ("out");
  g_autofree char *report = read_file ("results.jsonl", NULL);
  char **lines = g_strsplit (g_strchomp (report), "\n", 0);

  fail_unless_equals_int (files->len, N_INPUTS);
  fail_unless_equals_int (g_strv_length (lines), N_INPUTS);
  for (int i = 0; i < N_INPUTS; i++) {
    g_autofree char *output = g_strconcat ("out/", inputs[i], ".mp4", NULL);
    g_autoptr (Film) film = film_read (output);
    const guint8 *rgb = film_get_pixel (film, 0, 0, 0);

    fail_unless_equals_int (film->times->len, 3);
    fail_unless (rgb[0] > rgb[2] + 20, "%s is not sepia", output);
    fail_unless (g_str_has_prefix (lines[i], "{\"ok\":true"));
  }
  return lines;
}

static char *
device_in (const char *line)
{
  const char *start = strstr (line, "\"device\":\"");

  fail_unless (start != NULL, "%s names no device", line);
  return g_strndup (start, strstr (start, "\",") - start);
}

static void
kill_the_held_job (void)
{
  /* Waits until the other jobs have overtaken the stalled one. */
  for (int i = 1; i < N_INPUTS; i++) {
    g_autofree char *output = g_strconcat ("out/", inputs[i], ".mp4", NULL);

    while (!g_file_test (output, G_FILE_TEST_EXISTS))
      g_usleep (G_USEC_PER_SEC / 20);
  }

  g_autofree char *text = read_file ("pid", NULL);
  guint64 pid;
  fail_unless (g_ascii_string_to_unsigned (g_strchomp (text), 10, 2, G_MAXINT, &pid, NULL));
  fail_unless (kill ((pid_t) pid, SIGKILL) == 0);
}

GST_START_TEST (each_device_has_a_job_and_a_killed_one_resumes)
{
  g_auto (Outcome) count = child_finish (child_start (WORDS ("gst-cl-devices", "--count"), -1));
  g_auto (Outcome) list = child_finish (child_start (WORDS ("gst-cl-devices"), -1));

  if (strstr (list.output, "GPU") || !strstr (list.output, "PoCL"))
    test_skip ("the batch would not run on PoCL's devices alone");
  fail_unless_equals_string (count.output, "2\n");
  write_file ("hold", "");
  Child batch = start_recipe (LOCAL);
  kill_the_held_job ();

  g_auto (Outcome) killed = child_finish (batch);
  g_autofree char *failures = run_recipe (LIST_FAILURES);
  fail_unless_equals_int (killed.status, 1);
  fail_if (g_file_test ("out/" VICTIM ".mp4", G_FILE_TEST_EXISTS));
  assert_mentions (failures, VICTIM);
  fail_unless_equals_string (strchr (failures, '\n'), "\n");

  fail_unless (g_unlink ("hold") == 0);
  g_free (run_recipe (LOCAL));

  g_auto (GStrv) lines = assert_batch_is_done ();
  g_autofree char *none = run_recipe (LIST_FAILURES);
  fail_unless_equals_string (none, "");
  /* The resumed job runs alone, and gets the device that it had before it was killed. */
  assert_mentions (lines[N_INPUTS - 1], VICTIM);
  g_autofree char *held = device_in (lines[N_INPUTS - 1]);
  for (int i = 0; i < N_INPUTS - 1; i++) {
    g_autofree char *other = device_in (lines[i]);

    fail_if (g_str_equal (other, held), "both ran on %s", held);
  }
}
GST_END_TEST;

GST_START_TEST (list_of_machines_retries_a_job_that_died)
{
  write_file ("crash", "");
  g_free (run_recipe (CLUSTER));
  fail_if (g_file_test ("crash", G_FILE_TEST_EXISTS));
  g_strfreev (assert_batch_is_done ());
}
GST_END_TEST;

GST_START_TEST (slurm_script_runs_every_file)
{
  g_free (run_recipe (SLURM));
  g_strfreev (assert_batch_is_done ());
}
GST_END_TEST;

static Suite *
batches_suite (void)
{
  Suite *suite = suite_create ("batches");
  TCase *tests = transcode_case_new (suite);

  test_require_programs (WORDS ("parallel"));
  tcase_add_checked_fixture (tests, set_up, NULL);
  tcase_add_test (tests, each_device_has_a_job_and_a_killed_one_resumes);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_test (tests, list_of_machines_retries_a_job_that_died);
    tcase_add_test (tests, slurm_script_runs_every_file);
  }
  return suite;
}

TEST_MAIN (batches);
