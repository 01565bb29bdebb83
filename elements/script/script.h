/* A compiled script with the pictures that it reads. The files that run it call only downwards:
 * script.c, run.c, report.c and launch.c, budget.c, state.c. */
#pragma once

#include "compiler/program.h"

#include "gst/memory/picture.h"

/* Counted by g_atomic_rc_box, since a frame's products may outlive an edit. */
typedef struct {
  Program program;
  GstCLPicture *pictures[SCRIPT_MAX_STEPS]; /* by the index of their step */
  const char *paint_library, *gather_library, *piece_library, *painted_source;

  GMutex lock;
  GHashTable *array_sizes; /* for budget.c: by context, a hash of those of the last frame */
} Script;

void script_clear (gpointer script);
