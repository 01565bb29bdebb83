/* cldeinterlace: a progressive frame for each field, or for each frame. */
#include "elements/elements.h"
#include "fields.h"

#include "gst/window/rate-caps.h"

enum { METHOD_ADAPTIVE, METHOD_MOTION };
enum { FIELDS_ALL, FIELDS_FIRST };
enum { MODE_AUTO, MODE_INTERLACED };

typedef struct {
  int method, fields, mode, field_order;
} Settings;

static const GEnumValue methods[] = {
  { METHOD_ADAPTIVE, "Weave what is still and interpolate what moves", "adaptive" },
  { METHOD_MOTION, "Follow the motion to the fields around, which is sharper and slower",
      "motion" },
  { 0 },
};

static const GEnumValue fields[] = {
  { FIELDS_ALL, "A frame for each field, at twice the rate", "all" },
  { FIELDS_FIRST, "A frame for each frame's first field", "first" },
  { 0 },
};

static const GEnumValue modes[] = {
  { MODE_AUTO, "Those that the caps and the flags call interlaced", "auto" },
  { MODE_INTERLACED, "All, for a stream that is wrongly marked", "interlaced" },
  { 0 },
};

static const GEnumValue field_orders[] = {
  { GST_VIDEO_FIELD_ORDER_UNKNOWN, "As the caps and the flags say", "auto" },
  { GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST, "The top field is the earlier", "top-first" },
  { GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST, "The bottom field is the earlier", "bottom-first" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "method", "How to fill in the missing rows", GST_CL_ENUM (Settings, method, methods) },
  { "fields", "Which fields become frames", GST_CL_ENUM (Settings, fields, fields),
      .renegotiates = TRUE },
  { "mode", "Which frames to deinterlace", GST_CL_ENUM (Settings, mode, modes),
      .renegotiates = TRUE },
  { "field-order", "Which field comes first", GST_CL_ENUM (Settings, field_order, field_orders) },
  { NULL },
};

static GstCaps *
widen (gconstpointer snapshot, GstPadDirection direction, GstCaps *caps)
{
  const Settings *settings = snapshot;

  return gst_cl_caps_widen_by_ratio (
      direction, caps, settings->fields == FIELDS_ALL ? 2 : 1, 1, settings->mode == MODE_AUTO);
}

static GstCaps *
choose (gconstpointer snapshot, GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  const Settings *settings = snapshot;

  return settings->mode == MODE_AUTO
      ? gst_cl_caps_choose_by_interlacing (direction, caps, candidates)
      : gst_caps_fixate (gst_caps_copy (candidates));
}

static GstCLWindowPlan
plan (gconstpointer snapshot, const GstVideoInfo *input, gboolean live)
{
  const Settings *settings = snapshot;

  return (GstCLWindowPlan){
    .behind = 1,
    .ahead = 1,
    .pace = settings->fields == FIELDS_ALL ? GST_CL_PACE_FIELDS : GST_CL_PACE_FRAMES,
    .half_fields = 2,
    .weaves = TRUE,
    .all_interlaced = settings->mode == MODE_INTERLACED,
    .field_order = settings->field_order,
    .passes = settings->mode == MODE_AUTO && !GST_VIDEO_INFO_IS_INTERLACED (input),
  };
}

static void
describe (gconstpointer snapshot, GstCLWindow *window, OclChain *chain)
{
  const Settings *settings = snapshot;
  gint position = (gint) window->field;

  if (gst_cl_window_get (window, 0)->interlaced)
    ocl_chain_set_frame (chain,
        settings->method == METHOD_MOTION ? fields_fill_by_motion (chain, window, position)
                                          : fields_fill_adaptively (chain, window, position, NULL));
}

const GstCLFilterInfo gst_cl_deinterlace = {
  .name = "cldeinterlace",
  .title = "OpenCL deinterlacer",
  .summary = "Makes progressive frames of interlaced ones",
  .klass = "Filter/Effect/Video/Deinterlace",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .converter = &(GstCLConverter){ widen, choose },
  .window = &(GstCLWindowInfo){ plan, .describe = describe },
};
