/* Gives some of an input's video as GStreamer's samples, in a format that the filters take. */
#pragma once

#include "facts.h"
#include "input.h"

typedef struct {
  gint64 start, end;    /* frames from the one up to the other; 0 and TOOL_FOREVER for all */
  gboolean keeps_times; /* as the input has them; or else they count from the start */
  gboolean is_alone;    /* no other track is kept, so nothing comes before the first frame */
  gboolean key_frames_only;
  /* Film on a DVD has whole frames, and flags that have a player repeat fields. Inverse telecine
   * counts fields, so it needs those flags. To other filters such frames are progressive. */
  gboolean flags_pulldown;
  GQueue *captions; /* gets each frame's closed captions as a timed GstBuffer; may be NULL */
} ToolReading;

/* What the first frame tells. */
typedef struct {
  AVFrame *frame;              /* as it was decoded */
  ToolOrientation orientation; /* yet to be applied */
  gint64 zero;                 /* the input's time that the samples count from */
} ToolSource;

typedef struct ToolReader ToolReader;

/* Fails if there is no frame to give. @input must outlive it. */
ToolReader *tool_reader_new (ToolInput *input, const ToolReading *reading, GError **error);

const ToolSource *tool_reader_get_source (const ToolReader *reader);

/* Sets *@sample to NULL at the end. */
gboolean tool_reader_read (ToolReader *reader, GstSample **sample, GError **error);

/* Goes on from the input's time @start, which is not before the zero. */
gboolean tool_reader_seek (ToolReader *reader, gint64 start, GError **error);

void tool_reader_free (ToolReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolReader, tool_reader_free)
