/* Lets whole kernels work on any format. A plane is one component of one field, as a plain array of
 * codes: see plane.cl. Its buffer is the chain's. */
#pragma once

#include "opencl/chain/call.h"

/* In samples. Rows start at multiples of 4 bytes, and of 16 in a new plane. */
typedef struct {
  gint32 offset, stride, width, height;
} OclPlaneExtent;

typedef struct {
  OclBuffer *buffer;
  guint sample_bytes; /* 1, 2, or 4 for floats and sums */
  OclPlaneExtent extent;
} OclPlane;

/* Two arguments of a call: a pointer and a Plane. */
#define ocl_plane_extent(plane) \
  ((OclKernelArg){ .value = &(plane)->extent, .size = sizeof (OclPlaneExtent) })
#define ocl_reads_plane(plane) ocl_reads ((plane)->buffer), ocl_plane_extent (plane)
#define ocl_writes_plane(plane) ocl_writes ((plane)->buffer), ocl_plane_extent (plane)

OclPlane ocl_plane_new (OclChain *chain, gint width, gint height, guint sample_bytes);

/* A call of @kernel with plane.cl and group.cl for a library. Its Samples are @lanes of
 * those of @input, and its groups are rows of ITEMS: one in the CPU shape, else up to @items. The
 * last constant is free. */
OclCall ocl_plane_describe_call (const OclChain *chain, const char *source, const char *kernel,
    const OclPlane *input, guint lanes, guint items);

/* Queues @call with @args, for @columns by @rows work-items. */
#define ocl_plane_call(chain, call, columns, rows, ...) \
  ocl_plane_call_with (chain, call, columns, rows, (OclKernelArg[OCL_MAX_CALL_ARGS]){ __VA_ARGS__ })
void ocl_plane_call_with (
    OclChain *chain, const OclCall *call, gsize columns, gsize rows, const OclKernelArg *args);

/* How many pieces of @size it takes to cover @length. */
static inline gint
ocl_count_pieces (gint length, gsize size)
{
  return (length + (gint) size - 1) / (gint) size;
}

/* A frame that is made of planes. */
typedef struct {
  OclGeometry geometry;
  OclBuffer *buffer;
} OclPlanes;

/* The luma of the frame so far, which on RGB is unrounded floats; or all but its alpha. Planes that
 * are plain already are not copied. */
OclPlanes ocl_planes_of_luma (OclChain *chain);
OclPlanes ocl_planes_of_colour (OclChain *chain);

/* Returns undefined planes of the sizes of @model's. */
OclPlanes ocl_planes_new (OclChain *chain, const OclPlanes *model, guint sample_bytes);

/* Plane @index is of component @index / fields. That of the second field of a single row is empty,
 * and calls for it do nothing. */
guint ocl_planes_count (const OclPlanes *planes);
OclPlane ocl_planes_get (const OclPlanes *planes, guint index);

/* For a stage to read, after the last call that writes it. */
OclFrame *ocl_planes_wrap (OclChain *chain, const OclPlanes *planes);
