/* A chain's whole kernels and their buffers. */
#include "chain-private.h"

#include "opencl/device/context-private.h"
#include "opencl/fusion/planner.h"
#include "opencl/program/job.h"

#include "prelude.cl.h"

static OclContext *
get_context (const OclChain *chain)
{
  return ocl_frame_get_context (chain->input.frame);
}

/* Notes that the filter looks at the whole frame, and returns whether to really do so. */
static gboolean
may_launch (OclChain *chain)
{
  chain->outcome.reads_input = TRUE;
  chain->outcome.reach = OCL_REACH_ALL;
  return !chain->input.dry && !chain->error;
}

OclLimits
ocl_chain_get_limits (const OclChain *chain)
{
  const OclContext *context = get_context (chain);
  const OclDevice *device = context->queues.device;

  return (OclLimits){ context->shape == OCL_SHAPE_GPU, device->max_group_items, device->local_bytes,
    device->compute_units };
}

OclBuffer *
ocl_chain_new_buffer (OclChain *chain, gsize size)
{
  const OclDevice *device = get_context (chain)->queues.device;

  if (size > device->max_buffer_bytes)
    ocl_chain_fail (chain, OCL_ERROR_LIMIT,
        "The frame is too large for this filter: it needs a buffer of %" G_GSIZE_FORMAT " bytes, "
        "and the limit on %s is %" G_GUINT64_FORMAT ". Scale it down first.",
        size, device->name, (guint64) device->max_buffer_bytes);
  return ocl_chain_hold_buffer (chain, ocl_buffer_new (get_context (chain), size));
}

void
ocl_chain_drop_buffer (OclChain *chain, OclBuffer *buffer)
{
  g_ptr_array_remove_fast (chain->buffers, buffer);
}

OclBuffer *
ocl_chain_realize (OclChain *chain, OclFrame *frame)
{
  const OclChainInput *input = &chain->input;
  OclBuffer *buffer = NULL;

  if (may_launch (chain) && (!input->fill || input->fill (input->fill_data, &chain->error)))
    buffer = ocl_frame_realize (frame, &chain->error);
  return buffer ? ocl_chain_hold_buffer (chain, ocl_buffer_ref (buffer))
                : ocl_chain_new_buffer (chain, ocl_frame_get_geometry (frame)->size_bytes);
}

void
ocl_chain_start_download (OclChain *chain, OclBuffer *buffer)
{
  if (may_launch (chain))
    ocl_buffer_start_download (buffer, &chain->error);
}

gconstpointer
ocl_chain_read (OclChain *chain, OclBuffer *buffer)
{
  return may_launch (chain) ? ocl_buffer_read (buffer, &chain->error) : NULL;
}

void
ocl_chain_clear (OclChain *chain, OclBuffer *buffer)
{
  if (may_launch (chain))
    ocl_buffer_clear (buffer, &chain->error);
}

void
ocl_chain_paint (OclChain *chain, OclBuffer *canvas, OclFrame *frame, const OclStage *stage)
{
  OclFrame *painted = ocl_chain_apply (chain, frame, stage);

  ocl_chain_realize (chain, frame);
  if (may_launch (chain))
    ocl_frame_paint (painted, canvas, &chain->error);
}

OclBuffer *
ocl_chain_get_table (OclChain *chain, OclTable *table)
{
  OclBuffer *buffer = chain->input.dry || chain->error
      ? NULL
      : ocl_table_get_buffer (table, get_context (chain), &chain->error);

  return buffer ? ocl_chain_hold_buffer (chain, buffer)
                : ocl_chain_new_buffer (chain, g_bytes_get_size (ocl_table_get_bytes (table)));
}

OclFrame *
ocl_chain_wrap (OclChain *chain, const OclGeometry *geometry, OclBuffer *buffer)
{
  return ocl_chain_hold_frame (chain, ocl_frame_new (get_context (chain), geometry, buffer));
}

/* All that a call's program is made of. */
typedef struct {
  const char *library, *source;
  OclConstant constants[OCL_MAX_CONSTANTS + 1];
} Key;

static char *
write_source (gconstpointer data)
{
  const Key *key = data;
  GString *source = g_string_new (prelude_cl);

  for (guint i = 0; i < G_N_ELEMENTS (key->constants) && key->constants[i].name; i++)
    g_string_append_printf (
        source, "#define %s %d\n", key->constants[i].name, (gint) key->constants[i].value);
  g_string_append_printf (source, "%s\n#line 1\n%s", key->library ? key->library : "", key->source);
  return g_string_free (source, FALSE);
}

void
ocl_chain_call (OclChain *chain, const OclCall *call)
{
  OclContext *context = get_context (chain);
  Key key = { call->library, call->source, { { "GPU_SHAPE", context->shape == OCL_SHAPE_GPU } } };
  g_autoptr (GBytes) key_bytes = g_bytes_new_static (&key, sizeof key);
  g_autoptr (OclProgram) program = NULL;
  OclLaunch launch = { call->kernel, call->kernel, { 1, 1, 1 }, { 1, 1, 1 }, call->args,
    .owners = chain->input.owner };

  for (guint i = 0; i < OCL_MAX_CONSTANTS; i++)
    key.constants[i + 1] = call->constants[i];
  if (chain->input.dry) {
    ocl_chain_sign (chain, &key, sizeof key);
    ocl_chain_sign (chain, &call->kernel, sizeof call->kernel);
    ocl_chain_sign (chain, call->group, sizeof call->group);
  }
  if (!may_launch (chain))
    return;
  for (guint axis = 0; axis < 2; axis++) {
    launch.group_items[axis] = MAX (call->group[axis], 1);
    launch.groups[axis] = (MAX (call->items[axis], 1) - 1) / launch.group_items[axis] + 1;
  }
  while (launch.n_args < OCL_MAX_CALL_ARGS &&
      (call->args[launch.n_args].buffer || call->args[launch.n_args].size))
    launch.n_args++;
  program = ocl_program_get (context, key_bytes, write_source, &key, &chain->error);
  if (program)
    ocl_program_launch (program, &launch, &chain->error);
}

gboolean
ocl_chain_wait (OclChain *chain)
{
  return may_launch (chain) && ocl_client_check (&chain->error) &&
      ocl_job_wait_for_kernels (get_context (chain), &chain->error);
}

static OclProduct *
product_new (const OclChain *chain, OclBuffer *buffer, GBytes *detail)
{
  OclProduct product = { ocl_context_ref (get_context (chain)), ocl_buffer_ref (buffer),
    detail ? g_bytes_ref (detail) : NULL };

  return g_atomic_rc_box_dup (sizeof product, &product);
}

OclProduct *
ocl_chain_publish (OclChain *chain, OclBuffer *buffer, GBytes *detail)
{
  OclProduct *product = product_new (chain, buffer, detail);

  g_ptr_array_add (chain->outcome.products, product);
  return product;
}

OclBuffer *
ocl_chain_swap_spare (OclChain *chain, OclBuffer *spare)
{
  g_autoptr (OclProduct) last = NULL;

  if (!may_launch (chain))
    return NULL;
  last = chain->spare;
  chain->spare = product_new (chain, spare, NULL);
  if (!last || last->context != get_context (chain))
    return NULL;
  return ocl_chain_hold_buffer (chain, ocl_buffer_ref (last->buffer));
}

OclProduct *
ocl_product_ref (OclProduct *product)
{
  return g_atomic_rc_box_acquire (product);
}

static void
product_clear (gpointer data)
{
  OclProduct *product = data;

  g_clear_pointer (&product->detail, g_bytes_unref);
  ocl_buffer_unref (product->buffer);
  ocl_context_unref (product->context);
}

void
ocl_product_unref (OclProduct *product)
{
  g_atomic_rc_box_release_full (product, product_clear);
}
