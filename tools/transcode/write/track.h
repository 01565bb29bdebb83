/* One track beside the video, on its way from the input to the output. */
#pragma once

#include "muxer.h"
#include "tools/transcode/input/input.h"

/* A subtitle that is shown at the start has begun no earlier than this before it. */
#define TOOL_LONGEST_CUE (60 * TOOL_SECOND)

/* Codecs beside PCM that are encoded anew without loss. Their packets may last over a second. */
#define TOOL_LOSSLESS_SOUND "flac,alac,wavpack,tta"

typedef struct ToolTrack ToolTrack;

typedef struct {
  /* Adds `to`, or leaves it NULL after a note on why the track is left out. */
  gboolean (*open) (ToolTrack *track, GError **error);
  /* @packet has the input's times, and may be emptied. NULL ends the track. */
  gboolean (*write) (ToolTrack *track, AVPacket *packet, GError **error);
  void (*clear) (gpointer state); /* may be NULL */
  gsize state_size;
} ToolTrackKind;

struct ToolTrack {
  const ToolTrackKind *kind;
  ToolInput *input;
  ToolMuxer *muxer;
  const ToolSpan *span;
  const AVStream *from;
  AVStream *to;
  char *name;                       /* for notes, such as "track 2 (dts)" */
  gpointer state;                   /* the kind's own; starts zeroed */
  gboolean has_decoded, is_failing; /* for tool_track_check_sound () */
  gint64 failing_since;
};

/* Takes the decoder's @code for the sound at @time, and reports damage. A failure at either end of
 * the track is none, since many whole files start or stop inside a packet. */
gboolean tool_track_check_sound (ToolTrack *track, int code, gint64 time, GError **error);

/* Returns an open decoder for @track, or NULL. */
AVCodecContext *tool_track_open_decoder (const ToolTrack *track);

/* Decodes @packet and drops its sound. Returns FFmpeg's code. @decoder may be NULL. */
int tool_track_pass_over (AVCodecContext *decoder, const AVPacket *packet);

extern const ToolTrackKind tool_copied_sound, tool_encoded_sound;
extern const ToolTrackKind tool_copied_subtitles, tool_converted_subtitles;

/* Whether the sound of @track can go into the output unchanged. */
gboolean tool_sound_can_be_copied (const ToolTrack *track);

/* Gives a subtitle's @packet the output's times. Returns FALSE if it is not shown in @span. */
gboolean tool_span_map_cue (const ToolSpan *span, AVPacket *packet);
