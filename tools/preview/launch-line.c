/* Writes filters as a launch line, with the values that differ from their defaults. */
#include "launch-line.h"

#include "input.h"
#include "setting.h"

#include <string.h>

/* Neither a shell nor GStreamer's parser gives these a meaning inside a word. */
#define PLAIN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:=%"

static gboolean
is_plain (const char *text)
{
  return *text && !text[strspn (text, PLAIN)];
}

static void
add_property (GPtrArray *words, const char *name, const char *text)
{
  GString *word = g_string_new (text);

  if (!is_plain (text)) {
    g_string_replace (word, "\\", "\\\\", 0);
    g_string_replace (word, "\"", "\\\"", 0);
    g_string_append_c (g_string_prepend_c (word, '"'), '"');
  }
  g_string_prepend (g_string_prepend_c (word, '='), name);
  g_ptr_array_add (words, g_string_free (word, FALSE));
}

/* Whether GStreamer made up the name, from the kind and a number. */
static gboolean
has_default_name (GstElement *element, const char *kind)
{
  const char *name = GST_OBJECT_NAME (element);
  const char *number = g_str_has_prefix (name, kind) ? name + strlen (kind) : "";

  return *number && !number[strspn (number, G_CSET_DIGITS "-")];
}

static void
add_element (GPtrArray *words, GstElement *element)
{
  const char *kind = GST_OBJECT_NAME (gst_element_get_factory (element));
  g_autoptr (GPtrArray) settings = settings_list (element);
  g_autoptr (GPtrArray) inner = settings_list_inner (element);
  g_autofree char *filters = inner ? launch_line_write_filters (inner) : NULL;
  g_autoptr (GString) params = g_string_new (NULL);

  g_ptr_array_add (words, g_strdup (kind));
  if (!has_default_name (element, kind))
    add_property (words, "name", GST_OBJECT_NAME (element));
  for (guint i = 0; i < settings->len; i++) {
    const Setting *setting = settings->pdata[i];
    g_autofree char *text = setting_is_initial (setting) ? NULL : setting_get_text (setting);

    if (text && setting->is_parameter)
      g_string_append_printf (params, "%s%s=%s", params->len ? "," : "", setting->name, text);
    else if (text)
      add_property (words, setting->name, text);
  }
  if (params->len > 0)
    add_property (words, "params", params->str);
  if (filters)
    add_property (words, "filters", filters);
}

static void
add_filters (GPtrArray *words, const GPtrArray *filters)
{
  for (guint i = 0; i < filters->len; i++) {
    if (words->len > 0)
      g_ptr_array_add (words, g_strdup ("!"));
    add_element (words, filters->pdata[i]);
  }
}

char *
launch_line_write_filters (const GPtrArray *filters)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  add_filters (words, filters);
  return g_strjoinv (" ", (char **) words->pdata);
}

char *
launch_line_write_command (const char *uri, const GPtrArray *filters)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  GString *line = g_string_new ("gst-launch-1.0 uridecodebin");

  /* A URI, since gst-launch-1.0 takes no file name that is not UTF-8. */
  add_property (words, "uri", uri);
  add_filters (words, filters);
  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i];
    g_autofree char *quoted =
        is_plain (word) || g_str_equal (word, "!") ? NULL : g_shell_quote (word);

    g_string_append_printf (
        line, " %s%s", quoted ? quoted : word, i == 0 ? " ! " INPUT_CONVERSION : "");
  }
  return g_string_free (g_string_append (line, " ! queue ! videoconvert ! autovideosink"), FALSE);
}
