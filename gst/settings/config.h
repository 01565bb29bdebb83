/* An element's properties, code and caps, and the snapshot of them that each frame gets. */
#pragma once

#include "pending.h"

/* Part of an element. */
typedef struct {
  GstElement *element;
  const GstCLFilterInfo *info;
  gpointer settings;   /* under the object lock */
  gpointer negotiated; /* likewise, while it streams: the settings that the caps are for */
  GstCLLive *live;     /* if it has a language */

  /* For the streaming thread. */
  GstCLSide from, to;
  gboolean has_changed;         /* `negotiated` has, since the last frame */
  GstCLSnapshot *used, *wanted; /* for the last frame; they differ while a build is pending */
  GstCLSnapshot *planned;       /* the last that `replan` was called for */
  GstCLPending *pending;
  const char *warning; /* the last that `review` gave */
} GstCLConfig;

void gst_cl_config_init (GstCLConfig *config, GstElement *element, const GstCLFilterInfo *info);

/* Any thread: return what the other pad could have while the pad of @direction has @caps, in any
 * memory; and the best of such @candidates, which are not empty. */
GstCaps *gst_cl_config_transform_caps (
    GstCLConfig *config, GstPadDirection direction, GstCaps *caps);
GstCaps *gst_cl_config_choose_caps (
    GstCLConfig *config, GstPadDirection direction, GstCaps *caps, GstCaps *candidates);

/* Call before negotiating for the fixed input @caps, which the latest settings then do. Fails if
 * they make no output of it. */
gboolean gst_cl_config_check_input (GstCLConfig *config, GstCaps *caps, GError **error);

/* Call before each frame. Syncs the controllers to @timestamp, and returns whether the caps have to
 * be negotiated again. */
gboolean gst_cl_config_sync (
    GstCLConfig *config, GstClockTime timestamp, const GstSegment *segment);

/* Takes over a downstream @event, and returns the one to send on. */
GstEvent *gst_cl_config_handle_event (GstCLConfig *config, GstEvent *event);

/* Both are fixed and valid. */
void gst_cl_config_set_caps (GstCLConfig *config, GstCaps *from, GstCaps *to);

/* Returns the settings for running @chain on @input, the frame at @timestamp.
 * While the pipeline plays against its clock, values that were set by hand and need new
 * kernels are held back until those are built. */
GstCLSnapshot *gst_cl_config_take_snapshot (GstCLConfig *config, GstClockTime timestamp,
    const GstSegment *segment, const OclChain *chain, const OclChainInput *input, GError **error);

/* Drops all that came from a stream. No frame may be in progress. */
void gst_cl_config_stop (GstCLConfig *config);
