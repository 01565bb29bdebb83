/* Maps between a setting's values and a slider's positions. */
#include "slider.h"

#include <math.h>

enum { POSITIONS = 200, WIDEST_RANGE = 10000, HEADROOM = 4 };

static double
to_number (const GValue *value)
{
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE));
  return g_value_get_double (&number);
}

static double
get_number (const Setting *setting)
{
  g_auto (GValue) value = G_VALUE_INIT;

  setting_get (setting, &value);
  return to_number (&value);
}

static gboolean
get_limits (GParamSpec *spec, Slider *slider)
{
#define LIMITS(kind, is_whole)                                                                  \
  (Slider)                                                                                      \
  {                                                                                             \
    (double) G_PARAM_SPEC_##kind (spec)->minimum, (double) G_PARAM_SPEC_##kind (spec)->maximum, \
        is_whole                                                                                \
  }
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    *slider = LIMITS (DOUBLE, FALSE);
  else if (G_IS_PARAM_SPEC_FLOAT (spec))
    *slider = LIMITS (FLOAT, FALSE);
  else if (G_IS_PARAM_SPEC_INT (spec))
    *slider = LIMITS (INT, TRUE);
  else if (G_IS_PARAM_SPEC_UINT (spec) && !g_str_equal (spec->name, "color"))
    *slider = LIMITS (UINT, TRUE);
  else
    return FALSE;
  return slider->low < slider->high;
}

static gboolean
is_colour_part (const char *name)
{
  return g_str_has_suffix (name, ".R") || g_str_has_suffix (name, ".G") ||
      g_str_has_suffix (name, ".B");
}

gboolean
slider_plan (const Setting *setting, Slider *slider)
{
  double initial, now, extent;

  if (!get_limits (setting->spec, slider))
    return FALSE;
  initial = to_number (&setting->initial);
  now = get_number (setting);
  slider->whole |= setting->declared.whole;
  if (setting->declared.has_range) {
    slider->low = setting->declared.min;
    slider->high = setting->declared.max;
  }
  if (setting->declared.has_range || slider->high - slider->low <= WIDEST_RANGE) {
    slider->curved = !slider->whole && slider->low >= 0 && slider->high > 1 &&
        initial - slider->low <= (slider->high - slider->low) / HEADROOM;
    return TRUE;
  }

  /* The declared range is too wide for a slider, so the default value sets the scale. */
  extent = initial != 0 ? HEADROOM * fabs (initial) : 1;
  if (slider->whole)
    extent = is_colour_part (setting->name) ? G_MAXUINT8 : MAX (extent, 10);
  slider->low = MAX (slider->low, MIN (initial < 0 ? -extent : 0, now));
  slider->high = MIN (slider->high, MAX (extent, now));
  return TRUE;
}

double
slider_get_length (const Slider *slider)
{
  return slider->whole ? slider->high - slider->low : POSITIONS;
}

double
slider_get_position (const Slider *slider, const Setting *setting)
{
  double part = (get_number (setting) - slider->low) / (slider->high - slider->low);

  return (slider->curved ? sqrt (part) : part) * slider_get_length (slider);
}

static double
get_exact (const Slider *slider, double position)
{
  double part = position / slider_get_length (slider);

  return slider->low + (slider->curved ? part * part : part) * (slider->high - slider->low);
}

char *
slider_get_text (const Slider *slider, double position)
{
  double exact = get_exact (slider, position);
  double step = slider->whole ? 1 : get_exact (slider, position + 1) - exact;
  /* Dividing by a power of ten gives the double that the short decimal stands for. */
  double per_unit = pow (10, MAX (ceil (-log10 (step) - 1e-9), 0));
  double rounded = round (exact * per_unit) / per_unit + 0.0; /* no minus zero */

  return setting_format_number (CLAMP (rounded, slider->low, slider->high), FALSE);
}
