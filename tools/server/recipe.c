/* Turns the JSON of a job into arguments, and refuses all that is not on offer. */
#include "recipe.h"

#include "catalog.h"
#include "files.h"
#include "gst/parse/description.h"

#include <math.h>

#define MAX_FILTERS 32
#define SECONDS "\\d{1,7}(\\.\\d+)?"
/* Enough for a number, a list of numbers and the name of a choice. */
#define PLAIN_VALUE "[-+\\w.,; ]{1,1000}"

#define refuse(error, ...) server_fail (error, SOUP_STATUS_BAD_REQUEST, __VA_ARGS__)

typedef enum { PICTURE, VIDEO, INPUT, N_GROUPS } Group;

/* The settings that are the transcoder's options of the same names. One with no pattern is a flag.
 */
static const struct {
  const char *name;
  Group group;
  const char *pattern, *advice;
} options[] = {
  { "size", PICTURE, "(\\d{1,4}[02468])?x(?1)|(?1)x", "even numbers like 1280x720, 1280x or x720" },
  { "sdr", PICTURE, NULL, "true or false" },
  { "subtitles-charset", PICTURE, "\\w[-\\w]{0,30}", "a name like windows-1252" },
  { "quality", VIDEO, "\\d\\d?|100", "a whole number from 0 to 100" },
  { "codec", VIDEO, "h264|h265|vp9|av1", "h264, h265, vp9 or av1" },
  { "start", VIDEO, SECONDS, "a number of seconds" },
  { "end", VIDEO, SECONDS, "a number of seconds" },
  { "salvage", INPUT, NULL, "true or false" },
};

static gboolean
matches (const char *pattern, const char *text)
{
  g_autofree char *whole = g_strdup_printf ("\\A(?:%s)\\z", pattern);

  return g_regex_match_simple (whole, text, G_REGEX_RAW, 0);
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

static char *
to_text (JsonNode *node)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  /* A number that has overflowed could not be stored as JSON, so it gets a text that fits nothing.
   */
  if (holds (node, G_TYPE_DOUBLE) && !isfinite (json_node_get_double (node)))
    return g_strdup ("(too large)");
  if (holds (node, G_TYPE_DOUBLE))
    return g_strdup (g_ascii_formatd (text, sizeof text, "%.15g", json_node_get_double (node)));
  return holds (node, G_TYPE_STRING) ? json_node_dup_string (node) : json_to_string (node, FALSE);
}

static char *
find_file (Store *store, const char *setting, JsonNode *id, const char *kind, GError **error)
{
  if (holds (id, G_TYPE_INT64))
    return files_get_path (store, json_node_get_int (id), kind, error);
  refuse (error, "\"%s\" needs the id of an upload of the kind \"%s\".", setting, kind);
  return NULL;
}

/* A plain value is tried on the element, which knows its range. A file is not opened here. */
static char *
read_value (Store *store, GstElement *element, const char *name, JsonNode *value, GError **error)
{
  const GParamSpec *spec = catalog_find_property (element, name, error);
  const char *kind = spec ? catalog_get_file_kind (element, spec) : NULL;
  g_autofree char *text = to_text (value);
  g_autoptr (GError) refusal = NULL;

  if (!spec)
    return NULL;
  if (kind)
    return find_file (store, name, value, kind, error);
  if (!matches (PLAIN_VALUE, text))
    refuse (error, "\"%s\" cannot be %.100s. Give a number, a list of numbers or a choice.", name,
        text);
  else if (!gst_cl_description_set_property (element, name, text, &refusal))
    refuse (error, "%s", refusal->message);
  else
    return g_steal_pointer (&text);
  return NULL;
}

static gboolean
write_filter (Store *store, JsonNode *node, GString *line, GError **error)
{
  JsonObject *filter = JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
  JsonNode *kind = filter ? json_object_get_member (filter, "element") : NULL;
  JsonObjectIter members;
  const char *name;
  JsonNode *value;

  if (!holds (kind, G_TYPE_STRING))
    return refuse (error, "Write each filter like {\"element\": \"clgamma\", \"gamma\": 1.2}.");

  g_autoptr (GstElement) element = catalog_make_element (json_node_get_string (kind), error);
  if (!element)
    return FALSE;
  g_string_append_printf (line, "%s%s", line->len ? " ! " : "", json_node_get_string (kind));
  json_object_iter_init_ordered (&members, filter);
  while (json_object_iter_next_ordered (&members, &name, &value)) {
    if (value == kind)
      continue;

    g_autofree char *text = read_value (store, element, name, value, error);
    if (!text)
      return FALSE;
    /* The folder's path may have any character. */
    g_string_append_printf (line, " %s=", name);
    for (const char *at = text; *at; at++)
      g_string_append_printf (line, "%s%c", strchr (" \t\r\n!\\", *at) ? "\\" : "", *at);
  }
  return TRUE;
}

static gboolean
add_filters (Store *store, JsonNode *node, GStrvBuilder *words, GError **error)
{
  JsonArray *filters = JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  g_autoptr (GString) line = g_string_new (NULL);

  if (!filters || json_array_get_length (filters) > MAX_FILTERS)
    return refuse (error, "\"filters\" must be a list of at most %d filters.", MAX_FILTERS);
  for (guint i = 0; i < json_array_get_length (filters); i++) {
    if (!write_filter (store, json_array_get_element (filters, i), line, error))
      return FALSE;
  }
  if (line->len > 0)
    g_strv_builder_add_many (words, "--filters", line->str, NULL);
  return TRUE;
}

static gboolean
add_subtitles (Store *store, JsonNode *id, GStrvBuilder *words, GError **error)
{
  g_autofree char *path = find_file (store, "subtitles", id, "subtitles", error);

  if (path)
    g_strv_builder_add_many (words, "--subtitles", path, NULL);
  return path != NULL;
}

static gboolean
add_option (const char *name, JsonNode *value, GStrvBuilder **groups, GError **error)
{
  g_autofree char *text = to_text (value), *option = g_strconcat ("--", name, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (options); i++) {
    const char *pattern = options[i].pattern;

    if (!g_str_equal (name, options[i].name))
      continue;
    if (!matches (pattern ? pattern : "true|false", text))
      return refuse (error, "\"%s\" cannot be %.100s. Give %s.", name, text, options[i].advice);
    if (!g_str_equal (text, "false"))
      g_strv_builder_add_many (groups[options[i].group], option, pattern ? text : NULL, NULL);
    return TRUE;
  }
  return refuse (error, "A job has no setting \"%s\". man gst-cl-server lists them.", name);
}

static gboolean
add_setting (Store *store, const char *name, JsonNode *value, GStrvBuilder **groups, GError **error)
{
  if (g_str_equal (name, "filters"))
    return add_filters (store, value, groups[PICTURE], error);
  if (g_str_equal (name, "subtitles"))
    return add_subtitles (store, value, groups[PICTURE], error);
  return g_str_equal (name, "video") || add_option (name, value, groups, error);
}

static double
get_seconds (JsonObject *settings, const char *name, double otherwise)
{
  JsonNode *node = json_object_get_member (settings, name);
  g_autofree char *text = node ? to_text (node) : NULL;

  return text ? g_ascii_strtod (text, NULL) : otherwise;
}

Recipe *
recipe_new (Store *store, JsonNode *settings, GError **error)
{
  g_autoptr (GStrvBuilder) picture = g_strv_builder_new (), video = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) input = g_strv_builder_new ();
  GStrvBuilder *groups[N_GROUPS] = { [PICTURE] = picture, [VIDEO] = video, [INPUT] = input };
  JsonObject *object = JSON_NODE_HOLDS_OBJECT (settings) ? json_node_get_object (settings) : NULL;
  JsonNode *id = object ? json_object_get_member (object, "video") : NULL;
  g_autofree char *path = find_file (store, "video", id, "video", error);
  JsonObjectIter members;
  const char *name;
  JsonNode *value;

  if (!path)
    return NULL;
  json_object_iter_init_ordered (&members, object);
  while (json_object_iter_next_ordered (&members, &name, &value)) {
    if (!add_setting (store, name, value, groups, error))
      return NULL;
  }

  double start = get_seconds (object, "start", 0);
  if (get_seconds (object, "end", G_MAXDOUBLE) <= start) {
    refuse (error, "\"end\" must be after \"start\".");
    return NULL;
  }
  return g_memdup2 (
      &(Recipe){ json_node_get_int (id), g_steal_pointer (&path),
          json_object_has_member (object, "subtitles"), start, g_strv_builder_end (picture),
          g_strv_builder_end (video), g_strv_builder_end (input) },
      sizeof (Recipe));
}

static gboolean
is_setting (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++) {
    if (g_str_equal (name, options[i].name))
      return TRUE;
  }
  return FALSE;
}

/* The match is a last sentence, with the name of the first option that it advises. */
static gboolean
append_usable_advice (const GMatchInfo *match, GString *text, gpointer unused)
{
  g_auto (GStrv) parts = g_match_info_fetch_all (match);

  g_string_append (text, is_setting (parts[1]) ? parts[0] : "");
  return FALSE;
}

/* The match has an upload's id, or else the name of an option. */
static gboolean
append_users_word (const GMatchInfo *match, GString *text, gpointer store)
{
  g_auto (GStrv) parts = g_match_info_fetch_all (match);
  g_autofree char *word =
      *parts[1] ? files_get_name (store, g_ascii_strtoll (parts[1], NULL, 10), NULL) : NULL;

  if (!*parts[1] && is_setting (parts[2]))
    word = g_strdup_printf ("\"%s\"", parts[2]);
  g_string_append (text, word ? word : parts[0]);
  return FALSE;
}

char *
recipe_reword (Store *store, const char *message)
{
  g_autoptr (GRegex) advice =
      g_regex_new ("(?<=\\.)(?: [^.]*?)? --([-a-z]+)[^.]*\\.$", G_REGEX_RAW, 0, NULL);
  g_autofree char *usable =
      g_regex_replace_eval (advice, message, -1, 0, 0, append_usable_advice, NULL, NULL);
  g_autofree char *folder = g_regex_escape_string (store->folder, -1);
  g_autofree char *pattern =
      g_strconcat (folder, "/uploads/(\\d+)(?:\\.[a-zA-Z0-9]+)?|--([-a-z]+)", NULL);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);

  return g_regex_replace_eval (regex, usable, -1, 0, 0, append_users_word, store, NULL);
}

void
recipe_free (Recipe *recipe)
{
  g_strfreev (recipe->picture_options);
  g_strfreev (recipe->video_options);
  g_strfreev (recipe->input_options);
  g_free (recipe->input);
  g_free (recipe);
}
