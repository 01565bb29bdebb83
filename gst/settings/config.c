/* An element's properties, code and caps, and the snapshot of them that each frame gets. */
#include "config.h"

#include "gst/memory/debug.h"
#include "gst/memory/format.h"

#include <string.h>

/* Takes over @data. */
static GstCLSnapshot *
snapshot_new (const GstCLConfig *config, gpointer data, GDestroyNotify free_data)
{
  g_autofree char *name =
      ocl_profile_has_listener () ? gst_element_get_name (config->element) : NULL;
  GstCLSnapshot snapshot = { config->info, data, free_data, .owner = g_intern_string (name) };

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

  g_clear_pointer (&snapshot->code, gst_cl_code_snapshot_free);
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
  if (snapshot->code)
    gst_cl_code_snapshot_describe (snapshot->code, chain);
  else if (snapshot->info->describe)
    snapshot->info->describe (snapshot->data, chain);
  return ocl_chain_end (chain, outcome, error);
}

void
gst_cl_config_init (GstCLConfig *config, GstElement *element, const GstCLFilterInfo *info)
{
  *config =
      (GstCLConfig){ element, info, gst_cl_settings_new (info->properties, info->settings_size) };
  if (info->language)
    config->live = gst_cl_live_new (element, info->language, config->settings);
}

static void
drop_plan (GstCLConfig *config)
{
  g_clear_pointer (&config->plan, gst_cl_snapshot_unref);
  g_clear_pointer (&config->planned_settings, gst_cl_snapshot_unref);
}

void
gst_cl_config_set_caps (GstCLConfig *config, GstCaps *from, GstCaps *to)
{
  drop_plan (config);
  gst_caps_replace (&config->from.caps, from);
  gst_caps_replace (&config->to.caps, to);
  gst_video_info_from_caps (&config->from.info, from);
  gst_video_info_from_caps (&config->to.info, to);
}

void
gst_cl_config_stop (GstCLConfig *config)
{
  drop_plan (config);
  config->warning = NULL;
  gst_clear_caps (&config->from.caps);
  gst_clear_caps (&config->to.caps);
  if (config->live)
    gst_cl_live_stop (config->live);
}

static void
review (GstCLConfig *config, gconstpointer settings)
{
  const char *warning = config->info->review ? config->info->review (settings) : NULL;

  if (!warning || warning == config->warning)
    return;
  config->warning = warning;
  GST_ELEMENT_WARNING (config->element, LIBRARY, SETTINGS, ("%s", warning), (NULL));
}

/* Returns the converter's plan for @settings, which is made anew only when they change. */
static GstCLSnapshot *
get_plan (GstCLConfig *config, GstCLSnapshot *settings, GError **error)
{
  const GstCLConverter *converter = config->info->converter;

  if (!config->plan ||
      memcmp (settings->data, config->planned_settings->data, config->info->settings_size) != 0) {
    gpointer plan = converter->plan (settings->data, &config->from, &config->to, error);

    drop_plan (config);
    if (!plan)
      return NULL;
    config->plan = snapshot_new (config, plan, converter->free_plan);
    config->planned_settings = gst_cl_snapshot_ref (settings);
  }
  return gst_cl_snapshot_ref (config->plan);
}

GstCLSnapshot *
gst_cl_config_take_snapshot (GstCLConfig *config, GstClockTime timestamp, const GstSegment *segment,
    gboolean interlaced, GError **error)
{
  const GstCLFilterInfo *info = config->info;
  GstClockTime stream_time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, timestamp)
      : GST_CLOCK_TIME_NONE;
  g_autoptr (GstCLSnapshot) snapshot = snapshot_new (config, NULL, NULL);
  const GstCLLiveSettings *code;

  if (GST_CLOCK_TIME_IS_VALID (stream_time))
    gst_object_sync_values (GST_OBJECT (config->element), stream_time);
  if (config->from.geometry.fields != (interlaced ? 2 : 1))
    drop_plan (config);
  config->from.geometry = gst_cl_format_get_geometry (&config->from.info, interlaced);
  config->to.geometry = gst_cl_format_get_geometry (&config->to.info, interlaced);

  GST_OBJECT_LOCK (config->element);
  code = snapshot->data =
      gst_cl_settings_copy (info->properties, config->settings, info->settings_size);
  GST_OBJECT_UNLOCK (config->element);
  review (config, snapshot->data);
  if (config->live && (!info->describe || code->source || code->location)) {
    snapshot->code =
        gst_cl_live_take_snapshot (config->live, timestamp, stream_time, &config->from.info, error);
    if (!snapshot->code)
      return NULL;
  }
  return info->converter ? get_plan (config, snapshot, error) : g_steal_pointer (&snapshot);
}
