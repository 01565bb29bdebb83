/* Runs a filter's next version beside the stream, to build the programs that it needs. */
#include "prebuild.h"

#include "opencl/chain/cycle.h"
#include "opencl/fusion/followers.h"
#include "opencl/fusion/planner.h"
#include "opencl/program/build-queue.h"

/* The first frame has no history, which can change what is fused. */
enum { TURNS = 2 };

/* One frame of the stream on one device. */
typedef struct {
  OclFrame *input; /* a clone */
  GPtrArray *others;
  OclFrame *output; /* watched */
  const char *owner;
} Scene;

struct _GstCLPrebuild {
  GMutex lock;
  GCond changed;
  gboolean closed; /* the scenes are then constant */
  GArray *scenes;
};

static void
scene_clear (gpointer data)
{
  Scene *scene = data;
  g_autoptr (GPtrArray) followers = ocl_frame_unwatch (scene->output);

  ocl_frame_unref (scene->input);
  g_clear_pointer (&scene->others, g_ptr_array_unref);
  ocl_frame_unref (scene->output);
}

GstCLPrebuild *
gst_cl_prebuild_new (void)
{
  GstCLPrebuild *prebuild = g_atomic_rc_box_new0 (GstCLPrebuild);

  g_mutex_init (&prebuild->lock);
  g_cond_init (&prebuild->changed);
  prebuild->scenes = g_array_new (FALSE, FALSE, sizeof (Scene));
  g_array_set_clear_func (prebuild->scenes, scene_clear);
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

  g_array_unref (prebuild->scenes);
  g_cond_clear (&prebuild->changed);
  g_mutex_clear (&prebuild->lock);
}

void
gst_cl_prebuild_unref (GstCLPrebuild *prebuild)
{
  g_atomic_rc_box_release_full (prebuild, prebuild_clear);
}

void
gst_cl_prebuild_close (GstCLPrebuild *prebuild)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&prebuild->lock);

  prebuild->closed = TRUE;
  g_cond_broadcast (&prebuild->changed);
}

/* Takes over @input. Returns FALSE if its device has a scene already. */
static gboolean
add_scene (GstCLPrebuild *prebuild, OclFrame *input, GPtrArray *others, const OclChain *chain)
{
  OclFrame *output = ocl_chain_get_frame (chain);
  g_autoptr (OclFrame) owned = input;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&prebuild->lock);
  Scene scene;

  for (guint i = 0; i < prebuild->scenes->len; i++) {
    if (ocl_frame_get_context (g_array_index (prebuild->scenes, Scene, i).input) ==
        ocl_frame_get_context (input))
      return FALSE;
  }
  if (prebuild->closed)
    return FALSE;
  ocl_frame_watch (output);
  scene = (Scene){ g_steal_pointer (&owned), others ? g_ptr_array_ref (others) : NULL,
    ocl_frame_ref (output), ocl_chain_get_owner (chain) };
  g_array_append_val (prebuild->scenes, scene);
  return TRUE;
}

void
gst_cl_prebuild_observe (GstCLPrebuild *prebuild, GstCLSceneFunc describe, gconstpointer data,
    GPtrArray *others, OclChain *chain)
{
  OclFrame *input = ocl_chain_is_dry (chain) ? NULL : ocl_frame_clone (ocl_chain_get_frame (chain));

  describe (data, others, chain);
  /* When a device comes round again, its last frame has been launched, and all have had a turn. */
  if (input && !add_scene (prebuild, input, others, chain))
    gst_cl_prebuild_close (prebuild);
}

static gboolean
play (const Scene *scene, GstCLSceneFunc describe, gconstpointer data, GError **error)
{
  g_autoptr (GPtrArray) followers = ocl_frame_unwatch (scene->output);
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_autoptr (OclBuildQueue) build_queue =
      ocl_build_queue_enter (ocl_frame_get_context (scene->input), error);

  if (!build_queue)
    return FALSE;
  for (int turn = 0; turn < TURNS; turn++) {
    g_autoptr (OclFrame) input = ocl_frame_clone (scene->input);
    g_autoptr (OclFrame) last = NULL;
    g_auto (OclOutcome) outcome = { NULL };

    ocl_chain_begin (chain, &(OclChainInput){ input, .owner = scene->owner });
    describe (data, scene->others, chain);
    if (!ocl_chain_end (chain, &outcome, error))
      return FALSE;
    last = ocl_frame_apply_followers (outcome.frame, followers);
    if (!ocl_frame_realize (last, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_prebuild_run (
    GstCLPrebuild *prebuild, GstCLSceneFunc describe, gconstpointer data, GError **error)
{
  g_mutex_lock (&prebuild->lock);
  while (!prebuild->closed)
    g_cond_wait (&prebuild->changed, &prebuild->lock);
  g_mutex_unlock (&prebuild->lock);

  for (guint i = 0; i < prebuild->scenes->len; i++) {
    if (!play (&g_array_index (prebuild->scenes, Scene, i), describe, data, error))
      return FALSE;
  }
  return TRUE;
}
