/* Says how a job went, to people or as JSON. */
#pragma once

#include "tools/transcode/jobs/job.h"

/* @error is NULL if it succeeded. Notes and the error go to the standard error in either form. */
void tool_report (const ToolJob *job, const ToolResult *result, const GError *error, gboolean json);
