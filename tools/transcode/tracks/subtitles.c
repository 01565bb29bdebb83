/* Copies subtitles from one container to another. matroskademux gives text as Pango's markup, and
 * the muxers take only plain text. */
#include "subtitles.h"

#include "tools/transcode/input/pipeline.h"

static gboolean
is_markup (const GstCaps *caps)
{
  const GstStructure *type = gst_caps_get_structure (caps, 0);

  return gst_structure_has_name (type, "text/x-raw") &&
      g_strcmp0 (gst_structure_get_string (type, "format"), "pango-markup") == 0;
}

static GstCaps *
plain_caps (void)
{
  return gst_caps_from_string ("text/x-raw, format=utf8");
}

gboolean
tool_subtitles_can_copy (const GstCaps *caps, const ToolContainer *container)
{
  g_autoptr (GstCaps) plain = plain_caps ();

  return container->holds_subtitles &&
      tool_container_takes (container, "subtitle_%u", is_markup (caps) ? plain : caps);
}

typedef struct {
  gboolean keeps_tags; /* Matroska's text may have <i> and the like; MP4's would show them */
  gboolean is_markup;
} Copier;

static gboolean
decode_entity (const GMatchInfo *match, GString *text, gpointer user_data)
{
  static const char *const named[][2] = { { "amp", "&" }, { "lt", "<" }, { "gt", ">" },
    { "quot", "\"" }, { "apos", "'" } };
  const Copier *copier = user_data;
  g_autofree char *whole = g_match_info_fetch (match, 0);
  g_autofree char *name = g_match_info_fetch (match, 1);

  if (*whole == '<') {
    g_string_append (text, copier->keeps_tags ? whole : "");
    return FALSE;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (named); i++) {
    if (g_str_equal (name, named[i][0])) {
      g_string_append (text, named[i][1]);
      return FALSE;
    }
  }
  g_string_append (text, whole);
  return FALSE;
}

static GstPadProbeReturn
convert_text (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Copier *copier = user_data;
  GstBuffer *cue = GST_PAD_PROBE_INFO_BUFFER (probe);

  if (!copier->is_markup)
    return GST_PAD_PROBE_OK;

  gsize size = gst_buffer_get_size (cue);
  g_autofree char *bytes = g_malloc0 (size + 1);
  gst_buffer_extract (cue, 0, bytes, size);

  g_autofree char *markup = g_utf8_make_valid (bytes, -1);
  g_autoptr (GRegex) syntax = g_regex_new ("</?[a-zA-Z][^<>]*>|&([a-z]+);", 0, 0, NULL);
  char *text = g_regex_replace_eval (syntax, markup, -1, 0, 0, decode_entity, copier, NULL);
  GstBuffer *plain =
      gst_buffer_new_wrapped_full (0, text, strlen (text) + 1, 0, strlen (text), text, g_free);

  gst_buffer_copy_into (plain, cue, GST_BUFFER_COPY_METADATA, 0, -1);
  gst_buffer_unref (cue);
  GST_PAD_PROBE_INFO_DATA (probe) = plain;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
convert_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Copier *copier = user_data;
  const GstCaps *caps = tool_probed_caps (probe);

  if (caps && is_markup (caps)) {
    g_autoptr (GstCaps) plain = plain_caps ();

    copier->is_markup = TRUE;
    tool_replace_probed_event (probe, gst_event_new_caps (plain));
  }
  return GST_PAD_PROBE_OK;
}

/* The queue before the muxer would pass the question on, and get a no for markup. */
static GstPadProbeReturn
accept_any_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_set_accept_caps_result (query, TRUE);
  return GST_PAD_PROBE_HANDLED;
}

/* mp4mux would write a late start as an edit, and FFmpeg's players then cut the last cues. */
static GstPadProbeReturn
start_with_empty_cue (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  GstClockTime first = GST_PAD_PROBE_INFO_BUFFER (probe)->pts;
  const GstSegment *segment;

  gst_pad_remove_probe (pad, probe->id);
  gst_event_parse_segment (event, &segment);
  if (GST_CLOCK_TIME_IS_VALID (first) && first > segment->start) {
    GstBuffer *empty = gst_buffer_new_memdup ("", 1);

    empty->pts = segment->start;
    empty->duration = first - segment->start;
    gst_pad_push (pad, empty);
  }
  return GST_PAD_PROBE_OK;
}

GstElement *
tool_subtitles_copier_new (const ToolContainer *container, GError **error)
{
  GstElement *bin = tool_bin_new (error, "identity");

  if (!bin)
    return NULL;

  Copier *copier = g_new0 (Copier, 1);
  copier->keeps_tags = !container->is_mp4;
  g_object_set_data_full (G_OBJECT (bin), "copier", copier, g_free);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_any_caps, NULL);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, convert_caps, copier);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_BUFFER, convert_text, copier);
  if (container->is_mp4)
    tool_add_probe (bin, NULL, "src", GST_PAD_PROBE_TYPE_BUFFER, start_with_empty_cue, NULL);
  return bin;
}
