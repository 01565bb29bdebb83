/* Takes the decoded video through the filters and the encoder. */
#pragma once

#include "tools/transcode/run.h"

/* Extends the branch that ends at *@tail, as tool_append () does. @caps and @tags are the track's.
 */
gboolean tool_video_append (
    ToolRun *run, GstPad **tail, const GstCaps *caps, const GstTagList *tags, GError **error);
