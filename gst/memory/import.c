/* Makes a device frame of any video buffer: ours as it is, and others by a copy. */
#include "import.h"

#include "gst/foreign/kind.h"

#include "opencl/memory/copy.h"

#include <string.h>

static gboolean
refuse_size (const GstCLImport *import, gint64 needed, gint stride, GError **error)
{
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "A buffer of %" G_GSIZE_FORMAT " bytes cannot hold a %dx%d %s frame, which needs "
      "%" G_GINT64_FORMAT " bytes at a stride of %d. Pad each row to that stride, or add a "
      "GstVideoMeta that gives the real strides.",
      gst_buffer_get_size (import->buffer), import->info->width, import->info->height,
      GST_VIDEO_INFO_NAME (import->info), needed, stride);
  return FALSE;
}

static gboolean
check_plane (GstCLImport *import, const OclFormat *format, const GstVideoMeta *meta, guint plane,
    GError **error)
{
  gint64 row_bytes =
      (gint64) ocl_format_get_row_bytes (format, plane, import->left + import->info->width);
  gint64 last_row = (import->top + import->info->height - 1) >>
      format->sub_y[ocl_format_get_coarsest (format, plane)];
  gint64 stride = meta->stride[plane], offset = (gint64) MIN (meta->offset[plane], G_MAXUINT32);
  gint64 start = offset + MIN (last_row * stride, 0);
  gint64 end = offset + MAX (last_row * stride, 0) + row_bytes;
  guint first, count;
  gsize skip;

  if (start < 0 || (ABS (stride) < row_bytes && last_row > 0)) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "Plane %u of a buffer has rows of %" G_GINT64_FORMAT " bytes, which its stride of %d and "
        "offset of %" G_GINT64_FORMAT " cannot hold. Correct its GstVideoMeta.",
        plane, row_bytes, meta->stride[plane], offset);
    return FALSE;
  }
  if (end > (gint64) gst_buffer_get_size (import->buffer) ||
      !gst_buffer_find_memory (import->buffer, start, end - start, &first, &count, &skip))
    return refuse_size (import, end, meta->stride[plane], error);
  import->plane_spans_memories |= count > 1;
  import->needs_video_meta |=
      meta->offset[plane] != import->info->offset[plane] || stride != import->info->stride[plane];
  return TRUE;
}

static gboolean
check_layout (GstCLImport *import, const OclFormat *format, GError **error)
{
  const GstVideoInfo *info = import->info;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (import->buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (import->buffer);

  if (!meta)
    return gst_buffer_get_size (import->buffer) >= info->size ||
        refuse_size (import, (gint64) info->size, info->stride[0], error);

  /* A rectangle of another size than the caps' is meant for the sink, and travels on. */
  if (crop && crop->width == (guint) info->width && crop->height == (guint) info->height) {
    import->left = crop->x;
    import->top = crop->y;
    import->crops = meta->width != crop->width || meta->height != crop->height;
  }
  if (meta->format != GST_VIDEO_INFO_FORMAT (info) ||
      meta->width < (guint64) import->left + info->width ||
      meta->height < (guint64) import->top + info->height) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "A buffer's GstVideoMeta says %ux%u %s, which does not hold the %dx%d %s of its caps at "
        "%u,%u. Correct the meta or the caps.",
        meta->width, meta->height, gst_video_format_to_string (meta->format), info->width,
        info->height, GST_VIDEO_INFO_NAME (info), import->left, import->top);
    return FALSE;
  }
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (info); plane++) {
    if (!check_plane (import, format, meta, plane, error))
      return FALSE;
  }
  import->needs_video_meta |= gst_buffer_get_size (import->buffer) < info->size;
  return TRUE;
}

static void
plan_copy (GstCLImport *import, OclContext *context, const OclGeometry *geometry)
{
  import->copies = TRUE;
  import->unfilled = ocl_buffer_new (context, geometry->size_bytes);
  import->frame = ocl_frame_new (context, geometry, import->unfilled);
}

gboolean
gst_cl_import_begin (GstCLImport *import, OclContext *context, const GstVideoInfo *info,
    GstBuffer *buffer, GError **error)
{
  OclGeometry geometry;

  import->buffer = buffer;
  import->info = info;
  import->interlaced = info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED
      ? GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)
      : GST_VIDEO_INFO_IS_INTERLACED (info);
  geometry = gst_cl_format_get_geometry (info, import->interlaced);
  if (!check_layout (import, &geometry.format, error))
    return FALSE;

  if (gst_buffer_n_memory (buffer) == 1 && !import->needs_video_meta && !import->crops)
    import->frame =
        gst_cl_memory_get_frame (gst_buffer_peek_memory (buffer, 0), context, &geometry);
  if (!import->frame)
    plan_copy (import, context, &geometry);
  return TRUE;
}

void
gst_cl_import_narrow (GstCLImport *import, gint first_row, const OclGeometry *geometry)
{
  g_autoptr (OclContext) context = ocl_context_ref (ocl_frame_get_context (import->frame));

  gst_cl_import_clear (import);
  import->top += first_row;
  plan_copy (import, context, geometry);
}

static gboolean
splits_packed_pair (const GstCLImport *import)
{
  const OclFormat *format = &ocl_frame_get_geometry (import->frame)->format;

  return format->sub_x[ocl_format_get_coarsest (format, 0)] && import->left % 2;
}

/* A crop through the middle of a YUY2 pair moves each luma sample to the other place in a pair. */
static void
shift_packed_luma (const OclGeometry *geometry, const OclCopy *copy)
{
  gssize step = geometry->format.step[0], offset = geometry->format.offset[0];

  for (gssize row = 0; row < (gssize) copy->rows; row++) {
    for (gssize x = 0; x < geometry->width; x++)
      copy->to[row * copy->to_stride + x * step + offset] =
          copy->from[row * copy->from_stride + (x + 1) * step + offset];
  }
}

/* Interlaced 4:2:0 of a height of 2 modulo 4 has one more row of chroma than its height says, which
 * converters read for the last line. The input need not have it, so it repeats its field's last. */
static gboolean
has_spare_row (const OclGeometry *geometry, guint plane, gsize rows)
{
  return plane > 0 && geometry->fields == 2 && geometry->height % 4 == 2 &&
      rows < (gsize) geometry->planes[plane].rows;
}

static void
fill_spare_row (const OclCopy *copy)
{
  gssize spare = (gssize) copy->rows;

  memcpy (copy->to + spare * copy->to_stride, copy->to + MAX (spare - 2, 0) * copy->to_stride,
      copy->row_bytes);
}

static void
copy_planes (const GstCLImport *import, const GstVideoFrame *from, guint8 *to)
{
  const OclGeometry *geometry = ocl_frame_get_geometry (import->frame);
  const OclFormat *format = &geometry->format;
  guint planes = GST_VIDEO_INFO_N_PLANES (import->info);
  OclCopy copies[GST_VIDEO_MAX_PLANES] = { { NULL } };

  for (guint p = 0; p < planes; p++) {
    guint c = ocl_format_get_coarsest (format, p);
    gssize stride = GST_VIDEO_FRAME_PLANE_STRIDE (from, p);

    copies[p] = (OclCopy){
      .to = to + geometry->planes[p].offset_bytes,
      .from = (const guint8 *) GST_VIDEO_FRAME_PLANE_DATA (from, p) +
          (gssize) (import->top >> format->sub_y[c]) * stride +
          (gssize) (import->left >> format->sub_x[c]) * format->step[c],
      .to_stride = geometry->planes[p].stride_bytes,
      .from_stride = stride,
      .row_bytes = ocl_format_get_row_bytes (format, p, geometry->width),
      .rows = ocl_geometry_get_rows (geometry, c),
    };
  }
  ocl_copy_rows (copies, planes);
  ocl_geometry_clear_padding (geometry, to, geometry->size_bytes);
  if (splits_packed_pair (import))
    shift_packed_luma (geometry, &copies[0]);
  for (guint p = 1; p < planes; p++) {
    if (has_spare_row (geometry, p, copies[p].rows))
      fill_spare_row (&copies[p]);
  }
}

/* Returns whether the buffer's kind of memory could be copied without the host. */
static gboolean
copy_on_device (const GstCLImport *import, OclBuffer *to)
{
  const GstCLMemoryKind *kind = gst_cl_memory_kind_of_buffer (import->buffer);
  const OclGeometry *geometry = ocl_frame_get_geometry (import->frame);
  const OclFormat *format = &geometry->format;
  GstCLRows rows[GST_CL_MAX_ROWS];
  guint count = 0;

  if (!kind || import->plane_spans_memories || splits_packed_pair (import))
    return FALSE;
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (import->info); p++) {
    guint c = ocl_format_get_coarsest (format, p);
    GstCLRows plane = { p, import->top >> format->sub_y[c],
      (gsize) (import->left >> format->sub_x[c]) * format->step[c],
      geometry->planes[p].offset_bytes, geometry->planes[p].stride_bytes,
      ocl_format_get_row_bytes (format, p, geometry->width), ocl_geometry_get_rows (geometry, c) };

    rows[count++] = plane;
    if (has_spare_row (geometry, p, plane.rows))
      rows[count++] = (GstCLRows){ p, plane.first_row + MAX (plane.rows, 2) - 2, plane.first_byte,
        plane.offset + plane.rows * plane.stride, plane.stride, plane.row_bytes, 1 };
  }
  return kind->read (import->buffer, import->info, rows, count,
      ocl_frame_get_context (import->frame), to, ocl_geometry_has_padding (geometry, 1));
}

gboolean
gst_cl_import_fill (GstCLImport *import, gboolean upload, GError **error)
{
  g_autoptr (OclBuffer) unfilled = g_steal_pointer (&import->unfilled);
  g_autoptr (GstBuffer) merged = NULL;
  GstVideoFrame from;
  guint8 *to;

  if (!unfilled || copy_on_device (import, unfilled))
    return TRUE;
  to = ocl_buffer_write (unfilled, error);
  if (!to)
    return FALSE;
  /* A video frame maps one memory for each plane. */
  if (import->plane_spans_memories)
    merged = gst_buffer_copy_region (
        import->buffer, GST_BUFFER_COPY_ALL | GST_BUFFER_COPY_MERGE, 0, (gsize) -1);
  if (!gst_video_frame_map (&from, import->info, merged ? merged : import->buffer, GST_MAP_READ)) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "A buffer's memory cannot be read on the host. Put that memory's download element before "
        "this one.");
    return FALSE;
  }
  copy_planes (import, &from, to);
  gst_video_frame_unmap (&from);
  return !upload || ocl_buffer_move_to_device (unfilled, error);
}

void
gst_cl_import_clear (GstCLImport *import)
{
  g_clear_pointer (&import->unfilled, ocl_buffer_unref);
  g_clear_pointer (&import->frame, ocl_frame_unref);
}

gboolean
gst_cl_buffer_is_empty_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}
