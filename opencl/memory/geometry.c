/* Describes where a frame's samples lie in its buffer, and what their codes mean. */
#include "geometry.h"

#include <string.h>

G_STATIC_ASSERT (sizeof (OclFormat) == 28);
G_STATIC_ASSERT (sizeof (OclGeometry) == 112);

enum { ROW_ALIGNMENT_BYTES = 16 };

guint
ocl_format_get_coarsest (const OclFormat *format, guint plane)
{
  guint coarsest = 0, step = 0;

  for (guint c = 0; c < format->n_components; c++) {
    if (format->plane[c] == plane && format->step[c] > step) {
      coarsest = c;
      step = format->step[c];
    }
  }
  return coarsest;
}

gsize
ocl_format_get_row_bytes (const OclFormat *format, guint plane, gsize width)
{
  guint c = ocl_format_get_coarsest (format, plane);

  return (((width - 1) >> format->sub_x[c]) + 1) * format->step[c];
}

gboolean
ocl_geometry_equal (const OclGeometry *a, const OclGeometry *b)
{
  return memcmp ((const guint8 *) a, (const guint8 *) b, sizeof *a) == 0;
}

guint
ocl_geometry_count_planes (const OclGeometry *geometry)
{
  guint count = 0;

  for (guint c = 0; c < geometry->format.n_components; c++)
    count = MAX (count, geometry->format.plane[c] + 1U);
  return count;
}

gint
ocl_geometry_get_columns (const OclGeometry *geometry, guint component)
{
  return ((geometry->width - 1) >> geometry->format.sub_x[component]) + 1;
}

gint
ocl_geometry_get_rows (const OclGeometry *geometry, guint component)
{
  return ((geometry->height - 1) >> geometry->format.sub_y[component]) + 1;
}

void
ocl_geometry_lay_out (OclGeometry *geometry, guint sample_bytes)
{
  OclFormat *format = &geometry->format;

  format->sample_bytes = sample_bytes;
  format->shift = format->big_endian = 0;
  geometry->size_bytes = 0;
  geometry->has_gaps = FALSE;
  for (guint c = 0; c < OCL_MAX_COMPONENTS; c++) {
    OclPlaneLayout *plane = &geometry->planes[c];
    gint row_bytes;

    format->plane[c] = format->offset[c] = format->step[c] = 0;
    *plane = (OclPlaneLayout){ 0 };
    if (c >= format->n_components) {
      format->sub_x[c] = format->sub_y[c] = 0;
      continue;
    }
    format->plane[c] = c;
    format->step[c] = sample_bytes;
    row_bytes = ocl_geometry_get_columns (geometry, c) * (gint) sample_bytes;
    /* A frame past the limit is refused before its offsets are used. */
    plane->offset_bytes = (gint) MIN (geometry->size_bytes, OCL_MAX_FRAME_BYTES);
    plane->stride_bytes = (row_bytes + ROW_ALIGNMENT_BYTES - 1) & -ROW_ALIGNMENT_BYTES;
    plane->rows = ocl_geometry_get_rows (geometry, c);
    plane->rows += plane->rows % geometry->fields;
    geometry->size_bytes += (guint64) plane->stride_bytes * plane->rows;
  }
}

OclLevels
ocl_geometry_get_levels (const OclGeometry *geometry)
{
  double unit = 1 << (geometry->format.depth - 8), top = 256 * unit - 1;

  if (geometry->colour.full_range)
    return (OclLevels){ 0, top, 128 * unit, top };
  return (OclLevels){ 16 * unit, 219 * unit, 128 * unit, 224 * unit };
}

void
ocl_geometry_encode_colour (
    const OclGeometry *geometry, guint32 colour, float codes[OCL_MAX_COMPONENTS])
{
  OclLevels levels = ocl_geometry_get_levels (geometry);
  double kr = geometry->colour.kr, kb = geometry->colour.kb;
  double top = (1 << geometry->format.depth) - 1;
  double rgb[] = { (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
    (colour & 255) / 255.0 };
  double y = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  double yuv[] = { levels.black + levels.span * y,
    levels.neutral + levels.chroma_span * (rgb[2] - y) / (2 - 2 * kb),
    levels.neutral + levels.chroma_span * (rgb[0] - y) / (2 - 2 * kr) };

  for (guint c = 0; c < OCL_ALPHA; c++)
    codes[c] =
        (float) (geometry->format.is_rgb ? levels.black + levels.span * rgb[c] : MIN (yuv[c], top));
  codes[OCL_ALPHA] = (float) (top * (colour >> 24) / 255);
}

guint
ocl_geometry_get_spans (const OclGeometry *from, gint from_row, const OclGeometry *to, gint to_row,
    gint rows, OclSpan spans[OCL_MAX_COMPONENTS])
{
  gboolean last = from_row + rows == from->height && to_row + rows == to->height;

  for (guint c = 0; c < from->format.n_components; c++) {
    guint p = from->format.plane[c], sub = from->format.sub_y[c];
    const OclPlaneLayout *source = &from->planes[p], *target = &to->planes[p];
    gsize stride = source->stride_bytes;
    gint taken = from_row >> sub, put = to_row >> sub;

    spans[p] =
        (OclSpan){ source->offset_bytes + taken * stride, target->offset_bytes + put * stride,
          (last ? MIN (source->rows - taken, target->rows - put) : rows >> sub) * stride };
  }
  return ocl_geometry_count_planes (from);
}

/* Interlaced 4:2:0 of a height of 2 modulo 4 uses one more row of chroma than that height says. */
static gsize
count_used_rows (const OclGeometry *geometry, guint plane)
{
  guint c = ocl_format_get_coarsest (&geometry->format, plane);
  gboolean spare = geometry->fields == 2 && geometry->format.sub_y[c] && geometry->height % 4 == 2;

  return MIN (ocl_geometry_get_rows (geometry, c) + spare, geometry->planes[plane].rows);
}

gboolean
ocl_geometry_has_padding (const OclGeometry *geometry, guint unit)
{
  guint64 used = 0;

  for (guint p = 0; p < ocl_geometry_count_planes (geometry); p++)
    used += (ocl_format_get_row_bytes (&geometry->format, p, geometry->width) + unit - 1) / unit *
        unit * count_used_rows (geometry, p);
  return used < geometry->size_bytes;
}

void
ocl_geometry_clear_padding (const OclGeometry *geometry, guint8 *pixels, gsize size)
{
  for (guint p = 0; p < ocl_geometry_count_planes (geometry); p++) {
    const OclPlaneLayout *plane = &geometry->planes[p];
    gsize stride = plane->stride_bytes, rows = count_used_rows (geometry, p);
    gsize row_bytes = ocl_format_get_row_bytes (&geometry->format, p, geometry->width);
    guint8 *start = pixels + plane->offset_bytes;

    for (gsize row = 0; row < rows && row_bytes < stride; row++)
      memset (start + row * stride + row_bytes, 0, stride - row_bytes);
    memset (start + rows * stride, 0, (plane->rows - rows) * stride);
  }
  memset (pixels + geometry->size_bytes, 0, size - geometry->size_bytes);
}
