/* What a filter adds its stages to, once for each frame. */
#include "chain.h"

#include <string.h>

/* What was compiled in when a stage was last active. */
typedef struct {
  const char *function;
  OclConstant constants[OCL_MAX_CONSTANTS];
  gint tile_radius;
} Habit;

struct _OclChain {
  GArray *habits;

  /* From begin to end. */
  OclFrame *frame;
  OclGeometry goal;
  gboolean neutral;
  GPtrArray *branches;
};

OclChain *
ocl_chain_new (void)
{
  OclChain *chain = g_new0 (OclChain, 1);

  chain->habits = g_array_new (FALSE, FALSE, sizeof (Habit));
  chain->branches = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  return chain;
}

void
ocl_chain_free (OclChain *chain)
{
  g_array_unref (chain->habits);
  g_ptr_array_unref (chain->branches);
  g_free (chain);
}

void
ocl_chain_begin (OclChain *chain, OclFrame *input, const OclGeometry *goal)
{
  chain->frame = ocl_frame_ref (input);
  chain->goal = *goal;
  chain->neutral = TRUE;
}

gboolean
ocl_chain_is_neutral (const OclChain *chain)
{
  return chain->neutral;
}

OclFrame *
ocl_chain_end (OclChain *chain)
{
  g_ptr_array_set_size (chain->branches, 0);
  return g_steal_pointer (&chain->frame);
}

const OclGeometry *
ocl_chain_get_geometry (const OclChain *chain)
{
  return ocl_frame_get_geometry (chain->frame);
}

const OclGeometry *
ocl_chain_get_goal (const OclChain *chain)
{
  return &chain->goal;
}

static Habit *
find_habit (const OclChain *chain, const char *function)
{
  for (guint i = 0; i < chain->habits->len; i++) {
    Habit *habit = &g_array_index (chain->habits, Habit, i);

    if (g_str_equal (habit->function, function))
      return habit;
  }
  return NULL;
}

void
ocl_chain_add (OclChain *chain, const OclStage *stage)
{
  Habit *habit = find_habit (chain, stage->function);
  g_autoptr (OclFrame) input = NULL;
  OclStage added = *stage;

  if (stage->neutral) {
    if (!habit)
      return;
    memcpy (added.constants, habit->constants, sizeof added.constants);
    added.tiling.radius = habit->tile_radius;
  } else {
    chain->neutral = FALSE;
    if (!habit) {
      g_array_append_vals (chain->habits, &(Habit){ stage->function }, 1);
      habit = &g_array_index (chain->habits, Habit, chain->habits->len - 1);
    }
    memcpy (habit->constants, stage->constants, sizeof habit->constants);
    habit->tile_radius = stage->tiling.radius;
  }
  input = chain->frame;
  chain->frame = ocl_frame_apply (input, &added);
}

OclFrame *
ocl_chain_branch (OclChain *chain, const OclStage *stage)
{
  OclFrame *branch = ocl_frame_apply (chain->frame, stage);

  g_ptr_array_add (chain->branches, branch);
  return branch;
}
