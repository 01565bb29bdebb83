/* A pipeline around one element, with a record of all that comes out of it:
 *
 *   videotestsrc ! capsfilter name=feed ! ELEMENT ! capsfilter name=outlet ! fakesink
 *
 * An element with request pads gets the stream twice, through a tee. There is no clock, so nothing
 * depends on the machine's speed. */
#pragma once

#include "subjects.h"

#include "tests/harness/pipeline.h"

#define FRAME_DURATION (GST_SECOND / 25)
/* When the input's frame @n starts. Multiples of 5 are the starts of frames at 4/5 of the rate too.
 */
#define AT(n) ((GstClockTime) (n) *FRAME_DURATION)

/* Both are whole numbers of blocks, so they share their kernels. */
#define FIRST_SIZE "width=64, height=48"
#define SECOND_SIZE "width=128, height=64"

typedef enum { ITEM_FRAME, ITEM_GAP, ITEM_SEGMENT, ITEM_SEGMENT_DONE, ITEM_EOS } ItemKind;

/* A buffer or an event that came out. An empty buffer with the GAP flag is a gap. */
typedef struct {
  ItemKind kind;
  GstClockTime start, end; /* in stream time */
  GstClockTime running_time;
  double rate;
  guint checksum;
  gboolean discont;
} Item;

typedef struct {
  const Subject *subject;
  Pipeline *pipeline;
  GstElement *element, *feed, *outlet;
  GstPad *input;  /* the source pad of the feed */
  GstPad *output; /* the element's source pad */

  gint input_frames, qos_events, pointer_events; /* atomic: how many have passed the input */

  GMutex lock; /* for the rest, while the pipeline runs */
  GCond changed;
  GArray *items; /* Item, since the last flush */
  GstCaps *caps; /* of the output */
  GstSegment segment;
  const char *fault; /* what was wrong with a buffer */
} Rig;

/* The source has @n_frames of FIRST_SIZE, or no end if that is -1. */
Rig *rig_new (const Subject *subject, int n_frames);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Lets the source have @size, or else @other_size if that is not NULL. */
void rig_set_sizes (Rig *rig, const char *size, const char *other_size);

/* Has the source claim to be live, with a latency of one frame. */
void rig_make_live (Rig *rig);

/* Seeks to the input's frames from @first up to @end. */
void rig_seek (Rig *rig, double rate, GstSeekFlags flags, int first, int end);

/* Plays until a message of @type. Fails on an error, and on an EOS that is not wanted. */
void rig_play_until (Rig *rig, GstMessageType type);

/* Waits until the output has reached the stream @time; until @count items of @kind have come. */
void rig_wait_for_time (Rig *rig, GstClockTime time);
void rig_wait_for_items (Rig *rig, ItemKind kind, guint count);

/* The rest is for a stream that has ended or stopped. */

#define ITEM(rig, index) (&g_array_index ((rig)->items, Item, index))

/* Of an output frame, by the output's caps. */
GstClockTime rig_get_frame_duration (const Rig *rig);

/* How far the output's first and last frames may be from the input's: none at the same rate. */
GstClockTime rig_get_slack (const Rig *rig);

guint rig_count (const Rig *rig, ItemKind kind);

/* The index of the item after the @nth SEGMENT, from 0. Segments with nothing in them do not count.
 */
guint rig_find_segment (const Rig *rig, guint nth);

/* Asserts that the frames and gaps from item @index on fill the time of the input's frames from
 * @first up to @end, in order and each once, and that an event follows. Returns that event's index.
 */
guint rig_assert_fills (const Rig *rig, guint index, int first, int end);

/* Asserts that the frames from item @index on have the bytes of all those of @reference. */
void rig_assert_repeats (const Rig *rig, guint index, const Rig *reference);

#define rig_assert(rig, condition, format, ...)                                                  \
  fail_unless (condition, "%s %s: " format, (rig)->subject->element, (rig)->subject->properties, \
      ##__VA_ARGS__)
