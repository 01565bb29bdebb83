/* An element's properties, code and caps, and the snapshot of them that each frame gets. */
#pragma once

#include "pending.h"

/* Part of an element. */
typedef struct {
  GstElement *element;
  const GstCLFilterInfo *info;
  gpointer settings; /* under the object lock */
  GstCLLive *live;   /* if it has a language */

  /* For the streaming thread. */
  GstCLSide from, to;
  GstCLSnapshot *used, *wanted; /* for the last frame; they differ while a build is pending */
  GstCLPending *pending;
  const char *warning; /* the last that `review` gave */
} GstCLConfig;

void gst_cl_config_init (GstCLConfig *config, GstElement *element, const GstCLFilterInfo *info);

/* Both are valid video caps. */
void gst_cl_config_set_caps (GstCLConfig *config, GstCaps *from, GstCaps *to);

/* Syncs the controllers to the frame at @timestamp, and returns the settings for running @chain on
 * @input. While the pipeline plays against its clock, values that were set by hand and need new
 * kernels are held back until those are built. */
GstCLSnapshot *gst_cl_config_take_snapshot (GstCLConfig *config, GstClockTime timestamp,
    const GstSegment *segment, const OclChain *chain, const OclChainInput *input, GError **error);

/* Drops all that came from a stream. No frame may be in progress. */
void gst_cl_config_stop (GstCLConfig *config);
