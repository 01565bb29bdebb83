/* Streams that run a user's code. */
#include "editing.h"

enum { PATIENCE_US = 120 * G_USEC_PER_SEC, PAUSE_US = 10000 };

Stream *
code_stream_new (const char *chain, const char *source)
{
  Stream *stream = stream_new (chain);

  if (source)
    g_object_set (stream_element (stream, "code"), "source", source, NULL);
  return stream;
}

void
assert_code_refused (const char *chain, const char *source, const char *words)
{
  g_autoptr (Stream) stream = code_stream_new (chain, source);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (GError) error = NULL;

  stream_push (stream, input, LAYOUT_DEFAULT);
  fail_unless (!stream_pull (stream, &error) && error, "%s took: %.200s", chain, source);
  assert_mentions (error->message, words);
}

GstMessage *
stream_pop_message (Stream *stream, GstMessageType type, GstClockTime patience)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);

  return gst_bus_timed_pop_filtered (bus, patience, type);
}

void
await_edit (Stream *stream, const Picture *input, const Picture *before, const Picture *after)
{
  for (gint64 end = g_get_monotonic_time () + PATIENCE_US; g_get_monotonic_time () < end;) {
    g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);
    g_autofree char *difference = picture_difference (after, output, 1);

    if (!difference)
      return;
    assert_picture_near (before, output, 1, "while an edit is built");
    g_usleep (PAUSE_US);
  }
  ck_abort_msg ("the edit never took over");
}

void
await_warning (Stream *stream, const Picture *input, const Picture *same, const char *words)
{
  for (gint64 end = g_get_monotonic_time () + PATIENCE_US; g_get_monotonic_time () < end;) {
    g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);
    g_autoptr (GstMessage) message =
        stream_pop_message (stream, GST_MESSAGE_WARNING, PAUSE_US * GST_USECOND);
    g_autoptr (GError) warning = NULL;

    assert_picture_near (same, output, 1, "after a bad edit");
    if (message) {
      gst_message_parse_warning (message, &warning, NULL);
      assert_mentions (warning->message, words);
      return;
    }
  }
  ck_abort_msg ("no warning came about %s", words);
}

Picture *
picture_times (const Picture *picture, double gain)
{
  Picture *result = picture_copy (picture);
  g_auto (Rgb) rgb = picture_get_rgb (picture);

  for (gsize i = 0; i < plane_size (&rgb.red); i++) {
    rgb.red.samples[i] = MIN (rgb.red.samples[i] * gain, 1);
    rgb.green.samples[i] = MIN (rgb.green.samples[i] * gain, 1);
    rgb.blue.samples[i] = MIN (rgb.blue.samples[i] * gain, 1);
  }
  picture_set_rgb (result, &rgb);
  return result;
}

void
assert_reports (Stream *stream, const char *fields)
{
  g_autofree char *text = g_strconcat ("clscript, ", fields, NULL);
  g_autoptr (GstStructure) wanted = gst_structure_new_from_string (text);
  g_autoptr (GstMessage) message =
      stream_pop_message (stream, GST_MESSAGE_ELEMENT, PATIENCE_US * GST_USECOND);
  g_autofree char *found = NULL;

  fail_unless (message != NULL, "no message came");
  found = gst_structure_to_string (gst_message_get_structure (message));
  fail_unless (gst_structure_is_subset (gst_message_get_structure (message), wanted),
      "wanted %s, found %s (%s)", fields, found, test_conditions ());
}
