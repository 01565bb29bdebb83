/* The tracer's records, for programs that read GStreamer's log. */
#include "records.h"

static GstTracerRecord *kernel_record, *transfer_record, *round_trip_record;

#define FIELD(name, type, description) \
  name, GST_TYPE_STRUCTURE,            \
      gst_structure_new (              \
          "value", "type", G_TYPE_GTYPE, type, "description", G_TYPE_STRING, description, NULL)
#define DEVICE_FIELD FIELD ("device", G_TYPE_UINT, "The device's number in gst-cl-devices")
#define TIME_FIELD FIELD ("time", G_TYPE_UINT64, "Nanoseconds on the device")

static GstTracerRecord *
keep (GstTracerRecord *record)
{
  GST_OBJECT_FLAG_SET (record, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  return record;
}

void
records_init (void)
{
  kernel_record = keep (gst_tracer_record_new ("opencl-kernel.class", DEVICE_FIELD,
      FIELD ("elements", G_TYPE_STRING, "The elements that share the kernel"),
      FIELD ("stages", G_TYPE_STRING, "The functions that it runs"), TIME_FIELD, NULL));
  transfer_record = keep (gst_tracer_record_new ("opencl-transfer.class", DEVICE_FIELD,
      FIELD ("direction", G_TYPE_STRING, "upload or download"),
      FIELD ("bytes", G_TYPE_UINT64, "Bytes moved"), TIME_FIELD, NULL));
  round_trip_record = keep (gst_tracer_record_new ("opencl-round-trip.class",
      FIELD ("elements", G_TYPE_STRING, "The elements that ran on the CPU"),
      FIELD ("from", G_TYPE_STRING, "The OpenCL element before them"),
      FIELD ("to", G_TYPE_STRING, "The OpenCL element after them"),
      FIELD ("frames", G_TYPE_UINT64, "Frames that left the device and came back"), NULL));
}

/* A record prints its strings as they are, so one with a space or a comma would not parse. */
static char *
serialize (const char *text)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_static_string (g_value_init (&value, G_TYPE_STRING), text);
  return gst_value_serialize (&value);
}

void
records_log_command (const OclProfileEntry *entry, gpointer unused)
{
  if (entry->queue == OCL_QUEUE_COMPUTE) {
    g_autofree char *elements = serialize (entry->owners);
    g_autofree char *stages = serialize (entry->name);

    gst_tracer_record_log (
        kernel_record, entry->device_index, elements, stages, entry->duration_ns);
  } else if (entry->bytes > 0) {
    gst_tracer_record_log (transfer_record, entry->device_index,
        entry->queue == OCL_QUEUE_UPLOAD ? "upload" : "download", entry->bytes, entry->duration_ns);
  }
}

void
records_log_round_trip (const RoundTrip *trip)
{
  g_autofree char *elements = serialize (trip->elements);
  g_autofree char *from = serialize (trip->from);
  g_autofree char *to = serialize (trip->to);

  gst_tracer_record_log (round_trip_record, elements, from, to, trip->frames);
}
