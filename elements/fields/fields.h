/* A window's inputs as a sequence of fields, and the ways to make a frame of one field. A field's
 * position counts from the first field of the current input. The window's plan `weaves`. */
#pragma once

#include "gst/window/window.h"

typedef struct {
  OclFrame *frame; /* that holds it; NULL if the window has no such field */
  gint offset;     /* of that input */
  gint parity;     /* of its rows: 0 for the top field */
} Field;

Field fields_get (const GstCLWindow *window, gint position);

/* Returns the frame of the field at @position if it has rows of @parity, or else NULL. */
OclFrame *fields_get_rows (const GstCLWindow *window, gint position, gint parity);

/* Fills in the missing rows of the field at @position, from that field and two on each side. It is
 * one stage. */
OclFrame *fields_fill_adaptively (OclChain *chain, const GstCLWindow *window, gint position);
