/* Gives each variable the widest type that is assigned to it, and each expression its type. */
#include "program.h"

Type
script_get_operand_type (const Expr *expr)
{
  Type type = expr->op->typing == TYPING_REAL ? TYPE_REAL : TYPE_INT;

  for (guint i = 0; i < expr->op->arity; i++)
    type = MAX (type, expr->operands[i]->type);
  return type;
}

void
script_type_expression (Expr *expr)
{
  double operands[G_N_ELEMENTS (expr->operands)] = { 0 };

  if (expr->variable && expr->kind == EXPR_HELD)
    expr->variable->type = MAX (expr->variable->type, expr->operands[0]->type);
  if (expr->variable)
    expr->type = expr->variable->type;
  else if (expr->op)
    expr->type = expr->op->typing == TYPING_TO_INT ? TYPE_INT : script_get_operand_type (expr);
  for (guint i = 0; i < G_N_ELEMENTS (operands) && expr->operands[i]; i++) {
    expr->level = MAX (expr->level, expr->operands[i]->level);
    operands[i] = expr->operands[i]->number;
  }
  if (expr->level == LEVEL_CONSTANT && expr->operands[0])
    expr->number = script_evaluate (expr, operands);
}

static void
widen_assigned (Statement *statement, gpointer changed)
{
  if (statement->kind == STATEMENT_ASSIGN && statement->value->type > statement->variable->type) {
    statement->variable->type = statement->value->type;
    *(gboolean *) changed = TRUE;
  }
}

void
script_infer_types (Program *program)
{
  for (gboolean changed = TRUE; changed;) {
    changed = FALSE;
    FOR_EACH (Step, step, program->steps) {
      if (step->kind == STEP_GATHER)
        script_walk (step->loop->body, widen_assigned, &changed);
    }
    FOR_EACH (Expr, expr, program->expressions) {
      Type before = expr->type;

      arena_count_work (&program->arena, expr->at);
      script_type_expression (expr);
      changed |= expr->type != before;
    }
  }
  FOR_EACH (Expr, expr, program->expressions) {
    if (expr->op && expr->op->typing == TYPING_BITS && expr->type == TYPE_REAL)
      arena_fail (&program->arena, expr->at, "%s needs whole numbers; use int () on a real one",
          expr->op->spelling);
  }
}
