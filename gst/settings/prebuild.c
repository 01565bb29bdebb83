/* Runs a filter's next version beside the stream, to build the programs that it needs. */
#include "prebuild.h"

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

struct _GstCLRehearsal {
  GMutex lock;
  GCond changed;
  gboolean closed; /* the scenes are then constant */
  GArray *scenes;
};

static void
scene_clear (gpointer data)
{
  Scene *scene = data;
  g_autoptr (GPtrArray) sequel = ocl_frame_unwatch (scene->output);

  ocl_frame_unref (scene->input);
  g_clear_pointer (&scene->others, g_ptr_array_unref);
  ocl_frame_unref (scene->output);
}

GstCLRehearsal *
gst_cl_rehearsal_new (void)
{
  GstCLRehearsal *rehearsal = g_atomic_rc_box_new0 (GstCLRehearsal);

  g_mutex_init (&rehearsal->lock);
  g_cond_init (&rehearsal->changed);
  rehearsal->scenes = g_array_new (FALSE, FALSE, sizeof (Scene));
  g_array_set_clear_func (rehearsal->scenes, scene_clear);
  return rehearsal;
}

GstCLRehearsal *
gst_cl_rehearsal_ref (GstCLRehearsal *rehearsal)
{
  return g_atomic_rc_box_acquire (rehearsal);
}

static void
rehearsal_clear (gpointer data)
{
  GstCLRehearsal *rehearsal = data;

  g_array_unref (rehearsal->scenes);
  g_cond_clear (&rehearsal->changed);
  g_mutex_clear (&rehearsal->lock);
}

void
gst_cl_rehearsal_unref (GstCLRehearsal *rehearsal)
{
  g_atomic_rc_box_release_full (rehearsal, rehearsal_clear);
}

void
gst_cl_rehearsal_close (GstCLRehearsal *rehearsal)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rehearsal->lock);

  rehearsal->closed = TRUE;
  g_cond_broadcast (&rehearsal->changed);
}

/* Takes over @input. Returns FALSE if its device has a scene already. */
static gboolean
add_scene (GstCLRehearsal *rehearsal, OclFrame *input, GPtrArray *others, const OclChain *chain)
{
  OclFrame *output = ocl_chain_get_frame (chain);
  g_autoptr (OclFrame) owned = input;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rehearsal->lock);
  Scene scene;

  for (guint i = 0; i < rehearsal->scenes->len; i++) {
    if (ocl_frame_get_context (g_array_index (rehearsal->scenes, Scene, i).input) ==
        ocl_frame_get_context (input))
      return FALSE;
  }
  if (rehearsal->closed)
    return FALSE;
  ocl_frame_watch (output);
  scene = (Scene){ g_steal_pointer (&owned), others ? g_ptr_array_ref (others) : NULL,
    ocl_frame_ref (output), ocl_chain_get_owner (chain) };
  g_array_append_val (rehearsal->scenes, scene);
  return TRUE;
}

void
gst_cl_rehearsal_observe (GstCLRehearsal *rehearsal, GstCLSceneFunc describe, gconstpointer data,
    GPtrArray *others, OclChain *chain)
{
  OclFrame *input = ocl_chain_is_dry (chain) ? NULL : ocl_frame_clone (ocl_chain_get_frame (chain));

  describe (data, others, chain);
  /* When a device comes round again, its last frame has been launched, and all have had a turn. */
  if (input && !add_scene (rehearsal, input, others, chain))
    gst_cl_rehearsal_close (rehearsal);
}

static gboolean
play (const Scene *scene, GstCLSceneFunc describe, gconstpointer data, GError **error)
{
  g_autoptr (GPtrArray) sequel = ocl_frame_unwatch (scene->output);
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_autoptr (OclBackstage) backstage =
      ocl_backstage_enter (ocl_frame_get_context (scene->input), error);

  if (!backstage)
    return FALSE;
  for (int turn = 0; turn < TURNS; turn++) {
    g_autoptr (OclFrame) input = ocl_frame_clone (scene->input);
    g_autoptr (OclFrame) last = NULL;
    g_auto (OclOutcome) outcome = { NULL };

    ocl_chain_begin (chain, &(OclChainInput){ input, .owner = scene->owner });
    describe (data, scene->others, chain);
    if (!ocl_chain_end (chain, &outcome, error))
      return FALSE;
    last = ocl_frame_continue (outcome.frame, sequel);
    if (!ocl_frame_realize (last, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_rehearsal_run (
    GstCLRehearsal *rehearsal, GstCLSceneFunc describe, gconstpointer data, GError **error)
{
  g_mutex_lock (&rehearsal->lock);
  while (!rehearsal->closed)
    g_cond_wait (&rehearsal->changed, &rehearsal->lock);
  g_mutex_unlock (&rehearsal->lock);

  for (guint i = 0; i < rehearsal->scenes->len; i++) {
    if (!play (&g_array_index (rehearsal->scenes, Scene, i), describe, data, error))
      return FALSE;
  }
  return TRUE;
}
