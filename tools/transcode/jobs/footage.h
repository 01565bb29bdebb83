/* An input's video as a job's settings make it: read, filtered, and perhaps beside its original. */
#pragma once

#include "tools/transcode/chain/chain.h"
#include "tools/transcode/input/reader.h"
#include "tools/transcode/settings.h"

typedef struct {
  ToolReader *reader;
  ToolChain *chain;
  GstSample *ahead; /* a frame that was read before it was asked for */
} ToolSide;

typedef struct {
  ToolInput *input;
  const ToolSettings *settings;
  ToolReading reading;
  ToolPlan plan;
  GQueue captions; /* as ToolReading has them */
  gboolean is_still, is_input_hdr, has_frames;
  gint64 input_end;       /* of the frames that the filters have been given, from the zero */
  ToolSide after, before; /* the second only with `compare` */
  GstSample *shown;       /* the latest of `before` */
} ToolFootage;

/* For a @container that is a picture, it gives one frame. */
ToolFootage *tool_footage_new (
    ToolInput *input, const ToolSettings *settings, const ToolContainer *container, GError **error);

/* As tool_chain_pull (), but the first call fails if there is no frame. */
gboolean tool_footage_read (ToolFootage *footage, GstSample **sample, GError **error);

void tool_footage_free (ToolFootage *footage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolFootage, tool_footage_free)
