/* Makes the sprite of some pictures, or finds the one that the last frame had. */
#include "sprite.h"

#include "gst/memory/import.h"

#include "opencl/chain/cache.h"

/* A sprite of up to this many pixels is made whole, so that it can slide into the frame. */
enum { MAX_UNCLIPPED_PIXELS = 1 << 24 };

/* All that a sprite's pixels depend on: this, and then a PartKey for each part. */
typedef struct {
  const OclContext *context;
  GstVideoColorimetry colorimetry;
  gint32 width, height;
} SpriteKey;

typedef struct {
  guint32 is_picture, id;
  OclRectangle place; /* in the sprite */
  float opacity;
} PartKey;

static OclRectangle
get_bounds (const GstCLSide *video, const SpritePart *parts, guint count)
{
  gint left = G_MAXINT, top = G_MAXINT, right = G_MININT, bottom = G_MININT;
  OclRectangle bounds;

  for (const SpritePart *part = parts; part < parts + count; part++) {
    left = MIN (left, part->place.x);
    top = MIN (top, part->place.y);
    right = MAX (right, part->place.x + part->place.width);
    bottom = MAX (bottom, part->place.y + part->place.height);
  }
  bounds = (OclRectangle){ left, top, right - left, bottom - top };
  if ((gint64) bounds.width * bounds.height > MAX_UNCLIPPED_PIXELS ||
      MAX (bounds.width, bounds.height) > OCL_MAX_SIDE / 2)
    paint_intersect (
        bounds, (OclRectangle){ 0, 0, video->info.width, video->info.height }, &bounds);
  return bounds;
}

/* Its width is odd. A whole number of blocks would be another program, and a subtitle of such a
 * width would have to wait for the compiler. */
static GstCLSide
get_side (const GstCLSide *video, OclRectangle bounds)
{
  GstCLSide side = { NULL, video->info,
    { .format = { OCL_MAX_COMPONENTS, video->geometry.format.is_rgb, .depth = 16 },
        .colour = video->geometry.colour,
        .width = (bounds.width + 2 * SPRITE_MARGIN) | 1,
        .height = bounds.height,
        .fields = 1 } };

  ocl_geometry_lay_out (&side.geometry, sizeof (guint16));
  return side;
}

static void
paint_part (OclChain *chain, OclBuffer *canvas, const GstCLSide *to, const SpritePart *part,
    const PartKey *key)
{
  g_auto (GstCLImport) import = { NULL };
  g_autoptr (GstCLConversion) conversion = NULL;
  g_autoptr (OclResampler) resampler = NULL;
  g_autoptr (GError) error = NULL;
  GstCLSide from = { NULL };
  OclFrame *frame;

  if (part->picture) {
    frame = gst_cl_picture_get_frame (part->picture, chain);
    gst_video_info_set_format (&from.info, GST_VIDEO_FORMAT_RGBA, part->picture->geometry.width,
        part->picture->geometry.height);
  } else {
    GstBuffer *pixels = gst_video_overlay_rectangle_get_pixels_unscaled_argb (
        part->rectangle, GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);
    const GstVideoMeta *meta = gst_buffer_get_video_meta (pixels);

    gst_video_info_set_format (&from.info, meta->format, meta->width, meta->height);
    if (gst_cl_import_begin (&import, ocl_frame_get_context (ocl_chain_get_frame (chain)),
            &from.info, pixels, &error) &&
        ocl_frame_check_size (
            ocl_frame_get_context (import.frame), ocl_frame_get_geometry (import.frame), &error))
      gst_cl_import_fill (&import, TRUE, &error);
    frame = import.frame;
  }
  if (!error) {
    from.geometry = *ocl_frame_get_geometry (frame);
    conversion = gst_cl_conversion_new (&from, to, 0, FALSE, &error);
  }
  if (error) {
    ocl_chain_fail (chain, error->code, "Cannot draw an overlay: %s", error->message);
    return;
  }
  resampler = paint_make_resampler (conversion, OCL_RESAMPLE_BILINEAR, key->place);
  paint (chain, canvas, frame, conversion, resampler, key->opacity);
}

static OclFrame *
make_frame (OclChain *chain, const GstCLSide *side, const SpritePart *parts, const PartKey *keys,
    guint count)
{
  OclBuffer *canvas = ocl_chain_new_buffer (chain, side->geometry.size_bytes);

  ocl_chain_clear (chain, canvas);
  for (guint i = 0; i < count && !ocl_chain_is_dry (chain); i++)
    paint_part (chain, canvas, side, &parts[i], &keys[i]);
  return ocl_chain_wrap (chain, &side->geometry, canvas);
}

Sprite
sprite_get (OclChain *chain, const GstCLSide *video, const SpritePart *parts, guint count)
{
  /* The opacity of a single part is applied as it is blended, so a fade makes nothing anew. */
  Sprite sprite = { NULL, get_bounds (video, parts, count), count == 1 ? parts->opacity : 1 };
  gsize key_bytes = sizeof (SpriteKey) + count * sizeof (PartKey);
  g_autofree SpriteKey *settings = g_malloc (key_bytes);
  PartKey *keys = (PartKey *) (settings + 1);
  OclCacheKey key = { .name = "sprite", .settings = settings, .settings_size = key_bytes };
  GstCLSide side = get_side (video, sprite.place);

  *settings = (SpriteKey){ ocl_frame_get_context (ocl_chain_get_frame (chain)),
    video->info.colorimetry, sprite.place.width, sprite.place.height };
  for (guint i = 0; i < count; i++) {
    keys[i] = (PartKey){ parts[i].picture != NULL, parts[i].id, parts[i].place,
      count == 1 ? 1 : parts[i].opacity };
    keys[i].place.x += SPRITE_MARGIN - sprite.place.x;
    keys[i].place.y -= sprite.place.y;
  }
  sprite.frame = ocl_chain_look_up (chain, &key);
  if (!sprite.frame)
    sprite.frame = ocl_chain_store (chain, &key, make_frame (chain, &side, parts, keys, count));
  return sprite;
}
