/* Checks assignments: to variables, channels, tuples of those, images and array elements. */
#include "checker.h"

Expr *
get_condition (Checker *checker, Position at, const Scope *scope)
{
  Expr *all = NULL;

  for (const Scope *open = checker->scope; open; open = open == scope ? NULL : open->caller) {
    if (open->condition)
      all = all ? BINARY (at, "&&", all, open->condition) : open->condition;
  }
  return all;
}

static void
check_outlives (Checker *checker, Position at, const Symbol *symbol)
{
  if (checker->scope != checker->loop_scope)
    FAIL (at, "a function that is called in a loop cannot change %s; give a result instead",
        symbol->name);
}

void
assign_variable (Checker *checker, Position at, Symbol *symbol, guint member, Expr *value)
{
  Variable *variable = symbol->variables[member];
  Expr *condition;

  if (symbol->constant)
    FAIL (at, "%s cannot be assigned: %s", symbol->name, symbol->constant);
  if (checker->loop) {
    if (!variable->owner) {
      check_outlives (checker, at, symbol);
      carry (checker, symbol, variable);
    }
    build_statement (checker,
        (Statement){ STATEMENT_ASSIGN, at, symbol->is_pixel ? UNARY (at, "$byte", value) : value,
            .variable = variable });
    return;
  }
  condition = get_condition (checker, at, symbol->scope);
  if (condition)
    value = build_operator (checker, at, "?", condition, value, variable->value);
  variable->value =
      build (checker, at, (Expr){ EXPR_HELD, .operands = { value }, .variable = variable });
}

/* A single number is broadcast to all the members. */
static void
assign_members (
    Checker *checker, Position at, Symbol *symbol, const guint *members, guint count, Value value)
{
  if (value.count != 1 && value.count != count)
    FAIL (at, "%u numbers cannot be assigned to %u of %s", value.count, count, symbol->name);
  for (guint i = 0; i < count; i++)
    assign_variable (checker, at, symbol, members[i], value.members[value.count == 1 ? 0 : i]);
  if (!symbol->paint)
    return;
  for (guint i = 0; i < count; i++)
    symbol->paint->assigns |= 1 << members[i];
  build_statement (checker,
      (Statement){
          STATEMENT_ASSIGN, at, build_int (checker, at, 1), .variable = symbol->paint->touched });
}

static void
assign_image (Checker *checker, Position at, const char *name, Step *image)
{
  Symbol *symbol = find_symbol (checker, name);
  Expr *condition;

  if (checker->loop)
    FAIL (at, "an image cannot be assigned inside a loop");
  if (!symbol)
    symbol = scope_bind (checker, checker->scope, name, (Value){ VALUE_IMAGE });
  condition = get_condition (checker, at, symbol->scope);
  /* An image that has no earlier value is assigned whatever the condition. */
  if (condition && symbol->value.region.image)
    image = choose_image (checker, at, condition, image, symbol->value.region.image);
  if (!image->name)
    image->name = name;
  symbol->value = image_value (image);
}

void
assign_name (Checker *checker, Position at, const char *name, Value value)
{
  static const guint all[MAX_MEMBERS] = { 0, 1, 2, 3, 4, 5, 6, 7 };
  Symbol *symbol = find_symbol (checker, name);

  if (is_image_name (name)) {
    assign_image (checker, at, name, as_image (checker, at, value));
  } else if (value.kind == VALUE_IMAGE || is_file_name (name)) {
    FAIL (at, "%s cannot hold this: images have names like img_a, and files are written with =>",
        name);
  } else if (value.kind == VALUE_ARRAY || (symbol && symbol->value.kind == VALUE_ARRAY)) {
    if (checker->loop || get_condition (checker, at, symbol ? symbol->scope : checker->scope) ||
        value.kind != VALUE_ARRAY || (symbol && symbol->value.kind != VALUE_ARRAY))
      FAIL (at, "a whole array can be assigned only to an array, outside loops and ifs");
    scope_bind (checker, symbol ? symbol->scope : checker->scope, name, value);
  } else {
    value = as_numbers (checker, at, value);
    symbol = need_symbol (checker, name, value.count);
    if (symbol->value.kind != VALUE_NUMBERS)
      FAIL (at, "%s does not hold numbers", name);
    assign_members (checker, at, symbol, all, symbol->value.count, value);
  }
}

static const char *
list_fields (const Symbol *symbol)
{
  if (symbol->is_pixel)
    return "R, G, B and A";
  return symbol->value.count == 3 ? "R, G and B" : symbol->value.count == 2 ? "x and y" : "none";
}

static void
assign_fields (Checker *checker, const Node *target, Value value)
{
  const Node *name = CHILD (target, 0);
  guint members[MAX_MEMBERS], count = target->children->len - 1;
  Symbol *symbol;

  if (name->kind == NODE_OFFSET)
    FAIL (name->at, "a loop can change only its own pixel, not a neighbour");
  if (name->kind != NODE_NAME || is_image_name (name->text) || is_file_name (name->text) ||
      count > MAX_MEMBERS)
    FAIL (target->at, "these fields cannot be assigned");
  symbol = need_symbol (checker, name->text, find_member (CHILD (target, 1)->text, 2) < 0 ? 3 : 2);
  for (guint i = 0; i < count; i++) {
    const Node *field = CHILD (target, i + 1);
    gint member = symbol->is_pixel && g_str_equal (field->text, "A")
        ? ALPHA_CHANNEL
        : find_member (field->text, symbol->value.count);

    if (member < 0)
      FAIL (field->at, "%s has no field %s that can be assigned; it has %s", name->text,
          field->text, list_fields (symbol));
    members[i] = member;
  }
  assign_members (
      checker, target->at, symbol, members, count, as_numbers (checker, target->at, value));
}

static void
assign_tuple (Checker *checker, const Node *target, Value value)
{
  guint count = target->children->len;

  if (value.kind != VALUE_LIST || value.list->len != count) {
    value = as_numbers (checker, target->at, value);
    if (value.count != count && value.count != 1)
      FAIL (target->at, "%u numbers cannot be assigned to %u", value.count, count);
  }
  for (guint i = 0; i < count; i++)
    assign (checker, CHILD (target, i),
        value.kind == VALUE_LIST ? *(Value *) value.list->pdata[i]
                                 : number_value (value.members[value.count == 1 ? 0 : i]));
}

static void
store (Checker *checker, const Node *target, StatementKind kind, Expr *value)
{
  const Node *name;
  Expr *index = check_element (checker, target, &name), *condition;
  Symbol *symbol = find_symbol (checker, name->text);

  if (!checker->loop)
    FAIL (target->at, "assign an element in a statement of its own");
  check_outlives (checker, target->at, symbol);
  condition = get_condition (checker, target->at, symbol->scope);
  if (condition)
    index = build_operator (
        checker, target->at, "?", condition, index, build_int (checker, target->at, -1));
  build_statement (checker,
      (Statement){ kind, target->at, UNARY (target->at, "$nearest", value), index,
          .step = open_array (checker, symbol) });
}

void
assign (Checker *checker, const Node *target, Value value)
{
  if (target->kind == NODE_NAME)
    assign_name (checker, target->at, target->text, value);
  else if (target->kind == NODE_FIELDS)
    assign_fields (checker, target, value);
  else if (target->kind == NODE_TUPLE)
    assign_tuple (checker, target, value);
  else if (target->kind == NODE_INDEX)
    store (checker, target, STATEMENT_STORE, as_number (checker, target->at, value));
  else if (target->kind == NODE_OFFSET)
    FAIL (target->at, "a loop can change only its own pixel, not a neighbour");
  else
    FAIL (target->at, "this cannot be assigned");
}

void
check_assignment (Checker *checker, const Node *node)
{
  const Node *target = CHILD (node, 0);
  gboolean subtracts = g_str_equal (node->text, "-");
  Value operands[2];

  if (target->kind == NODE_INDEX && !checker->loop) {
    begin_loop (checker, node);
    check_assignment (checker, node);
    end_loop (checker, TRUE);
    return;
  }
  operands[1] = check_expression (checker, CHILD (node, 1));
  if (g_str_equal (node->text, "=")) {
    assign (checker, target, operands[1]);
  } else if (target->kind == NODE_INDEX && (subtracts || g_str_equal (node->text, "+"))) {
    Expr *addend = as_number (checker, node->at, operands[1]);

    store (checker, target, STATEMENT_ADD, subtracts ? UNARY (node->at, "-", addend) : addend);
  } else {
    /* The first use of a name fixes how many numbers it holds. */
    if (target->kind == NODE_NAME && !is_image_name (target->text) && !is_file_name (target->text))
      need_symbol (checker, target->text, as_numbers (checker, node->at, operands[1]).count);
    operands[0] = check_expression (checker, target);
    assign (checker, target, apply_operator (checker, node->at, node->text, operands, 2));
  }
}
