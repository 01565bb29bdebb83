/* What an element's author writes: a table of properties, and functions that describe its work. The
 * base classes see to caps, the device, pools and errors. */
#pragma once

#include "live-code.h"

#include "opencl/chain/cycle.h"

typedef enum {
  GST_CL_TRANSFER_ON_DEMAND,
  GST_CL_TRANSFER_UPLOAD,   /* each frame's upload starts here */
  GST_CL_TRANSFER_DOWNLOAD, /* each frame's download starts here */
} GstCLTransfer;

/* The frames on one pad. */
typedef struct {
  GstCaps *caps;
  GstVideoInfo info; /* of an output that is no video, only the width, height and size */
  OclGeometry geometry;
} GstCLSide;

/* For a filter whose output has other caps than its input. The base class sees to caps features.
 * Of the settings, these may read only the properties that are marked `renegotiates`. */
typedef struct {
  /* Returns all that the other pad could have while the pad of @direction has @caps. */
  GstCaps *(*widen) (gconstpointer settings, GstPadDirection direction, GstCaps *caps);

  /* Optional: returns the best fixed caps among @candidates for the other pad. */
  GstCaps *(*choose) (
      gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates);

  /* Optional: fails, with the reason, if @settings make no output of such @input. */
  gboolean (*check) (gconstpointer settings, const GstVideoInfo *input, GError **error);

  /* Both or neither, for an output that is no video: the caps of the source pad's template, and how
   * the bytes of a buffer with such fixed caps look to a stage. The base class sets `fields`. */
  const char *data_caps;
  OclGeometry (*get_data_geometry) (gconstpointer settings, const GstCaps *caps);
} GstCLConverter;

/* Makes an element message of a product, on a thread of its own, once its bytes are at @data. May
 * return NULL. */
typedef GstStructure *(*GstCLReportFunc) (
    const OclProduct *product, gconstpointer data, GError **error);

typedef struct GstCLWindowInfo GstCLWindowInfo;

typedef struct {
  const char *name;    /* "clgamma" */
  const char *title;   /* "OpenCL gamma" */
  const char *summary; /* for gst-inspect-1.0 */
  const char *klass;   /* NULL for an effect */
  const GstCLProperty *properties;
  gsize settings_size;
  GType (*get_interface) (void); /* optional: an interface that asks only for such properties */

  /* Adds the stages for one frame. It runs on a snapshot of the settings, so it needs no lock. */
  void (*describe) (gconstpointer snapshot, OclChain *chain);

  /* Optional: returns what `describe` gets in place of the settings, such as tables made from them.
   * It is kept until the caps, the number of fields or the settings change, and must not change. */
  gpointer (*plan) (
      gconstpointer snapshot, const GstCLSide *from, const GstCLSide *to, GError **error);
  GDestroyNotify free_plan;

  /* In place of `plan`, for plans that share what is costly to make, such as a file's contents. It
   * also gets the stream's last plan, or NULL. */
  gpointer (*replan) (gconstpointer snapshot, gconstpointer last, const GstCLSide *from,
      const GstCLSide *to, GError **error);

  /* Optional: the element runs a user's code or data, and has the properties of live-code.h. If
   * it has a `describe` too, that serves while no code is set. */
  const GstCLLanguage *language;

  /* Optional: returns a static warning about settings that `describe` has to bend, or NULL. Each is
   * posted once. */
  const char *(*review) (gconstpointer snapshot);

  /* Optional: adds metas to the buffer that holds the outcome's frame. */
  void (*attach) (GstBuffer *output, const OclOutcome *outcome);

  /* Optional: makes an element message of each of the outcome's products. */
  GstCLReportFunc report;

  /* Optional: may change the settings, under the object lock, for an @event on its way downstream.
   * Takes over the event, and returns the one to send on. */
  GstEvent *(*handle_event) (gpointer settings, GstEvent *event);

  /* It may run on a smaller picture than its caps say, in cladapt. Then its lengths need a `unit`,
   * and a filter that has those may have no `plan` or `language`. Its converter may change the
   * format, but not the size. */
  gboolean scales;

  gboolean keeps_late_frames; /* its `qos` property starts as false */

  /* It asks upstream for GstVideoOverlayCompositionMetas, and its output has none. The chain's
   * carrier is the GstBuffer with them, or NULL where they are to be left alone. */
  gboolean takes_overlays;

  GstCLTransfer transfer;
  const GstCLConverter *converter; /* NULL if the caps are kept */

  /* In place of `describe`, for a filter that is not one in, one out: see gst/window/window.h. */
  const GstCLWindowInfo *window;
} GstCLFilterInfo;

static inline gboolean
gst_cl_filter_info_gives_data (const GstCLFilterInfo *info)
{
  return info && info->converter && info->converter->data_caps;
}
