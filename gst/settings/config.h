/* An element's properties, code and caps, and the snapshot of them that each frame gets. */
#pragma once

#include "filter-info.h"

/* An element's settings as they were for one frame. Counted and immutable, so any thread may
 * describe it to any chain, at any later time. */
typedef struct {
  const GstCLFilterInfo *info;
  gpointer data;            /* what `describe` gets */
  GDestroyNotify free_data; /* NULL if the data is a settings struct */
  GstCLCodeSnapshot *code;  /* if set, it is described instead */
  const char *owner;        /* the element's name for the profile, or NULL */
} GstCLSnapshot;

GstCLSnapshot *gst_cl_snapshot_ref (GstCLSnapshot *snapshot);
void gst_cl_snapshot_unref (GstCLSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLSnapshot, gst_cl_snapshot_unref)

/* Runs one cycle of @chain. */
gboolean gst_cl_snapshot_describe (const GstCLSnapshot *snapshot, OclChain *chain,
    const OclChainInput *input, OclOutcome *outcome, GError **error);

/* Part of an element. */
typedef struct {
  GstElement *element;
  const GstCLFilterInfo *info;
  gpointer settings; /* under the object lock */
  GstCLLive *live;   /* if it has a language */

  /* For the streaming thread. */
  GstCLSide from, to;
  GstCLSnapshot *plan, *planned_settings; /* of a converter */
  const char *warning;                    /* the last that `review` gave */
} GstCLConfig;

void gst_cl_config_init (GstCLConfig *config, GstElement *element, const GstCLFilterInfo *info);

/* Both are valid video caps. */
void gst_cl_config_set_caps (GstCLConfig *config, GstCaps *from, GstCaps *to);

/* Syncs the controllers to the frame at @timestamp, and returns the settings for it. */
GstCLSnapshot *gst_cl_config_take_snapshot (GstCLConfig *config, GstClockTime timestamp,
    const GstSegment *segment, gboolean interlaced, GError **error);

/* Drops all that came from a stream. No frame may be in progress. */
void gst_cl_config_stop (GstCLConfig *config);
