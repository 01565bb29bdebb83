/* A pipeline around one element, with a record of all that comes out of it. */
#include "rig.h"

/* The first frame waits for the compiler, on a machine that may be busy. */
#define TIMEOUT_SECONDS 120
#define ROUNDING GST_USECOND

#define SHORT_QUEUE "queue max-size-buffers=2"

static guint
get_checksum (GstBuffer *buffer)
{
  gpointer data;
  gsize size;

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &data, &size);

  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);
  return g_bytes_hash (bytes);
}

/* A sink drops what lies outside the segment, so that is left out. */
static void
record_span (Rig *rig, Item item, GstClockTime timestamp, GstClockTime duration)
{
  const GstSegment *segment = &rig->segment;
  guint64 start, end;

  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (timestamp) ||
      !GST_CLOCK_TIME_IS_VALID (duration)) {
    rig->fault = "a frame or a gap has no segment, timestamp or duration";
  } else if (gst_segment_clip (
                 segment, GST_FORMAT_TIME, timestamp, timestamp + duration, &start, &end)) {
    item.start = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, start);
    item.end = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, end);
    item.running_time =
        gst_segment_to_running_time (segment, GST_FORMAT_TIME, segment->rate > 0 ? start : end);
    item.rate = segment->rate;
    g_array_append_val (rig->items, item);
  }
}

static gboolean
is_video (const GstCaps *caps)
{
  return gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
}

static void
record_buffer (Rig *rig, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);
  Item item = { size == 0 && GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) ? ITEM_GAP
                                                                                  : ITEM_FRAME,
    .checksum = size ? get_checksum (buffer) : 0, .discont = GST_BUFFER_IS_DISCONT (buffer) };
  GstVideoInfo info;

  if (!rig->caps)
    rig->fault = "a buffer came before any caps";
  else if (item.kind == ITEM_FRAME && is_video (rig->caps) &&
      (!gst_video_info_from_caps (&info, rig->caps) || info.size != size))
    rig->fault = "a frame has another size than its caps say";
  record_span (rig, item, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
}

static void
record_event (Rig *rig, GstEvent *event)
{
  GstClockTime timestamp, duration;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_STOP:
      gst_segment_init (&rig->segment, GST_FORMAT_UNDEFINED);
      g_array_set_size (rig->items, 0);
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_replace (&rig->caps, caps);
      break;
    case GST_EVENT_SEGMENT: {
      GstSegment before = rig->segment;

      /* An element may repeat its segment. */
      gst_event_copy_segment (event, &rig->segment);
      if (!gst_segment_is_equal (&before, &rig->segment))
        g_array_append_vals (rig->items, &(Item){ ITEM_SEGMENT }, 1);
      break;
    }
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &timestamp, &duration);
      record_span (rig, (Item){ ITEM_GAP }, timestamp, duration);
      break;
    case GST_EVENT_SEGMENT_DONE:
      g_array_append_vals (rig->items, &(Item){ ITEM_SEGMENT_DONE }, 1);
      break;
    case GST_EVENT_EOS:
      g_array_append_vals (rig->items, &(Item){ ITEM_EOS }, 1);
      break;
    default:
      break;
  }
}

static GstPadProbeReturn
record (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Rig *rig = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->lock);

  if (GST_IS_BUFFER (probe->data))
    record_buffer (rig, probe->data);
  else
    record_event (rig, probe->data);
  g_cond_broadcast (&rig->changed);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_input (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Rig *rig = data;

  if (GST_IS_BUFFER (probe->data))
    g_atomic_int_inc (&rig->input_frames);
  else if (GST_EVENT_TYPE (probe->data) == GST_EVENT_QOS)
    g_atomic_int_inc (&rig->qos_events);
  else if (GST_EVENT_TYPE (probe->data) == GST_EVENT_NAVIGATION)
    g_atomic_int_inc (&rig->pointer_events);
  return GST_PAD_PROBE_OK;
}

static gboolean
has_request_pads (const char *element)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);

  fail_unless (factory != NULL, "there is no element %s", element);
  for (const GList *link = gst_element_factory_get_static_pad_templates (factory); link;
       link = link->next) {
    if (((const GstStaticPadTemplate *) link->data)->presence == GST_PAD_REQUEST)
      return TRUE;
  }
  return FALSE;
}

Rig *
rig_new (const Subject *subject, int n_frames)
{
  gboolean twice = has_request_pads (subject->element);
  Rig *rig = g_new0 (Rig, 1);

  rig->subject = subject;
  rig->pipeline = pipeline_new ("videotestsrc " TEST_PATTERN " num-buffers=%d"
                                " ! capsfilter name=feed caps-change-mode=delayed ! %s%s%s"
                                " %s name=subject %s"
                                " ! capsfilter name=outlet caps-change-mode=delayed"
                                " ! fakesink name=sink enable-last-sample=false %s",
      n_frames, subject->before ? subject->before : "", subject->before ? " ! " : "",
      twice ? "tee name=t ! " SHORT_QUEUE " !" : "", subject->element, subject->properties,
      twice ? "t. ! " SHORT_QUEUE " ! subject." : "");
  rig->element = pipeline_element (rig->pipeline, "subject");
  rig->feed = pipeline_element (rig->pipeline, "feed");
  rig->outlet = pipeline_element (rig->pipeline, "outlet");
  rig->input = gst_element_get_static_pad (rig->feed, "src");
  rig->output = gst_element_get_static_pad (rig->element, "src");
  rig->items = g_array_new (FALSE, FALSE, sizeof (Item));
  g_mutex_init (&rig->lock);
  g_cond_init (&rig->changed);
  gst_pipeline_use_clock (GST_PIPELINE (rig->pipeline->bin), NULL);
  gst_pad_add_probe (rig->output,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      record, rig, NULL);
  gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_UPSTREAM,
      count_input, rig, NULL);
  rig_set_sizes (rig, FIRST_SIZE, NULL);
  return rig;
}

void
rig_free (Rig *rig)
{
  pipeline_free (rig->pipeline);
  gst_object_unref (rig->input);
  gst_object_unref (rig->output);
  gst_clear_caps (&rig->caps);
  g_array_unref (rig->items);
  g_mutex_clear (&rig->lock);
  g_cond_clear (&rig->changed);
  g_free (rig);
}

static GstCaps *
make_caps (const Subject *subject, const char *size)
{
  g_autofree char *text = g_strdup_printf ("video/x-raw, format=I420, framerate=25/1, %s%s%s", size,
      subject->caps ? ", " : "", subject->caps ? subject->caps : "");

  return gst_caps_from_string (text);
}

void
rig_set_sizes (Rig *rig, const char *size, const char *other_size)
{
  g_autoptr (GstCaps) caps = make_caps (rig->subject, size);

  if (other_size)
    gst_caps_append (caps, make_caps (rig->subject, other_size));
  g_object_set (rig->feed, "caps", caps, NULL);
}

static GstPadProbeReturn
claim_to_be_live (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (probe->data, TRUE, FRAME_DURATION, FRAME_DURATION);
  return GST_PAD_PROBE_HANDLED;
}

void
rig_make_live (Rig *rig)
{
  gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      claim_to_be_live, NULL, NULL);
}

void
rig_seek (Rig *rig, double rate, GstSeekFlags flags, int first, int end)
{
  rig_assert (rig,
      gst_element_seek (rig->pipeline->bin, rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
          (gint64) AT (first), GST_SEEK_TYPE_SET, (gint64) AT (end)),
      "a seek failed");
  if (flags & GST_SEEK_FLAG_FLUSH)
    gst_element_get_state (rig->pipeline->bin, NULL, NULL, TIMEOUT_SECONDS * GST_SECOND);
}

void
rig_play_until (Rig *rig, GstMessageType type)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (rig->pipeline->bin);

  gst_element_set_state (rig->pipeline->bin, GST_STATE_PLAYING);

  /* A mixer that fails sends EOS on before the source posts the error. */
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, TIMEOUT_SECONDS * GST_SECOND,
      type == GST_MESSAGE_ERROR ? type : type | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  rig_assert (rig, message != NULL, "it hangs after %u frames", rig_count (rig, ITEM_FRAME));
  rig_assert (rig, GST_MESSAGE_TYPE (message) == type, "%s came, not %s: %s",
      GST_MESSAGE_TYPE_NAME (message), gst_message_type_get_name (type),
      rig->pipeline->errors->len ? (char *) rig->pipeline->errors->pdata[0] : "");
}

static GstClockTime
get_time_reached (const Rig *rig)
{
  GstClockTime time = 0;

  for (guint i = 0; i < rig->items->len; i++)
    time = MAX (time, ITEM (rig, i)->end);
  return time;
}

/* The lock is let go before the assertion, since the pipeline could not stop without it. */
static void
wait_for (Rig *rig, GstClockTime time, ItemKind kind, guint count)
{
  gint64 deadline = g_get_monotonic_time () + TIMEOUT_SECONDS * G_TIME_SPAN_SECOND;
  gboolean in_time = TRUE;

  g_mutex_lock (&rig->lock);
  while (in_time && (get_time_reached (rig) + ROUNDING < time || rig_count (rig, kind) < count))
    in_time = g_cond_wait_until (&rig->changed, &rig->lock, deadline);
  g_mutex_unlock (&rig->lock);
  rig_assert (rig, in_time, "its output stopped at %d ms",
      (int) GST_TIME_AS_MSECONDS (get_time_reached (rig)));
}

void
rig_wait_for_time (Rig *rig, GstClockTime time)
{
  wait_for (rig, time, ITEM_FRAME, 0);
}

void
rig_wait_for_items (Rig *rig, ItemKind kind, guint count)
{
  wait_for (rig, 0, kind, count);
}

GstClockTime
rig_get_frame_duration (const Rig *rig)
{
  gint frames, seconds;

  if (!rig->caps ||
      !gst_structure_get_fraction (
          gst_caps_get_structure (rig->caps, 0), "framerate", &frames, &seconds) ||
      frames == 0)
    return FRAME_DURATION;
  return gst_util_uint64_scale_int (GST_SECOND, seconds, frames);
}

GstClockTime
rig_get_slack (const Rig *rig)
{
  GstClockTime duration = rig_get_frame_duration (rig);

  return ROUNDING + (duration > FRAME_DURATION ? duration : 0);
}

guint
rig_count (const Rig *rig, ItemKind kind)
{
  guint count = 0;

  for (guint i = 0; i < rig->items->len; i++)
    count += ITEM (rig, i)->kind == kind;
  return count;
}

guint
rig_find_segment (const Rig *rig, guint nth)
{
  guint seen = 0;

  for (guint i = 1; i < rig->items->len; i++) {
    if (ITEM (rig, i - 1)->kind == ITEM_SEGMENT && ITEM (rig, i)->kind <= ITEM_GAP && seen++ == nth)
      return i;
  }
  rig_assert (rig, FALSE, "only %u segments have frames, not %u", seen, nth + 1);
  return 0;
}

static gboolean
is_near (GstClockTime a, GstClockTime b, GstClockTime slack)
{
  return (a > b ? a - b : b - a) <= slack;
}

guint
rig_assert_fills (const Rig *rig, guint index, int first, int end)
{
  gboolean forward = index < rig->items->len && ITEM (rig, index)->rate > 0;
  GstClockTime reached = AT (forward ? first : end), slack = rig_get_slack (rig);

  rig_assert (rig, !rig->fault, "%s", rig->fault);
  for (; index < rig->items->len && ITEM (rig, index)->kind <= ITEM_GAP; index++) {
    const Item *item = ITEM (rig, index);

    rig_assert (rig, is_near (forward ? item->start : item->end, reached, slack),
        "%d to %d ms came after %d ms", (int) GST_TIME_AS_MSECONDS (item->start),
        (int) GST_TIME_AS_MSECONDS (item->end), (int) GST_TIME_AS_MSECONDS (reached));
    rig_assert (rig,
        item->kind == ITEM_GAP ||
            is_near (item->end - item->start, rig_get_frame_duration (rig), rig_get_slack (rig)),
        "the frame at %d ms does not last as its caps say",
        (int) GST_TIME_AS_MSECONDS (item->start));
    reached = forward ? item->end : item->start;
    /* A lower rate's frames may start afresh around a gap, but else they must follow on. */
    if (item->kind == ITEM_FRAME && index + 1 < rig->items->len &&
        ITEM (rig, index + 1)->kind == ITEM_FRAME)
      slack = ROUNDING;
    else
      slack = rig_get_slack (rig);
  }
  rig_assert (rig, is_near (reached, AT (forward ? end : first), slack),
      "its output for frames %d to %d ends at %d ms", first, end,
      (int) GST_TIME_AS_MSECONDS (reached));
  rig_assert (rig, index < rig->items->len, "nothing follows the last frame");
  return index;
}

void
rig_assert_repeats (const Rig *rig, guint index, const Rig *reference)
{
  for (guint i = rig_find_segment (reference, 0); ITEM (reference, i)->kind == ITEM_FRAME;
       i++, index++)
    rig_assert (rig,
        index < rig->items->len && ITEM (rig, index)->checksum == ITEM (reference, i)->checksum,
        "the frame at %d ms is not as in a fresh stream",
        (int) GST_TIME_AS_MSECONDS (ITEM (reference, i)->start));
}
