/* Carries closed captions around the filters, which may drop or repeat frames. */
#pragma once

#include "tools/transcode/av/av.h"

/* Moves the @captions from before @time onto @frame, as many as one frame holds. Returns whether
 * there were any. @captions is as ToolReading has it. */
gboolean tool_captions_attach (GQueue *captions, gint64 time, AVFrame *frame);
