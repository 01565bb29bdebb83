/* Caps for the converter of a filter that makes progressive frames at another rate. */
#include "rate-caps.h"

/* A rate that overflows becomes the highest. */
static void
scale_fraction (GValue *to, const GValue *from, gint n, gint d)
{
  if (!gst_util_fraction_multiply (gst_value_get_fraction_numerator (from),
          gst_value_get_fraction_denominator (from), n, d, &n, &d)) {
    n = G_MAXINT;
    d = 1;
  }
  gst_value_set_fraction (g_value_init (to, GST_TYPE_FRACTION), n, d);
}

static void
scale_one_or_range (GValue *to, const GValue *from, gint n, gint d)
{
  g_auto (GValue) least = G_VALUE_INIT, most = G_VALUE_INIT;

  if (GST_VALUE_HOLDS_FRACTION (from)) {
    scale_fraction (to, from, n, d);
  } else if (GST_VALUE_HOLDS_FRACTION_RANGE (from)) {
    scale_fraction (&least, gst_value_get_fraction_range_min (from), n, d);
    scale_fraction (&most, gst_value_get_fraction_range_max (from), n, d);
    if (gst_value_compare (&least, &most) == GST_VALUE_LESS_THAN)
      gst_value_set_fraction_range (g_value_init (to, GST_TYPE_FRACTION_RANGE), &least, &most);
    else
      gst_value_init_and_copy (to, &least);
  } else {
    gst_value_init_and_copy (to, from);
  }
}

static void
scale_field (GstStructure *fields, const char *name, gint n, gint d)
{
  const GValue *rates = gst_structure_get_value (fields, name);
  GValue scaled = G_VALUE_INIT;

  if (!rates)
    return;
  if (GST_VALUE_HOLDS_LIST (rates)) {
    gst_value_list_init (&scaled, 0);
    for (guint i = 0; i < gst_value_list_get_size (rates); i++) {
      GValue one = G_VALUE_INIT;

      scale_one_or_range (&one, gst_value_list_get_value (rates, i), n, d);
      gst_value_list_append_and_take_value (&scaled, &one);
    }
  } else {
    scale_one_or_range (&scaled, rates, n, d);
  }
  gst_structure_take_value (fields, name, &scaled);
}

/* Returns the part of @caps that has one of the interlace @modes. */
static GstCaps *
narrow_to (GstCaps *caps, const char *modes)
{
  g_autofree char *text = g_strconcat ("video/x-raw(ANY), interlace-mode=", modes, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  return gst_caps_make_writable (gst_caps_intersect_full (caps, wanted, GST_CAPS_INTERSECT_FIRST));
}

/* Returns @caps, which have one of the modes @from, as they are with one of the modes @to. */
static GstCaps *
change_modes (GstCaps *caps, const char *from, const char *to)
{
  g_autoptr (GstCaps) changed = narrow_to (caps, from);

  for (guint i = 0; i < gst_caps_get_size (changed); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (changed, i), "interlace-mode", "field-order", NULL);
  return narrow_to (changed, to);
}

#define PROGRESSIVE "progressive"
#define INTERLACED "{ interleaved, mixed }"
#define ALL_MODES "{ progressive, interleaved, mixed }"

GstCaps *
gst_cl_caps_widen_by_ratio (
    GstPadDirection direction, GstCaps *caps, gint n, gint d, gboolean only_interlaced)
{
  const char *inputs = only_interlaced ? INTERLACED : ALL_MODES;
  gboolean forward = direction == GST_PAD_SINK;
  GstCaps *other =
      forward ? change_modes (caps, inputs, PROGRESSIVE) : change_modes (caps, PROGRESSIVE, inputs);

  for (guint i = 0; i < gst_caps_get_size (other); i++) {
    GstStructure *fields = gst_caps_get_structure (other, i);

    scale_field (fields, "framerate", forward ? n : d, forward ? d : n);
    scale_field (fields, "max-framerate", forward ? n : d, forward ? d : n);
  }
  return only_interlaced ? gst_caps_merge (narrow_to (caps, PROGRESSIVE), other) : other;
}

/* Fixed caps with no interlace-mode are progressive, though in a query they may be anything. */
GstCaps *
gst_cl_caps_choose_by_interlacing (GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  g_autoptr (GstCaps) same = gst_caps_copy (caps);
  GstCaps *chosen;

  gst_caps_set_features_simple (same, gst_caps_features_new_any ());
  chosen = direction == GST_PAD_SINK &&
          !gst_structure_has_field (gst_caps_get_structure (caps, 0), "interlace-mode")
      ? gst_caps_intersect_full (candidates, same, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_copy (candidates);
  return gst_caps_is_empty (chosen) ? chosen : gst_caps_fixate (chosen);
}

GstCaps *
gst_cl_caps_widen_to_any_rate (GstPadDirection direction, GstCaps *caps)
{
  gboolean forward = direction == GST_PAD_SINK;
  GstCaps *other = forward ? change_modes (caps, ALL_MODES, PROGRESSIVE)
                           : change_modes (caps, PROGRESSIVE, ALL_MODES);

  for (guint i = 0; i < gst_caps_get_size (other); i++) {
    GstStructure *fields = gst_caps_get_structure (other, i);

    gst_structure_remove_field (fields, "max-framerate");
    gst_structure_set (
        fields, "framerate", GST_TYPE_FRACTION_RANGE, forward ? 1 : 0, G_MAXINT, G_MAXINT, 1, NULL);
  }
  return other;
}
