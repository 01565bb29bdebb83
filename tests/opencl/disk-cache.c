/* The program cache on disk: it saves a second start the compiler, and damage costs a rebuild. */
#include "tests/fixtures/scratch.h"
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each start is this program, run again with this option and the name of a fault to inject. */
#define START_OPTION "--start"
#define CHAIN "clsepia"
#define N_WRITERS 4

typedef struct {
  GPid pid;
  int output;
} Start;

static const char *program;

/* Prints how many programs came from source, and a checksum of the frame. */
static int
start_main (const char *fault)
{
  static const SpyPlatform before = { { { "CPU", CL_DEVICE_TYPE_CPU, TRUE, 0, "1.0" } } };
  static const SpyPlatform after = { { { "CPU", CL_DEVICE_TYPE_CPU, TRUE, 0, "1.1" } } };
  static const SpyPlatform *platforms[] = { &before, NULL };
  g_autofree char *line = g_strdup_printf (TEST_SOURCE " ! " CHAIN " ! appsink name=sink", 1);

  if (g_str_equal (fault, "new driver"))
    platforms[0] = &after;
  else if (spy_intercepts (fault))
    spy_fail (fault, 1, CL_INVALID_BINARY, FALSE);
  g_unsetenv ("GST_CL_DEVICE");
  spy_show_platforms (platforms);
  gst_init (NULL, NULL);

  g_autoptr (GstElement) pipeline = gst_parse_launch (line, NULL);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = NULL;
  GstMapInfo map;
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  if (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE) == GST_STATE_CHANGE_SUCCESS)
    g_signal_emit_by_name (sink, "pull-preroll", &sample);

  gboolean ok = sample && gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ);
  if (ok) {
    g_autofree char *checksum = g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size);

    g_print ("%u %s", spy_count ("clCreateProgramWithSource"), checksum);
    gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static Start
start_begin (const char *fault)
{
  const char *command[] = { program, START_OPTION, fault, NULL };
  Start start;

  fail_unless (g_spawn_async_with_pipes (NULL, (char **) command, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
      NULL, NULL, &start.pid, NULL, &start.output, NULL, NULL));
  return start;
}

/* Returns how many programs it built from source. Its frame must be that of every other start. */
static guint
start_end (Start start)
{
  static char first_frame[64];
  char output[64] = { 0 }, *frame;
  int status;

  fail_unless (waitpid (start.pid, &status, 0) == start.pid);
  fail_unless (g_spawn_check_wait_status (status, NULL), "a start failed with status %d", status);
  fail_unless (read (start.output, output, sizeof output - 1) > 0);
  g_close (start.output, NULL);

  guint built = g_ascii_strtoull (output, &frame, 10);
  if (!*first_frame)
    g_strlcpy (first_frame, frame, sizeof first_frame);
  fail_unless_equals_string (frame, first_frame);
  return built;
}

static guint
builds_of_a_start (const char *fault)
{
  return start_end (start_begin (fault));
}

static const char *
cache_folder (void)
{
  return scratch_path ("cache/gst-opencl");
}

GST_START_TEST (second_start_builds_nothing_from_source)
{
  fail_unless (builds_of_a_start ("none") > 0);
  fail_unless_equals_int (builds_of_a_start ("none"), 0);
}
GST_END_TEST;

GST_START_TEST (cache_can_be_turned_off)
{
  g_setenv ("GST_CL_CACHE", "off", TRUE);
  fail_unless (builds_of_a_start ("none") > 0);
  fail_if (g_file_test (cache_folder (), G_FILE_TEST_EXISTS));
}
GST_END_TEST;

typedef enum { DAMAGE_TORN, DAMAGE_EMPTIED, DAMAGE_ONE_BIT, N_DAMAGES } Damage;

static void
damage_entries (Damage damage)
{
  g_autoptr (GPtrArray) entries = files_in (cache_folder ());

  fail_unless (entries->len > 0);
  for (guint i = 0; i < entries->len; i++) {
    g_autofree char *bytes = NULL;
    gsize size;

    fail_unless (g_file_get_contents (entries->pdata[i], &bytes, &size, NULL));
    int place = test_random_int (1, (int) size - 1);
    if (damage == DAMAGE_ONE_BIT)
      bytes[place] ^= 1;
    else
      size = damage == DAMAGE_TORN ? place : 0;
    fail_unless (g_file_set_contents (entries->pdata[i], bytes, (gssize) size, NULL));
  }
}

GST_START_TEST (damaged_entry_is_rebuilt_and_replaced)
{
  builds_of_a_start ("none");
  for (Damage damage = 0; damage < N_DAMAGES; damage++) {
    damage_entries (damage);
    fail_unless (builds_of_a_start ("none") > 0, "damage %d went unseen", damage);
  }
  fail_unless_equals_int (builds_of_a_start ("none"), 0);
}
GST_END_TEST;

GST_START_TEST (stale_entry_is_rebuilt)
{
  static const char *const mishaps[] = { "new driver", "clCreateProgramWithBinary",
    "clBuildProgram" };

  builds_of_a_start ("none");
  for (gsize i = 0; i < G_N_ELEMENTS (mishaps); i++)
    fail_unless (builds_of_a_start (mishaps[i]) > 0, "%s: the old binary ran", mishaps[i]);
}
GST_END_TEST;

GST_START_TEST (binary_that_the_driver_withholds_is_not_saved)
{
  builds_of_a_start ("clGetProgramInfo");
  fail_unless (builds_of_a_start ("none") > 0);
}
GST_END_TEST;

GST_START_TEST (unwritable_cache_only_costs_a_rebuild)
{
  fail_unless (g_mkdir_with_parents (cache_folder (), 0700) == 0);
  fail_unless (g_chmod (cache_folder (), 0500) == 0);
  fail_unless (builds_of_a_start ("none") > 0);

  /* Permissions do not stop root, but a file in the folder's place does. */
  fail_unless (g_rename (cache_folder (), scratch_path ("cache/aside")) == 0);
  fail_unless (g_file_set_contents (cache_folder (), "", 0, NULL));
  fail_unless (builds_of_a_start ("none") > 0);
}
GST_END_TEST;

GST_START_TEST (concurrent_writers_leave_a_whole_entry)
{
  Start starts[N_WRITERS];

  for (int i = 0; i < N_WRITERS; i++)
    starts[i] = start_begin ("none");
  for (int i = 0; i < N_WRITERS; i++)
    start_end (starts[i]);
  fail_unless_equals_int (builds_of_a_start ("none"), 0);
}
GST_END_TEST;

int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], START_OPTION))
    return start_main (argv[2]);
  program = argv[0];
  gst_check_init (&argc, &argv);

  Suite *suite = suite_create ("disk-cache");
  TCase *tests = test_case_new (suite);
  scratch_add_to (tests);
  tcase_add_checked_fixture (tests, scratch_use_as_cache, NULL);
  tcase_add_test (tests, second_start_builds_nothing_from_source);
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_test (tests, cache_can_be_turned_off);
    tcase_add_test (tests, damaged_entry_is_rebuilt_and_replaced);
    tcase_add_test (tests, stale_entry_is_rebuilt);
    tcase_add_test (tests, binary_that_the_driver_withholds_is_not_saved);
    tcase_add_test (tests, unwritable_cache_only_costs_a_rebuild);
    tcase_add_test (tests, concurrent_writers_leave_a_whole_entry);
  }
  return test_run_suite (suite);
}
