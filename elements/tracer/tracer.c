/* The tracer that GST_TRACERS=opencl starts: its hooks, and when it prints a summary. */
#include "records.h"
#include "summary.h"

#include "elements/elements.h"

#include "opencl/cuda/transfer.h"
#include "opencl/device/profile-totals.h"

typedef struct {
  GstTracer parent;
  OclProfileTotals *totals;
  Route *route;

  /* Pipelines share their devices, so they are summed up together, when none is left running. */
  GMutex lock;
  GHashTable *started; /* references to our elements, and whether each has seen its EOS */
} GstCLTracer;

typedef GstTracerClass GstCLTracerClass;

G_DEFINE_TYPE (GstCLTracer, gst_cl_tracer, GST_TYPE_TRACER)

static void
sum_up (GstCLTracer *self)
{
  g_autoptr (GArray) rows = ocl_profile_totals_take (self->totals);
  g_autoptr (GArray) trips = route_take_round_trips (self->route, rows);
  g_autofree char *summary = summary_write (rows, trips);
  const char *reason;
  guint detours = ocl_cuda_take_detours (&reason);

  for (guint i = 0; i < trips->len; i++)
    records_log_round_trip (&g_array_index (trips, RoundTrip, i));
  if (summary)
    g_printerr ("%s", summary);
  if (detours > 0)
    g_printerr ("Hint: %u copies to or from CUDA memory went through the host, because %s.\n",
        detours, reason);
}

static void
end_pipeline (GstCLTracer *self, GstElement *pipeline)
{
  gboolean all_ended = TRUE;
  gpointer element, ended;
  GHashTableIter iter;

  g_mutex_lock (&self->lock);
  g_hash_table_iter_init (&iter, self->started);
  while (g_hash_table_iter_next (&iter, &element, &ended)) {
    if (gst_object_has_as_ancestor (element, GST_OBJECT (pipeline)))
      g_hash_table_iter_replace (&iter, GINT_TO_POINTER (TRUE));
    else
      all_ended &= GPOINTER_TO_INT (ended);
  }
  g_mutex_unlock (&self->lock);
  if (all_ended)
    sum_up (self);
}

static void
on_state_changed (GstCLTracer *self, GstClockTime now, GstElement *element,
    GstStateChange transition, GstStateChangeReturn result)
{
  gboolean stops = transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_NULL;

  g_mutex_lock (&self->lock);
  if (stops)
    g_hash_table_remove (self->started, element);
  else if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result != GST_STATE_CHANGE_FAILURE &&
      route_is_ours (element))
    g_hash_table_insert (self->started, gst_object_ref (element), GINT_TO_POINTER (FALSE));
  g_mutex_unlock (&self->lock);
  if (stops && !GST_OBJECT_PARENT (element))
    end_pipeline (self, element);
}

static void
on_message (GstCLTracer *self, GstClockTime now, GstElement *element, GstMessage *message)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS && !GST_OBJECT_PARENT (element))
    end_pipeline (self, element);
}

static void
on_push (GstCLTracer *self, GstClockTime now, GstPad *pad, GstBuffer *buffer)
{
  route_note_push (self->route, pad, buffer);
}

static void
on_push_list (GstCLTracer *self, GstClockTime now, GstPad *pad, GstBufferList *list)
{
  for (guint i = 0; i < gst_buffer_list_length (list); i++)
    route_note_push (self->route, pad, gst_buffer_list_get (list, i));
}

static void
on_object_destroyed (GstCLTracer *self, GstClockTime now, GstObject *object)
{
  if (GST_IS_ELEMENT (object))
    route_note_destroyed (self->route, object);
}

static void
finalize (GObject *object)
{
  GstCLTracer *self = (GstCLTracer *) object;

  sum_up (self);
  ocl_profile_remove_listener (records_log_command, self);
  g_hash_table_unref (self->started);
  g_mutex_clear (&self->lock);
  route_free (self->route);
  ocl_profile_totals_free (self->totals);
  G_OBJECT_CLASS (gst_cl_tracer_parent_class)->finalize (object);
}

static void
gst_cl_tracer_class_init (GstCLTracerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  records_init ();
}

static void
gst_cl_tracer_init (GstCLTracer *self)
{
  GstTracer *tracer = GST_TRACER (self);

  self->totals = ocl_profile_totals_new ();
  self->route = route_new ();
  g_mutex_init (&self->lock);
  self->started = g_hash_table_new_full (NULL, NULL, gst_object_unref, NULL);
  ocl_profile_add_listener (records_log_command, self);

  gst_tracing_register_hook (tracer, "element-change-state-post", G_CALLBACK (on_state_changed));
  gst_tracing_register_hook (tracer, "element-post-message-pre", G_CALLBACK (on_message));
  gst_tracing_register_hook (tracer, "pad-push-pre", G_CALLBACK (on_push));
  gst_tracing_register_hook (tracer, "pad-push-list-pre", G_CALLBACK (on_push_list));
  gst_tracing_register_hook (tracer, "object-destroyed", G_CALLBACK (on_object_destroyed));
}
