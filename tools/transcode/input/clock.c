/* Joins the parts of a broadcast or a disc, whose clock may jump, into one timeline. */
#include "clock.h"

/* A greater step in a broadcast's times is a jump. */
#define MAX_STEP_FORWARD (10 * TOOL_SECOND)
#define MAX_STEP_BACK (10 * TOOL_MSECOND)
/* After a true jump, the other streams have less than this left of the old clock. */
#define MAX_STRAGGLE TOOL_SECOND

/* Times are on the clock of the part that they belong to. */
typedef struct {
  gint64 start, end;
  gint64 offset; /* to the timeline */
  /* As it began: the part that its stream left and where, and the other streams' part and its end.
   */
  guint left, others;
  gint64 left_at, others_end;
} Part;

/* A stream's packets from this number on are in this part. */
typedef struct {
  guint64 number;
  guint part;
} Run;

typedef struct {
  GArray *runs;
  guint part;
  gint64 last, next; /* the start and the end of its latest packet */
} Stream;

struct ToolClock {
  gint64 max_back, max_forward;
  GArray *parts, *streams;
  int latest, other; /* the stream of the latest packet, and of the latest of another stream */
};

static void
clear_stream (gpointer stream)
{
  g_clear_pointer (&((Stream *) stream)->runs, g_array_unref);
}

ToolClock *
tool_clock_new (gboolean is_broadcast)
{
  ToolClock *self = g_new (ToolClock, 1);

  *self = (ToolClock){ is_broadcast ? MAX_STEP_BACK : TOOL_MAX_JITTER,
    is_broadcast ? MAX_STEP_FORWARD : TOOL_FOREVER, g_array_new (FALSE, TRUE, sizeof (Part)),
    g_array_new (FALSE, TRUE, sizeof (Stream)), -1, -1 };
  g_array_set_clear_func (self->streams, clear_stream);
  return self;
}

static Part *
get_part (const ToolClock *self, guint index)
{
  return &g_array_index (self->parts, Part, index);
}

/* The index is one past the last for a new part. A stream's own order is that of the @time of
 * decoding, but a part spans the times at which packets are @shown. */
static guint
choose_part (const ToolClock *self, const Stream *stream, gint64 time, gint64 shown)
{
  guint count = self->parts->len;

  if (count == 0)
    return 0;

  const Part *latest = get_part (self, count - 1);
  gboolean is_near =
      latest->start - shown < self->max_forward && time - latest->end < self->max_forward;
  if (stream->runs->len == 0)
    return is_near ? count - 1 : count;
  if (stream->last - time <= self->max_back && time - stream->next <= self->max_forward)
    return stream->part;
  /* Another stream has met this jump first, or has gone on while this one paused. */
  return is_near && (stream->part < count - 1 || time > stream->last) ? count - 1 : count;
}

static void
add_part (ToolClock *self, const Stream *stream, gint64 start)
{
  Part part = { start, start };

  if (self->parts->len > 0) {
    const Stream *other =
        self->other < 0 ? stream : &g_array_index (self->streams, Stream, self->other);
    const Stream *leaver = stream->runs->len > 0 ? stream : other;

    part = (Part){ start, start, 0, leaver->part, other->part, leaver->next,
      get_part (self, other->part)->end };
  }
  g_array_append_val (self->parts, part);
}

void
tool_clock_add (ToolClock *self, const AVPacket *packet, guint64 number, gboolean is_sparse)
{
  gint64 time = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
  gint64 shown = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;

  if (time == AV_NOPTS_VALUE)
    return;
  if ((guint) packet->stream_index >= self->streams->len)
    g_array_set_size (self->streams, packet->stream_index + 1);

  Stream *stream = &g_array_index (self->streams, Stream, packet->stream_index);
  if (!stream->runs)
    stream->runs = g_array_new (FALSE, FALSE, sizeof (Run));

  Run run = { number,
    is_sparse ? MAX (self->parts->len, 1) - 1 : choose_part (self, stream, time, shown) };
  if (!is_sparse) {
    self->other = self->latest == packet->stream_index ? self->other : self->latest;
    self->latest = packet->stream_index;
    if (run.part == self->parts->len)
      add_part (self, stream, shown);

    Part *part = get_part (self, run.part);
    part->start = MIN (part->start, shown);
    part->end = MAX (part->end, shown + packet->duration);
  }
  if (stream->runs->len == 0 || stream->part != run.part)
    g_array_append_val (stream->runs, run);
  *stream = (Stream){ stream->runs, run.part, time, time + packet->duration };
}

/* If the other streams go on with the old clock, only this one's times are wrong. It then keeps to
 * their clock if it is near that, and else goes on from where it was. */
gint64
tool_clock_settle (ToolClock *self)
{
  gint64 end = 0;

  for (guint i = 0; i < self->parts->len; i++) {
    Part *part = get_part (self, i);
    const Part *others = get_part (self, part->others);

    if (i == 0 || others->end <= part->others_end + MAX_STRAGGLE)
      part->offset = end - part->start;
    else if (ABS (part->start - part->others_end) < MAX_STEP_FORWARD)
      part->offset = others->offset;
    else
      part->offset = get_part (self, part->left)->offset + part->left_at - part->start;
    part->offset = CLAMP (part->offset, -TOOL_FOREVER, TOOL_FOREVER);
    end = MAX (end, part->end + part->offset);
  }
  return end;
}

gint64
tool_clock_get_offset (const ToolClock *self, int stream, guint64 number)
{
  const GArray *runs = (guint) stream < self->streams->len
      ? g_array_index (self->streams, Stream, stream).runs
      : NULL;
  guint low = 0, high = runs ? runs->len : 0;

  if (self->parts->len == 0)
    return 0;
  while (high - low > 1) {
    guint middle = (low + high) / 2;

    *(g_array_index (runs, Run, middle).number <= number ? &low : &high) = middle;
  }
  return get_part (self, runs ? g_array_index (runs, Run, low).part : 0)->offset;
}

guint
tool_clock_count_jumps (const ToolClock *self)
{
  return MAX (self->parts->len, 1) - 1;
}

void
tool_clock_free (ToolClock *self)
{
  g_array_unref (self->parts);
  g_array_unref (self->streams);
  g_free (self);
}
