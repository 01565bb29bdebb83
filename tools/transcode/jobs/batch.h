/* Makes the list of jobs, and refuses one in which a file would replace another. */
#pragma once

#include "tools/transcode/options.h"

/* Returns an array of ToolJob, which refer to @options. */
GArray *tool_batch_plan (const ToolOptions *options, GError **error);
