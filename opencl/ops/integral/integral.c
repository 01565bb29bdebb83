/* Makes summed-area tables: sums along each row, and then down each column. */
#include "integral.h"

#include "integral-read.cl.h"
#include "integral.cl.h"

enum { GPU_ITEMS = 128, GPU_BAND_ROWS = 64, CPU_COLUMNS = 512 };

gsize
ocl_integral_count_bytes (gint width, gint height)
{
  return sizeof (guint64) * (width + 1) * (height + 1);
}

OclBuffer *
ocl_integral_new (OclChain *chain, const OclPlane *plane, gint step)
{
  /* A frame has too few columns to fill a GPU, so there they are cut into bands. */
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  gint width = plane->extent.width, height = plane->extent.height;
  gint rows = gpu ? GPU_BAND_ROWS : height + 1, bands = MAX (ocl_count_pieces (height, rows), 1);
  gint columns = gpu ? 1 : CPU_COLUMNS, items = ocl_count_pieces (width, columns);
  OclPlane along = ocl_plane_new (chain, width, height, sizeof (guint32));
  OclBuffer *totals = ocl_chain_new_buffer (chain, sizeof (guint64) * width * bands);
  OclBuffer *table = ocl_chain_new_buffer (chain, ocl_integral_count_bytes (width, height));
  OclCall call = ocl_plane_describe_call (chain, integral_cl, "sum_rows", plane, 1, GPU_ITEMS);

  call.constants[3] = (OclConstant){ "COLUMNS", columns };
  ocl_plane_call (chain, &call, 1, height, ocl_reads_plane (plane), ocl_value (cl_int, step),
      ocl_writes_plane (&along));
  call.kernel = "total_bands";
  ocl_plane_call (chain, &call, items, bands - 1, ocl_reads_plane (&along), ocl_writes (totals),
      ocl_value (cl_int, rows));
  call.kernel = "sum_columns";
  /* What no kernel has written is not read, but it has to be some buffer that exists. */
  ocl_plane_call (chain, &call, items, bands, ocl_reads (height > 0 ? along.buffer : plane->buffer),
      ocl_plane_extent (&along), ocl_reads (bands > 1 ? totals : plane->buffer), ocl_writes (table),
      ocl_value (cl_int, rows));
  return table;
}

const char *
ocl_integral_get_library (void)
{
  return integral_read_cl;
}
