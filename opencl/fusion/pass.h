/* A pass is one launch: it loads blocks of a frame, runs steps on them, and stores them. */
#pragma once

#include "opencl/memory/buffer.h"
#include "stage.h"

enum { OCL_MAX_STEPS = 32 };

typedef struct {
  /* A stage, or a table that stands for one or more. Then `stage` is the first of them. */
  const OclStage *stage;
  OclBuffer *table;
  const OclGeometry *output;
  OclBuffer *result; /* where to store the output, or NULL; the last step has one */

  /* For the stage's arguments that need them. */
  const OclGeometry *geometries[OCL_MAX_ARGS];
  guint8 buffer_counts[OCL_MAX_ARGS];
  guint first_buffer; /* an index into the pass's buffers, where they follow each other */
} OclStep;

typedef struct {
  OclContext *context;
  const OclGeometry *input;
  OclBuffer *source;
  OclStep *steps;
  guint n_steps;
  GPtrArray *buffers; /* references to all that the steps point to */
  const char *owners; /* for the profile */
} OclPass;

/* Sets `owners`. Call it while each step is still one stage. */
void ocl_pass_note_owners (OclPass *pass);

/* Whether a kernel can take that many arguments. Looks at no buffer. */
gboolean ocl_pass_fits (const OclPass *pass);

/* Queues the kernel that fills the steps' results. */
gboolean ocl_pass_launch (const OclPass *pass, GError **error);
