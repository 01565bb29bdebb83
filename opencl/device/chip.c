/* Which chip a device is, and how fast, across drivers that each describe it in their own way. */
#include "chip.h"

#include <CL/cl_ext.h>

/* The answer to CL_DEVICE_TOPOLOGY_AMD, for which Khronos's headers have no type. */
typedef struct {
  cl_uint type;
  guint8 unused[17], bus, slot, function;
} AmdTopology;

static gint64
make_pci_address (guint domain, guint8 bus, guint8 slot, guint8 function)
{
  return (gint64) domain << 24 | bus << 16 | slot << 8 | function;
}

/* ROCm has a question of its own for this, whose answer lacks the domain. */
static gint64
get_pci_address (const OclDevice *device)
{
  cl_device_pci_bus_info_khr info;
  AmdTopology topology;

  if (!clGetDeviceInfo (device->id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof info, &info, NULL))
    return make_pci_address (info.pci_domain, info.pci_bus, info.pci_device, info.pci_function);
  if (!clGetDeviceInfo (device->id, CL_DEVICE_TOPOLOGY_AMD, sizeof topology, &topology, NULL))
    return make_pci_address (0, topology.bus, topology.slot, topology.function);
  return -1;
}

/* How many floats a compute unit works on at once. Chips of one vendor differ by up to a factor of
 * two, and the vendors' units by one of sixteen. */
static guint
count_lanes_per_unit (const OclDevice *device)
{
  cl_uint simds, width;

  if (!device->is_gpu)
    return 1;
  switch (device->vendor_id) {
    case OCL_VENDOR_NVIDIA:
      return 128;
    case OCL_VENDOR_INTEL:
      /* Intel's driver counts execution units, and Mesa's counts subslices of sixteen. */
      return device->is_rusticl ? 128 : 8;
    case OCL_VENDOR_AMD:
      /* On RDNA, ROCm counts pairs of compute units. */
      if (clGetDeviceInfo (
              device->id, CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, sizeof simds, &simds, NULL) ||
          clGetDeviceInfo (device->id, CL_DEVICE_SIMD_WIDTH_AMD, sizeof width, &width, NULL))
        return 64;
      return simds * width;
    default:
      return 32;
  }
}

void
ocl_chip_describe (OclDevice *device)
{
  device->pci_address = device->is_gpu ? get_pci_address (device) : -1;
  device->lanes = device->compute_units * count_lanes_per_unit (device);
}

/* What one driver lists apart, such as the parts of a divided GPU, can work side by side. */
static gboolean
is_same_chip (const OclDevice *a, const OclDevice *b)
{
  if (a->platform == b->platform)
    return FALSE;
  if (a->is_cpu || b->is_cpu)
    return a->is_cpu && b->is_cpu;
  if (a->pci_address >= 0 && b->pci_address >= 0)
    return a->pci_address == b->pci_address;
  return a->uuid && g_strcmp0 (a->uuid, b->uuid) == 0;
}

/* The CPU's kernels are tuned on PoCL. A GPU is best known to its maker: Rusticl, for one, does not
 * tell that a Radeon shares the host's memory. */
static gint
rate_driver (const OclDevice *device)
{
  if (device->is_rusticl)
    return 0;
  return (device->pocl_version > 0) == device->is_cpu ? 2 : 1;
}

void
ocl_chip_mark_duplicates (GPtrArray *devices)
{
  for (guint i = 0; i < devices->len; i++) {
    for (guint j = i + 1; j < devices->len; j++) {
      OclDevice *first = devices->pdata[i], *second = devices->pdata[j];

      if (is_same_chip (first, second))
        (rate_driver (first) >= rate_driver (second) ? second : first)->is_duplicate = TRUE;
    }
  }
}

guint64
ocl_chip_rank (const OclDevice *device)
{
  guint64 kind = device->is_gpu ? (device->shares_memory ? 3 : 4) : device->is_cpu ? 2 : 1;

  return (device->is_duplicate ? 0 : kind << 48) + (guint64) device->lanes * device->clock_mhz;
}
