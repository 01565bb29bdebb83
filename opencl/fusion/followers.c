/* Records the stages that a launch fuses after a frame, and applies them to another. */
#include "followers.h"

#include "frame-private.h"

/* Guards each watched frame's followers: lazy copies of the frames made from it, last first. */
G_LOCK_DEFINE_STATIC (followers);

/* Applies the stage of @recipe, which makes @model, to @input. */
static OclFrame *
reapply (OclFrame *model, const OclRecipe *recipe, OclFrame *input)
{
  OclFrame *frame = ocl_frame_apply (input, &recipe->stage);

  frame->kept = g_atomic_int_get (&model->kept);
  return frame;
}

OclFrame *
ocl_frame_clone (OclFrame *frame)
{
  g_autoptr (OclRecipe) recipe = ocl_frame_get_recipe (frame);
  g_autoptr (OclFrame) input = recipe ? ocl_frame_clone (recipe->input) : NULL;

  return recipe ? reapply (frame, recipe, input) : ocl_frame_ref (frame);
}

void
ocl_frame_watch (OclFrame *frame)
{
  G_LOCK (followers);
  if (!frame->followers)
    frame->followers = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  G_UNLOCK (followers);
}

GPtrArray *
ocl_frame_unwatch (OclFrame *frame)
{
  GPtrArray *followers;

  G_LOCK (followers);
  followers = g_steal_pointer (&frame->followers);
  G_UNLOCK (followers);
  return followers;
}

OclFrame *
ocl_frame_apply_followers (OclFrame *frame, const GPtrArray *followers)
{
  ocl_frame_ref (frame);
  for (guint i = followers ? followers->len : 0; i > 0; i--) {
    g_autoptr (OclFrame) input = frame;
    OclFrame *model = followers->pdata[i - 1];

    frame = reapply (model, model->recipe, input);
  }
  return frame;
}

void
ocl_followers_note (OclRecipe *const *recipes, guint count, OclFrame *last)
{
  G_LOCK (followers);
  for (guint i = 0; i < count; i++) {
    GPtrArray *followers = recipes[i]->input->followers;

    for (guint j = 0; followers && followers->len == j && j <= i; j++)
      g_ptr_array_add (
          followers, reapply (j ? recipes[j - 1]->input : last, recipes[j], recipes[j]->input));
  }
  G_UNLOCK (followers);
}
