/* clscenecut: posts a message at the first frame of each shot. The picture passes. */
#include "elements/elements.h"

#include "gst/window/window.h"

#include "opencl/ops/flow/flow.h"

/* A shot that goes on within this time was only interrupted, as by a flash that leaves no detail.
 */
#define FLASH_SECONDS 0.12

enum { SLOT_SCORE, SLOT_IN_FLASH };

typedef struct {
  double threshold, lookahead;
  gboolean force_key_unit;
} Settings;

static const GstCLProperty properties[] = {
  { "threshold", "Frames that are more unlike than this, from 0 to 1, are of different shots",
      GST_CL_DOUBLE (Settings, threshold), .max = 1, .initial = OCL_FLOW_CUT_SCORE },
  { "force-key-unit", "Ask an encoder downstream for a key frame at each cut",
      GST_CL_BOOLEAN (Settings, force_key_unit) },
  { "lookahead",
      "Seconds to wait for a shot to go on after a flash (-1 = 0.12, or 0 from a live source)",
      GST_CL_DOUBLE (Settings, lookahead), .min = -1, .max = 1, .initial = -1 },
  { NULL },
};

static GstCLWindowPlan
plan (gconstpointer snapshot, const GstVideoInfo *input, gboolean live)
{
  const Settings *settings = snapshot;
  double seconds = settings->lookahead >= 0 ? settings->lookahead : live ? 0 : FLASH_SECONDS;

  return (GstCLWindowPlan){
    .behind = 1 + gst_cl_count_frames (input, MAX (seconds, FLASH_SECONDS)),
    .ahead = gst_cl_count_frames (input, seconds),
  };
}

static OclBuffer *
get_score (OclChain *chain, const GstCLWindow *window, gint later, gint earlier)
{
  return ocl_chain_realize (chain,
      ocl_flow_get_cut_score (chain, gst_cl_window_get (window, later)->frame,
          gst_cl_window_get (window, earlier)->frame));
}

/* By the time that the frame leaves, its score is on the host. */
static void
analyse (gconstpointer snapshot, GstCLWindow *window, OclChain *chain)
{
  if (window->first < 0) {
    OclBuffer *score = get_score (chain, window, 0, -1);

    ocl_chain_start_download (chain, score);
    gst_cl_window_keep_buffer (window, 0, SLOT_SCORE, score);
  }
}

/* The first field decides, so that a cut between two fields counts once. */
static gboolean
is_unlike (OclChain *chain, const Settings *settings, OclBuffer *score)
{
  const float *scores = ocl_chain_read (chain, score);

  return scores && scores[0] > settings->threshold;
}

/* Whether a frame from before the current one comes back. That is asked only at what looks like a
 * cut, so it may wait for the device. */
static gboolean
is_flash (OclChain *chain, const Settings *settings, GstCLWindow *window)
{
  for (gint later = 1; later <= window->last; later++) {
    if (is_unlike (chain, settings, get_score (chain, window, later, -1)))
      continue;
    for (gint offset = 1; offset <= later; offset++)
      gst_cl_window_keep_data (window, offset, SLOT_IN_FLASH, GINT_TO_POINTER (TRUE), NULL);
    return TRUE;
  }
  /* With too little look-ahead, at least its end is no cut. */
  for (gint earlier = -2 - (gint) window->plan.ahead; earlier >= window->first; earlier--) {
    if (!is_unlike (chain, settings, get_score (chain, window, 0, earlier)))
      return TRUE;
  }
  return FALSE;
}

static void
describe (gconstpointer snapshot, GstCLWindow *window, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclBuffer *score = gst_cl_window_recall (window, 0, SLOT_SCORE);

  if (!score || gst_cl_window_recall (window, 0, SLOT_IN_FLASH) ||
      !is_unlike (chain, settings, score) || is_flash (chain, settings, window))
    return;
  ocl_chain_publish (chain, score, NULL);
  window->forces_key_unit = settings->force_key_unit;
}

static GstStructure *
report (const OclProduct *product, gconstpointer data, GError **error)
{
  return gst_structure_new ("clscenecut", "score", G_TYPE_DOUBLE, *(const float *) data, NULL);
}

const GstCLFilterInfo gst_cl_scenecut = {
  .name = "clscenecut",
  .title = "OpenCL scene cut detector",
  .summary = "Posts a message at the first frame of each shot",
  .klass = "Filter/Analyzer/Video",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .report = report,
  .window = &(GstCLWindowInfo){ plan, analyse, describe },
};
