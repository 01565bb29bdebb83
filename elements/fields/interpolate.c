/* clinterpolate: another frame rate or slow motion, with new frames that follow the motion. */
#include "between.h"
#include "elements/elements.h"
#include "fields.h"

#include "gst/window/rate-caps.h"

/* For input that gives no rate, if downstream asks for none. */
enum { USUAL_OUTPUT_RATE = 60 };

typedef struct {
  int quality;
  double rate;
} Settings;

static const GEnumValue qualities[] = {
  { OCL_FLOW_FAST, "The least time", "fast" },
  { OCL_FLOW_BALANCED, "Between the two", "balanced" },
  { OCL_FLOW_BEST, "The least error", "best" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "quality", "How much work goes into the motion", GST_CL_ENUM (Settings, quality, qualities),
      .initial = OCL_FLOW_BALANCED },
  { "rate", "The speed of the picture: 0.25 is slow motion, and 2 twice as fast",
      GST_CL_DOUBLE (Settings, rate), .min = 0.001, .max = 1000, .initial = 1 },
  { NULL },
};

static GstCaps *
widen (gconstpointer snapshot, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_caps_widen_to_any_rate (direction, caps);
}

static GstCaps *
choose (gconstpointer snapshot, GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  const GstStructure *input = gst_caps_get_structure (caps, 0);
  GstCaps *chosen = gst_caps_copy_nth (candidates, 0);
  gint n = 0, d = 1;

  if (!gst_structure_get_fraction (input, "framerate", &n, &d) || n == 0)
    gst_structure_get_fraction (input, "max-framerate", &n, &d);
  if (n == 0 || !gst_util_fraction_multiply (n, d, 2, 1, &n, &d)) {
    n = USUAL_OUTPUT_RATE;
    d = 1;
  }
  gst_structure_fixate_field_nearest_fraction (
      gst_caps_get_structure (chosen, 0), "framerate", n, d);
  return gst_caps_fixate (chosen);
}

/* To deinterlace the next frame's first field takes the frame after that. */
static GstCLWindowPlan
plan (gconstpointer snapshot, const GstVideoInfo *input, gboolean live)
{
  gboolean interlaced = GST_VIDEO_INFO_IS_INTERLACED (input);

  return (GstCLWindowPlan){ .behind = interlaced,
    .ahead = interlaced && !live ? 2 : 1,
    .pace = GST_CL_PACE_CLOCK,
    .weaves = TRUE };
}

/* Returns the picture of the field at @position, or NULL. Outputs share it, and so its flows. */
static OclFrame *
get_picture (OclChain *chain, GstCLWindow *window, gint position)
{
  Field field = fields_get (window, position);
  OclFrame *picture;

  if (!field.frame || !gst_cl_window_get (window, field.offset)->interlaced)
    return field.frame;
  picture = gst_cl_window_recall (window, field.offset, field.index);
  if (!picture) {
    picture = fields_fill_adaptively (chain, window, position, NULL);
    gst_cl_window_keep_frame (window, field.offset, field.index, picture);
  }
  return picture;
}

static void
describe (gconstpointer snapshot, GstCLWindow *window, OclChain *chain)
{
  const Settings *settings = snapshot;
  const GstCLWindowFrame *input = gst_cl_window_get (window, 0);
  OclFrame *first = get_picture (chain, window, (gint) window->field);
  OclFrame *second = window->phase > 0
      ? get_picture (
            chain, window, (gint) (input->interlaced ? window->field + 1 : input->n_fields))
      : NULL;

  ocl_chain_set_frame (chain,
      second ? between_frames (chain, first, second, window->phase, settings->quality) : first);
}

static double
get_speed (gconstpointer snapshot)
{
  return ((const Settings *) snapshot)->rate;
}

const GstCLFilterInfo gst_cl_interpolate = {
  .name = "clinterpolate",
  .title = "OpenCL frame interpolation",
  .summary = "Changes the frame rate or the speed, with new frames that follow the motion",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .converter = &(GstCLConverter){ widen, choose },
  .window = &(GstCLWindowInfo){ plan, .describe = describe, .get_speed = get_speed },
};
