/* The inside of a frame, for this folder. */
#pragma once

#include "frame.h"

/* How a frame is made. Counted and immutable, so that a later frame can fuse it while another
 * thread is making its own frame. */
typedef struct {
  OclStage stage;
  OclFrame *input;
  OclGeometry output;
} OclRecipe;

void ocl_recipe_unref (OclRecipe *recipe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclRecipe, ocl_recipe_unref)

struct _OclFrame {
  OclContext *context;
  OclGeometry geometry;

  /* A thread that holds it takes only the locks of frames that this one is made from. */
  GMutex lock;
  OclRecipe *recipe; /* one of these two is set */
  OclBuffer *buffer;
  gint kept; /* atomic */

  GPtrArray *followers; /* belongs to followers.c */
  GSList *derived;      /* belongs to derived.c */
};

/* Returns a reference, or NULL if the frame has been made. */
OclRecipe *ocl_frame_get_recipe (OclFrame *frame);

/* Tells the watched ones among the inputs of @recipes, last first, that one launch makes @last from
 * them. */
void ocl_followers_note (OclRecipe *const *recipes, guint count, OclFrame *last);

/* Lets go of all that was computed from @frame, which is being freed. */
void ocl_derived_drop_all (OclFrame *frame);
