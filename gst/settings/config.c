/* An element's properties, code and caps, and the snapshot of them that each frame gets. */
#include "config.h"

#include "gst/memory/debug.h"
#include "gst/memory/format.h"

#include <string.h>

void
gst_cl_config_init (GstCLConfig *config, GstElement *element, const GstCLFilterInfo *info)
{
  *config =
      (GstCLConfig){ element, info, gst_cl_settings_new (info->properties, info->settings_size) };
  if (info->language)
    config->live = gst_cl_live_new (element, info->language, config->settings);
}

static void
forget_snapshots (GstCLConfig *config)
{
  g_clear_pointer (&config->pending, gst_cl_pending_free);
  g_clear_pointer (&config->used, gst_cl_snapshot_unref);
  g_clear_pointer (&config->wanted, gst_cl_snapshot_unref);
}

/* Returns a copy of the settings for the converter's functions. */
static gpointer
copy_negotiated (GstCLConfig *config)
{
  gpointer settings;

  GST_OBJECT_LOCK (config->element);
  settings = gst_cl_settings_copy (config->info->properties,
      config->negotiated ? config->negotiated : config->settings, config->info->settings_size);
  GST_OBJECT_UNLOCK (config->element);
  return settings;
}

GstCaps *
gst_cl_config_transform_caps (GstCLConfig *config, GstPadDirection direction, GstCaps *caps)
{
  const GstCLConverter *converter = config->info->converter;
  gpointer settings = copy_negotiated (config);
  g_autoptr (GstCaps) other =
      converter ? converter->widen (settings, direction, caps) : gst_caps_ref (caps);

  gst_cl_settings_free (config->info->properties, settings);
  if (direction == GST_PAD_SINK && gst_cl_filter_info_gives_data (config->info))
    return g_steal_pointer (&other);
  return gst_cl_format_in_any_memory (other);
}

GstCaps *
gst_cl_config_choose_caps (
    GstCLConfig *config, GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  const GstCLConverter *converter = config->info->converter;
  gpointer settings = copy_negotiated (config);
  GstCaps *chosen = converter && converter->choose
      ? converter->choose (settings, direction, caps, candidates)
      : gst_caps_fixate (gst_caps_copy (candidates));

  gst_cl_settings_free (config->info->properties, settings);
  return chosen;
}

static void
take_up_changes (GstCLConfig *config)
{
  GST_OBJECT_LOCK (config->element);
  if (config->negotiated)
    config->has_changed |= gst_cl_settings_copy_renegotiating (
        config->info->properties, config->negotiated, config->settings);
  GST_OBJECT_UNLOCK (config->element);
}

gboolean
gst_cl_config_check_input (GstCLConfig *config, GstCaps *caps, GError **error)
{
  const GstCLConverter *converter = config->info->converter;
  gpointer settings;
  GstVideoInfo input;
  gboolean good;

  take_up_changes (config);
  settings = copy_negotiated (config);
  good = !converter || !converter->check || !gst_cl_format_read_caps (&input, caps) ||
      converter->check (settings, &input, error);
  gst_cl_settings_free (config->info->properties, settings);
  return good;
}

static GstClockTime
get_stream_time (GstClockTime timestamp, const GstSegment *segment)
{
  return segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, timestamp)
      : GST_CLOCK_TIME_NONE;
}

gboolean
gst_cl_config_sync (GstCLConfig *config, GstClockTime timestamp, const GstSegment *segment)
{
  const GstCLFilterInfo *info = config->info;
  GstClockTime stream_time = get_stream_time (timestamp, segment);
  gboolean changed;

  if (GST_CLOCK_TIME_IS_VALID (stream_time))
    gst_object_sync_values (GST_OBJECT (config->element), stream_time);
  if (!info->converter)
    return FALSE;
  take_up_changes (config);
  changed = config->has_changed || !config->negotiated;
  config->has_changed = FALSE;
  GST_OBJECT_LOCK (config->element);
  if (!config->negotiated)
    config->negotiated =
        gst_cl_settings_copy (info->properties, config->settings, info->settings_size);
  GST_OBJECT_UNLOCK (config->element);
  return changed;
}

GstEvent *
gst_cl_config_handle_event (GstCLConfig *config, GstEvent *event)
{
  if (!config->info->handle_event)
    return event;
  GST_OBJECT_LOCK (config->element);
  event = config->info->handle_event (config->settings, event);
  GST_OBJECT_UNLOCK (config->element);
  return event;
}

void
gst_cl_config_set_caps (GstCLConfig *config, GstCaps *from, GstCaps *to)
{
  forget_snapshots (config);
  gst_caps_replace (&config->from.caps, from);
  gst_caps_replace (&config->to.caps, to);
  gst_cl_format_read_caps (&config->from.info, from);
  if (!gst_cl_filter_info_gives_data (config->info)) {
    gst_cl_format_read_caps (&config->to.info, to);
    return;
  }
  gpointer settings = copy_negotiated (config);
  config->to.geometry = config->info->converter->get_data_geometry (settings, to);
  gst_cl_settings_free (config->info->properties, settings);
  gst_video_info_init (&config->to.info);
  config->to.info.width = config->to.geometry.width;
  config->to.info.height = config->to.geometry.height;
  config->to.info.size = config->to.geometry.size_bytes;
}

void
gst_cl_config_stop (GstCLConfig *config)
{
  forget_snapshots (config);
  g_clear_pointer (&config->planned, gst_cl_snapshot_unref);
  GST_OBJECT_LOCK (config->element);
  if (config->negotiated)
    gst_cl_settings_free (config->info->properties, g_steal_pointer (&config->negotiated));
  gst_cl_settings_reset_hidden (config->info->properties, config->settings);
  GST_OBJECT_UNLOCK (config->element);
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

/* Gives @snapshot the plan of an earlier one with the same settings, or else a new one. */
static gboolean
add_plan (GstCLConfig *config, GstCLSnapshot *snapshot, GError **error)
{
  const GstCLFilterInfo *info = config->info;
  GstCLSnapshot *earlier[] = { config->used, config->wanted };

  if (!info->plan && !info->replan)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (earlier); i++) {
    if (earlier[i] && memcmp (earlier[i]->settings, snapshot->settings, info->settings_size) == 0) {
      snapshot->planner =
          gst_cl_snapshot_ref (earlier[i]->planner ? earlier[i]->planner : earlier[i]);
      snapshot->plan = earlier[i]->plan;
      return TRUE;
    }
  }
  snapshot->plan = info->plan
      ? info->plan (snapshot->settings, &config->from, &config->to, error)
      : info->replan (snapshot->settings, config->planned ? config->planned->plan : NULL,
            &config->from, &config->to, error);
  if (snapshot->plan && info->replan) {
    g_clear_pointer (&config->planned, gst_cl_snapshot_unref);
    config->planned = gst_cl_snapshot_ref (snapshot);
  }
  return snapshot->plan != NULL;
}

static GstCLSnapshot *
take_latest (GstCLConfig *config, GstClockTime timestamp, const GstSegment *segment, GError **error)
{
  const GstCLFilterInfo *info = config->info;
  GstClockTime stream_time = get_stream_time (timestamp, segment);
  g_autoptr (GstCLSnapshot) snapshot = gst_cl_snapshot_new (config->element, info, NULL);
  const GstCLLiveSettings *code;

  GST_OBJECT_LOCK (config->element);
  code = snapshot->settings =
      gst_cl_settings_copy (info->properties, config->settings, info->settings_size);
  if (config->negotiated)
    gst_cl_settings_copy_renegotiating (info->properties, snapshot->settings, config->negotiated);
  GST_OBJECT_UNLOCK (config->element);
  review (config, snapshot->settings);
  if (config->live && (!info->describe || code->source || code->location)) {
    snapshot->code =
        gst_cl_live_take_snapshot (config->live, timestamp, stream_time, &config->from.info, error);
    if (!snapshot->code)
      return NULL;
  }
  return add_plan (config, snapshot, error) ? g_steal_pointer (&snapshot) : NULL;
}

/* Returns @latest with the values of @earlier where they were set by hand, or NULL if they agree.
 */
static GstCLSnapshot *
hold_back (GstCLConfig *config, const GstCLSnapshot *latest, const GstCLSnapshot *earlier)
{
  const GstCLFilterInfo *info = config->info;
  g_autoptr (GstCLSnapshot) held = gst_cl_snapshot_new (config->element, info,
      gst_cl_settings_copy (info->properties, latest->settings, info->settings_size));
  gboolean differs = gst_cl_settings_restore (
      info->properties, held->settings, earlier->settings, GST_OBJECT (config->element));

  if (latest->code && earlier->code)
    held->code = gst_cl_live_hold_back (config->live, latest->code, earlier->code, &differs);
  if (!differs || (earlier->code && !latest->code) || !add_plan (config, held, NULL))
    return NULL;
  return g_steal_pointer (&held);
}

/* Compares dry runs. Settings that fail are not held back, so that the stream reports them. */
static gboolean
needs_other_kernels (const GstCLSnapshot *held, const GstCLSnapshot *latest, const OclChain *model,
    const OclChainInput *input)
{
  g_autoptr (OclChain) chain = ocl_chain_new_like (model);
  OclChainInput dry = { input->frame, .inputs = input->inputs, .dry = TRUE };
  g_auto (OclOutcome) before = { NULL }, after = { NULL };

  return gst_cl_snapshot_describe (held, chain, &dry, &before, NULL) &&
      gst_cl_snapshot_describe (latest, chain, &dry, &after, NULL) &&
      before.signature != after.signature;
}

/* Returns the settings to use while those of @latest are built, or NULL if @latest can be used. */
static GstCLSnapshot *
take_held (
    GstCLConfig *config, GstCLSnapshot *latest, const OclChain *chain, const OclChainInput *input)
{
  g_autoptr (GstCLSnapshot) built = gst_cl_pending_collect (&config->pending);
  g_autoptr (GstCLSnapshot) held =
      config->used ? hold_back (config, latest, built ? built : config->used) : NULL;

  if (!held || !gst_cl_element_is_soon_clocked (config->element) ||
      !needs_other_kernels (held, latest, chain, input)) {
    g_clear_pointer (&config->pending, gst_cl_pending_free);
    return NULL;
  }
  if (!config->pending)
    config->pending = gst_cl_pending_start (latest);
  held->observer = gst_cl_pending_get_observer (config->pending);
  return g_steal_pointer (&held);
}

GstCLSnapshot *
gst_cl_config_take_snapshot (GstCLConfig *config, GstClockTime timestamp, const GstSegment *segment,
    const OclChain *chain, const OclChainInput *input, GError **error)
{
  gint fields = ocl_frame_get_geometry (input->frame)->fields;
  GstCLSnapshot *latest, *held;

  if (config->from.geometry.fields != fields)
    forget_snapshots (config);
  config->from.geometry = gst_cl_format_get_geometry (&config->from.info, fields == 2);
  if (gst_cl_filter_info_gives_data (config->info))
    config->to.geometry.fields = fields;
  else
    config->to.geometry = gst_cl_format_get_geometry (&config->to.info, fields == 2);
  latest = take_latest (config, timestamp, segment, error);
  if (!latest)
    return NULL;
  held = take_held (config, latest, chain, input);

  g_clear_pointer (&config->used, gst_cl_snapshot_unref);
  g_clear_pointer (&config->wanted, gst_cl_snapshot_unref);
  config->wanted = latest;
  config->used = held ? held : gst_cl_snapshot_ref (latest);
  return gst_cl_snapshot_ref (config->used);
}
