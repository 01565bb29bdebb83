/* Turns the signals that end a program into an error, so that unfinished files are removed. */
#pragma once

#include <glib.h>

/* If the job has not ended a few seconds after the first signal, or a second SIGINT comes, the
 * unfinished files are removed and the process ends at once. */
void tool_interrupt_catch (void);

/* Returns FALSE, with @error set, once a signal has come. */
gboolean tool_interrupt_check (GError **error);

/* Ends the process by the signal that came, if one did: a shell's loop stops only for that. */
void tool_interrupt_deliver (void);
