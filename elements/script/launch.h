/* Launches a script's steps on the device. */
#pragma once

#include "state.h"

/* Joins each loop's generated code to the kernels that call it, and interns the results. */
void script_link (Script *script);

void launch_paint (Run *run, const Step *step);
void launch_gather (Run *run, const Step *step);
void launch_sums (Run *run, const Step *step);
void launch_fit (Run *run, const Step *step);
