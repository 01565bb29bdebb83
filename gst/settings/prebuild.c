/* Runs a filter's next version beside the stream, to build the programs that it needs. */
#include "prebuild.h"

#include "opencl/chain/cycle.h"
#include "opencl/fusion/followers.h"
#include "opencl/fusion/planner.h"
#include "opencl/program/build-queue.h"
#include "opencl/program/client.h"

/* Two cycles, because the first has no history, which can change what is fused. */
enum { CYCLES = 2 };

/* One frame of the stream on one device. */
typedef struct {
  OclFrame *input; /* a clone */
  GPtrArray *inputs;
  OclFrame *output; /* watched */
  const char *owner;
  OclChain *chain; /* like the stream's */
} Sample;

struct _GstCLPrebuild {
  GMutex lock;
  GCond changed;
  gboolean closed; /* the samples are then constant */
  GArray *samples;
  gint cancelled; /* atomic */
};

static void
sample_clear (gpointer data)
{
  Sample *sample = data;
  g_autoptr (GPtrArray) followers = ocl_frame_unwatch (sample->output);

  ocl_frame_unref (sample->input);
  g_clear_pointer (&sample->inputs, g_ptr_array_unref);
  ocl_frame_unref (sample->output);
  ocl_chain_free (sample->chain);
}

GstCLPrebuild *
gst_cl_prebuild_new (void)
{
  GstCLPrebuild *prebuild = g_atomic_rc_box_new0 (GstCLPrebuild);

  g_mutex_init (&prebuild->lock);
  g_cond_init (&prebuild->changed);
  prebuild->samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  g_array_set_clear_func (prebuild->samples, sample_clear);
  return prebuild;
}

GstCLPrebuild *
gst_cl_prebuild_ref (GstCLPrebuild *prebuild)
{
  return g_atomic_rc_box_acquire (prebuild);
}

static void
prebuild_clear (gpointer data)
{
  GstCLPrebuild *prebuild = data;

  g_array_unref (prebuild->samples);
  g_cond_clear (&prebuild->changed);
  g_mutex_clear (&prebuild->lock);
}

void
gst_cl_prebuild_unref (GstCLPrebuild *prebuild)
{
  g_atomic_rc_box_release_full (prebuild, prebuild_clear);
}

static void
close_samples (GstCLPrebuild *prebuild)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&prebuild->lock);

  prebuild->closed = TRUE;
  g_cond_broadcast (&prebuild->changed);
}

void
gst_cl_prebuild_cancel (GstCLPrebuild *prebuild)
{
  g_atomic_int_set (&prebuild->cancelled, TRUE);
  close_samples (prebuild);
}

static gboolean
is_cancelled (gpointer prebuild)
{
  return g_atomic_int_get (&((GstCLPrebuild *) prebuild)->cancelled);
}

/* Takes over @input. Returns FALSE if its device has a sample already. */
static gboolean
add_sample (GstCLPrebuild *prebuild, OclFrame *input, const OclChain *chain)
{
  OclFrame *output = ocl_chain_get_frame (chain);
  GPtrArray *inputs = ocl_chain_get_inputs (chain);
  g_autoptr (OclFrame) owned = input;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&prebuild->lock);
  Sample sample;

  for (guint i = 0; i < prebuild->samples->len; i++) {
    if (ocl_frame_get_context (g_array_index (prebuild->samples, Sample, i).input) ==
        ocl_frame_get_context (input))
      return FALSE;
  }
  if (prebuild->closed)
    return FALSE;
  ocl_frame_watch (output);
  sample = (Sample){ g_steal_pointer (&owned), inputs ? g_ptr_array_ref (inputs) : NULL,
    ocl_frame_ref (output), ocl_chain_get_owner (chain), ocl_chain_new_like (chain) };
  g_array_append_val (prebuild->samples, sample);
  return TRUE;
}

void
gst_cl_prebuild_observe (
    GstCLPrebuild *prebuild, GstCLDescribeFunc describe, gconstpointer data, OclChain *chain)
{
  OclFrame *input = ocl_chain_is_dry (chain) ? NULL : ocl_frame_clone (ocl_chain_get_frame (chain));

  describe (data, chain);
  /* A second frame on one device means that every device has had one, and that those have been
   * launched, so their followers are known. */
  if (input && !add_sample (prebuild, input, chain))
    close_samples (prebuild);
}

static gboolean
build_for (const Sample *sample, GstCLDescribeFunc describe, gconstpointer data, gboolean trial,
    GError **error)
{
  g_autoptr (GPtrArray) followers = ocl_frame_unwatch (sample->output);
  g_autoptr (OclChain) chain = ocl_chain_new_like (sample->chain);
  g_autoptr (OclBuildQueue) build_queue =
      ocl_build_queue_enter (ocl_frame_get_context (sample->input), trial, error);

  if (!build_queue)
    return FALSE;
  for (int cycle = 0; cycle < CYCLES; cycle++) {
    g_autoptr (OclFrame) input = ocl_frame_clone (sample->input);
    g_autoptr (OclFrame) last = NULL;
    g_auto (OclOutcome) outcome = { NULL };

    ocl_chain_begin (
        chain, &(OclChainInput){ input, .inputs = sample->inputs, .owner = sample->owner });
    describe (data, chain);
    if (!ocl_chain_end (chain, &outcome, error))
      return FALSE;
    last = ocl_frame_apply_followers (outcome.frame, followers);
    if (!ocl_frame_realize (last, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_prebuild_run (GstCLPrebuild *prebuild, GstCLDescribeFunc describe, gconstpointer data,
    gboolean trial, GError **error)
{
  OclClient client = { is_cancelled, prebuild };
  g_autoptr (OclClient) entered = ocl_client_enter (&client);

  g_mutex_lock (&prebuild->lock);
  while (!prebuild->closed)
    g_cond_wait (&prebuild->changed, &prebuild->lock);
  g_mutex_unlock (&prebuild->lock);

  for (guint i = 0; i < prebuild->samples->len; i++) {
    if (!ocl_client_check (error) ||
        !build_for (&g_array_index (prebuild->samples, Sample, i), describe, data, trial, error))
      return FALSE;
  }
  return TRUE;
}
