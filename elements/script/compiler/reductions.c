/* Finds whether the iterations of a loop can run in parallel, and how their results then merge.
 *
 * Each work-item runs some iterations, in order, on copies of the carried variables. That equals a
 * serial run if every such variable is only summed, or is a running minimum or maximum, or is
 * written and never read. */
#include "program.h"

typedef struct {
  Program *program;
  Loop *loop;
  guint reads[SCRIPT_MAX_CARRIED]; /* reads that are no part of a recognised reduction */
  const Statement *readers[SCRIPT_MAX_CARRIED];
  gboolean leads[SCRIPT_MAX_CARRIED]; /* others are assigned along with it */
  const Statement *obstacle;
  const char *name; /* of the variable or array in that statement */
} Search;

void
script_walk (const Block *block, StatementFunc visit, gpointer data)
{
  for (guint i = block ? block->statements->len : 0; i > 0; i--) {
    Statement *statement = block->statements->pdata[i - 1];

    script_walk (statement->otherwise, visit, data);
    script_walk (statement->body, visit, data);
    visit (statement, data);
  }
}

static gint
find_carried (const Search *search, const Variable *variable)
{
  for (guint i = 0; i < search->loop->carried->len; i++) {
    if (((Carried *) search->loop->carried->pdata[i])->variable == variable)
      return (gint) i;
  }
  return -1;
}

static void
note_obstacle (Search *search, const Statement *statement, const char *name)
{
  if (!search->obstacle) {
    search->obstacle = statement;
    search->name = name;
  }
}

static gboolean
is_only_read (const Expr *expr, const Variable *variable)
{
  return expr->kind == EXPR_VARIABLE && expr->variable == variable && expr->uses == 1;
}

static gboolean
are_same (Search *search, const Expr *a, const Expr *b)
{
  if (a == b || !a || !b)
    return a == b;
  arena_count_work (&search->program->arena, a->at);
  if (a->level < LEVEL_ITERATION && a->operands[0] && a->variable) /* two values of one variable */
    return FALSE;
  if (a->kind != b->kind || a->kind == EXPR_COUNTER || a->op != b->op || a->step != b->step ||
      a->variable != b->variable || a->slot != b->slot || a->number != b->number ||
      a->type != b->type)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (a->operands); i++) {
    if (!are_same (search, a->operands[i], b->operands[i]))
      return FALSE;
  }
  return TRUE;
}

/* Whether @expr is @variable with things added or taken away. */
static gboolean
adds_to (const Expr *expr, const Variable *variable)
{
  gboolean adds = script_is_operator (expr, "+", 2);

  if (expr->uses != 1 || expr->level < LEVEL_ITERATION)
    return FALSE;
  return is_only_read (expr, variable) ||
      ((adds || script_is_operator (expr, "-", 2)) && adds_to (expr->operands[0], variable)) ||
      (adds && adds_to (expr->operands[1], variable));
}

static Merge
classify (const Statement *statement)
{
  const Expr *value = statement->value;
  gboolean least = script_is_operator (value, "min", 2) || script_is_operator (value, "fmin", 2);
  gboolean most = script_is_operator (value, "max", 2) || script_is_operator (value, "fmax", 2);

  if (adds_to (value, statement->variable))
    return MERGE_SUM;
  if ((least || most) && value->uses == 1 &&
      (is_only_read (value->operands[0], statement->variable) ||
          is_only_read (value->operands[1], statement->variable)))
    return least ? MERGE_LEAST : MERGE_GREATEST;
  return MERGE_LATEST;
}

/* Returns the comparison, among those that && joins in @condition, of the variable that
 * @assignment sets with the value that it gets. */
static const Expr *
find_comparison (Search *search, const Expr *condition, const Statement *assignment)
{
  static const char *const orders[] = { "<", "<=", ">", ">=", NULL };
  const Expr *found = NULL;

  if (condition->uses != 1 || !condition->op || condition->level < LEVEL_ITERATION)
    return NULL;
  for (guint side = 0; side < 2 && !found; side++) {
    if (script_is_operator (condition, "&&", 2))
      found = find_comparison (search, condition->operands[side], assignment);
    else if (g_strv_contains (orders, condition->op->spelling) &&
        is_only_read (condition->operands[side], assignment->variable) &&
        are_same (search, condition->operands[!side], assignment->value))
      found = condition;
  }
  return found;
}

/* Recognises if (value < least) { least = value; x = ...; } */
static gboolean
match_argmin (Search *search, const Statement *guard)
{
  const Expr *comparison = NULL;
  gint leader = -1;
  Carried *best;

  if (guard->otherwise->statements->len > 0)
    return FALSE;
  FOR_EACH (Statement, statement, guard->body->statements) {
    gint index = find_carried (search, statement->variable);

    if (statement->kind == STATEMENT_LET)
      continue;
    if (index < 0)
      return FALSE;
    if (!comparison) {
      comparison = find_comparison (search, guard->value, statement);
      leader = index;
    } else if (index == leader) {
      return FALSE;
    }
  }
  if (!comparison)
    return FALSE;

  FOR_EACH (Statement, statement, guard->body->statements) {
    Carried *carried = statement->variable
        ? search->loop->carried->pdata[find_carried (search, statement->variable)]
        : NULL;

    if (carried && carried->merge != MERGE_NONE)
      note_obstacle (search, statement, carried->variable->name);
    if (carried)
      *carried = (Carried){ carried->variable, carried->initial, MERGE_WITH_LEADER, leader };
  }
  best = search->loop->carried->pdata[leader];
  best->merge =
      (comparison->op->spelling[0] == '<') == is_only_read (comparison->operands[1], best->variable)
      ? MERGE_LEAST
      : MERGE_GREATEST;
  best->last_wins = comparison->op->spelling[1] == '=';
  search->leads[leader] = TRUE;
  search->reads[leader]--;
  return TRUE;
}

static void
match_block (Search *search, const Block *block)
{
  FOR_EACH (Statement, statement, block->statements) {
    gint index = find_carried (search, statement->variable);
    Carried *carried = index >= 0 ? search->loop->carried->pdata[index] : NULL;

    if (statement->kind == STATEMENT_IF && match_argmin (search, statement))
      continue;
    if (statement->body)
      match_block (search, statement->body);
    if (statement->otherwise)
      match_block (search, statement->otherwise);
    if (carried) {
      Merge merge = classify (statement);

      if (search->leads[index] || (carried->merge != MERGE_NONE && carried->merge != merge))
        note_obstacle (search, statement, carried->variable->name);
      carried->merge = merge;
      search->reads[index] -= merge != MERGE_LATEST;
    }
  }
}

static void
count_reads (Statement *statement, gpointer data)
{
  Search *search = data;
  const Expr *value = statement->value;
  gboolean computes = statement->kind == STATEMENT_LET;

  if (computes && value->kind == EXPR_VARIABLE && value->uses > 0 &&
      find_carried (search, value->variable) >= 0) {
    search->reads[find_carried (search, value->variable)]++;
    search->readers[find_carried (search, value->variable)] = statement;
  }
  if (statement->kind == STATEMENT_STORE)
    note_obstacle (search, statement, statement->step->array->name);
  if (computes && value->kind == EXPR_ELEMENT && value->step->input->loop == search->loop)
    note_obstacle (search, statement, value->step->array->name);
}

/* If the body is a single repeat, makes that an axis of the parallel work. Returns its counter. */
static Expr *
hoist_repeat (Loop *loop, Expr **count)
{
  GPtrArray *statements = loop->body->statements;
  const Statement *repeat = statements->len ? statements->pdata[statements->len - 1] : NULL;

  if (!repeat || repeat->kind != STATEMENT_REPEAT || loop->body->variables->len > 0)
    return NULL;
  FOR_EACH (Statement, statement, statements) {
    if (statement != repeat && statement->kind != STATEMENT_LET)
      return NULL;
  }
  g_ptr_array_set_size (statements, (gint) statements->len - 1);
  g_ptr_array_extend (statements, repeat->body->statements, NULL, NULL);
  loop->body->variables = repeat->body->variables;
  *count = repeat->value;
  return repeat->index;
}

void
script_parallelize (Program *program, Loop *loop, gboolean may_be_serial)
{
  Search search = { program, loop };

  script_walk (loop->body, count_reads, &search);
  match_block (&search, loop->body);
  for (guint i = 0; i < loop->carried->len; i++) {
    if (search.reads[i] > 0)
      note_obstacle (
          &search, search.readers[i], ((Carried *) loop->carried->pdata[i])->variable->name);
  }
  if (search.obstacle && !may_be_serial)
    arena_fail (&program->arena, search.obstacle->at,
        "all pixels run at once, so %s cannot pass from one to the next. A loop can add to it "
        "with +=, or keep its least or greatest; read it after the loop",
        search.name);

  loop->serial = search.obstacle != NULL;
  FOR_EACH (Carried, carried, loop->carried) {
    if (loop->serial)
      carried->merge = MERGE_NONE;
    else if (carried->merge == MERGE_SUM)
      carried->variable->type = MAX (carried->variable->type, TYPE_LONG);
  }
  loop->y = loop->serial ? NULL : hoist_repeat (loop, &loop->rows);
  loop->x = loop->y ? hoist_repeat (loop, &loop->columns) : NULL;
  if (!may_be_serial && !loop->x)
    arena_fail (&program->arena, loop->at, "a function that assigns cannot be called before the {");
}
