/* The inside of a filter: for this folder, for filters that subclass it to hold more than a table
 * of properties, and for elements that run unlinked filters themselves. */
#pragma once

#include "gst/settings/filter-info.h"
#include "runner.h"

/* A filter's settings as they were for one frame. Counted and immutable, so any thread may describe
 * it to any chain, at any later time. */
typedef struct {
  const GstCLFilterInfo *info;
  gpointer data;            /* what the filter's `describe` gets */
  GDestroyNotify free_data; /* NULL if the data is a settings struct */
  const char *owner;        /* the filter's name for the profile, or NULL */
} GstCLSnapshot;

/* Takes over @data. */
GstCLSnapshot *gst_cl_snapshot_new (
    const GstCLFilterInfo *info, gpointer data, GDestroyNotify free_data);
GstCLSnapshot *gst_cl_snapshot_ref (GstCLSnapshot *snapshot);
void gst_cl_snapshot_unref (GstCLSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLSnapshot, gst_cl_snapshot_unref)

/* Runs one cycle of @chain. */
gboolean gst_cl_snapshot_describe (const GstCLSnapshot *snapshot, OclChain *chain,
    const OclChainInput *input, OclOutcome *outcome, GError **error);

typedef struct {
  GstBaseTransform parent;

  gpointer settings; /* under the object lock */

  /* For the streaming thread. An unlinked filter has sides, but is never started. */
  GstCLRunner runner;
  OclChain *chain;
  GstCLSide from, to;
  GstCLSnapshot *plan, *planned_settings; /* of a converter */
  const char *warning;                    /* the last that `review` gave */
  GstClockTime stream_time;               /* of the frame whose snapshot is being taken */
  gboolean peer_reads_video_meta;
  gboolean promises_cl_memory; /* by the feature in its output caps */
} GstCLFilter;

typedef struct {
  GstBaseTransformClass parent;
  const GstCLFilterInfo *info;

  /* For the frame in @buffer, after controllers have been synced and the sides' geometries set. */
  GstCLSnapshot *(*take_snapshot) (GstCLFilter *self, GstBuffer *buffer, GError **error);
} GstCLFilterClass;

GType gst_cl_filter_get_type (void);

#define GST_CL_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, gst_cl_filter_get_type (), GstCLFilter)
#define GST_CL_IS_FILTER(object) G_TYPE_CHECK_INSTANCE_TYPE (object, gst_cl_filter_get_type ())
#define GST_CL_FILTER_GET_CLASS(object) ((GstCLFilterClass *) G_OBJECT_GET_CLASS (object))
#define GST_CL_FILTER_GET_INFO(object) (GST_CL_FILTER_GET_CLASS (object)->info)

/* For a subclass's class_init. */
void gst_cl_filter_class_set_info (gpointer klass, const GstCLFilterInfo *info);

/* Both are valid video caps, or both NULL, which releases them. */
void gst_cl_filter_set_sides (GstCLFilter *self, GstCaps *from, GstCaps *to);

/* Syncs the controllers to @buffer, and returns the settings for it. */
GstCLSnapshot *gst_cl_filter_take_snapshot (GstCLFilter *self, GstBuffer *buffer,
    const GstSegment *segment, gboolean interlaced, GError **error);

/* The default take_snapshot: the settings struct, or a converter's plan. */
GstCLSnapshot *gst_cl_filter_snapshot_settings (
    GstCLFilter *self, GstBuffer *buffer, GError **error);

/* Returns the buffer to push for @input, which may be a new reference to @input. */
GstBuffer *gst_cl_filter_process (GstCLFilter *self, GstBuffer *input, GError **error);
