/* Turns a script's reported numbers into messages, and its exported images into files. */
#include "report.h"

#include "export.h"

/* Says what a product holds. It keeps the script alive, in case an edit replaces that. */
typedef struct {
  Script *script;
  const char *path; /* NULL for the numbers */
  gint width, height;
} Detail;

static void
detail_free (gpointer data)
{
  g_atomic_rc_box_release_full (((Detail *) data)->script, script_clear);
  g_free (data);
}

static void
publish (Run *run, const Step *step, Detail detail)
{
  Detail *kept = g_memdup2 (&detail, sizeof detail);
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (kept, sizeof detail, detail_free, kept);

  kept->script = g_atomic_rc_box_acquire ((gpointer) run->script);
  ocl_chain_publish (run->chain, run_get_buffer (run, step), bytes);
  run->reach = OCL_REACH_ALL;
}

void
report_publish (Run *run)
{
  const Program *program = &run->script->program;

  if (program->report)
    publish (run, program->report, (Detail){ NULL });
  FOR_EACH (Export, export, program->exports) {
    const OclGeometry *geometry = ocl_frame_get_geometry (run->frames[export->image->index]);

    publish (run, export->image, (Detail){ NULL, export->path, geometry->width, geometry->height });
  }
}

static void
read_number (const Program *program, const gint64 *slots, guint slot, GValue *value)
{
  Type type = ((Carried *) program->report->loop->carried->pdata[slot])->variable->type;
  union {
    gint32 integer;
    float real;
  } low = { (gint32) slots[slot] };

  if (type == TYPE_REAL)
    g_value_set_double (g_value_init (value, G_TYPE_DOUBLE), low.real);
  else if (type == TYPE_LONG)
    g_value_set_int64 (g_value_init (value, G_TYPE_INT64), slots[slot]);
  else
    g_value_set_int (g_value_init (value, G_TYPE_INT), low.integer);
}

static GstStructure *
read_numbers (const Program *program, const gint64 *slots)
{
  GstStructure *fields = gst_structure_new_empty ("clscript");

  FOR_EACH (Result, result, program->results) {
    GValue value = G_VALUE_INIT;

    if (result->count == 1)
      read_number (program, slots, result->first, &value);
    else
      gst_value_array_init (&value, result->count);
    for (guint i = 0; result->count > 1 && i < result->count; i++) {
      GValue member = G_VALUE_INIT;

      read_number (program, slots, result->first + i, &member);
      gst_value_array_append_and_take_value (&value, &member);
    }
    gst_structure_take_value (fields, result->name, &value);
  }
  return fields;
}

GstStructure *
script_report (const OclProduct *product, gconstpointer data, GError **error)
{
  const Detail *detail = g_bytes_get_data (product->detail, NULL);
  g_autoptr (GError) cause = NULL;
  g_autofree char *shown = NULL;

  if (!detail->path)
    return read_numbers (&detail->script->program, data);
  if (!export_save (detail->path, data, detail->width, detail->height, &cause)) {
    shown = g_filename_display_name (detail->path);
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "Cannot write %s: %s. Check `files`.", shown,
        cause->message);
  }
  return NULL;
}
