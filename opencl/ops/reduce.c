/* Reductions on the device: each work-group reduces a slice, and then one reduces their results. */
#include "reduce.h"

#include "group.cl.h"
#include "reduce.cl.h"

enum { MAX_GROUP_ITEMS = 256, MAX_SLICES = 1024, MIN_SLICE_VALUES = 4096 };

const char *
ocl_reduce_get_library (void)
{
  return group_cl;
}

guint
ocl_reduce_get_group_items (const OclChain *chain, guint most)
{
  OclLimits limits = ocl_chain_get_limits (chain);

  return limits.gpu_shape ? 1u << (g_bit_storage (MIN (most, limits.group_items)) - 1) : 1;
}

OclBuffer *
ocl_chain_reduce (OclChain *chain, OclReduction reduction, OclBuffer *values, guint count)
{
  guint group_items = ocl_reduce_get_group_items (chain, MAX_GROUP_ITEMS);

  do {
    guint slices = CLAMP (count / MIN_SLICE_VALUES, 1, MAX_SLICES);
    OclBuffer *results = ocl_chain_new_buffer (chain, slices * sizeof (float));
    OclCall call = {
      .library = group_cl,
      .source = reduce_cl,
      .kernel = "reduce",
      .constants = { { "GROUP_ITEMS", group_items } },
      .items = { (gsize) slices * group_items },
      .group = { group_items },
      .args = { ocl_reads (values), ocl_value (guint32, count), ocl_value (gint32, reduction),
          ocl_writes (results) },
    };

    ocl_chain_call (chain, &call);
    values = results;
    count = slices;
  } while (count > 1);
  return values;
}
