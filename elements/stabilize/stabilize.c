/* clstabilize: finds the camera's motion, smooths its path, and warps each frame onto that path.
 * The path and the warp's matrix stay on the device. */
#include "elements/elements.h"

#include "gst/window/window.h"

#include "opencl/ops/flow/flow.h"
#include "opencl/ops/plane.h"
#include "opencl/ops/warp/warp.h"

#include "path.cl.h"
#include "pose.cl.h"
#include "track.cl.h"

enum { MODE_SMOOTH, MODE_TRIPOD };
enum { SLOT_TRACK };

enum {
  GROUP_ITEMS = 256,
  /* A camera's motion shows well enough in this many pixels, so finer levels are not solved. */
  MOST_FLOW_PIXELS = 640 * 480,
  STEP_BYTES = 12 * sizeof (float), /* of a Step in pose.cl */
  SAMPLES = 64 * 48,                /* as in track.cl */
};

typedef struct {
  double smoothing, zoom, max_zoom, lookahead;
  int mode;
} Settings;

static const GEnumValue modes[] = {
  { MODE_SMOOTH, "Follow the camera's path without its shake", "smooth" },
  { MODE_TRIPOD, "Hold the view of each shot's first frame", "tripod" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "smoothing", "The path is smoothed over this many seconds on each side (0 = pass the video)",
      GST_CL_DOUBLE (Settings, smoothing), .max = 5, .initial = 0.6 },
  { "mode", "What the steady camera does", GST_CL_ENUM (Settings, mode, modes) },
  { "zoom", "A fixed zoom from 1 up, with mirrored edges where it is too little (0 = automatic)",
      GST_CL_DOUBLE (Settings, zoom), .max = 4 },
  { "max-zoom", "The most that the automatic zoom may be; shake that needs more stays in",
      GST_CL_DOUBLE (Settings, max_zoom), .min = 1, .max = 4, .initial = 1.2 },
  { "lookahead",
      "Seconds of video to hold back (-1 = twice the smoothing, or 0 from a live source)",
      GST_CL_DOUBLE (Settings, lookahead), .min = -1, .max = 10, .initial = -1 },
  { NULL },
};

/* The same as Camera in pose.cl. */
typedef struct {
  float half_width, half_height; /* to the outer pixels' centres, in the height of a pixel */
  float pixel_aspect;
  float zoom, max_zoom;
  float seconds; /* of a frame */
  gint32 is_tripod;
  gint32 radius, ahead; /* frames of smoothing, and of look-ahead */
  gint32 n_steps;       /* in the track */
} Camera;

typedef struct {
  Camera camera;
  OclWarp warp;
} Plan;

static guint
get_radius (const Settings *settings, const GstVideoInfo *input)
{
  return MAX (gst_cl_count_frames (input, settings->smoothing), 1);
}

static GstCLWindowPlan
plan_window (gconstpointer snapshot, const GstVideoInfo *input, gboolean live)
{
  const Settings *settings = snapshot;
  guint radius = get_radius (settings, input);
  guint useful = settings->mode == MODE_TRIPOD ? radius : 2 * radius;
  guint ahead = settings->lookahead >= 0 ? gst_cl_count_frames (input, settings->lookahead)
      : live                             ? 0
                                         : useful;

  return (GstCLWindowPlan){
    .behind = 1,
    .ahead = MIN (ahead, useful),
    .variant = 2 * radius + settings->mode,
    .passes = settings->smoothing == 0 && settings->mode == MODE_SMOOTH,
  };
}

static gpointer
make_plan (gconstpointer snapshot, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  const Settings *settings = snapshot;
  const GstVideoInfo *info = &from->info;
  Plan *plan = g_new (Plan, 1);
  double aspect = info->par_n > 0 ? (double) info->par_n / info->par_d : 1;
  double zoom = settings->zoom > 0 ? MAX (settings->zoom, 1) : 0;

  plan->warp =
      (OclWarp){ OCL_TRANSFORM_IDENTITY, .pixel_aspect = aspect, .border = OCL_BORDER_MIRROR,
        .cosited = { (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
            (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0 } };
  plan->camera = (Camera){
    .half_width = (float) (aspect * MAX (info->width - 1, 1) / 2),
    .half_height = (float) MAX (info->height - 1, 1) / 2,
    .pixel_aspect = (float) aspect,
    .zoom = (float) zoom,
    .max_zoom = (float) MAX (settings->max_zoom, zoom),
    .seconds = 10.0f / (float) MAX (gst_cl_count_frames (info, 10), 1),
    .is_tripod = settings->mode == MODE_TRIPOD,
    .radius = (gint32) MIN (get_radius (settings, info), GST_CL_WINDOW_MAX_REACH),
  };
  return plan;
}

static Camera
get_camera (const Plan *plan, const GstCLWindow *window)
{
  Camera camera = plan->camera;

  camera.ahead = (gint32) MIN (window->plan.ahead, GST_CL_WINDOW_MAX_REACH);
  camera.n_steps = 3 * camera.radius + camera.ahead + 2;
  return camera;
}

static gint32
get_index (const Camera *camera, const GstCLWindow *window)
{
  return (gint32) (gst_cl_window_get (window, 0)->number % camera->n_steps);
}

static OclCall
describe_call (const OclChain *chain, const char *kernel, guint sample_bytes)
{
  OclCall call = ocl_plane_describe_call (chain, ocl_join_sources (pose_cl, track_cl, path_cl),
      kernel, &(OclPlane){ .sample_bytes = sample_bytes }, 1, GROUP_ITEMS);

  call.constants[3] = OCL_FLOW_CUT_CONSTANT;
  return call;
}

static gint
choose_level (const OclPlaneExtent *luma)
{
  gint level = 0;

  while ((gint64) (luma->width >> level) * (luma->height >> level) > MOST_FLOW_PIXELS)
    level++;
  return level;
}

/* Adds the newest frame's step to the track, which all frames of a run share. */
static void
analyse (gconstpointer plan, GstCLWindow *window, OclChain *chain)
{
  Camera camera = get_camera (plan, window);
  OclBuffer *track = window->first < 0
      ? gst_cl_window_recall (window, -1, SLOT_TRACK)
      : ocl_chain_new_buffer (chain, (gsize) (camera.n_steps + 1) * STEP_BYTES);
  OclFrame *frame = ocl_chain_get_frame (chain), *before = gst_cl_window_get_nearest (window, -1);
  OclPlanes planes = ocl_planes_of_luma (chain);
  OclPlane luma = ocl_planes_get (&planes, 0);
  OclCall call = describe_call (chain, "stabilize_fit", luma.sample_bytes);
  OclFlowParams params = ocl_flow_get_preset (OCL_FLOW_ROBUST, OCL_FLOW_FAST);
  OclFrame *flow;

  params.last_level = choose_level (&luma.extent);
  flow = ocl_flow_get_with (chain, frame, before, &params);
  ocl_plane_call (chain, &call, 1, 1, { .value = &camera, .size = sizeof camera },
      ocl_reads_plane (&luma), ocl_value (gint32, planes.geometry.format.depth),
      ocl_value (gint32, params.last_level), ocl_reads (ocl_chain_realize (chain, flow)),
      ocl_value (gint32, planes.geometry.fields),
      ocl_reads (ocl_chain_realize (chain, ocl_flow_get_cut_score (chain, frame, before))),
      ocl_value (gint32, window->first == 0), ocl_value (gint32, get_index (&camera, window)),
      ocl_writes (ocl_chain_new_buffer (chain, SAMPLES * sizeof (cl_float8))), ocl_writes (track));
  gst_cl_window_keep_buffer (window, 0, SLOT_TRACK, track);
}

static void
describe (gconstpointer data, GstCLWindow *window, OclChain *chain)
{
  const Plan *plan = data;
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;
  Camera camera = get_camera (plan, window);
  /* The program that has the fit. */
  OclCall call = describe_call (
      chain, "stabilize_steer", format->is_rgb ? sizeof (float) : format->sample_bytes);
  OclWarp warp = plan->warp;

  warp.device_matrix = ocl_chain_new_buffer (chain, 9 * sizeof (float));
  ocl_plane_call (chain, &call, 1, 1, { .value = &camera, .size = sizeof camera },
      ocl_writes (gst_cl_window_recall (window, 0, SLOT_TRACK)),
      ocl_value (gint32, get_index (&camera, window)), ocl_value (gint32, window->last),
      ocl_writes (
          ocl_chain_new_buffer (chain, (gsize) 2 * (2 * camera.radius + 1) * sizeof (cl_float4))),
      ocl_writes (warp.device_matrix));
  ocl_warp_add (chain, &warp);
}

const GstCLFilterInfo gst_cl_stabilize = {
  .name = "clstabilize",
  .title = "OpenCL stabilizer",
  .summary = "Takes shake and roll out of a video, and keeps its pans",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .plan = make_plan,
  .free_plan = g_free,
  .window = &(GstCLWindowInfo){ plan_window, analyse, describe },
};
