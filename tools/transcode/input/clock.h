/* Joins the parts of a broadcast or a disc, whose clock may jump, into one timeline. Each part
 * follows the end of the longest track of the one before, so all tracks stay in sync. */
#pragma once

#include "tools/transcode/av/av.h"

/* Recorders' clocks jitter by less. After a longer step back, a file's clock has started again. */
#define TOOL_MAX_JITTER TOOL_SECOND

typedef struct ToolClock ToolClock;

/* The clock of a broadcast may jump either way. In any other file, a step forward is a pause. */
ToolClock *tool_clock_new (gboolean is_broadcast);

/* Takes each packet of the file in order, with its times in nanoseconds and its @number within its
 * stream. Subtitles and data are sparse: they follow the clock, and tell nothing about it. */
void tool_clock_add (ToolClock *clock, const AVPacket *packet, guint64 number, gboolean is_sparse);

/* Places the parts so far, the first at 0, and returns where they end. */
gint64 tool_clock_settle (ToolClock *clock);

/* What to add to the times of that packet, once the clock is settled. */
gint64 tool_clock_get_offset (const ToolClock *clock, int stream, guint64 number);

guint tool_clock_count_jumps (const ToolClock *clock);

void tool_clock_free (ToolClock *clock);
