/* Lets whole kernels work on any format, through plain arrays of codes. */
#include "plane.h"

#include "reduce.h"

#include "plane.cl.h"
#include "unpack.cl.h"

#include <string.h>

OclCall
ocl_plane_describe_call (const OclChain *chain, const char *source, const char *kernel,
    const OclPlane *input, guint lanes, guint items)
{
  items = ocl_reduce_get_group_items (chain, items);
  return (OclCall){
    .library = ocl_join_sources (ocl_reduce_get_library (), plane_cl),
    .source = source,
    .kernel = kernel,
    .constants = { { "SAMPLE_BYTES", input->sample_bytes }, { "LANES", lanes },
        { "ITEMS", items } },
    .group = { items, 1 },
  };
}

void
ocl_plane_call_with (
    OclChain *chain, const OclCall *call, gsize columns, gsize rows, const OclKernelArg *args)
{
  OclCall whole = *call;

  whole.items[0] = columns;
  whole.items[1] = rows;
  memcpy (whole.args, args, sizeof whole.args);
  if (columns > 0 && rows > 0)
    ocl_chain_call (chain, &whole);
}

OclPlanes
ocl_planes_new (OclChain *chain, const OclPlanes *model, guint sample_bytes)
{
  OclPlanes planes = { model->geometry };
  OclContext *context = ocl_frame_get_context (ocl_chain_get_frame (chain));
  g_autoptr (GError) error = NULL;

  planes.geometry.format.depth = MIN (planes.geometry.format.depth, 8 * sample_bytes);
  ocl_geometry_lay_out (&planes.geometry, sample_bytes);
  if (!ocl_frame_check_size (context, &planes.geometry, &error))
    ocl_chain_fail (chain, error->code, "%s", error->message);
  planes.buffer = ocl_chain_new_buffer (chain, planes.geometry.size_bytes);
  return planes;
}

OclPlane
ocl_plane_new (OclChain *chain, gint width, gint height, guint sample_bytes)
{
  OclPlanes model = { { .format = { .n_components = 1, .depth = 8 },
      .width = MAX (width, 1),
      .height = MAX (height, 1),
      .fields = 1 } };
  OclPlanes planes = ocl_planes_new (chain, &model, sample_bytes);
  OclPlane plane = ocl_planes_get (&planes, 0);

  plane.extent.width = width;
  plane.extent.height = height;
  return plane;
}

static gboolean
is_plain (const OclFormat *format)
{
  for (guint c = 0; c < format->n_components; c++) {
    if (format->step[c] != format->sample_bytes)
      return FALSE;
  }
  return format->depth == 8 * format->sample_bytes && !format->big_endian;
}

static OclPlanes
planes_of (OclChain *chain, guint components)
{
  OclFrame *frame = ocl_chain_get_frame (chain);
  OclPlanes planes = { *ocl_frame_get_geometry (frame) };
  OclFormat *format = &planes.geometry.format;
  gboolean weighs = format->is_rgb && components == 1;
  OclStage unpack = {
    .kind = OCL_STAGE_BLOCK,
    .source = unpack_cl,
    .function = "unpack",
    .args = { ocl_from (), ocl_to () },
    .output = &planes.geometry,
  };

  format->n_components = MIN (format->n_components, components);
  format->is_rgb &= !weighs;
  if (weighs || !is_plain (format)) {
    ocl_geometry_lay_out (&planes.geometry, weighs ? sizeof (float) : format->sample_bytes);
    ocl_frame_keep (frame); /* the filter's last stage goes on from it */
    frame = ocl_chain_branch (chain, &unpack);
  }
  planes.buffer = ocl_chain_realize (chain, frame);
  return planes;
}

OclPlanes
ocl_planes_of_luma (OclChain *chain)
{
  return planes_of (chain, 1);
}

OclPlanes
ocl_planes_of_colour (OclChain *chain)
{
  return planes_of (chain, OCL_ALPHA);
}

guint
ocl_planes_count (const OclPlanes *planes)
{
  return planes->geometry.format.n_components * planes->geometry.fields;
}

OclPlane
ocl_planes_get (const OclPlanes *planes, guint index)
{
  const OclGeometry *geometry = &planes->geometry;
  gint fields = geometry->fields, field = (gint) index % fields;
  gint bytes = geometry->format.sample_bytes;
  guint c = index / fields;
  const OclPlaneLayout *layout = &geometry->planes[geometry->format.plane[c]];
  gint stride = layout->stride_bytes / bytes;

  return (OclPlane){ planes->buffer, bytes,
    { layout->offset_bytes / bytes + field * stride, fields * stride,
        ocl_geometry_get_columns (geometry, c),
        ocl_count_pieces (ocl_geometry_get_rows (geometry, c) - field, fields) } };
}

OclFrame *
ocl_planes_wrap (OclChain *chain, const OclPlanes *planes)
{
  return ocl_chain_wrap (chain, &planes->geometry, planes->buffer);
}
