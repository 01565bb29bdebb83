/* Turns SIGINT, SIGTERM and SIGHUP into an error, so that unfinished files are removed. */
#pragma once

#include <glib.h>

/* A second SIGINT ends the process at once. */
void tool_interrupt_catch (void);

/* Returns FALSE, with @error set, once a signal has come. */
gboolean tool_interrupt_check (GError **error);

/* Ends the process by the signal that came, if one did: a shell's loop stops only for that. */
void tool_interrupt_deliver (void);
