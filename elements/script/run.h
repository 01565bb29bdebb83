/* Runs a script's steps on one frame, through launch.c and report.c. */
#pragma once

#include "gst/settings/live-code.h"

/* The `describe` of a GstCLLanguage whose @code is a Script. */
void script_describe (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain);
