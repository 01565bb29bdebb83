/* A user's code that can be edited while it runs. The first version is compiled as the stream
 * starts. Later ones are compiled and built on a worker thread, and take over between two frames.
 */
#pragma once

#include "parameters.h"
#include "property.h"

#include "opencl/chain/call.h"
#include "opencl/chain/history.h"

#include <gst/video/video.h>

/* The start of the settings struct of an element that runs such code. */
typedef struct {
  char *source, *location, *params;
  gboolean reload;
} GstCLLiveSettings;

/* clang-format off */
#define GST_CL_RELOAD_PROPERTY \
  { "reload", "Whether to follow changes to that file while running", \
    GST_CL_BOOLEAN (GstCLLiveSettings, reload), .initial = TRUE }

#define GST_CL_LIVE_PROPERTIES \
  { "source", "The code itself", GST_CL_STRING (GstCLLiveSettings, source) }, \
  { "location", "A file with the code, which is reloaded when it changes", \
    GST_CL_STRING (GstCLLiveSettings, location), .names_file = TRUE }, \
  GST_CL_RELOAD_PROPERTY, \
  { "params", "Values for the code's parameters: name=value,name=value", \
    GST_CL_STRING (GstCLLiveSettings, params) }
/* clang-format on */

/* What changes from frame to frame. */
typedef struct {
  const double *values; /* of the parameters */
  guint frame;
  gint32 seconds; /* since the first frame, rounded down */
  float time;     /* the same with its fraction, but it wraps, so that it stays fine enough */
  gconstpointer settings; /* the element's; read only their numbers */
} GstCLCodeInputs;

typedef struct {
  const GstCLProperty *properties; /* those that the code is compiled from */
  gsize settings_size;

  /* Runs on any thread, with no device. Adds the code's parameters to @parameters. @origin is the
   * name of @text in errors. The code is counted by g_atomic_rc_box. */
  gpointer (*compile) (const char *origin, const char *text, gconstpointer settings,
      GArray *parameters, GError **error);
  GDestroyNotify clear_code;

  void (*describe) (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain);

  /* Optional: whether a kernel of @code might never end, so that an edit needs a trial. */
  gboolean (*may_hang) (gconstpointer code);

  /* Optional: the text is no code but data, such as a colour table, in a file of up to this size.
   * It has no `source` and no parameters, and is empty while there is no `location`. */
  gsize max_data_bytes;
} GstCLLanguage;

typedef struct _GstCLLive GstCLLive;

/* An @element for code has gst_cl_parameters_init_proxy (). @settings are its own, under its object
 * lock. */
GstCLLive *gst_cl_live_new (GstElement *element, const GstCLLanguage *language, gpointer settings);
void gst_cl_live_free (GstCLLive *live);

/* Call when a property has been set. */
void gst_cl_live_notify (GstCLLive *live, const GParamSpec *spec);

/* Compiles the first version. Without this call, the first snapshot does. */
gboolean gst_cl_live_start (GstCLLive *live, GError **error);

/* Stops the worker, and forgets the stream. No frame may be in progress. */
void gst_cl_live_stop (GstCLLive *live);

/* The code and its values for one frame. It is immutable. */
typedef struct _GstCLCodeSnapshot GstCLCodeSnapshot;

/* For the streaming thread. Fails only if there is no good version yet; a bad edit posts a warning.
 * The frame rate of @video stands in for missing timestamps. */
GstCLCodeSnapshot *gst_cl_live_take_snapshot (GstCLLive *live, GstClockTime timestamp,
    GstClockTime stream_time, const GstVideoInfo *video, GError **error);

/* Returns a copy of @latest in which parameters that are set by hand have their values of @earlier,
 * if that has the same code. Sets *@changed if that changes any. */
GstCLCodeSnapshot *gst_cl_live_hold_back (GstCLLive *live, const GstCLCodeSnapshot *latest,
    const GstCLCodeSnapshot *earlier, gboolean *changed);

void gst_cl_code_snapshot_free (GstCLCodeSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLCodeSnapshot, gst_cl_code_snapshot_free)

void gst_cl_code_snapshot_describe (
    const GstCLCodeSnapshot *snapshot, gconstpointer settings, OclChain *chain);
