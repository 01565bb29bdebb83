/* Pictures to and from buffers, laid out in the ways that decoders and cameras lay them out. */
#include "layout.h"
#include "suite.h"

#include <math.h>

/* A crop by a multiple of this keeps chroma blocks and fields whole in every format. */
#define CROP_STEP 4

const char *
layout_name (Layout layout)
{
  static const char *const names[N_LAYOUTS] = { "default", "padded", "per-plane", "fragments",
    "coded", "cropped" };

  return names[layout];
}

Layout
layout_random (void)
{
  return (Layout) test_random_int (0, N_LAYOUTS - 1);
}

static int
sample_bytes (const GstVideoFormatInfo *format)
{
  return format->bits > 8 ? 2 : 1;
}

static guint8 *
sample_address (const GstVideoFrame *frame, int c, int x, int y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (frame->buffer);
  guint8 *plane = frame->data[format->plane[c]];

  if (crop) {
    x += (int) crop->x >> format->w_sub[c];
    y += (int) crop->y >> format->h_sub[c];
  }
  /* GStreamer 1.22 puts P010's V at byte 1, in the middle of U. */
  return plane + GST_ROUND_UP_N (format->poffset[c], sample_bytes (format)) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, c) + (gssize) x * format->pixel_stride[c];
}

/* Bits above the format's depth are kept, so that a comparison sees them. */
static guint
read_code (const GstVideoFormatInfo *format, int c, const guint8 *address)
{
  if (sample_bytes (format) == 1)
    return *address;
  return (GST_VIDEO_FORMAT_INFO_IS_LE (format) ? GST_READ_UINT16_LE (address)
                                               : GST_READ_UINT16_BE (address)) >>
      format->shift[c];
}

static void
write_code (const GstVideoFormatInfo *format, int c, guint8 *address, guint code)
{
  if (sample_bytes (format) == 1)
    *address = code;
  else if (GST_VIDEO_FORMAT_INFO_IS_LE (format))
    GST_WRITE_UINT16_LE (address, code << format->shift[c]);
  else
    GST_WRITE_UINT16_BE (address, code << format->shift[c]);
}

void
picture_write (const Picture *picture, GstBuffer *buffer, GstMapFlags flags)
{
  GstVideoFrame frame;

  fail_unless (
      gst_video_frame_map (&frame, &picture->info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF),
      "cannot map a buffer for writing (%s)", test_conditions ());
  for (int c = 0; c < picture->n_planes; c++) {
    const Plane *plane = &picture->planes[c];

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++)
        write_code (picture->info.finfo, c, sample_address (&frame, c, x, y),
            lround (SAMPLE (plane, x, y)));
  }
  gst_video_frame_unmap (&frame);
}

Picture *
picture_from_buffer (GstBuffer *buffer, const GstVideoInfo *info)
{
  Picture *picture = picture_new (info);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READ),
      "cannot map a buffer for reading (%s)", test_conditions ());
  picture->interlaced = GST_VIDEO_FRAME_IS_INTERLACED (&frame);
  for (int c = 0; c < picture->n_planes; c++) {
    Plane *plane = &picture->planes[c];

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++)
        SAMPLE (plane, x, y) = read_code (info->finfo, c, sample_address (&frame, c, x, y));
  }
  gst_video_frame_unmap (&frame);
  return picture;
}

Picture *
picture_from_sample (GstSample *sample)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  return picture_from_buffer (gst_sample_get_buffer (sample), &info);
}

/* Exactly size bytes from malloc, so that AddressSanitizer sees a read past the end. */
static GstMemory *
noise_memory (gsize size)
{
  guint8 *bytes = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    bytes[i] = test_random_int (0, 255);
  return gst_memory_new_wrapped (0, bytes, size, 0, size, bytes, g_free);
}

/* A buffer of noise, width by height, whose video meta gives strides other than the default. */
static GstBuffer *
strided_buffer (const GstVideoInfo *info, int width, int height, Layout layout)
{
  GstBuffer *buffer = gst_buffer_new ();
  gboolean coded = layout == LAYOUT_CODED;
  int unit = sample_bytes (info->finfo);
  GstVideoInfo stored;
  gsize end = 0;

  fail_unless (gst_video_info_set_interlaced_format (&stored, GST_VIDEO_INFO_FORMAT (info),
      info->interlace_mode, width, coded ? GST_ROUND_UP_16 (height) : height));

  GstVideoInfo plain = stored;
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    gsize plane_end = p + 1 < GST_VIDEO_INFO_N_PLANES (info) ? plain.offset[p + 1] : plain.size;
    gsize rows = (plane_end - plain.offset[p]) / plain.stride[p];
    gsize guard = coded ? 0 : unit * test_random_int (0, 70);

    stored.stride[p] = coded ? GST_ROUND_UP_64 (plain.stride[p])
                             : plain.stride[p] + unit * test_random_int (0, 40);
    stored.offset[p] = end + guard;
    end = stored.offset[p] + rows * stored.stride[p] + guard;
    if (layout == LAYOUT_PER_PLANE)
      gst_buffer_append_memory (buffer, noise_memory (end - gst_buffer_get_size (buffer)));
  }
  if (layout != LAYOUT_PER_PLANE)
    gst_buffer_append_memory (buffer, noise_memory (end));
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (info),
      width, height, GST_VIDEO_INFO_N_PLANES (info), stored.offset, stored.stride);
  return buffer;
}

static GstBuffer *
cropped_buffer (const GstVideoInfo *info)
{
  int left = CROP_STEP * test_random_int (1, 4), top = CROP_STEP * test_random_int (1, 4);
  int right = test_random_int (0, 9), bottom = test_random_int (0, 9);
  GstBuffer *buffer =
      strided_buffer (info, left + info->width + right, top + info->height + bottom, LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  crop->x = left;
  crop->y = top;
  crop->width = info->width;
  crop->height = info->height;
  return buffer;
}

/* Takes whole. The pieces are copies, so that GStreamer cannot find them contiguous. */
static GstBuffer *
cut_into_fragments (GstBuffer *whole)
{
  GstBuffer *buffer = gst_buffer_new ();
  GstMemory *memory = gst_buffer_peek_memory (whole, 0);
  int size = (int) gst_buffer_get_size (whole);

  for (int start = 0, pieces = 3; start < size; pieces--) {
    int length = pieces > 1 ? test_random_int (1, (size - start + 1) / 2) : size - start;

    gst_buffer_append_memory (buffer, gst_memory_copy (memory, start, length));
    start += length;
  }
  gst_buffer_unref (whole);
  return buffer;
}

GstBuffer *
picture_to_buffer (const Picture *picture, Layout layout)
{
  const GstVideoInfo *info = &picture->info;
  GstBuffer *buffer;

  if (layout == LAYOUT_DEFAULT || layout == LAYOUT_FRAGMENTS) {
    buffer = gst_buffer_new ();
    gst_buffer_append_memory (buffer, noise_memory (info->size));
  } else if (layout == LAYOUT_CROPPED) {
    buffer = cropped_buffer (info);
  } else {
    buffer = strided_buffer (info, info->width, info->height, layout);
  }
  picture_write (picture, buffer, GST_MAP_READWRITE);

  if (layout == LAYOUT_FRAGMENTS)
    buffer = cut_into_fragments (buffer);
  if (picture->interlaced && info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return buffer;
}
