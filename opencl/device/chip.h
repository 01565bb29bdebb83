/* Which chip a device is, and how fast, across drivers that each describe it in their own way. */
#pragma once

#include "device.h"

enum { OCL_VENDOR_AMD = 0x1002, OCL_VENDOR_NVIDIA = 0x10de, OCL_VENDOR_INTEL = 0x8086 };

/* Fills in `pci_address` and `lanes`, from the driver and the device's other fields. */
void ocl_chip_describe (OclDevice *device);

/* Sets `is_duplicate` on each of @devices whose chip a better driver lists too. */
void ocl_chip_mark_duplicates (GPtrArray *devices);

/* The higher, the better: discrete GPUs, then integrated ones, then CPUs, then duplicates; within a
 * kind, by arithmetic throughput. */
guint64 ocl_chip_rank (const OclDevice *device);
