/* A window's inputs as a sequence of fields. */
#include "fields.h"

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
  return input ? (Field){ input->frame, offset, (position + !input->top_first) % 2 }
               : (Field){ NULL };
}

OclFrame *
fields_get_rows (const GstCLWindow *window, gint position, gint parity)
{
  Field field = fields_get (window, position);

  /* Where the field order changes, the frame's other field stands in. */
  return field.frame &&
          (field.parity == parity || gst_cl_window_get (window, field.offset)->n_fields > 1)
      ? field.frame
      : NULL;
}
