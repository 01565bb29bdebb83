/* The conformance suite's checks. Each is a loop test whose index is that of a Subject. */
#pragma once

#include "rig.h"

#define SUBJECT (&g_array_index (subjects_get (), Subject, __i__))

/* Adds @check for the one subject. */
#define add_check(tests, check, subject) \
  tcase_add_loop_test (tests, check, (int) (subject), (int) (subject) + 1)

/* The length of a plain stream: two cycles of a film's cadence. */
enum { N_FRAMES = 10 };

/* Returns a rig that has played N_FRAMES of @size to their end. */
Rig *play_plain (const Subject *subject, const char *size);

/* The number of the input's frame that a probe has. */
int get_frame_number (GstPadProbeInfo *probe);

void add_seek_checks (TCase *tests, guint subject);
void add_flow_checks (TCase *tests, guint subject);
void add_negotiation_checks (TCase *tests, guint subject);
