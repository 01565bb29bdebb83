/* A window's inputs as a sequence of fields. */
#include "fields.h"

#include "opencl/ops/invisible.h"

/* In rows of a field: how far a tap can lie from the two rows beside a missing one. */
enum { TAP_REACH = 3 };

enum { SLOT_COVERED = GST_CL_WINDOW_SLOTS - 1 };

Field
fields_get (const GstCLWindow *window, gint position)
{
  const GstCLWindowFrame *input = gst_cl_window_get (window, 0);
  gint offset = 0;

  while (position < 0 && (input = gst_cl_window_get (window, --offset)))
    position += (gint) input->n_fields;
  while (input && position >= (gint) input->n_fields) {
    position -= (gint) input->n_fields;
    input = gst_cl_window_get (window, ++offset);
  }
  return input ? (Field){ input->frame, offset, position, (position + !input->top_first) % 2 }
               : (Field){ NULL };
}

/* Whether the input that holds @field has rows of @parity. Where the field order changes, they are
 * its other field's. */
static gboolean
has_rows (const GstCLWindow *window, Field field, gint parity)
{
  return field.frame &&
      (field.parity == parity || gst_cl_window_get (window, field.offset)->n_fields > 1);
}

FieldSources
fields_find_sources (const GstCLWindow *window, gint position, gint first, gint last)
{
  Field own = fields_get (window, position);
  FieldSources sources = { .alone = FALSE };

  for (gint distance = 1; distance <= 2; distance++) {
    gint parity = (own.parity + distance) % 2;
    Field before = fields_get (window, position - distance);
    Field after = fields_get (window, position + distance);
    gboolean has_before = has_rows (window, before, parity) && before.offset >= first;
    gboolean has_after = has_rows (window, after, parity) && after.offset <= last;

    sources.alone |= !has_before && !has_after;
    sources.offsets[2 * distance - 2] = (has_before ? before : has_after ? after : own).offset;
    sources.offsets[2 * distance - 1] = (has_after ? after : has_before ? before : own).offset;
  }
  return sources;
}

OclFrame *
fields_get_covered (OclChain *chain, GstCLWindow *window, gint offset)
{
  gint nearest = CLAMP (offset, window->first, window->last);
  OclFrame *input = gst_cl_window_get (window, nearest)->frame;
  OclFrame *covered = gst_cl_window_recall (window, nearest, SLOT_COVERED);

  if (!covered && (covered = ocl_invisible_cover (chain, input, TAP_REACH, 2)) != input)
    gst_cl_window_keep_frame (window, nearest, SLOT_COVERED, covered);
  return covered;
}
