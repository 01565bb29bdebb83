/* Launches a script's loops on the device. It calls neither run.c nor report.c. */
#pragma once

#include "script.h"

#include "gst/settings/live-code.h"

/* The state of a script during one cycle. */
typedef struct {
  const Script *script;
  const GstCLCodeInputs *inputs;
  OclChain *chain;
  double *numbers; /* by the index of their expression, for those that the host knows */
  gint64 reach;
  gboolean failed;

  /* By the index of their step. An image's buffer is its packed RGBA, once that has been needed. */
  OclFrame *frames[SCRIPT_MAX_STEPS];
  OclBuffer *buffers[SCRIPT_MAX_STEPS];
  GPtrArray *pasts[SCRIPT_MAX_STEPS];
} Run;

/* Joins each loop's generated code to paint.cl or gather.cl, and interns the result. */
void script_link (Script *script);

/* Returns the results or the array of @step, or its image as packed RGBA. */
OclBuffer *launch_get_buffer (Run *run, const Step *step);

/* Runs a paint or a gather. One that is past a limit fails the chain and sets `failed`. */
void launch_loop (Run *run, const Step *step);
