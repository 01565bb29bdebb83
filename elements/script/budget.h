/* Bounds a script's work and memory, and paces its launches so that a stream can always stop.
 *
 * No kernel can be interrupted, so a stream stops only when the queued ones have run. Work is
 * counted from the code, as if every branch were taken, and at most a piece of it is queued for
 * each frame: about a quarter of a second of the device at worst. Most scripts are less than a
 * piece, and never wait. */
#pragma once

#include "state.h"

/* Sets the budget of @run. Fails it, before anything is launched, if it is past a limit. */
void budget_check (Run *run);

/* Whether the loop of @step is so slow that it has to be cut into pieces. */
gboolean budget_cuts (const Run *run, const Step *step);

/* How many turns of that loop fit into one launch. */
gint32 budget_get_piece_turns (const Run *run, const Step *step);

/* Call before each step. It waits for the device if that has been given enough. */
void budget_begin_step (Run *run, const Step *step);

/* Call for a built-in filter, whose needs are known only once it has described its work. */
void budget_add_filter (Run *run, const Step *step, guint64 bytes);

/* The size of the buffer for @array. */
gsize budget_get_array_bytes (const Run *run, const Array *array);
