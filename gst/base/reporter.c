/* Posts results from the device as element messages, in order, without stalling the stream. */
#include "reporter.h"

/* With this much waiting the stream waits too. So a slow handler, or a script that saves pictures,
 * cannot fill memory, and leaves little to finish when the stream stops. */
enum { MAX_WAITING = 256, MAX_WAITING_BYTES = 4 << 20 };

struct _GstCLReporter {
  GstElement *element;
  GstCLElementLink *link;
  GThreadPool *worker;
  gssize waiting_bytes; /* atomic */
};

typedef struct {
  GstCLReportFunc report;
  OclProduct *product;
  GstClockTime timestamp, duration, stream_time, running_time;
} Report;

static void
post (gpointer data, gpointer user_data)
{
  g_autofree Report *report = data;
  g_autoptr (OclProduct) product = report->product;
  g_autoptr (GError) error = NULL;
  GstCLReporter *reporter = user_data;
  const guint8 *bytes = ocl_buffer_read (product->buffer, &error);
  GstStructure *fields = bytes ? report->report (product, bytes, &error) : NULL;

  g_atomic_pointer_add (&reporter->waiting_bytes, -(gssize) ocl_buffer_get_size (product->buffer));
  if (error)
    gst_cl_element_link_fail (reporter->link, error);
  if (!fields)
    return;
  gst_structure_set (fields, "timestamp", G_TYPE_UINT64, report->timestamp, "duration",
      G_TYPE_UINT64, report->duration, "stream-time", G_TYPE_UINT64, report->stream_time,
      "running-time", G_TYPE_UINT64, report->running_time, NULL);
  gst_element_post_message (
      reporter->element, gst_message_new_element (GST_OBJECT (reporter->element), fields));
}

GstCLReporter *
gst_cl_reporter_new (GstElement *element, GstCLElementLink *link)
{
  return g_memdup2 (&(GstCLReporter){ element, link }, sizeof (GstCLReporter));
}

void
gst_cl_reporter_drain (GstCLReporter *reporter)
{
  if (reporter->worker)
    g_thread_pool_free (g_steal_pointer (&reporter->worker), FALSE, TRUE);
}

void
gst_cl_reporter_free (GstCLReporter *reporter)
{
  gst_cl_reporter_drain (reporter);
  g_free (reporter);
}

gboolean
gst_cl_reporter_add (GstCLReporter *reporter, GstCLReportFunc report, const GPtrArray *products,
    GstBuffer *buffer, const GstSegment *segment, GError **error)
{
  GstClockTime time = GST_BUFFER_PTS (buffer);
  gboolean timed = segment->format == GST_FORMAT_TIME;

  for (guint i = 0; report && i < products->len; i++) {
    OclProduct *product = products->pdata[i];
    Report *waiting;

    if (product->only_for_meta)
      continue;
    if (!ocl_buffer_start_download (product->buffer, error))
      return FALSE;
    if (g_atomic_pointer_add (&reporter->waiting_bytes, ocl_buffer_get_size (product->buffer)) >=
            MAX_WAITING_BYTES ||
        (reporter->worker && g_thread_pool_unprocessed (reporter->worker) >= MAX_WAITING))
      gst_cl_reporter_drain (reporter);
    if (!reporter->worker)
      reporter->worker = g_thread_pool_new (post, reporter, 1, FALSE, NULL);
    waiting = g_new (Report, 1);
    *waiting = (Report){ report, ocl_product_ref (product), time, GST_BUFFER_DURATION (buffer),
      timed ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, time) : GST_CLOCK_TIME_NONE,
      timed ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, time) : GST_CLOCK_TIME_NONE };
    g_thread_pool_push (reporter->worker, waiting, NULL);
  }
  return TRUE;
}
