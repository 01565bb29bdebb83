/* What every part of a running script asks of its state. */
#include "state.h"

#include "opencl/ops/rgba.h"

void
run_fail (Run *run, Position at, const char *format, ...)
{
  g_autofree char *what = NULL;
  va_list arguments;

  va_start (arguments, format);
  what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  ocl_chain_fail (run->chain, OCL_ERROR_LIMIT, "%s:%u:%u: %s", run->script->program.arena.origin,
      at.line, at.column, what);
  run->failed = TRUE;
}

double
run_get_count (const Run *run, const Expr *count)
{
  return count ? MAX (run->numbers[count->index], 0) : 1;
}

double
run_count_elements (const Run *run, const Array *array)
{
  double count = 1;

  for (guint i = 0; i < array->n_dimensions; i++)
    count *= run_get_count (run, array->sizes[i]);
  return count;
}

OclBuffer *
run_get_buffer (Run *run, const Step *step)
{
  OclFrame *frame = run->frames[step->index];

  if (!run->buffers[step->index]) {
    const OclGeometry *own = ocl_frame_get_geometry (frame);
    OclGeometry packed = rgba_make_geometry (own->width, own->height, own->fields, 8);

    run->buffers[step->index] =
        ocl_chain_realize (run->chain, rgba_convert (run->chain, frame, &packed));
  }
  return run->buffers[step->index];
}
