/* Carries a buffer's timestamps, flags and metas over to the frame that was made of it. */
#include "metadata.h"

#include <math.h>

typedef struct {
  const GstCLImport *import;
  const GstVideoInfo *info;
  const OclTransform *move;
  GstBuffer *output;
} MetaCopy;

/* Makes the rectangle the bounds of where its pixels went. Returns FALSE if none is in the output.
 */
static gboolean
move_rectangle (const MetaCopy *copy, guint *x, guint *y, guint *width, guint *height)
{
  double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;

  /* A lens bends the sides, so their middles count as well as the corners. */
  for (int point = 0; point < 9; point++) {
    int column = point % 3, row = point / 3;
    double at_x = *x + *width * (column / 2.0), at_y = *y + *height * (row / 2.0);

    ocl_transform_point (copy->move, &at_x, &at_y);
    left = fmin (left, at_x);
    top = fmin (top, at_y);
    right = fmax (right, at_x);
    bottom = fmax (bottom, at_y);
  }
  if (!(right > 0 && bottom > 0 && left < copy->info->width && top < copy->info->height))
    return FALSE;
  *x = (guint) fmin (round (fmax (left, 0)), copy->info->width - 1);
  *y = (guint) fmin (round (fmax (top, 0)), copy->info->height - 1);
  *width = (guint) fmax (round (fmin (right, copy->info->width)) - *x, 1);
  *height = (guint) fmax (round (fmin (bottom, copy->info->height)) - *y, 1);
  return TRUE;
}

/* GStreamer's own transform of metas only scales, and knows no offset or turn. */
static void
move_rectangles (const MetaCopy *copy, GstMeta *meta, GstBuffer *input)
{
  GstMeta *added = NULL;
  gpointer state = NULL;
  GstVideoRegionOfInterestMeta *region;
  GstVideoCropMeta *crop;

  meta->info->transform_func (copy->output, meta, input, _gst_meta_transform_copy,
      &(GstMetaTransformCopy){ FALSE, 0, (gsize) -1 });
  for (GstMeta *next;
       (next = gst_buffer_iterate_meta_filtered (copy->output, &state, meta->info->api));)
    added = !added || gst_meta_compare_seqnum (next, added) > 0 ? next : added;
  region = (GstVideoRegionOfInterestMeta *) added;
  crop = (GstVideoCropMeta *) added;
  if (added &&
      !(meta->info->api == GST_VIDEO_CROP_META_API_TYPE
              ? move_rectangle (copy, &crop->x, &crop->y, &crop->width, &crop->height)
              : move_rectangle (copy, &region->x, &region->y, &region->w, &region->h)))
    gst_buffer_remove_meta (copy->output, added);
}

/* Whether the input is stretched over the whole output, which is all that other metas can follow.
 */
static gboolean
only_scales (const MetaCopy *copy)
{
  const GstVideoInfo *in = copy->import->info, *out = copy->info;

  for (int corner = 0; corner < 4; corner++) {
    double x = corner & 1 ? in->width : 0, y = corner & 2 ? in->height : 0;

    ocl_transform_point (copy->move, &x, &y);
    if (!(fabs (x - (corner & 1 ? out->width : 0)) < 0.5 &&
            fabs (y - (corner & 2 ? out->height : 0)) < 0.5))
      return FALSE;
  }
  return TRUE;
}

static gboolean
describes_memory (const GstMeta *meta)
{
  return gst_meta_api_type_has_tag (
      meta->info->api, g_quark_from_static_string (GST_META_TAG_MEMORY_STR));
}

static gboolean
has_positions (const GstMeta *meta)
{
  return gst_meta_api_type_has_tag (
      meta->info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR));
}

gboolean
gst_cl_buffer_has_positions (GstBuffer *buffer)
{
  gpointer state = NULL;

  for (const GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (has_positions (meta) && !describes_memory (meta))
      return TRUE;
  }
  return FALSE;
}

static gboolean
copy_meta (GstBuffer *input, GstMeta **meta, gpointer user_data)
{
  const MetaCopy *copy = user_data;
  const GstVideoInfo *in = copy->import->info, *out = copy->info;
  const GstMetaInfo *info = (*meta)->info;

  /* A parent meta is dropped, since it would keep the input, which may be one of a camera's few. */
  if (!info->transform_func || info->api == GST_PARENT_BUFFER_META_API_TYPE ||
      describes_memory (*meta) ||
      (info->api == GST_VIDEO_CROP_META_API_TYPE && copy->import->crops))
    return TRUE;

  if (GST_VIDEO_INFO_FORMAT (out) == GST_VIDEO_FORMAT_UNKNOWN &&
      gst_meta_api_type_has_tag (info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_STR)))
    return TRUE;

  if (!gst_video_colorimetry_is_equal (&in->colorimetry, &out->colorimetry) &&
      gst_meta_api_type_has_tag (
          info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_COLORSPACE_STR)))
    return TRUE;

  if (!ocl_transform_is_identity (copy->move) &&
      (info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE ||
          info->api == GST_VIDEO_CROP_META_API_TYPE))
    move_rectangles (copy, *meta, input);
  else if (has_positions (*meta) && !ocl_transform_is_identity (copy->move) && !only_scales (copy))
    return TRUE;
  else if (has_positions (*meta) && (in->width != out->width || in->height != out->height))
    info->transform_func (copy->output, *meta, input, gst_video_meta_transform_scale_get_quark (),
        &(GstVideoMetaTransform){ (GstVideoInfo *) in, (GstVideoInfo *) out });
  else
    info->transform_func (copy->output, *meta, input, _gst_meta_transform_copy,
        &(GstMetaTransformCopy){ FALSE, 0, (gsize) -1 });
  return TRUE;
}

void
gst_cl_copy_metadata (GstBuffer *output, const GstVideoInfo *info, const GstCLImport *import,
    const OclTransform *move, gboolean same_pixels)
{
  gst_buffer_copy_into (
      output, import->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  if (!same_pixels)
    GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_GAP); /* black need not stay black */
  gst_buffer_foreach_meta (import->buffer, copy_meta, &(MetaCopy){ import, info, move, output });
}

typedef struct {
  MetaCopy copy;
  guint skipped;
} RegionMove;

static gboolean
move_region (GstBuffer *buffer, GstMeta **meta, gpointer user_data)
{
  RegionMove *move = user_data;
  GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *) *meta;

  if ((*meta)->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return TRUE;
  if (move->skipped > 0)
    move->skipped--;
  else if (!move_rectangle (&move->copy, &region->x, &region->y, &region->w, &region->h))
    *meta = NULL;
  return TRUE;
}

void
gst_cl_move_regions (
    GstBuffer *output, const GstVideoInfo *info, const OclTransform *move, guint skipped)
{
  if (!ocl_transform_is_identity (move))
    gst_buffer_foreach_meta (output, move_region, &(RegionMove){ { NULL, info, move }, skipped });
}

void
gst_cl_copy_regions (
    GstBuffer *output, const GstVideoInfo *info, GstBuffer *input, const OclTransform *move)
{
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           input, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
    move_rectangles (&(MetaCopy){ NULL, info, move, output }, meta, input);
}

void
gst_cl_update_field_flags (
    GstBuffer *output, const GstVideoInfo *info, const GstCLImport *import, gboolean swapped)
{
  GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER (import->info);
  gboolean was_top_first = order == GST_VIDEO_FIELD_ORDER_UNKNOWN
      ? GST_BUFFER_FLAG_IS_SET (import->buffer, GST_VIDEO_BUFFER_FLAG_TFF)
      : order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;

  if (GST_VIDEO_INFO_IS_INTERLACED (import->info) && !GST_VIDEO_INFO_IS_INTERLACED (info))
    GST_BUFFER_FLAG_UNSET (output,
        GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |
            GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  else if (swapped && was_top_first)
    GST_BUFFER_FLAG_UNSET (output, GST_VIDEO_BUFFER_FLAG_TFF);
  else if (swapped)
    GST_BUFFER_FLAG_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);
}

GstEvent *
gst_cl_move_pointer_back (GstEvent *event, const OclTransform *move)
{
  OclTransform back;
  double x, y;

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_navigation_event_get_coordinates (event, &x, &y) || !ocl_transform_invert (*move, &back))
    return event;
  ocl_transform_point (&back, &x, &y);
  event = gst_event_make_writable (event);
  gst_navigation_event_set_coordinates (event, x, y);
  return event;
}
