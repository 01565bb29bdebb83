/* An input file: its tracks, its timeline, and what to do about damage. The files in this folder
 * have no global state, so a process may read any number of inputs, each from one thread. */
#pragma once

#include "survey.h"

typedef struct {
  gint64 end;           /* nothing later will be read; or TOOL_FOREVER */
  gboolean reads_sound; /* FALSE saves time, if only the video will be read */
  gboolean salvages;    /* damage gets a note, not an error */
  AVBufferRef *gpu;     /* to decode on where it can; may be NULL */
  gboolean surveys;     /* also a file whose header should tell all; see needs_survey */
} ToolInputOptions;

/* Its times are in nanoseconds from the start of its earliest track. */
typedef struct {
  char *path;
  ToolInputOptions options;
  const ToolMonitor *monitor;
  ToolDemuxer *demuxer;      /* its streams describe the file */
  AVStream *video;           /* the main one */
  ToolSurvey *survey;        /* NULL if the header tells all */
  gint64 origin;             /* the file's own time at our 0, without a survey */
  gint64 duration;           /* 0 if unknown */
  gboolean is_duration_sure; /* so that an earlier end is damage */
  gint64 video_end;          /* as a whole file states it, with its last frame's hold; or 0 */
  gint64 last_frame;         /* by an AVI file's index; else AV_NOPTS_VALUE */
  gboolean is_demuxer_used, is_damaged, is_decoded_on_gpu;
  gboolean needs_survey; /* reading failed as its clock started again, which a survey would mend */
} ToolInput;

/* @monitor must outlive it. */
ToolInput *tool_input_open (
    const char *path, const ToolInputOptions *options, const ToolMonitor *monitor, GError **error);

/* Whether @stream goes with the video. One of another broadcast program does not. */
gboolean tool_input_has_stream (const ToolInput *input, const AVStream *stream);

/* Whether @time is so near the end of a recording that it may stop in the middle of a frame. */
gboolean tool_input_is_ragged_at (const ToolInput *input, gint64 time);

/* Judges a step of the video's times back to @time, of more than jitter. */
gboolean tool_input_report_restart (ToolInput *input, gint64 from, gint64 time, GError **error);

/* Fails with the remedy, or if the input is salvaged, notes the first damage and returns TRUE. */
gboolean tool_input_report_damage (ToolInput *input, GError **error, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

void tool_input_free (ToolInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolInput, tool_input_free)
