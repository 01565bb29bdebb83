/* What the environment chooses for a test run: the seed, the size of the matrix, the code paths. */
#include "suite.h"

#define DEFAULT_SEED 1
#define SAMPLE_STEP 3
/* Generous, since a test may compile dozens of kernels on a busy machine. */
#define TEST_TIMEOUT_SECONDS 600

static guint32 seed;
static GRand *generator;

static gboolean
is_set (const char *variable)
{
  const char *value = g_getenv (variable);

  return value && *value && !g_str_equal (value, "0");
}

Scope
test_scope (void)
{
  if (is_set ("GST_CL_TEST_SMALL"))
    return SCOPE_SMALL;
  if (is_set ("GST_CL_TEST_FULL"))
    return SCOPE_FULL;
  return is_set ("GST_CL_TEST_LARGE") ? SCOPE_LARGE : SCOPE_DEFAULT;
}

int
test_count (int small, int usual, int full)
{
  const int counts[] = {
    [SCOPE_SMALL] = small, [SCOPE_DEFAULT] = usual, [SCOPE_LARGE] = usual, [SCOPE_FULL] = full
  };

  return counts[test_scope ()];
}

void
test_add_sample (TCase *test_case, TFun function, const char *name, int start, int end)
{
  int step = test_scope () == SCOPE_DEFAULT ? SAMPLE_STEP : 1;
  int first = end - start < step ? start : start + (int) (seed % step);

  for (int i = first; i < end; i += step)
    _tcase_add_test (test_case, function, name, 0, 0, i, i + 1);
}

static guint32
choose_seed (void)
{
  const char *text = g_getenv ("GST_CL_TEST_SEED");
  guint64 value = DEFAULT_SEED;

  if (g_strcmp0 (text, "random") == 0)
    return g_random_int ();
  if (text && !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &value, NULL)) {
    g_printerr ("GST_CL_TEST_SEED is \"%s\": give a 32-bit number, or \"random\"\n", text);
    exit (EXIT_FAILURE);
  }
  return (guint32) value;
}

static void
rewind_generator (void)
{
  test_random_branch (0);
}

TCase *
test_case_new (Suite *suite)
{
  TCase *test_case = tcase_create ("general");

  if (!generator) {
    seed = choose_seed ();
    generator = g_rand_new_with_seed (seed);
    g_print ("GST_CL_TEST_SEED=%u\n", seed);
  }
  /* Saving a binary makes PoCL compile twice, and a test should leave nothing in the user's home.
   */
  g_setenv ("GST_CL_CACHE", "off", FALSE);

  tcase_set_timeout (test_case, TEST_TIMEOUT_SECONDS);
  tcase_add_checked_fixture (test_case, rewind_generator, NULL);
  suite_add_tcase (suite, test_case);
  return test_case;
}

static void
restore_variant (void)
{
  static const char *const names[] = { "GST_CL_SHAPE", "GST_CL_TRANSFER" };
  static char **at_start;

  if (!at_start)
    at_start = g_get_environ ();
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    const char *value = g_environ_getenv (at_start, names[i]);

    if (value)
      g_setenv (names[i], value, TRUE);
    else
      g_unsetenv (names[i]);
  }
}

/* A failed test leaves its pipelines playing, and in a shared process gst-check would wait for
 * their threads for ever. So they are noted, to be stopped before the next test. */
static GMutex pipelines_lock;
static GSList *pipelines; /* GWeakRef */

static void
note_pipeline (GstElement *pipeline)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pipelines_lock);

  pipelines = g_slist_prepend (pipelines, g_new0 (GWeakRef, 1));
  g_weak_ref_init (pipelines->data, pipeline);
}

static void
stop_pipeline (gpointer reference)
{
  g_autoptr (GstElement) pipeline = g_weak_ref_get (reference);

  if (pipeline)
    gst_element_set_state (pipeline, GST_STATE_NULL);
  g_weak_ref_clear (reference);
  g_free (reference);
}

static void
stop_pipelines (void)
{
  g_slist_free_full (g_steal_pointer (&pipelines), stop_pipeline);
}

void
test_share_process (TCase *test_case)
{
  g_setenv ("CK_FORK", "no", FALSE);
  tcase_add_checked_fixture (test_case, restore_variant, NULL);
  tcase_add_checked_fixture (test_case, stop_pipelines, NULL);
  tcase_add_unchecked_fixture (test_case, NULL, stop_pipelines);
}

GstElement *
test_parse_launch (const char *line)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  g_autoptr (GError) error = NULL;
  GstElement *pipeline = gst_parse_launch_full (line, context, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  g_auto (GStrv) missing = gst_parse_context_get_missing_elements (context);

  for (char **name = missing; name && *name; name++)
    fail_if (g_str_has_prefix (*name, "cl"), "there is no %s: is GST_PLUGIN_PATH set?", *name);
  if (missing)
    test_require_elements ((const char *const *) missing);
  fail_if (error != NULL, "%s: %s", line, error ? error->message : "");
  note_pipeline (pipeline);
  return pipeline;
}

guint32
test_seed (void)
{
  return seed;
}

void
test_random_branch (guint index)
{
  const guint32 key[] = { seed, index };

  g_rand_set_seed_array (generator, key, G_N_ELEMENTS (key));
}

int
test_random_int (int low, int high)
{
  return g_rand_int_range (generator, low, high + 1);
}

double
test_random_double (double low, double high)
{
  return g_rand_double_range (generator, low, high);
}

void
test_use_variant (guint variant)
{
  static const struct {
    const char *shape, *transfer;
  } variants[N_VARIANTS] = {
    { "cpu", "map" },
    { "gpu", "copy" },
    { "cpu", "copy" },
    { "gpu", "map" },
  };

  g_setenv ("GST_CL_SHAPE", variants[variant % N_VARIANTS].shape, TRUE);
  g_setenv ("GST_CL_TRANSFER", variants[variant % N_VARIANTS].transfer, TRUE);
}

const char *
test_conditions (void)
{
  static char text[128];
  const char *shape = g_getenv ("GST_CL_SHAPE"), *transfer = g_getenv ("GST_CL_TRANSFER");

  g_snprintf (text, sizeof text, "seed %u, shape %s, transfer %s", seed, shape ? shape : "auto",
      transfer ? transfer : "auto");
  return text;
}
