/* The elements that the conformance suite runs on. */
#pragma once

#include <glib.h>

typedef struct {
  const char *element;
  const char *properties; /* that make it do real work; files are relative to the source tree */
  const char *caps;       /* optional: more fields for the input's caps */
  const char *before; /* optional: elements that its input needs, such as one that adds a meta */
  gboolean keeps_late_frames; /* by design, as an encoder does */
} Subject;

/* Returns a Subject for each row of the table, and one at its defaults for each element of the
 * plugin that has no row. GST_CL_TEST_ELEMENTS, with names between commas, chooses others or fewer.
 */
const GArray *subjects_get (void);
