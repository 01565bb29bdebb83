/* Checks expressions, and splits tuples into numbers. */
#include "checker.h"

static const char *const field_names[] = { "R", "G", "B", "V", "A", "x", "y", "width", "height" };

Expr *
check_number (Checker *checker, const Node *node)
{
  return as_number (checker, node->at, check_expression (checker, node));
}

static Expr *
fold (Checker *checker, Position at, const char *spelling, Value value)
{
  Expr *result = value.members[0];

  for (guint i = 1; i < value.count; i++)
    result = BINARY (at, spelling, result, value.members[i]);
  return result;
}

/* The packed pixel of which @expr is channel @c, or NULL. */
static Expr *
get_pixel (const Expr *expr, guint c)
{
  return script_is_operator (expr, "$channel", 2) && expr->operands[1]->number == c
      ? expr->operands[0]
      : NULL;
}

/* Recognises abs (p1 - p2), which is template matching's inner loop and one GPU instruction. */
static Expr *
find_distance (Checker *checker, Position at, const Value *difference)
{
  Expr *pixels[2] = { NULL };

  for (guint i = 0; i < 6; i++) {
    const Expr *member = difference->count == 3 ? difference->members[i / 2] : NULL;
    Expr *pixel = member && script_is_operator (member, "-", 2)
        ? get_pixel (member->operands[i % 2], i / 2)
        : NULL;

    if (!pixel || (i > 1 && pixel != pixels[i % 2]))
      return NULL;
    pixels[i % 2] = pixel;
  }
  return BINARY (at, "$distance", pixels[0], pixels[1]);
}

Value
apply_operator (
    Checker *checker, Position at, const char *spelling, const Value *operands, guint count)
{
  /* On a tuple, the first operator's results are folded into one number by the second. */
  static const char *const folds[][2] = { { "abs", "+" }, { "==", "&&" }, { "!=", "||" } };
  Value tuples[3] = { 0 }, result = { VALUE_NUMBERS, 1 };
  Expr *distance;

  for (guint i = 0; i < count; i++) {
    tuples[i] = as_numbers (checker, at, operands[i]);
    if (tuples[i].count > 1 && result.count > 1 && tuples[i].count != result.count)
      FAIL (at, "%s cannot join tuples of %u and %u numbers", spelling, result.count,
          tuples[i].count);
    result.count = MAX (result.count, tuples[i].count);
  }
  distance = g_str_equal (spelling, "abs") ? find_distance (checker, at, &tuples[0]) : NULL;
  if (distance)
    return number_value (distance);

  for (guint m = 0; m < result.count; m++) {
    Expr *members[3];

    for (guint i = 0; i < 3; i++)
      members[i] = tuples[i].members[tuples[i].count == 1 ? 0 : m];
    result.members[m] = build_operator (checker, at, spelling, members[0], members[1], members[2]);
  }
  for (guint i = 0; i < G_N_ELEMENTS (folds); i++) {
    if (g_str_equal (spelling, folds[i][0]))
      return number_value (fold (checker, at, folds[i][1], result));
  }
  return result;
}

gint
find_member (const char *field, guint count)
{
  static const struct {
    const char *name;
    guint count;
    gint member;
  } members[] = { { "R", 3, 0 }, { "G", 3, 1 }, { "B", 3, 2 }, { "x", 2, 0 }, { "y", 2, 1 },
    { "width", 2, 0 }, { "height", 2, 1 } };

  for (guint i = 0; i < G_N_ELEMENTS (members); i++) {
    if (members[i].count == count && g_str_equal (members[i].name, field))
      return members[i].member;
  }
  return -1;
}

/* Returns NULL if @value has no such field. */
static Expr *
get_field (Checker *checker, const Node *field, const Value *value)
{
  const Region *region = &value->region;
  gboolean is_image = value->kind == VALUE_IMAGE;
  gint member = find_member (field->text, value->count);

  if (member >= 0)
    return value->members[member];
  if (g_str_equal (field->text, "V") && value->count == 3)
    return fold (checker, field->at, "max", *value);
  if (g_str_equal (field->text, "A"))
    return value->alpha;
  if (g_str_equal (field->text, "y") && region->dy)
    return BINARY (
        field->at, "+", region->y, BINARY (field->at, "*", region->dy, region->image->fields));
  if (g_str_equal (field->text, "x") || g_str_equal (field->text, "y"))
    return is_image && !region->x ? build_int (checker, field->at, 0)
        : field->text[0] == 'x'   ? region->x
                                  : region->y;
  if (is_image && find_member (field->text, 2) >= 0)
    return field->text[0] == 'w' ? region->width : region->height;
  return NULL;
}

static Value
check_fields (Checker *checker, const Node *node)
{
  Value value = check_expression (checker, CHILD (node, 0));
  Value result = { VALUE_NUMBERS, node->children->len - 1 };
  GPtrArray *known;

  if (result.count > MAX_MEMBERS)
    FAIL (node->at, "a tuple holds at most %d numbers", MAX_MEMBERS);
  if (value.kind != VALUE_IMAGE)
    value = as_numbers (checker, node->at, value);
  for (guint i = 0; i < result.count; i++) {
    const Node *field = CHILD (node, i + 1);

    result.members[i] = get_field (checker, field, &value);
    if (result.members[i])
      continue;
    known = arena_list (checker->arena);
    for (guint f = 0; f < G_N_ELEMENTS (field_names); f++) {
      if (get_field (checker, &(Node){ .at = field->at, .text = field_names[f] }, &value))
        g_ptr_array_add (known, (gpointer) field_names[f]);
    }
    arena_fail_unknown (checker->arena, field->at, "field", field->text, known);
  }
  return result;
}

static Value
check_offset (Checker *checker, const Node *node)
{
  Expr *dx = UNARY (node->at, "$nearest", check_number (checker, CHILD (node, 0)));
  Expr *dy = UNARY (node->at, "$nearest", check_number (checker, CHILD (node, 1)));
  Value pixel = read_name (checker, CHILD (node, 2));
  Region region = pixel.region;

  if (pixel.kind != VALUE_NUMBERS || !region.image)
    FAIL (CHILD (node, 2)->at, "%s has no neighbours: only the pixel of an @ loop has",
        CHILD (node, 2)->text);
  region.x = BINARY (node->at, "+", region.x, dx);
  region.dy = region.dy ? BINARY (node->at, "+", region.dy, dy) : dy;
  return build_pixel (checker, node->at, region, FALSE);
}

Expr *
check_element (Checker *checker, const Node *node, const Node **name)
{
  const Node *indexes[SCRIPT_MAX_DIMENSIONS];
  Expr *flat = build_int (checker, node->at, 0);
  const Symbol *symbol;
  guint count = 0;

  for (*name = node; (*name)->kind == NODE_INDEX && count < SCRIPT_MAX_DIMENSIONS;
       *name = CHILD (*name, 0))
    indexes[count++] = CHILD (*name, 1);
  symbol = (*name)->kind == NODE_NAME ? find_symbol (checker, (*name)->text) : NULL;
  if (!symbol || symbol->value.kind != VALUE_ARRAY)
    FAIL ((*name)->at, "%s is not an array; declare one as in Array votes[180][100];",
        (*name)->kind == NODE_NAME ? (*name)->text : "this");
  if (count != symbol->value.array->n_dimensions)
    FAIL (node->at, "%s has %u dimensions", symbol->name, symbol->value.array->n_dimensions);
  for (guint i = 0; i < count; i++) {
    Expr *index = UNARY (node->at, "$nearest", check_number (checker, indexes[count - 1 - i]));

    flat = build_operator (checker, node->at, "$index", flat, index, symbol->value.array->sizes[i]);
  }
  return flat;
}

static Value
check_index (Checker *checker, const Node *node)
{
  const Node *name = CHILD (node, 0);
  Expr *flat;
  Step *contents;

  if (name->kind == NODE_NAME && is_image_name (name->text))
    return read_past (checker, name, CHILD (node, 1),
        UNARY (CHILD (node, 1)->at, "$nearest", check_number (checker, CHILD (node, 1))));
  flat = check_element (checker, node, &name);
  contents = read_name (checker, name).region.image;
  if (!contents)
    return number_value (build_int (checker, node->at, 0));
  return number_value (build (checker, node->at,
      (Expr){ EXPR_ELEMENT, .operands = { flat }, .step = contents,
          .level = checker->loop ? LEVEL_ITERATION : LEVEL_DEVICE }));
}

static Value
check_literal (Checker *checker, const Node *node)
{
  const Token *token = node->token;
  Value colour = { VALUE_NUMBERS, 3 };

  if (token->kind == TOKEN_TEXT)
    return (Value){ VALUE_TEXT, .text = token->text };
  if (token->kind != TOKEN_COLOUR)
    return number_value (build (checker, node->at,
        (Expr){ EXPR_NUMBER, .number = token->number,
            .type = token->kind == TOKEN_REAL ? TYPE_REAL : TYPE_INT }));
  for (guint c = 0; c < 3; c++)
    colour.members[c] =
        build_int (checker, node->at, (guint32) token->number >> (16 - 8 * c) & 255);
  return colour;
}

static Value
check_list (Checker *checker, const Node *node)
{
  Value list = { VALUE_LIST, .list = arena_list (checker->arena) };

  FOR_EACH (Node, child, node->children) {
    Value value = check_expression (checker, child);

    g_ptr_array_add (list.list, arena_copy (checker->arena, &value, sizeof value));
  }
  return list;
}

static Value
check_size (Checker *checker, const Node *node)
{
  Value size = check_list (checker, node);
  const Value *first = size.list->pdata[0];

  if (size.list->len == 1 && first->kind == VALUE_IMAGE)
    return (Value){ VALUE_NUMBERS, 2, { first->region.width, first->region.height } };
  size = as_numbers (checker, node->at, size);
  if (size.count != 2)
    FAIL (node->at, "write a size as [img_a] or as [width, height]");
  return size;
}

static Value
check_operator (Checker *checker, const Node *node)
{
  Value operands[3];

  for (guint i = 0; i < node->children->len; i++)
    operands[i] = check_expression (checker, CHILD (node, i));
  return apply_operator (checker, node->at, node->text, operands, node->children->len);
}

Value
check_expression (Checker *checker, const Node *node)
{
  arena_count_work (checker->arena, node->at);
  switch (node->kind) {
    case NODE_LITERAL:
      return check_literal (checker, node);
    case NODE_NAME:
      return read_name (checker, node);
    case NODE_TUPLE:
      return check_list (checker, node);
    case NODE_SIZE:
      return check_size (checker, node);
    case NODE_OFFSET:
      return check_offset (checker, node);
    case NODE_FIELDS:
      return check_fields (checker, node);
    case NODE_INDEX:
      return check_index (checker, node);
    case NODE_CALL:
      return check_call (checker, node, arena_list (checker->arena));
    case NODE_OPERATOR:
      return check_operator (checker, node);
    default:
      FAIL (node->at, "this function's arguments have no names");
  }
}
