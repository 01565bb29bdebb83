/* The frames that a chain remembers from earlier cycles. They are references, never copies. */
#include "history.h"

#include "chain-private.h"

#include "opencl/fusion/planner.h"

static GPtrArray *
new_list (guint length)
{
  return g_ptr_array_new_full (length, (GDestroyNotify) ocl_frame_unref);
}

static GPtrArray *
get_slot (const OclChain *chain, guint slot)
{
  return slot < chain->slots->len ? chain->slots->pdata[slot] : NULL;
}

static void
set_slot (OclChain *chain, guint slot, GPtrArray *list)
{
  if (slot >= chain->slots->len)
    g_ptr_array_set_size (chain->slots, (gint) slot + 1);
  if (chain->slots->pdata[slot])
    g_ptr_array_unref (chain->slots->pdata[slot]);
  chain->slots->pdata[slot] = list;
}

void
ocl_history_clear (OclChain *chain)
{
  for (guint slot = 0; slot < chain->slots->len; slot++)
    set_slot (chain, slot, NULL);
}

/* In a stream of mixed interlacing, a past frame is read the way that this one is. */
static OclFrame *
with_fields_of (OclChain *chain, OclFrame *frame, const OclFrame *model)
{
  OclGeometry geometry = *ocl_frame_get_geometry (frame);
  gint fields = ocl_frame_get_geometry (model)->fields;

  if (geometry.fields == fields)
    return frame;
  geometry.fields = fields;
  return ocl_chain_wrap (chain, &geometry, ocl_chain_realize (chain, frame));
}

static GPtrArray *
recall (OclChain *chain, const GPtrArray *known, guint depth, OclFrame *stand_in)
{
  GPtrArray *list = new_list (depth);

  for (guint i = 0; i < depth; i++) {
    OclFrame *frame = known ? known->pdata[MIN (i, known->len - 1)] : stand_in;

    g_ptr_array_add (list, ocl_frame_ref (with_fields_of (chain, frame, stand_in)));
  }
  g_ptr_array_add (chain->lists, list);
  chain->outcome.depth = MAX (chain->outcome.depth, depth);
  return list;
}

static void
check_room (OclChain *chain, const OclFrame *frame, guint depth)
{
  const OclDevice *device = ocl_context_get_device (ocl_frame_get_context (frame));
  const OclGeometry *geometry = ocl_frame_get_geometry (frame);
  /* The input and the result are there too. */
  guint64 bytes = (depth + 2) * geometry->size_bytes;

  if (bytes > device->memory_bytes)
    ocl_chain_fail (chain, OCL_ERROR_LIMIT,
        "A history of %u frames of %dx%d needs %" G_GUINT64_FORMAT " bytes, and %s has "
        "%" G_GUINT64_FORMAT ". Keep fewer frames, or scale them down first.",
        depth, geometry->width, geometry->height, bytes, device->name,
        (guint64) device->memory_bytes);
}

static void
remember (OclChain *chain, guint slot, const GPtrArray *known, guint depth, OclFrame *frame)
{
  GPtrArray *list;

  check_room (chain, frame, depth);
  ocl_chain_sign (chain, &slot, sizeof slot); /* a pass stores the frames that are kept */
  chain->outcome.reads_input = TRUE;
  chain->outcome.history =
      MAX (chain->outcome.history, slot < FIRST_OWN_SLOT ? OCL_HISTORY_ROWS : OCL_HISTORY_FRAMES);
  if (chain->input.dry || chain->error)
    return;
  list = new_list (depth);
  ocl_frame_keep (frame);
  g_ptr_array_add (list, ocl_frame_ref (frame));
  for (guint i = 0; known && i < known->len && list->len < depth; i++)
    g_ptr_array_add (list, ocl_frame_ref (known->pdata[i]));
  set_slot (chain, slot, list);
}

/* Returns the rows of the whole @frame that the input has, on the input's device, or NULL. */
static OclFrame *
fetch_like_input (OclChain *chain, OclFrame *frame)
{
  OclContext *context = ocl_frame_get_context (chain->input.frame);
  const OclGeometry *from = ocl_frame_get_geometry (frame);
  const OclGeometry *to = ocl_frame_get_geometry (chain->input.frame);
  OclSpan spans[OCL_MAX_COMPONENTS];
  OclBuffer *source, *copy;
  guint8 *pixels;
  guint count;

  if (ocl_frame_get_context (frame) == context && from->height == to->height)
    return frame;
  count = ocl_geometry_get_spans (from, chain->input.strip.first_row, to, 0, to->height, spans);
  copy = ocl_chain_hold_buffer (chain, ocl_buffer_new (context, to->size_bytes));
  source = ocl_frame_realize (frame, &chain->error);
  pixels = source ? ocl_buffer_write (copy, &chain->error) : NULL;
  if (!pixels || !ocl_buffer_extract (source, spans, count, pixels, &chain->error))
    return NULL;
  return ocl_chain_wrap (chain, to, copy);
}

/* Returns the first @depth of the input's true predecessors, or NULL. */
static GPtrArray *
take_offered (OclChain *chain, guint depth)
{
  const GPtrArray *offered = chain->input.past;
  g_autoptr (GPtrArray) list = g_ptr_array_new ();

  if (!offered || offered->len < depth || chain->error)
    return NULL;
  for (guint i = 0; i < depth && !chain->error; i++)
    g_ptr_array_add (list, fetch_like_input (chain, offered->pdata[i]));
  return chain->error ? NULL : g_steal_pointer (&list);
}

GPtrArray *
ocl_chain_get_past (OclChain *chain, guint depth)
{
  g_autoptr (GPtrArray) offered = take_offered (chain, depth);
  GPtrArray *past =
      recall (chain, offered ? offered : get_slot (chain, SLOT_INPUT), depth, chain->input.frame);

  g_clear_pointer (&chain->outcome.past, g_ptr_array_unref);
  chain->outcome.past = g_ptr_array_ref (past);
  return past;
}

void
ocl_chain_keep_feedback (OclChain *chain)
{
  chain->feeds_back = TRUE;
}

void
ocl_chain_set_feedback_in_place (OclChain *chain)
{
  chain->feeds_back_in_place = TRUE;
}

OclFrame *
ocl_chain_get_feedback (OclChain *chain)
{
  chain->feeds_back = chain->outcome.stateful = TRUE;
  return recall (chain, get_slot (chain, SLOT_RESULT), 1, chain->input.frame)->pdata[0];
}

GPtrArray *
ocl_chain_recall (OclChain *chain, guint slot, guint depth, OclFrame *stand_in)
{
  chain->outcome.stateful = TRUE;
  return recall (chain, get_slot (chain, FIRST_OWN_SLOT + slot), depth, stand_in);
}

void
ocl_chain_remember (OclChain *chain, guint slot, guint depth, OclFrame *frame)
{
  remember (chain, FIRST_OWN_SLOT + slot, get_slot (chain, FIRST_OWN_SLOT + slot), depth, frame);
}

void
ocl_history_begin (OclChain *chain)
{
  /* The last cycle's frames were normally launched with its result. If a pad probe dropped that
   * result they are still recipes, and feedback would chain those without end. */
  for (guint slot = 0; slot < chain->slots->len && !chain->error; slot++) {
    if (get_slot (chain, slot))
      ocl_frame_realize (get_slot (chain, slot)->pdata[0], &chain->error);
  }
}

void
ocl_history_end (OclChain *chain)
{
  const GPtrArray *past = chain->outcome.past;

  /* A history that this cycle did not ask for is dropped: it would have a hole at the next ask. */
  if (past)
    remember (chain, SLOT_INPUT, past, past->len, chain->input.frame);
  else
    set_slot (chain, SLOT_INPUT, NULL);
  if (chain->feeds_back)
    remember (chain, SLOT_RESULT, NULL, 1, chain->outcome.frame);
  else
    set_slot (chain, SLOT_RESULT, NULL);
}
