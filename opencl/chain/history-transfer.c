/* Takes one filter's history from the devices that have it to those that are to go on with it. */
#include "history-transfer.h"

#include "chain-private.h"

#include "opencl/fusion/planner.h"

typedef struct {
  const OclHistorySite *from;
  guint n_from;
  OclContext **culprit;
} Transfer;

static GPtrArray *
get_list (const OclHistorySite *site, guint slot)
{
  return slot < site->chain->slots->len ? site->chain->slots->pdata[slot] : NULL;
}

/* Whether @to gets frames just as the one owner has them. */
static gboolean
stays_whole (const Transfer *transfer, const OclHistorySite *to)
{
  return transfer->n_from == 1 && to->held.first == 0 && to->held.end == transfer->from->held.end;
}

static gboolean
fetch_rows (const Transfer *transfer, const OclHistorySite *from, OclFrame *frame,
    const OclHistorySite *to, guint8 *pixels, GError **error)
{
  gint first = MAX (from->owned.first, to->held.first), end = MIN (from->owned.end, to->held.end);
  const OclGeometry *geometry = ocl_frame_get_geometry (frame);
  OclSpan spans[OCL_MAX_COMPONENTS] = { { .size = geometry->size_bytes } };
  guint count = 1;
  OclBuffer *buffer;

  if (first >= end)
    return TRUE;
  if (!stays_whole (transfer, to))
    count = ocl_geometry_get_spans (geometry, first - from->held.first, &to->geometry,
        first - to->held.first, end - first, spans);
  *transfer->culprit = from->context;
  buffer = ocl_frame_realize (frame, error);
  return buffer && ocl_buffer_extract (buffer, spans, count, pixels, error);
}

/* Returns @to's rows of the frame that is @age frames old in @slot. */
static OclFrame *
gather_frame (
    const Transfer *transfer, guint slot, guint age, const OclHistorySite *to, GError **error)
{
  const OclGeometry *model = ocl_frame_get_geometry (get_list (transfer->from, slot)->pdata[age]);
  OclGeometry geometry = stays_whole (transfer, to) ? *model : to->geometry;
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (to->context, geometry.size_bytes);
  guint8 *pixels = ocl_buffer_write (buffer, error);

  *transfer->culprit = to->context;
  for (guint i = 0; pixels && i < transfer->n_from; i++) {
    const OclHistorySite *from = &transfer->from[i];

    if (!fetch_rows (transfer, from, get_list (from, slot)->pdata[age], to, pixels, error))
      return NULL;
  }
  *transfer->culprit = to->context;
  geometry.fields = model->fields;
  if (!pixels || !ocl_buffer_move_to_device (buffer, error))
    return NULL;
  return ocl_frame_new (to->context, &geometry, buffer);
}

/* Puts a list for each slot into @next, a chain that only holds them. */
static gboolean
gather (const Transfer *transfer, const OclHistorySite *to, gboolean only_feedback, OclChain *next,
    GError **error)
{
  next->remembered = stays_whole (transfer, to) ? transfer->from->chain->remembered : to->geometry;
  next->remembered.fields = 1;
  for (guint slot = 0; slot < transfer->from->chain->slots->len; slot++) {
    const GPtrArray *model = get_list (transfer->from, slot);
    GPtrArray *list;

    if (!model || (slot >= FIRST_OWN_SLOT && !stays_whole (transfer, to))) {
      g_ptr_array_add (next->slots, NULL);
      continue;
    }
    if (only_feedback && slot != SLOT_RESULT) {
      g_ptr_array_add (next->slots, g_ptr_array_ref (get_list (to, slot)));
      continue;
    }
    list = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
    g_ptr_array_add (next->slots, list);
    for (guint age = 0; age < model->len; age++) {
      OclFrame *frame = gather_frame (transfer, slot, age, to, error);

      if (!frame)
        return FALSE;
      g_ptr_array_add (list, frame);
    }
  }
  return TRUE;
}

gboolean
ocl_history_transfer (const OclHistorySite *from, guint n_from, const OclHistorySite *to,
    guint n_to, gboolean only_feedback, OclContext **culprit, GError **error)
{
  g_autoptr (GPtrArray) gathered = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_chain_free);
  Transfer transfer = { from, n_from, culprit };

  /* A chain may be both a source and a target, so all is read before anything is replaced. */
  for (guint i = 0; i < n_to; i++) {
    g_ptr_array_add (gathered, ocl_chain_new ());
    if (!gather (&transfer, &to[i], only_feedback, gathered->pdata[i], error))
      return FALSE;
  }
  for (guint i = 0; i < n_to; i++) {
    OclChain *chain = to[i].chain, *next = gathered->pdata[i];
    GPtrArray *emptied = chain->slots;

    ocl_chain_forget (chain);
    chain->slots = next->slots;
    chain->remembered = next->remembered;
    next->slots = emptied;
  }
  return TRUE;
}
