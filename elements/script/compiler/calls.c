/* Checks calls: of the script's functions, of maths functions and of built-in filters. */
#include "checker.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 16 };

static Value *
keep_value (Checker *checker, Value value)
{
  return arena_copy (checker->arena, &value, sizeof value);
}

static void
bind_parameter (Checker *checker, Position at, const Node *parameter, Value value)
{
  const char *name = parameter->text;
  Scope *scope = checker->scope;

  if (g_hash_table_contains (scope->symbols, name))
    FAIL (parameter->at, "there is already a parameter called %s", name);
  if (is_image_name (name) != (value.kind == VALUE_IMAGE) ||
      is_file_name (name) != (value.kind == VALUE_FILE))
    FAIL (at, "%s needs %s for %s", scope->function->name,
        is_image_name (name)      ? "an image"
            : is_file_name (name) ? "a file"
                                  : "numbers",
        name);
  if (value.kind == VALUE_LIST || value.kind == VALUE_TEXT)
    value = as_numbers (checker, at, value);
  if (value.kind == VALUE_NUMBERS && g_hash_table_contains (scope->assigned, name)) {
    give_variables (checker, scope_bind (checker, scope, name, (Value){ VALUE_NUMBERS }),
        checker->block, value.count);
    assign_name (checker, at, name, value);
  } else {
    scope_bind (checker, scope, name, value)->given =
        is_image_name (name) ? value.region.image : NULL;
  }
}

Value
check_function (Checker *checker, Position at, const Function *function, const GPtrArray *arguments)
{
  Scope *caller = checker->scope;
  guint depth = 0;
  Value results;

  for (const Scope *open = caller; open; open = open->caller, depth++) {
    if (open->function == function)
      FAIL (at, "%s calls itself, which could go on for ever; count with for", function->name);
  }
  if (depth > MAX_CALL_DEPTH)
    FAIL (at, "calls are nested more than %d deep", MAX_CALL_DEPTH);
  if (at.line)
    checker->arena->caller = at;

  checker->scope = scope_new (checker, function);
  for (guint i = 0; i < arguments->len; i++) {
    const Node *parameter = CHILD (function->parameters, i);

    if (!arguments->pdata[i] && parameter->kind != NODE_NAMED)
      FAIL (at, "%s needs a value for %s", function->name, parameter->text);
    bind_parameter (checker, at, parameter,
        arguments->pdata[i] ? *(Value *) arguments->pdata[i]
                            : check_expression (checker, CHILD (parameter, 0)));
  }
  check_statement (checker, function->body);
  results = check_expression (checker, function->results);
  scope_close (checker, checker->scope);
  checker->scope = caller;
  return results.list->len == 1 ? *(Value *) results.list->pdata[0] : results;
}

Step *
choose_image (Checker *checker, Position at, Expr *condition, Step *image, Step *otherwise)
{
  GPtrArray *arguments = arena_list (checker->arena);
  /* The result has the size of the image underneath, so a picture goes on top. */
  gboolean swaps = script_find_root (checker->program, otherwise)->kind == STEP_PICTURE &&
      script_find_root (checker->program, image)->kind != STEP_PICTURE;

  if (swaps)
    condition = UNARY (at, "!", condition);
  g_ptr_array_add (arguments, keep_value (checker, image_value (swaps ? image : otherwise)));
  g_ptr_array_add (arguments, keep_value (checker, image_value (swaps ? otherwise : image)));
  g_ptr_array_add (arguments, keep_value (checker, number_value (condition)));
  return check_function (checker, at, checker->overlay, arguments).region.image;
}

/* Returns which of @names the argument is for. @next is for one that has no name. */
static guint
match_argument (
    Checker *checker, const Node *call, const Node *argument, const GPtrArray *names, guint *next)
{
  guint index = *next;

  if (argument->kind != NODE_NAMED)
    (*next)++;
  else if (!g_ptr_array_find_with_equal_func (
               (GPtrArray *) names, argument->text, g_str_equal, &index))
    arena_fail_unknown (checker->arena, argument->at, "argument", argument->text, names);
  if (index >= names->len)
    FAIL (argument->at, "%s has no room for this argument", call->text);
  return index;
}

static const Node *
get_value_node (const Node *argument)
{
  return argument->kind == NODE_NAMED ? CHILD (argument, 0) : argument;
}

static Value
call_function (Checker *checker, const Node *node, const Function *function, const GPtrArray *piped)
{
  GPtrArray *names = arena_list (checker->arena), *arguments = arena_list (checker->arena);
  guint next = piped->len;

  FOR_EACH (Node, parameter, function->parameters->children) {
    arena_count_work (checker->arena, node->at);
    g_ptr_array_add (names, (gpointer) parameter->text);
  }
  if (piped->len > names->len)
    FAIL (node->at, "%s has no room for what is piped into it", node->text);
  g_ptr_array_extend (arguments, (GPtrArray *) piped, NULL, NULL);
  g_ptr_array_set_size (arguments, (gint) names->len);
  FOR_EACH (Node, argument, node->children) {
    guint index = match_argument (checker, node, argument, names, &next);

    if (arguments->pdata[index])
      FAIL (argument->at, "%s has a value already", (const char *) names->pdata[index]);
    arguments->pdata[index] =
        keep_value (checker, check_expression (checker, get_value_node (argument)));
  }
  return check_function (checker, node->at, function, arguments);
}

static Value
call_operator (Checker *checker, const Node *node, const Operator *op, const GPtrArray *piped)
{
  Value operands[3];

  if (piped->len + node->children->len != op->arity)
    FAIL (node->at, "%s takes %u argument%s", node->text, op->arity, op->arity > 1 ? "s" : "");
  for (guint i = 0; i < op->arity; i++)
    operands[i] = i < piped->len ? *(Value *) piped->pdata[i]
                                 : check_expression (checker, CHILD (node, i - piped->len));
  return apply_operator (checker, node->at, node->text, operands, op->arity);
}

static Step *
get_sums (Checker *checker, Position at, Step *image, guint channel)
{
  FOR_EACH (Step, step, checker->program->steps) {
    if (step->kind == STEP_SUMS && step->input == image && step->count == channel)
      return step;
  }
  return build_step (checker, (Step){ STEP_SUMS, at, image, .count = channel });
}

/* Rounds @number, and keeps it so small that sums of a few cannot overflow. */
static Expr *
limit_length (Checker *checker, Position at, Expr *number, gboolean may_be_negative)
{
  const double far = 1 << 18;

  return build_operator (checker, at, "clamp", UNARY (at, "$nearest", number),
      build_int (checker, at, may_be_negative ? -far : 0), build_int (checker, at, far));
}

/* Sets the left, the top, the right and the bottom of the box in @region that @box gives by its
 * corner and size, or of all of @region if @box has no numbers. */
static void
find_sides (Checker *checker, Position at, Region region, Value box, Expr **sides)
{
  Expr *origins[] = { region.x, region.y }, *sizes[] = { region.width, region.height };

  for (guint axis = 0; axis < 2; axis++) {
    Expr *start = box.count ? limit_length (checker, at, box.members[axis], TRUE)
                            : build_int (checker, at, 0);

    sides[axis] = origins[axis] ? BINARY (at, "+", origins[axis], start) : start;
    sides[2 + axis] = BINARY (at, "+", sides[axis],
        box.count ? limit_length (checker, at, box.members[2 + axis], FALSE) : sizes[axis]);
  }
}

/* Only the tables of the channels that are used get made, since other steps are dropped. */
static Value
call_box_sum (Checker *checker, const Node *node, const GPtrArray *piped)
{
  Value box = { VALUE_LIST, .list = arena_list (checker->arena) }, image = { VALUE_NUMBERS };
  Value sums = { VALUE_NUMBERS, 3 };
  Position at = node->at;
  Expr *sides[4];

  g_ptr_array_extend (box.list, (GPtrArray *) piped, NULL, NULL);
  FOR_EACH (Node, argument, node->children)
    g_ptr_array_add (box.list, keep_value (checker, check_expression (checker, argument)));
  if (box.list->len > 0)
    image = *(Value *) g_ptr_array_steal_index (box.list, 0);
  if (box.list->len > 0)
    box = as_numbers (checker, at, box);
  if (image.kind != VALUE_IMAGE || (box.count != 0 && box.count != 4))
    FAIL (at, "write boxSum(img_w), or boxSum(img_a, <x, y>, <width, height>) for a part");
  find_sides (checker, at, image.region, box, sides);
  for (guint c = 0; c < sums.count; c++) {
    Step *table = get_sums (checker, at, image.region.image, c);
    Expr *corners[4];

    for (guint i = 0; i < 4; i++)
      corners[i] = build (checker, at,
          (Expr){ EXPR_CORNER, .operands = { sides[i % 2 ? 2 : 0], sides[i / 2 ? 3 : 1] },
              .step = table, .type = TYPE_LONG });
    corners[1] = BINARY (at, "-", corners[1], corners[0]);
    corners[3] = BINARY (at, "-", corners[3], corners[2]);
    sums.members[c] = BINARY (at, "-", corners[3], corners[1]);
  }
  return sums;
}

/* Scripts write fovea_x for fovea-x. */
static char *
as_name (Checker *checker, const char *nick)
{
  return g_strdelimit (arena_print (checker->arena, "%s", nick), "-", '_');
}

static Expr *
check_choice (Checker *checker, const GstCLProperty *property, const Node *node)
{
  GPtrArray *known = arena_list (checker->arena);

  for (const GEnumValue *choice = property->choices; choice->value_nick; choice++) {
    char *name = as_name (checker, choice->value_nick);

    if (g_str_equal (name, as_name (checker, node->text)))
      return build_int (checker, node->at, choice->value);
    g_ptr_array_add (known, name);
  }
  arena_fail_unknown (checker->arena, node->at, property->name, node->text, known);
}

static Setting *
check_setting (Checker *checker, const GstCLProperty *property, const Node *node)
{
  Setting *setting = ARENA_NEW (checker->arena, Setting, property);
  Expr *number;

  if (property->type == GST_CL_PROPERTY_ENUM) {
    setting->number = check_choice (checker, property, node);
    return setting;
  }
  if (property->type == GST_CL_PROPERTY_STRING) {
    setting->text = check_expression (checker, node).text;
    if (node->kind != NODE_LITERAL || !setting->text)
      FAIL (node->at, "%s takes a text in quotes", property->name);
    return setting;
  }
  number = setting->number = check_number (checker, node);
  build_fixed (checker, node->at, number, "a built-in filter's argument");
  if (number->level == LEVEL_CONSTANT && property->type != GST_CL_PROPERTY_BOOLEAN &&
      !(number->number >= property->min && number->number <= property->max))
    FAIL (node->at, "%s runs from %g to %g", property->name, property->min, property->max);
  return setting;
}

static Value
call_filter (
    Checker *checker, const Node *node, const GstCLFilterInfo *filter, const GPtrArray *piped)
{
  GPtrArray *names = arena_list (checker->arena), *settings = arena_list (checker->arena);
  guint next = 0;

  if (piped->len != 1)
    FAIL (node->at, "pipe one image into a filter, as in img_a > %s > img_b", node->text);
  if (!filter->properties && node->children->len > 0)
    FAIL (node->at, "%s takes no arguments", node->text);
  for (const GstCLProperty *row = filter->properties; row && row->name; row++)
    g_ptr_array_add (names, as_name (checker, row->name));
  FOR_EACH (Node, argument, node->children) {
    guint index;

    if (argument->kind != NODE_NAMED)
      FAIL (argument->at, "name a filter's arguments, as in gaussian(sigma=2)");
    index = match_argument (checker, node, argument, names, &next);
    g_ptr_array_add (
        settings, check_setting (checker, &filter->properties[index], CHILD (argument, 0)));
  }
  return image_value (build_step (checker,
      (Step){ STEP_FILTER, node->at, as_image (checker, node->at, *(Value *) piped->pdata[0]),
          .key = make_key (checker, filter->name), .filter = filter, .settings = settings }));
}

Value
check_call (Checker *checker, const Node *node, const GPtrArray *piped)
{
  const Function *function = g_hash_table_lookup (checker->functions, node->text);
  const Operator *op = script_find_operator (node->text, 0);
  GPtrArray *known;

  if (function)
    return call_function (checker, node, function, piped);
  if (op)
    return call_operator (checker, node, op, piped);
  if (g_str_equal (node->text, "boxSum"))
    return call_box_sum (checker, node, piped);
  known = arena_add_keys (arena_list (checker->arena), checker->functions);
  g_ptr_array_add (known, (gpointer) "boxSum");
  for (const GstCLFilterInfo *const *filter = checker->options->filters; *filter; filter++) {
    const char *name = (*filter)->name + strlen ("cl");

    if (g_str_equal (name, node->text))
      return call_filter (checker, node, *filter, piped);
    g_ptr_array_add (known, (gpointer) name);
  }
  script_list_operators (known);
  arena_fail_unknown (checker->arena, node->at, "function", node->text, known);
}
