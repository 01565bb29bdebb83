/* Carries closed captions around the filters. They are cc_data triplets, as in ATSC A/53. */
#include "captions.h"

#define TRIPLET 3
#define MAX_BYTES (31 * TRIPLET)
#define CC_VALID 0x04

static void
drop_padding (GByteArray *bytes)
{
  guint kept = 0;

  for (guint at = 0; at + TRIPLET <= bytes->len; at += TRIPLET) {
    if (bytes->data[at] & CC_VALID) {
      memmove (bytes->data + kept, bytes->data + at, TRIPLET);
      kept += TRIPLET;
    }
  }
  g_byte_array_set_size (bytes, kept);
}

gboolean
tool_captions_attach (GQueue *captions, gint64 time, AVFrame *frame)
{
  g_autoptr (GByteArray) due = g_byte_array_new ();

  while (captions->head && (gint64) GST_BUFFER_PTS (captions->head->data) < time) {
    g_autoptr (GstBuffer) caption = g_queue_pop_head (captions);
    guint at = due->len, size = gst_buffer_get_size (caption);

    g_byte_array_set_size (due, at + size);
    gst_buffer_extract (caption, 0, due->data + at, size);
  }
  if (due->len > MAX_BYTES)
    drop_padding (due);
  if (due->len > MAX_BYTES) {
    GstBuffer *rest = gst_buffer_new_memdup (due->data + MAX_BYTES, due->len - MAX_BYTES);

    rest->pts = 0;
    g_queue_push_head (captions, rest);
    g_byte_array_set_size (due, MAX_BYTES);
  }

  AVFrameSideData *side =
      due->len ? av_frame_new_side_data (frame, AV_FRAME_DATA_A53_CC, due->len) : NULL;
  if (side)
    memcpy (side->data, due->data, due->len);
  return due->len > 0;
}
