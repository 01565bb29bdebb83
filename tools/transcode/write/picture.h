/* Writes one frame as a JPEG or PNG file. */
#pragma once

#include "formats.h"
#include "tools/transcode/chain/shape.h"
#include "tools/transcode/output.h"

/* Sets the format and colours that a picture of @type needs, and square pixels. */
void tool_picture_set_shape (const ToolContainer *type, ToolShape *shape);

/* Fills @output with @sample, which has that shape. */
gboolean tool_picture_write (
    const ToolContainer *type, GstSample *sample, ToolOutput *output, GError **error);
