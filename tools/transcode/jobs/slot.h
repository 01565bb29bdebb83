/* Spreads the processes of one user on one machine over its devices. */
#pragma once

#include "opencl/device/device.h"

/* Returns, of the devices that devices=auto stands for, the one with the fewest other processes
 * that called this. The claim lasts until the process ends, however it ends. */
OclDevice *tool_slot_claim (GError **error);
