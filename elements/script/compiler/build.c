/* Constructs expressions, statements and steps, and converts between the checker's values. */
#include "checker.h"

Expr *
build (Checker *checker, Position at, Expr model)
{
  static const Level levels[] = {
    [EXPR_PARAMETER] = LEVEL_HOST,
    [EXPR_FRAME] = LEVEL_HOST,
    [EXPR_TIME] = LEVEL_HOST,
    [EXPR_SECONDS] = LEVEL_HOST,
    [EXPR_WIDTH] = LEVEL_HOST,
    [EXPR_HEIGHT] = LEVEL_HOST,
    [EXPR_FIELDS] = LEVEL_HOST,
    [EXPR_RESULT] = LEVEL_DEVICE,
    [EXPR_VARIABLE] = LEVEL_ITERATION,
    [EXPR_COUNTER] = LEVEL_ITERATION,
    [EXPR_PIXEL] = LEVEL_ITERATION,
    [EXPR_ELEMENT] = LEVEL_DEVICE,
    [EXPR_CORNER] = LEVEL_DEVICE,
    [EXPR_OPERATOR] = LEVEL_CONSTANT,
  };
  GPtrArray *all = checker->program->expressions;
  Expr *expr = arena_copy (checker->arena, &model, sizeof model);

  if (all->len == SCRIPT_MAX_EXPRESSIONS)
    FAIL (at, "the script has more than %d operations once its calls and loops are written out",
        SCRIPT_MAX_EXPRESSIONS);
  expr->at = at.line ? at : checker->arena->caller;
  expr->level = MAX (expr->level, levels[expr->kind]);
  expr->index = all->len;
  g_ptr_array_add (all, expr);
  for (guint i = 0; i < G_N_ELEMENTS (expr->operands) && expr->operands[i]; i++)
    expr->operands[i]->uses++;
  script_type_expression (expr);
  if (expr->level == LEVEL_ITERATION && expr->kind != EXPR_COUNTER)
    build_statement (checker, (Statement){ STATEMENT_LET, at, expr });
  return expr;
}

Expr *
build_int (Checker *checker, Position at, double number)
{
  return build (checker, at, (Expr){ EXPR_NUMBER, .number = number });
}

Expr *
build_operator (Checker *checker, Position at, const char *spelling, Expr *a, Expr *b, Expr *c)
{
  const Operator *op = script_find_operator (spelling, 1 + (b != NULL) + (c != NULL));

  /* The condition becomes an int, since a real one would make the result real. */
  if (g_str_equal (spelling, "?"))
    a = BINARY (at, "!=", a, build_int (checker, at, 0));
  return build (checker, at, (Expr){ EXPR_OPERATOR, .operands = { a, b, c }, .op = op });
}

Expr *
build_fixed (Checker *checker, Position at, Expr *number, const char *what)
{
  if (number->level > LEVEL_HOST)
    FAIL (at,
        "%s must be known before the frame runs: use numbers, parameters, sizes, and variables "
        "that were set from those outside loops",
        what);
  return build (checker, at, (Expr){ EXPR_FIXED, .operands = { UNARY (at, "$nearest", number) } });
}

Value
build_pixel (Checker *checker, Position at, Region region, gboolean inside)
{
  Expr *packed = build (checker, at,
      (Expr){ EXPR_PIXEL, .operands = { region.x, region.y, region.dy }, .step = region.image,
          .inside = inside });
  Value pixel = { VALUE_NUMBERS, 3, .region = region };

  for (guint c = 0; c <= ALPHA_CHANNEL; c++)
    *(c < 3 ? &pixel.members[c] : &pixel.alpha) =
        BINARY (at, "$channel", packed, build_int (checker, at, c));
  return pixel;
}

Block *
build_block (Checker *checker)
{
  return ARENA_NEW (
      checker->arena, Block, arena_list (checker->arena), arena_list (checker->arena));
}

Statement *
build_statement (Checker *checker, Statement model)
{
  Statement *statement = arena_copy (checker->arena, &model, sizeof model);

  if (!model.at.line)
    statement->at = checker->arena->caller;
  model.value->uses += model.kind != STATEMENT_LET;
  if (model.index)
    model.index->uses++;
  g_ptr_array_add (checker->block->statements, statement);
  return statement;
}

Step *
build_step (Checker *checker, Step model)
{
  GPtrArray *all = checker->program->steps;
  Step *step = arena_copy (checker->arena, &model, sizeof model);

  if (all->len == SCRIPT_MAX_STEPS)
    FAIL (model.at, "the script has more than %d steps once its calls and loops are written out",
        SCRIPT_MAX_STEPS);
  if (!model.at.line)
    step->at = checker->arena->caller;
  step->index = all->len;
  g_ptr_array_add (all, step);
  if (model.input && model.kind != STEP_FIT) {
    step->width = model.input->width;
    step->height = model.input->height;
    step->fields = model.input->fields;
  } else if (model.kind != STEP_GATHER) {
    step->width = build (checker, model.at, (Expr){ EXPR_WIDTH, .step = step });
    step->height = build (checker, model.at, (Expr){ EXPR_HEIGHT, .step = step });
    step->fields = build (checker, model.at, (Expr){ EXPR_FIELDS, .step = step });
  }
  return step;
}

Step *
build_picture (Checker *checker, Position at, const char *path)
{
  Step *picture = g_hash_table_lookup (checker->pictures, path);

  if (!picture) {
    picture = build_step (
        checker, (Step){ STEP_PICTURE, at, .path = arena_print (checker->arena, "%s", path) });
    g_hash_table_insert (checker->pictures, (gpointer) picture->path, picture);
  }
  return picture;
}

Value
number_value (Expr *number)
{
  return (Value){ VALUE_NUMBERS, 1, { number } };
}

Value
image_value (Step *image)
{
  return (
      Value){ VALUE_IMAGE, .region = { image, .width = image->width, .height = image->height } };
}

static const char *
describe_value (const Value *value)
{
  static const char *const words[] = { "a tuple", "an image", "an array", "a file", "a text",
    "several results" };

  if (value->kind == VALUE_NUMBERS && value->count == 1)
    return "a number";
  if (value->kind == VALUE_IMAGE && value->region.x)
    return "a window";
  if (value->kind == VALUE_LIST && value->list->len == 0)
    return "a function with no result";
  return words[value->kind];
}

Value
as_numbers (Checker *checker, Position at, Value value)
{
  Value flat = { VALUE_NUMBERS };

  if (value.kind == VALUE_NUMBERS)
    return value;
  if (value.kind != VALUE_LIST || value.list->len == 0)
    FAIL (at, "a number or a colour is needed here, not %s", describe_value (&value));
  FOR_EACH (Value, item, value.list) {
    Value part = as_numbers (checker, at, *item);

    for (guint i = 0; i < part.count; i++) {
      if (flat.count == MAX_MEMBERS)
        FAIL (at, "a tuple holds at most %d numbers", MAX_MEMBERS);
      flat.members[flat.count++] = part.members[i];
    }
  }
  return flat;
}

Expr *
as_number (Checker *checker, Position at, Value value)
{
  if (value.kind != VALUE_NUMBERS || value.count != 1)
    FAIL (at, "one number is needed here, not %s%s", describe_value (&value),
        value.count == 3 ? "; choose a channel with .R, .G, .B or .V" : "");
  return value.members[0];
}

Step *
as_image (Checker *checker, Position at, Value value)
{
  if (value.kind != VALUE_IMAGE || value.region.x)
    FAIL (at, "an image is needed here, not %s", describe_value (&value));
  return value.region.image;
}
