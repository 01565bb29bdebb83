/* A window's inputs as a sequence of fields, and the ways to make a frame of one field. A field's
 * position counts from the first field of the current input. The window's plan `weaves`. */
#pragma once

#include "gst/window/window.h"

typedef struct {
  OclFrame *frame; /* that holds it; NULL if the window has no such field */
  gint offset;     /* of that input */
  guint index;     /* among that input's fields */
  gint parity;     /* of its rows: 0 for the top field */
} Field;

Field fields_get (const GstCLWindow *window, gint position);

/* The inputs that fill in a field: those of the fields just before and after, and then of those two
 * away. At the ends of a run the other side stands in. */
typedef struct {
  gint offsets[4];
  gboolean alone; /* there are too few to use any */
} FieldSources;

/* Takes only the inputs from @first to @last. */
FieldSources fields_find_sources (const GstCLWindow *window, gint position, gint first, gint last);

/* Returns the input at @offset, or the nearest that there is, with no colour of invisible pixels
 * left to fill in from. It is kept in the window's last slot. */
OclFrame *fields_get_covered (OclChain *chain, GstCLWindow *window, gint offset);

/* adaptive.cl, for a stage's `library`. */
const char *fields_get_library (void);

/* Both fill in the missing rows of the field at @position, from that field and two on each side.
 * The first is one stage, whose @output may be NULL or planes of floats. The second keeps results
 * in the window's first six slots. */
OclFrame *fields_fill_adaptively (
    OclChain *chain, GstCLWindow *window, gint position, const OclGeometry *output);
OclFrame *fields_fill_by_motion (OclChain *chain, GstCLWindow *window, gint position);
