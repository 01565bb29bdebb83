/* What the environment chooses for a test run: the seed, the size of the matrix, the code paths. */
#include "suite.h"

#define DEFAULT_SEED 1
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
  return is_set ("GST_CL_TEST_FULL") ? SCOPE_FULL : SCOPE_DEFAULT;
}

int
test_count (int small, int usual, int full)
{
  const int counts[] = { [SCOPE_SMALL] = small, [SCOPE_DEFAULT] = usual, [SCOPE_FULL] = full };

  return counts[test_scope ()];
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

static GMutex pipelines_lock;
static GSList *pipelines; /* GWeakRef */

void
test_note_pipeline (GstElement *pipeline)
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

gboolean
test_has_elements (const char *const *names)
{
  for (; *names; names++) {
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (*names);

    if (!factory) {
      g_print ("Skipped: GStreamer has no %s.\n", *names);
      return FALSE;
    }
  }
  return TRUE;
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
