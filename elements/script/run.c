/* Runs a script's steps on one frame. */
#include "run.h"

#include "budget.h"
#include "launch.h"
#include "report.h"

#include "opencl/chain/subchain.h"
#include "opencl/program/client.h"

#include <math.h>

static double
measure (const Run *run, const Expr *expr)
{
  const Step *root = expr->step->root;
  const GstCLPicture *picture =
      run->script->pictures[(root->kind == STEP_FIT ? root->like : root)->index];
  const OclGeometry *geometry = picture ? &picture->geometry : ocl_chain_get_geometry (run->chain);

  if (expr->kind == EXPR_FIELDS && root->kind == STEP_FIT)
    return 1;
  if (expr->kind == EXPR_HEIGHT)
    return picture ? geometry->height : ocl_chain_get_strip (run->chain).full_height;
  return expr->kind == EXPR_WIDTH ? geometry->width : geometry->fields;
}

static double
evaluate (const Run *run, const Expr *expr)
{
  double operands[G_N_ELEMENTS (expr->operands)] = { 0 };

  if (expr->level != LEVEL_HOST)
    return expr->number;
  if (expr->kind == EXPR_PARAMETER)
    return run->inputs->values[expr->slot];
  if (expr->kind == EXPR_FRAME)
    return run->inputs->frame & G_MAXINT32;
  if (expr->kind == EXPR_TIME)
    return run->inputs->time;
  if (expr->kind == EXPR_SECONDS)
    return run->inputs->seconds;
  if (expr->step)
    return measure (run, expr);
  for (guint i = 0; i < G_N_ELEMENTS (operands) && expr->operands[i]; i++)
    operands[i] = run->numbers[expr->operands[i]->index];
  return script_evaluate (expr, operands);
}

static void
apply_setting (const Run *run, const Setting *setting, gpointer settings)
{
  const GstCLProperty *row = setting->property;
  gpointer field = G_STRUCT_MEMBER_P (settings, row->offset);
  double number = setting->number ? run->numbers[setting->number->index] : 0;
  double limited = fmin (fmax (number, row->min), row->max);
  g_auto (GValue) text = G_VALUE_INIT;

  if (row->type == GST_CL_PROPERTY_STRING) {
    g_value_set_string (g_value_init (&text, G_TYPE_STRING), setting->text);
    gst_cl_property_set (row, settings, &text);
  } else if (row->type == GST_CL_PROPERTY_DOUBLE) {
    *(double *) field = limited;
  } else {
    *(gint *) field = row->type == GST_CL_PROPERTY_BOOLEAN ? number != 0
        : row->type == GST_CL_PROPERTY_ENUM                ? (gint) number
                                                           : (gint) rint (limited);
  }
}

static void
run_filter (Run *run, const Step *step)
{
  const GstCLFilterInfo *filter = step->filter;
  gpointer settings = gst_cl_settings_new (filter->properties, filter->settings_size);
  OclChain *inner = ocl_chain_enter (run->chain, step->key, run->frames[step->input->index]);
  guint64 bytes;
  gint reach;

  FOR_EACH (Setting, setting, step->settings)
    apply_setting (run, setting, settings);
  filter->describe (settings, inner);
  bytes = ocl_chain_count_bytes (inner);
  run->frames[step->index] = ocl_chain_leave (run->chain, inner, &reach);
  run->reach += reach;
  budget_add_filter (run, step, bytes);
  gst_cl_settings_free (filter->properties, settings);
}

static void
recall (Run *run, const Step *step)
{
  /* An image that feeds back is not made yet, so its root stands in for it. */
  OclFrame *present = run->frames[(step->feeds_back ? step->root : step->input)->index];
  OclChain *inner = ocl_chain_enter (run->chain, step->key, present);

  run->pasts[step->index] =
      g_ptr_array_ref (step->feeds_back ? ocl_chain_recall (inner, 0, step->count, present)
                                        : ocl_chain_get_past (inner, step->count));
  ocl_chain_leave (run->chain, inner, NULL);
}

static void
remember (Run *run, const Step *step)
{
  OclChain *inner = ocl_chain_enter (run->chain, step->key, run->frames[step->root->index]);

  ocl_chain_remember (inner, 0, step->count, run->frames[step->input->index]);
  ocl_chain_leave (run->chain, inner, NULL);
  /* Feedback from other rows spreads further with each frame, so its reach has no bound. */
  if (run->reach > 0)
    run->reach = OCL_REACH_ALL;
}

static void
run_step (Run *run, const Step *step)
{
  OclFrame **frame = &run->frames[step->index];
  g_autoptr (GError) error = NULL;

  if (!ocl_client_check (&error)) {
    ocl_chain_fail (run->chain, error->code, "%s", error->message);
    run->failed = TRUE;
    return;
  }
  budget_begin_step (run, step);
  switch (step->kind) {
    case STEP_FRAME:
      *frame = ocl_chain_get_frame (run->chain);
      break;
    case STEP_PICTURE:
      *frame = gst_cl_picture_get_frame (run->script->pictures[step->index], run->chain);
      break;
    case STEP_FIT:
      launch_fit (run, step);
      break;
    case STEP_ALIAS:
      *frame = run->frames[step->input->index];
      break;
    case STEP_HISTORY:
      recall (run, step);
      break;
    case STEP_PAST:
      *frame = run->pasts[step->input->index]->pdata[step->count - 1];
      break;
    case STEP_FILTER:
      run_filter (run, step);
      break;
    case STEP_SUMS:
      launch_sums (run, step);
      break;
    case STEP_PAINT:
      launch_paint (run, step);
      break;
    case STEP_GATHER:
      launch_gather (run, step);
      break;
    case STEP_ARRAY: /* its gather made it */
      break;
  }
}

void
script_describe (gconstpointer code, const GstCLCodeInputs *inputs, OclChain *chain)
{
  const Script *script = code;
  const Program *program = &script->program;
  g_autofree double *numbers = g_new (double, program->expressions->len);
  Run run = { script, inputs, chain, numbers };

  FOR_EACH (Expr, expr, program->expressions)
    numbers[expr->index] = evaluate (&run, expr);
  budget_check (&run);
  for (guint i = 0; i < program->order->len && !run.failed; i++)
    run_step (&run, program->order->pdata[i]);
  FOR_EACH (Step, step, program->order) {
    if (step->feeds_back && !run.failed)
      remember (&run, step);
  }
  if (!run.failed) {
    report_publish (&run);
    ocl_chain_set_reach (chain, (gint) MIN (run.reach, OCL_REACH_ALL));
    ocl_chain_set_frame (chain, run.frames[program->output->index]);
  }
  FOR_EACH (Step, step, program->order)
    g_clear_pointer (&run.pasts[step->index], g_ptr_array_unref);
}
