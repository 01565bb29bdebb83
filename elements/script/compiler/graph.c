/* Finds which steps are needed, and an order for them. */
#include "program.h"

#include <string.h>

Step *
script_find_root (const Program *program, Step *image)
{
  /* An image that is only ever made from its own past starts from the frame. */
  for (guint i = 0; i < program->steps->len; i++) {
    if (!image->input || image->kind == STEP_FIT)
      return image;
    image = image->input;
  }
  return program->frame;
}

void
script_settle_fits (Program *program)
{
  FOR_EACH (Step, step, program->steps) {
    const Step *origin = step;

    for (guint i = 0; step->kind == STEP_FIT && origin->input && i < program->steps->len; i++)
      origin = origin->input;
    if (step->kind == STEP_FIT && origin->kind != STEP_PICTURE)
      step->kind = STEP_ALIAS;
  }
}

/* Returns the frame or the picture that has the size of @image. */
static Step *
find_size (const Program *program, Step *image)
{
  for (guint i = 0; i < program->steps->len; i++) {
    if (image->root->kind != STEP_FIT)
      return image->root;
    image = image->root->like;
  }
  return program->frame;
}

typedef struct {
  Program *program;
  gboolean keeps_arrays, changed;
} Slice;

static void
mark (Slice *slice, guint *field)
{
  slice->changed |= *field != slice->program->mark;
  *field = slice->program->mark;
}

static void
mark_operands (Slice *slice, const Expr *expr)
{
  if (expr->kind == EXPR_VARIABLE)
    mark (slice, &expr->variable->mark);
  if (expr->level == LEVEL_CONSTANT || expr->kind == EXPR_FIXED)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (expr->operands) && expr->operands[i]; i++)
    mark (slice, &expr->operands[i]->mark);
}

static gboolean
has_marked (const Slice *slice, const Block *block)
{
  for (guint i = 0; block && i < block->statements->len; i++) {
    if (((Statement *) block->statements->pdata[i])->mark == slice->program->mark)
      return TRUE;
  }
  return FALSE;
}

static void
mark_if_needed (Statement *statement, gpointer data)
{
  Slice *slice = data;
  guint now = slice->program->mark;
  gboolean needed = statement->kind == STATEMENT_LET ? statement->value->mark == now
      : statement->variable                          ? statement->variable->mark == now
      : statement->step
      ? slice->keeps_arrays
      : has_marked (slice, statement->body) || has_marked (slice, statement->otherwise);

  arena_count_work (&slice->program->arena, statement->at);
  if (!needed)
    return;
  mark (slice, &statement->mark);
  mark (slice, &statement->value->mark);
  if (statement->index)
    mark (slice, &statement->index->mark);
  if (statement->kind == STATEMENT_LET)
    mark_operands (slice, statement->value);
}

void
script_slice (Program *program, const Step *step)
{
  Slice slice = { program, step->kind == STEP_GATHER };

  program->mark++;
  if (step->kind == STEP_PAINT) {
    mark (&slice, &step->touched->mark);
    for (guint c = 0; c < G_N_ELEMENTS (step->channels); c++)
      mark (&slice, &step->channels[c]->mark);
  } else {
    FOR_EACH (Carried, carried, step->loop->carried) {
      mark (&slice, &carried->variable->mark);
      mark (&slice, &carried->initial->mark);
    }
  }
  do {
    slice.changed = FALSE;
    script_walk (step->loop->body, mark_if_needed, &slice);
  } while (slice.changed);

  for (guint i = program->expressions->len; i > 0; i--) {
    const Expr *expr = program->expressions->pdata[i - 1];

    if (expr->mark == program->mark)
      mark_operands (&slice, expr);
  }
}

static void
need (Step *step, Step *other)
{
  if (other && !g_ptr_array_find (step->needs, other, NULL))
    g_ptr_array_add (step->needs, other);
}

static const GPtrArray *
get_needs (Program *program, Step *step)
{
  if (step->needs)
    return step->needs;
  step->needs = arena_list (&program->arena);
  need (step, step->input);
  if (!step->loop)
    return step->needs;
  script_slice (program, step);
  FOR_EACH (Expr, expr, program->expressions) {
    gboolean reads = expr->kind == EXPR_PIXEL || expr->kind == EXPR_RESULT ||
        expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CORNER;
    gboolean is_own = expr->kind == EXPR_ELEMENT && expr->step->input == step;

    if (reads && !is_own && expr->mark == program->mark)
      need (step, expr->step);
  }
  if (step->kind == STEP_GATHER) {
    FOR_EACH (Step, array, step->loop->arrays)
      need (step, array->before);
  }
  return step->needs;
}

static gboolean
leads_to (Program *program, Step *from, const Step *goal, gboolean *seen)
{
  if (seen[from->index])
    return FALSE;
  seen[from->index] = TRUE;
  FOR_EACH (Step, next, get_needs (program, from)) {
    if (next == goal || leads_to (program, next, goal, seen))
      return TRUE;
  }
  return FALSE;
}

typedef struct {
  Program *program;
  GPtrArray *goals; /* grows as feedback is found */
  GPtrArray *path;
} Visit;

static G_NORETURN void
refuse_cycle (const Visit *visit, guint start)
{
  GString *names = arena_string (&visit->program->arena);
  const Step *alias = visit->path->pdata[start];
  const char *first = NULL, *last = NULL;

  /* The path goes from consumers to producers, so it is printed backwards. */
  for (guint i = visit->path->len; i > start; i--) {
    const Step *step = visit->path->pdata[i - 1];

    alias = step->kind == STEP_ALIAS && !step->like ? step : alias;
    if (!step->name || g_strcmp0 (step->name, last) == 0)
      continue;
    g_string_append_printf (names, "%s > ", step->name);
    last = step->name;
    first = first ? first : last;
  }
  if (g_strcmp0 (first, last) != 0 || strchr (names->str, '>') == strrchr (names->str, '>'))
    g_string_append (names, first);
  else
    g_string_truncate (names, names->len - strlen (" > "));
  arena_fail (&visit->program->arena, alias->at,
      "these images need each other: %s. Make %s before this, or read the last frame's, %s[-1]",
      names->str, alias->name, alias->name);
}

static void
add_to_order (Visit *visit, Step *step)
{
  Program *program = visit->program;
  guint start;

  if (g_ptr_array_find (program->order, step, NULL))
    return;
  if (g_ptr_array_find (visit->path, step, &start))
    refuse_cycle (visit, start);
  g_ptr_array_add (visit->path, step);
  if (step->kind == STEP_HISTORY)
    step->feeds_back = leads_to (program, step, step, (gboolean[SCRIPT_MAX_STEPS]){ FALSE });
  if (step->feeds_back) {
    add_to_order (visit, step->root);
    g_ptr_array_add (visit->goals, step->input);
  } else {
    FOR_EACH (Step, other, get_needs (program, step))
      add_to_order (visit, other);
  }
  g_ptr_array_set_size (visit->path, (gint) visit->path->len - 1);
  g_ptr_array_add (program->order, step);
}

void
script_order (Program *program)
{
  Visit visit = { program, arena_list (&program->arena), arena_list (&program->arena) };

  FOR_EACH (Step, step, program->steps)
    step->root = script_find_root (program, step);
  FOR_EACH (Step, step, program->steps) {
    if (step->kind == STEP_FIT)
      step->like = find_size (program, step);
  }
  g_ptr_array_add (visit.goals, program->output);
  if (program->report)
    g_ptr_array_add (visit.goals, program->report);
  FOR_EACH (Export, export, program->exports)
    g_ptr_array_add (visit.goals, export->image);
  for (guint i = 0; i < visit.goals->len; i++)
    add_to_order (&visit, visit.goals->pdata[i]);
}
