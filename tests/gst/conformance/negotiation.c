/* Conformance: new caps from either side, formats that are refused, pools, and pointer events. */
#include "checks.h"

enum { CHANGE_AT = 5, LONG_STREAM = 25 };

static void
assert_ends_with_caps (const Rig *rig, const GstCaps *wanted)
{
  g_autofree char *text = gst_caps_to_string (rig->caps);

  rig_assert (rig, gst_caps_can_intersect (rig->caps, wanted), "it ends with the caps %s", text);
}

static GstPadProbeReturn
resize_input (GstPad *pad, GstPadProbeInfo *probe, gpointer rig)
{
  if (get_frame_number (probe) == CHANGE_AT - 1)
    rig_set_sizes (rig, SECOND_SIZE, NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (upstream_may_change_the_size)
{
  g_autoptr (Rig) second = play_plain (SUBJECT, SECOND_SIZE);
  g_autoptr (Rig) rig = rig_new (SUBJECT, 3 * CHANGE_AT);

  gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_BUFFER, resize_input, rig, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, 3 * CHANGE_AT);
  assert_ends_with_caps (rig, second->caps);
}
GST_END_TEST;

/* Downstream asks for what the element makes of another size, which the source can give. */
GST_START_TEST (downstream_may_change_the_size)
{
  g_autoptr (Rig) first = play_plain (SUBJECT, FIRST_SIZE);
  g_autoptr (Rig) second = play_plain (SUBJECT, SECOND_SIZE);
  g_autoptr (Rig) rig = rig_new (SUBJECT, LONG_STREAM);

  rig_set_sizes (rig, FIRST_SIZE, SECOND_SIZE);
  g_object_set (rig->outlet, "caps", first->caps, NULL);
  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  g_object_set (rig->outlet, "caps", second->caps, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, LONG_STREAM);
  assert_ends_with_caps (rig, second->caps);
}
GST_END_TEST;

static GstPadProbeReturn
count_allocation_queries (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  *(int *) count += GST_QUERY_TYPE (probe->data) == GST_QUERY_ALLOCATION;
  return GST_PAD_PROBE_OK;
}

/* Each such query waits until the queues downstream have run empty. */
GST_START_TEST (a_steady_stream_does_not_keep_negotiating)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, N_FRAMES);
  int count = 0;

  gst_pad_add_probe (rig->output, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      count_allocation_queries, &count, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert (rig, count < N_FRAMES / 2, "it sent %d allocation queries", count);
}
GST_END_TEST;

GST_START_TEST (an_unsupported_format_is_named)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, N_FRAMES);

  gst_util_set_object_arg (G_OBJECT (rig->feed), "caps", "video/x-raw, format=YVU9, " FIRST_SIZE);
  rig_play_until (rig, GST_MESSAGE_ERROR);
  pipeline_stop (rig->pipeline);

  const char *error = rig->pipeline->errors->pdata[0];
  rig_assert (rig,
      rig->pipeline->errors->len == 1 && strstr (error, "YVU9") && strstr (error, "videoconvert"),
      "the first of %u errors is: %s", rig->pipeline->errors->len, error);
}
GST_END_TEST;

enum { CAMERA_BUFFERS = 4, ENCODER_HOLDS = 10 };

/* As V4L2 does, it adds its own buffers to those that downstream asks for, if it can. */
static GstPadProbeReturn
give_camera_pool (GstPad *pad, GstPadProbeInfo *probe, gpointer can_grow)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstBufferPool) pool = NULL;
  GstVideoInfo info;
  guint count = 0;
  GstCaps *caps;

  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_parse_allocation (probe->data, &caps, NULL);
  gst_video_info_from_caps (&info, caps);
  if (can_grow && gst_pad_query (peer, probe->data) &&
      gst_query_get_n_allocation_pools (probe->data) > 0)
    gst_query_parse_nth_allocation_pool (probe->data, 0, NULL, NULL, &count, NULL);
  while (gst_query_get_n_allocation_pools (probe->data) > 0)
    gst_query_remove_nth_allocation_pool (probe->data, 0);
  pool = gst_video_buffer_pool_new ();
  count += CAMERA_BUFFERS;
  gst_query_add_allocation_pool (probe->data, pool, info.size, count, count);
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
be_encoder (GstPad *pad, GstPadProbeInfo *probe, gpointer held)
{
  if (GST_IS_BUFFER (probe->data)) {
    g_ptr_array_add (held, gst_buffer_ref (probe->data));
    if (((GPtrArray *) held)->len > ENCODER_HOLDS)
      g_ptr_array_remove_index (held, 0);
  } else if (GST_QUERY_TYPE (probe->data) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_pool (probe->data, NULL, 0, ENCODER_HOLDS, 0);
    return GST_PAD_PROBE_HANDLED;
  }
  return GST_PAD_PROBE_OK;
}

/* First a camera that has four buffers whatever it is asked for, and then one before an encoder. */
GST_START_TEST (a_camera_gets_its_buffers_back)
{
  for (int encodes = 0; encodes < 2; encodes++) {
    g_autoptr (Rig) rig = rig_new (SUBJECT, LONG_STREAM);

    rig_make_live (rig);
    gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
        give_camera_pool, GINT_TO_POINTER (encodes), NULL);
    if (encodes)
      gst_pad_add_probe (rig->output,
          GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
          be_encoder, g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref),
          (GDestroyNotify) g_ptr_array_unref);
    rig_play_until (rig, GST_MESSAGE_EOS);
    rig_assert_fills (rig, rig_find_segment (rig, 0), 0, LONG_STREAM);
  }
}
GST_END_TEST;

GST_START_TEST (a_click_reaches_the_source)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, N_FRAMES);

  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  gst_pad_send_event (rig->output, gst_navigation_event_new_mouse_button_press (1, 24, 20, 0));
  rig_assert (rig, rig->pointer_events > 0, "it dropped a pointer event");
}
GST_END_TEST;

void
add_negotiation_checks (TCase *tests, guint subject)
{
  add_check (tests, upstream_may_change_the_size, subject);
  add_check (tests, downstream_may_change_the_size, subject);
  add_check (tests, a_steady_stream_does_not_keep_negotiating, subject);
  add_check (tests, an_unsupported_format_is_named, subject);
  add_check (tests, a_camera_gets_its_buffers_back, subject);
  add_check (tests, a_click_reaches_the_source, subject);
}
