/* A line of libavfilter's filters, for sound of one format. */
#pragma once

#include "av.h"

typedef struct ToolGraph ToolGraph;

/* Runs @filters on sound like @model, whose times are in nanoseconds. */
ToolGraph *tool_graph_new (const AVFrame *model, const char *filters, GError **error);

/* Whether @frame is like the model. If not, end this graph, empty it, and make another. */
gboolean tool_graph_takes (const ToolGraph *graph, const AVFrame *frame);

/* NULL ends the input. */
gboolean tool_graph_push (ToolGraph *graph, AVFrame *frame, GError **error);

/* Sets *@frame to NULL if none is ready. */
gboolean tool_graph_pull (ToolGraph *graph, AVFrame **frame, GError **error);

void tool_graph_free (ToolGraph *graph);
