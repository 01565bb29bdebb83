/* A line of libavfilter's filters, for sound of one format. */
#include "graph.h"

#include "tools/transcode/monitor.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

struct ToolGraph {
  AVFilterGraph *graph;
  AVFilterContext *source, *sink;
  AVBufferSrcParameters *input;
};

static gboolean
check (int code, GError **error)
{
  return code >= 0 || tool_fail (error, "FFmpeg cannot convert a track: %s.", av_err2str (code));
}

static AVFilterInOut *
make_end (AVFilterContext *filter, const char *name)
{
  AVFilterInOut *end = avfilter_inout_alloc ();

  end->name = av_strdup (name);
  end->filter_ctx = filter;
  return end;
}

static int
build (ToolGraph *self, const char *filters)
{
  int code;

  self->source =
      avfilter_graph_alloc_filter (self->graph, avfilter_get_by_name ("abuffer"), "source");
  self->sink =
      avfilter_graph_alloc_filter (self->graph, avfilter_get_by_name ("abuffersink"), "sink");
  /* FFmpeg 5.1 otherwise refuses channels that have no places. */
  av_opt_set_int (self->sink, "all_channel_counts", TRUE, AV_OPT_SEARCH_CHILDREN);
  if ((code = av_buffersrc_parameters_set (self->source, self->input)) < 0 ||
      (code = avfilter_init_str (self->source, NULL)) < 0 ||
      (code = avfilter_init_str (self->sink, NULL)) < 0)
    return code;

  AVFilterInOut *from = make_end (self->source, "in"), *to = make_end (self->sink, "out");
  code = avfilter_graph_parse_ptr (self->graph, filters, &to, &from, NULL);
  avfilter_inout_free (&from);
  avfilter_inout_free (&to);
  return code < 0 ? code : avfilter_graph_config (self->graph, NULL);
}

ToolGraph *
tool_graph_new (const AVFrame *model, const char *filters, GError **error)
{
  ToolGraph *self = g_new0 (ToolGraph, 1);
  AVBufferSrcParameters *input = self->input = av_buffersrc_parameters_alloc ();

  self->graph = avfilter_graph_alloc ();
  input->format = model->format;
  input->time_base = TOOL_NANOSECONDS;
  input->sample_rate = model->sample_rate;
  av_channel_layout_copy (&input->ch_layout, &model->ch_layout);
  self->graph->nb_threads = 1;
  if (!check (build (self, filters), error))
    g_clear_pointer (&self, tool_graph_free);
  return self;
}

gboolean
tool_graph_takes (const ToolGraph *self, const AVFrame *frame)
{
  const AVBufferSrcParameters *input = self->input;

  return frame->format == input->format && frame->sample_rate == input->sample_rate &&
      av_channel_layout_compare (&frame->ch_layout, &input->ch_layout) == 0;
}

gboolean
tool_graph_push (ToolGraph *self, AVFrame *frame, GError **error)
{
  return check (
      av_buffersrc_add_frame_flags (self->source, frame, AV_BUFFERSRC_FLAG_KEEP_REF), error);
}

gboolean
tool_graph_pull (ToolGraph *self, AVFrame **frame, GError **error)
{
  g_autoptr (AVFrame) made = av_frame_alloc ();
  int code = av_buffersink_get_frame (self->sink, made);

  *frame = NULL;
  if (code < 0)
    return code == AVERROR (EAGAIN) || code == AVERROR_EOF || check (code, error);
  made->pts = tool_av_to_nanoseconds (made->pts, av_buffersink_get_time_base (self->sink));
  *frame = g_steal_pointer (&made);
  return TRUE;
}

void
tool_graph_free (ToolGraph *self)
{
  avfilter_graph_free (&self->graph);
  av_channel_layout_uninit (&self->input->ch_layout);
  av_free (self->input);
  g_free (self);
}
