/* The state of a script during one cycle. */
#pragma once

#include "script.h"

#include "gst/settings/live-code.h"

/* For budget.c. Work is in operations, and the arrays go by the index of their step. */
typedef struct {
  double piece;     /* the most work for one launch */
  double max_fused; /* the most work between two waits */
  double queued;    /* since the last wait */
  double bytes, max_bytes;
  double operations[SCRIPT_MAX_STEPS];
  double lazy[SCRIPT_MAX_STEPS]; /* the work of making an image that may still be a recipe */
  gboolean used[SCRIPT_MAX_STEPS];
} Budget;

typedef struct {
  const Script *script;
  const GstCLCodeInputs *inputs;
  OclChain *chain;
  double *numbers; /* by the index of their expression, for those that the host knows */
  gint64 reach;
  gboolean failed;
  Budget budget;

  /* By the index of their step. An image's buffer is its packed RGBA, once that has been needed. */
  OclFrame *frames[SCRIPT_MAX_STEPS];
  OclBuffer *buffers[SCRIPT_MAX_STEPS];
  GPtrArray *pasts[SCRIPT_MAX_STEPS];
} Run;

/* Fails the chain with an error about that place in the script, and sets `failed`. */
void run_fail (Run *run, Position at, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The value of a count or a size, which is not negative. NULL stands for 1. */
double run_get_count (const Run *run, const Expr *count);
double run_count_elements (const Run *run, const Array *array);

/* Returns the results, the array or the table of @step, or its image as packed RGBA. */
OclBuffer *run_get_buffer (Run *run, const Step *step);
