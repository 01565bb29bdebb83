/* Reads through a file whose header does not list its tracks and times, such as MPEG-TS, MPEG-PS or
 * FLV. Tracks may start late there, sound may change its channels, and the clock may jump. The
 * output's header needs all that before the first frame. */
#pragma once

#include "clock.h"
#include "demuxer.h"
#include "tools/transcode/monitor.h"

typedef struct {
  guint64 packets;
  gboolean changes; /* its sample rate or channels */
} ToolSurveyTrack;

typedef struct {
  ToolClock *clock;
  GArray *tracks;     /* of ToolSurveyTrack, for each stream */
  GArray *key_frames; /* of the videos, at most one a second */
  gint64 end;         /* of what it has read */
  gboolean is_whole;  /* it reached the end of the file */
} ToolSurvey;

gboolean tool_survey_is_needed (const ToolDemuxer *demuxer);

/* Reads the streams that are not discarded, to a little past @end. With @reads_sound, each sound
 * track's parameters are set to the most channels and the highest rate that it has. */
ToolSurvey *tool_survey_new (ToolDemuxer *demuxer, gint64 end, gboolean reads_sound,
    const ToolMonitor *monitor, GError **error);

/* Returns the number of a packet of @stream that is a key frame shortly before @time, or 0. */
guint64 tool_survey_find_key_frame (const ToolSurvey *survey, int stream, gint64 time);

void tool_survey_free (ToolSurvey *survey);

/* Puts the times of a @packet of @format into nanoseconds. */
void tool_packet_convert_times (AVPacket *packet, const AVFormatContext *format);
