/* Prefix sums on the device. */
#include "scan.h"

#include "scan.cl.h"

enum { LANES = 4, GPU_BAND_ROWS = 64, CPU_VECTORS = 128 };

void
ocl_plane_scan_columns (OclChain *chain, const OclPlane *values, const OclPlane *sums)
{
  /* A frame has too few columns to fill a GPU, so there they are cut into bands. */
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  gint width = values->extent.width, height = values->extent.height;
  gint rows = gpu ? GPU_BAND_ROWS : MAX (height, 1), bands = ocl_count_pieces (height, rows);
  gsize vectors = gpu ? 1 : CPU_VECTORS, columns = ocl_count_pieces (width, LANES * vectors);
  OclPlane totals = ocl_plane_new (chain, width, bands, sizeof (guint32));
  OclCall call = ocl_plane_describe_call (chain, scan_cl, "total_bands", values, LANES, 64);

  call.constants[3] = (OclConstant){ "VECTORS", (gssize) vectors };
  ocl_plane_call (chain, &call, columns, MAX (bands - 1, 0), ocl_reads_plane (values),
      ocl_writes_plane (&totals), ocl_value (cl_int, rows));
  call.kernel = "scan_bands";
  ocl_plane_call (chain, &call, columns, bands, ocl_reads_plane (values),
      ocl_reads_plane (bands > 1 ? &totals : values), ocl_writes_plane (sums),
      ocl_value (cl_int, rows));
}
