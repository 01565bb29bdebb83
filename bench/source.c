/* A source of noise that costs next to nothing, so that a timing is the filters' own. */
#include "source.h"

#include "bench.h"

#include <gst/video/video.h>
#include <math.h>

/* A filter that holds frames back has several buffers in use, and each must get a picture. */
enum { PAN_FRAMES = 15, PAN_STEP = 4 };

struct _BenchSource {
  GstPushSrc parent;
  GstCaps *caps;
  GstVideoInfo info;
  gboolean ordinary_memory, pans, always_writes;
  guint most_frames; /* atomic */
  guint64 frames;
};

G_DEFINE_TYPE (BenchSource, bench_source, GST_TYPE_PUSH_SRC)

static GstCaps *
get_caps (GstBaseSrc *base, GstCaps *filter)
{
  GstCaps *caps = BENCH_SOURCE (base)->caps;

  return filter ? gst_caps_intersect (caps, filter) : gst_caps_ref (caps);
}

static gboolean
set_caps (GstBaseSrc *base, GstCaps *caps)
{
  return gst_video_info_from_caps (&BENCH_SOURCE (base)->info, caps);
}

static gboolean
decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  BenchSource *self = BENCH_SOURCE (base);

  while (self->ordinary_memory && gst_query_get_n_allocation_pools (query))
    gst_query_remove_nth_allocation_pool (query, 0);
  while (self->ordinary_memory && gst_query_get_n_allocation_params (query))
    gst_query_remove_nth_allocation_param (query, 0);
  if (!gst_query_get_n_allocation_pools (query)) {
    g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();

    gst_query_add_allocation_pool (query, pool, self->info.size, 0, 0);
  }
  return GST_BASE_SRC_CLASS (bench_source_parent_class)->decide_allocation (base, query);
}

/* The bits of a 16-bit word that hold a sample; the others must be 0. */
static guint16
sample_bits (const GstVideoFormatInfo *format)
{
  if (format->depth[0] <= 8 || !GST_VIDEO_FORMAT_INFO_IS_LE (format))
    return G_MAXUINT16;
  return GUINT16_TO_LE (((1U << format->depth[0]) - 1) << format->shift[0]);
}

/* Draws waves of many lengths in three directions, and keeps a little of the noise in @bytes. */
static void
draw_pan (const BenchSource *self, guint8 *bytes, gsize size)
{
  gsize stride = self->info.stride[0], rows = size / stride;
  gsize shift = self->frames % PAN_FRAMES * PAN_STEP, length = shift + stride + rows;
  g_autofree gint *wave = g_new0 (gint, length);

  for (gsize i = 0; i < length; i++)
    for (gint octave = 0; octave < 6; octave++)
      wave[i] += (gint) (6 * sin ((double) i / pow (2.3, octave) + octave));
  for (gsize y = 0; y < rows; y++)
    for (gsize x = shift; x < shift + stride; x++, bytes++)
      *bytes = (guint8) (124 + *bytes % 8 + wave[x] + wave[x + y] + wave[y]);
}

/* Maps every frame for writing, so that it must go to the device, but writes a buffer only once. */
static GstFlowReturn
fill (GstPushSrc *base, GstBuffer *buffer)
{
  BenchSource *self = BENCH_SOURCE (base);
  GQuark has_noise = g_quark_from_static_string ("bench-has-noise");
  GstMapInfo map;

  if (self->frames >= (guint) g_atomic_int_get (&self->most_frames))
    return GST_FLOW_EOS;
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE))
    return GST_FLOW_ERROR;
  if (self->always_writes || (self->pans && self->frames < PAN_FRAMES) ||
      !gst_mini_object_get_qdata (GST_MINI_OBJECT (buffer), has_noise)) {
    bench_fill_noise (map.data, map.size, sample_bits (self->info.finfo));
    if (self->pans)
      draw_pan (self, map.data, map.size);
    gst_mini_object_set_qdata (GST_MINI_OBJECT (buffer), has_noise, self, NULL);
  }
  gst_buffer_unmap (buffer, &map);

  GST_BUFFER_DURATION (buffer) =
      gst_util_uint64_scale_int (GST_SECOND, self->info.fps_d, self->info.fps_n);
  GST_BUFFER_PTS (buffer) = self->frames++ * GST_BUFFER_DURATION (buffer);
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  gst_caps_unref (BENCH_SOURCE (object)->caps);
  G_OBJECT_CLASS (bench_source_parent_class)->finalize (object);
}

static void
bench_source_class_init (BenchSourceClass *klass)
{
  GstBaseSrcClass *base_class = GST_BASE_SRC_CLASS (klass);
  g_autoptr (GstCaps) video = gst_caps_new_empty_simple ("video/x-raw");

  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, video));
  G_OBJECT_CLASS (klass)->finalize = finalize;
  base_class->get_caps = get_caps;
  base_class->set_caps = set_caps;
  base_class->decide_allocation = decide_allocation;
  GST_PUSH_SRC_CLASS (klass)->fill = fill;
}

static void
bench_source_init (BenchSource *self)
{
  self->most_frames = G_MAXUINT;
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

GstElement *
bench_source_new (GstCaps *caps, const BenchWork *work, gboolean always_writes)
{
  BenchSource *self = g_object_new (bench_source_get_type (), NULL);

  self->caps = gst_caps_ref (caps);
  self->ordinary_memory = work->ordinary_memory;
  self->pans = work->pans;
  self->always_writes = always_writes;
  return GST_ELEMENT (self);
}

void
bench_source_finish (BenchSource *source, guint frames)
{
  g_atomic_int_set (&source->most_frames, frames);
}
