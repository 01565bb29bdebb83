/* A filter's settings as they were for one frame. */
#include "gst/base/filter.h"

#include <string.h>

#define GST_CAT_DEFAULT gst_cl_debug

GstCLSnapshot *
gst_cl_snapshot_new (const GstCLFilterInfo *info, gpointer data, GDestroyNotify free_data)
{
  GstCLSnapshot snapshot = { info, data, free_data };

  return g_atomic_rc_box_dup (sizeof snapshot, &snapshot);
}

GstCLSnapshot *
gst_cl_snapshot_ref (GstCLSnapshot *snapshot)
{
  return g_atomic_rc_box_acquire (snapshot);
}

static void
snapshot_clear (gpointer data)
{
  GstCLSnapshot *snapshot = data;

  if (snapshot->free_data)
    snapshot->free_data (snapshot->data);
  else
    gst_cl_settings_free (snapshot->info->properties, snapshot->data);
}

void
gst_cl_snapshot_unref (GstCLSnapshot *snapshot)
{
  g_atomic_rc_box_release_full (snapshot, snapshot_clear);
}

gboolean
gst_cl_snapshot_describe (const GstCLSnapshot *snapshot, OclChain *chain,
    const OclChainInput *input, OclOutcome *outcome, GError **error)
{
  OclChainInput owned = *input;

  owned.owner = snapshot->owner;
  ocl_chain_begin (chain, &owned);
  if (snapshot->info->describe)
    snapshot->info->describe (snapshot->data, chain);
  return ocl_chain_end (chain, outcome, error);
}

static void
drop_plan (GstCLFilter *self)
{
  g_clear_pointer (&self->plan, gst_cl_snapshot_unref);
  g_clear_pointer (&self->planned_settings, gst_cl_snapshot_unref);
}

void
gst_cl_filter_set_sides (GstCLFilter *self, GstCaps *from, GstCaps *to)
{
  drop_plan (self);
  if (!from)
    self->warning = NULL;
  gst_caps_replace (&self->from.caps, from);
  gst_caps_replace (&self->to.caps, to);
  if (from) {
    gst_video_info_from_caps (&self->from.info, from);
    gst_video_info_from_caps (&self->to.info, to);
  }
}

static void
review (GstCLFilter *self, const GstCLSnapshot *settings)
{
  const char *warning = settings->info->review ? settings->info->review (settings->data) : NULL;

  if (!warning || warning == self->warning)
    return;
  self->warning = warning;
  GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS, ("%s", warning), (NULL));
}

GstCLSnapshot *
gst_cl_filter_snapshot_settings (GstCLFilter *self, GstBuffer *buffer, GError **error)
{
  const GstCLFilterInfo *info = GST_CL_FILTER_GET_INFO (self);
  g_autoptr (GstCLSnapshot) settings = NULL;
  gpointer plan;

  GST_OBJECT_LOCK (self);
  settings = gst_cl_snapshot_new (
      info, gst_cl_settings_copy (info->properties, self->settings, info->settings_size), NULL);
  GST_OBJECT_UNLOCK (self);
  review (self, settings);
  if (!info->converter)
    return g_steal_pointer (&settings);

  if (!self->plan ||
      memcmp (settings->data, self->planned_settings->data, info->settings_size) != 0) {
    drop_plan (self);
    plan = info->converter->plan (settings->data, &self->from, &self->to, error);
    if (!plan)
      return NULL;
    self->plan = gst_cl_snapshot_new (info, plan, info->converter->free_plan);
    self->planned_settings = g_steal_pointer (&settings);
  }
  return gst_cl_snapshot_ref (self->plan);
}

GstCLSnapshot *
gst_cl_filter_take_snapshot (GstCLFilter *self, GstBuffer *buffer, const GstSegment *segment,
    gboolean interlaced, GError **error)
{
  GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  const char *owner = gst_cl_get_profile_name (GST_ELEMENT (self));
  GstCLSnapshot *snapshot;

  self->stream_time = time;
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (self), time);
  if (self->from.geometry.fields != (interlaced ? 2 : 1))
    drop_plan (self);
  self->from.geometry = gst_cl_format_get_geometry (&self->from.info, interlaced);
  self->to.geometry = gst_cl_format_get_geometry (&self->to.info, interlaced);
  snapshot = GST_CL_FILTER_GET_CLASS (self)->take_snapshot (self, buffer, error);
  /* A converter's plan has its owner already, and other threads may be reading it. */
  if (snapshot && owner && !snapshot->owner)
    snapshot->owner = owner;
  return snapshot;
}
