/* cloverlay: blends a picture from a file, and the overlays that upstream attaches. */
#include "elements/elements.h"

#include "sprite.h"

#include "overlay.cl.h"

#include <math.h>

/* Any further pictures share the last sprite, so one program serves any number. */
enum { MAX_SPRITES = 4 };

/* Where they are in the `values` of overlay.cl. */
enum { STRIDES = 0, OPACITIES = MAX_SPRITES, GAIN = 2 * MAX_SPRITES, CHROMA_OFFSET };

typedef struct {
  double alpha;
  char *location;
  int x, y, width, height;
} Settings;

static const GstCLProperty properties[] = {
  { "location", "A PNG or a JPEG file to show", GST_CL_STRING (Settings, location),
      .names_file = TRUE },
  { "x", "The picture's distance from the left edge, or if negative from the right",
      GST_CL_INT (Settings, x), .min = -OCL_MAX_SIDE, .max = OCL_MAX_SIDE },
  { "y", "The picture's distance from the top, or if negative from the bottom",
      GST_CL_INT (Settings, y), .min = -OCL_MAX_SIDE, .max = OCL_MAX_SIDE },
  { "width", "The picture's width, or 0 for its own, or to keep its shape at a given height",
      GST_CL_INT (Settings, width), .max = OCL_MAX_SIDE },
  { "height", "The picture's height, or 0 for its own, or to keep its shape at a given width",
      GST_CL_INT (Settings, height), .max = OCL_MAX_SIDE },
  { "alpha", "The picture's opacity", GST_CL_DOUBLE (Settings, alpha), .max = 1, .initial = 1 },
  { NULL },
};

typedef struct {
  const Settings *settings;
  GstCLSide video; /* without its caps */
  SpritePart logo; /* with no picture if there is no file */
} Plan;

static void
free_plan (gpointer data)
{
  g_clear_pointer (&((Plan *) data)->logo.picture, gst_cl_picture_unref);
  g_free (data);
}

static gint
scale_side (gint side, double own_other, gint other)
{
  return other ? (gint) CLAMP (round ((double) side * other / own_other), 1, PAINT_MAX_PIXELS)
               : side;
}

static OclRectangle
place_logo (const Settings *settings, const OclGeometry *own, const GstVideoInfo *video)
{
  double pixel_aspect = (double) MAX (video->par_n, 1) / MAX (video->par_d, 1);
  gint width = settings->width
      ? settings->width
      : scale_side (own->width, own->height * pixel_aspect, settings->height);
  gint height = settings->height
      ? settings->height
      : scale_side (own->height, own->width / pixel_aspect, settings->width);

  return (OclRectangle){ settings->x + (settings->x < 0 ? video->width - width : 0),
    settings->y + (settings->y < 0 ? video->height - height : 0), width, height };
}

/* Each setting of `location` makes a new string, and so reads the file again. */
static gpointer
make_plan (gconstpointer data, gconstpointer last_plan, const GstCLSide *from, const GstCLSide *to,
    GError **error)
{
  const Settings *settings = data;
  const Plan *last = last_plan;
  Plan plan = { settings, { NULL, from->info, from->geometry },
    { .opacity = (float) settings->alpha } };

  if (last && last->logo.picture && last->settings->location == settings->location) {
    plan.logo.picture = gst_cl_picture_ref (last->logo.picture);
    plan.logo.id = last->logo.id;
  } else if (settings->location && *settings->location) {
    plan.logo.picture = gst_cl_picture_load (settings->location, error);
    plan.logo.id = gst_util_seqnum_next ();
    if (!plan.logo.picture)
      return NULL;
  }
  if (plan.logo.picture)
    plan.logo.place = place_logo (settings, &plan.logo.picture->geometry, &from->info);
  return g_memdup2 (&plan, sizeof plan);
}

static void
add_if_visible (GArray *parts, const SpritePart *part, const GstVideoInfo *video)
{
  if (part->opacity > 0 &&
      paint_intersect (part->place, (OclRectangle){ 0, 0, video->width, video->height }, NULL))
    g_array_append_vals (parts, part, 1);
}

static void
add_rectangles (GArray *parts, GstVideoOverlayComposition *composition, const GstVideoInfo *video)
{
  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (composition); i++) {
    GstVideoOverlayRectangle *rectangle =
        gst_video_overlay_composition_get_rectangle (composition, i);
    guint width, height;
    gint x, y;

    gst_video_overlay_rectangle_get_render_rectangle (rectangle, &x, &y, &width, &height);
    add_if_visible (parts,
        &(SpritePart){ NULL, rectangle, gst_video_overlay_rectangle_get_seqnum (rectangle),
            { CLAMP (x, -PAINT_MAX_PIXELS, PAINT_MAX_PIXELS),
                CLAMP (y, -PAINT_MAX_PIXELS, PAINT_MAX_PIXELS),
                (gint) MIN (width, PAINT_MAX_PIXELS), (gint) MIN (height, PAINT_MAX_PIXELS) },
            gst_video_overlay_rectangle_get_global_alpha (rectangle) },
        video);
  }
}

/* From the lowest to the topmost. Upstream's overlays belong to its picture, so the logo is over
 * them. */
static GArray *
list_parts (const Plan *plan, GstBuffer *input)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (SpritePart));
  gpointer state = NULL;
  GstMeta *meta;

  while (input &&
      (meta = gst_buffer_iterate_meta_filtered (
           input, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)))
    add_rectangles (parts, ((GstVideoOverlayCompositionMeta *) meta)->overlay, &plan->video.info);
  add_if_visible (parts, &plan->logo, &plan->video.info);
  return parts;
}

static void
write_sprite (OclChain *chain, const Sprite *sprite, gsize index, float *places, float *values)
{
  const OclGeometry *geometry = ocl_frame_get_geometry (sprite->frame);
  OclLevels own = ocl_geometry_get_levels (geometry);
  OclLevels video = ocl_geometry_get_levels (ocl_chain_get_geometry (chain));

  places[4 * index] = (float) sprite->place.x;
  places[4 * index + 1] = (float) (sprite->place.y - ocl_chain_get_strip (chain).first_row);
  places[4 * index + 2] = (float) sprite->place.width;
  places[4 * index + 3] = (float) sprite->place.height;
  values[STRIDES + index] = (float) geometry->planes[0].stride_bytes;
  values[OPACITIES + index] = sprite->opacity / G_MAXUINT16;
  values[GAIN] = (float) (video.span / own.span);
  values[CHROMA_OFFSET] = (float) (video.neutral - own.neutral * video.span / own.span);
}

static void
describe (gconstpointer data, OclChain *chain)
{
  enum { ARG_PLACES = 2, ARG_VALUES, ARG_SPRITES };
  const Plan *plan = data;
  g_autoptr (GArray) parts = list_parts (plan, ocl_chain_get_carrier (chain));
  guint count = MIN (parts->len, MAX_SPRITES);
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .source = overlay_cl,
    .function = "overlay",
    .args = { ocl_from (), ocl_int ((gint) count), { OCL_ARG_FLOAT16 }, { OCL_ARG_FLOAT16 } },
    .neutral = count == 0,
  };
  OclBuffer *pixels = count ? NULL : ocl_chain_new_buffer (chain, 1);

  ocl_chain_set_reach (chain, 0);
  for (guint i = 0; i < MAX_SPRITES; i++) {
    if (i < count) {
      Sprite sprite = sprite_get (chain, &plan->video, &g_array_index (parts, SpritePart, i),
          i + 1 < MAX_SPRITES ? 1 : parts->len - i);

      write_sprite (chain, &sprite, i, stage.args[ARG_PLACES].reals, stage.args[ARG_VALUES].reals);
      pixels = ocl_chain_realize (chain, sprite.frame);
    }
    stage.args[ARG_SPRITES + i] = ocl_buffer (pixels);
  }
  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_overlay = {
  .name = "cloverlay",
  .title = "OpenCL overlay",
  .summary = "Blends a picture from a file, and the text and subtitles that upstream attaches",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .replan = make_plan,
  .free_plan = free_plan,
  .takes_overlays = TRUE,
};
