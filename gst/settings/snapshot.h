/* An element's settings as they were for one frame. Counted, and immutable once it has been handed
 * out, so any thread may describe it to any chain, at any later time. */
#pragma once

#include "filter-info.h"
#include "prebuild.h"

typedef struct _GstCLSnapshot GstCLSnapshot;

struct _GstCLSnapshot {
  const GstCLFilterInfo *info;
  gpointer settings;
  gpointer plan;           /* if set, `describe` gets this */
  GstCLSnapshot *planner;  /* if set, the plan is this one's */
  GstCLCodeSnapshot *code; /* if set, it is described instead */
  GstCLPrebuild
      *observer;     /* if set, later settings are waiting to see what this frame fuses with */
  const char *owner; /* the element's name for the profile, or NULL */
};

/* Takes over @settings. */
GstCLSnapshot *gst_cl_snapshot_new (
    GstElement *element, const GstCLFilterInfo *info, gpointer settings);
GstCLSnapshot *gst_cl_snapshot_ref (GstCLSnapshot *snapshot);
void gst_cl_snapshot_unref (GstCLSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLSnapshot, gst_cl_snapshot_unref)

/* Adds its work to a cycle that has begun. A GstCLDescribeFunc. */
void gst_cl_snapshot_add (gconstpointer snapshot, OclChain *chain);

/* Runs one cycle of @chain. */
gboolean gst_cl_snapshot_describe (const GstCLSnapshot *snapshot, OclChain *chain,
    const OclChainInput *input, OclOutcome *outcome, GError **error);
