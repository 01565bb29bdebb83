/* A compiled script with its pictures, and how it runs on a frame. */
#pragma once

#include "pictures.h"
#include "compiler/program.h"

#include "gst/settings/live-code.h"

typedef struct {
  Program program;
  Picture *pictures[SCRIPT_MAX_STEPS]; /* by the index of their step */
  const char *paint_library, *gather_library;
} Script;

/* One frame's run. */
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

/* It is counted by g_atomic_rc_box. */
void script_clear (gpointer script);

/* Completes the sources of the steps, and interns them. */
void script_link (Script *script);

void script_describe (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain);

void run_fail (Run *run, Position at, const char *format, ...) G_GNUC_PRINTF (3, 4);
OclBuffer *run_get_buffer (Run *run, const Step *step);

/* Runs a paint or a gather. */
void run_loop (Run *run, const Step *step);

/* Has the script's numbers posted and its files written, once they are there. */
void run_publish (Run *run);
GstStructure *script_report (const OclProduct *product, gconstpointer data, GError **error);
