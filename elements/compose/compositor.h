/* What the parts of clcompositor share. GstVideoAggregator decides when a frame is due and which
 * buffers it shows, so timing and live behaviour are those of compositor. */
#pragma once

#include "compositor-pad.h"

#include "gst/base/element-type.h"

typedef struct {
  GstVideoAggregator parent;
  guint32 seek_seqnum; /* under the object lock */
  gint runs_on;        /* atomic: a seek with no flush has come since the last flush */

  /* For the streaming thread. */
  GstCLRunner runner;
  GArray *layers; /* of the frame that is due, from the lowest to the topmost */
} GstCLCompositorBase;

enum { BACKGROUND_CHECKER, BACKGROUND_BLACK, BACKGROUND_WHITE, BACKGROUND_TRANSPARENT };

typedef struct {
  int background, method;
} CompositorSettings;

/* compositor.c */

/* The base type for gst_cl_compositor. */
GType gst_cl_compositor_base_get_type (void);

/* Returns a Layer for each pad, from the lowest to the topmost. With @with_buffers, which is only
 * for the streaming thread, they have their current buffers. */
GArray *compositor_list_layers (
    GstCLCompositorBase *self, double pixel_aspect, gboolean with_buffers);

CompositorSettings compositor_get_settings (GstCLCompositorBase *self);

/* compositor-caps.c */

/* Takes over what downstream allows, and returns the output's caps. */
GstCaps *compositor_choose_caps (GstCLCompositorBase *self, GstCaps *allowed);

/* Answers a caps query on the input @pad. */
void compositor_answer_caps (GstCLCompositorBase *self, GstPad *pad, GstQuery *query);

/* Fails if @pad cannot have frames of @info beside the other inputs. */
gboolean compositor_check_interlacing (
    GstCLCompositorBase *self, GstPad *pad, const GstVideoInfo *info, GError **error);

/* compositor-frame.c */

/* Returns the picture of `layers`, with the times of @times, which it may change. */
GstBuffer *compositor_make_frame (GstCLCompositorBase *self, GstBuffer *times, GError **error);
