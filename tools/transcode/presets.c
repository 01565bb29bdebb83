/* Ready-made chains of filters, by name. */
#include "presets.h"

#include "report/json.h"
#include "monitor.h"

#include <stdio.h>

static const struct {
  const char *name, *summary, *filters;
} presets[] = {
  { "enhance", "Adds contrast and colour, lifts the shadows and sharpens",
      "cllevels contrast=1.1 pivot=0.5 saturation=1.1 ! clgamma gamma=1.1 ! clunsharp sigma=1.2 "
      "amount=0.6 threshold=0.01" },
  { "denoise", "Takes out noise", "cldenoise" },
  { "tape", "Deinterlaces along the motion, and takes out noise and shake",
      "cldeinterlace method=motion ! cldenoise ! clstabilize" },
  { "steady", "Takes out shake, and keeps pans", "clstabilize" },
  { "smooth", "Doubles the frame rate, with new frames that follow the motion", "clinterpolate" },
};

const char *
tool_preset_find (const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++) {
    if (g_ascii_strcasecmp (presets[i].name, name) == 0)
      return presets[i].filters;
    g_string_append_printf (names, "%s%s", i ? ", " : "", presets[i].name);
  }
  tool_fail (error, "There is no preset \"%s\". Choose from %s.", name, names->str);
  return NULL;
}

void
tool_presets_print (gboolean json)
{
  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++) {
    if (!json) {
      printf ("%-9s%s\n%9s%s\n", presets[i].name, presets[i].summary, "", presets[i].filters);
      continue;
    }
    printf ("{\"name\":\"%s\"", presets[i].name);
    tool_json_print_text ("summary", presets[i].summary);
    tool_json_print_text ("filters", presets[i].filters);
    puts ("}");
  }
}
