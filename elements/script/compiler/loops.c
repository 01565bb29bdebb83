/* Checks `for`, pixel and window loops, and turns each into STATEMENT_REPEATs. */
#include "checker.h"

enum { MAX_UNROLLED = 64, MAX_LOOP_DEPTH = 12 };

void
begin_loop (Checker *checker, const Node *node)
{
  Arena *arena = checker->arena;

  checker->block = build_block (checker);
  checker->loop = ARENA_NEW (arena, Loop, node->at.line ? node->at : arena->caller, checker->block,
      .over_windows = node->kind == NODE_WINDOW, .carried = arena_list (arena),
      .arrays = arena_list (arena));
  checker->gather = build_step (checker, (Step){ STEP_GATHER, node->at, .loop = checker->loop });
  checker->loop_scope = checker->scope;
  checker->loop_symbols = arena_list (arena);
  checker->loop_assigns = arena_table (arena);
  collect_assigned (checker, node, checker->loop_assigns);
}

void
end_loop (Checker *checker, gboolean may_be_serial)
{
  Loop *loop = g_steal_pointer (&checker->loop);

  checker->block = NULL;
  script_parallelize (checker->program, loop, may_be_serial);
  for (guint i = 0; i < loop->carried->len; i++) {
    Variable *variable = ((Carried *) loop->carried->pdata[i])->variable;
    Symbol *symbol = checker->loop_symbols->pdata[i];
    guint member = 0;

    while (symbol->variables[member] != variable)
      member++;
    assign_variable (checker, loop->at, symbol, member,
        build (checker, loop->at,
            (Expr){ EXPR_RESULT, .variable = variable, .step = checker->gather, .slot = i }));
  }
}

/* Goes into a new repeat, and returns its counter. */
static Expr *
enter_repeat (Checker *checker, Position at, Expr *count)
{
  Expr *counter = build (checker, at, (Expr){ EXPR_COUNTER });

  checker->block = build_statement (
      checker, (Statement){ STATEMENT_REPEAT, at, count, counter, .body = build_block (checker) })
                       ->body;
  return counter;
}

/* The names that a loop declares hide others until it ends. */
static Symbol *
declare (Checker *checker, const Node *name, Value value, GPtrArray *hidden)
{
  Symbol *other = g_hash_table_lookup (checker->scope->symbols, name->text);

  if (name->kind != NODE_NAME || is_file_name (name->text) ||
      is_image_name (name->text) != (value.kind == VALUE_IMAGE))
    FAIL (name->at, "a loop names pixels like p1, windows like img_window, and counters like i");
  g_ptr_array_add (hidden, (gpointer) name->text);
  g_ptr_array_add (hidden, other);
  return scope_bind (checker, checker->scope, name->text, value);
}

static void
check_body (Checker *checker, const Node *loop, const GPtrArray *hidden)
{
  Scope *scope = checker->scope;
  guint depth = scope->open_nodes->len;

  if (depth == MAX_LOOP_DEPTH)
    FAIL (loop->at, "loops are nested more than %d deep", MAX_LOOP_DEPTH);
  g_ptr_array_add (scope->open_nodes, (gpointer) loop);
  g_ptr_array_add (scope->open_blocks, checker->block);
  check_statement (checker, LAST_CHILD (loop));
  g_ptr_array_set_size (scope->open_nodes, (gint) depth);
  g_ptr_array_set_size (scope->open_blocks, (gint) depth);

  /* Variables whose home is this loop end here. */
  FOR_EACH (char, name, arena_add_keys (arena_list (checker->arena), scope->symbols)) {
    const GPtrArray *home = g_hash_table_lookup (scope->homes, name);
    const Symbol *symbol = g_hash_table_lookup (scope->symbols, name);

    arena_count_work (checker->arena, loop->at);
    if (home && home->len > 0 && home->pdata[home->len - 1] == loop && symbol->is_local)
      g_hash_table_remove (scope->symbols, name);
  }
  for (guint i = hidden->len; i > 0; i -= 2) {
    if (hidden->pdata[i - 1])
      g_hash_table_insert (scope->symbols, hidden->pdata[i - 2], hidden->pdata[i - 1]);
    else
      g_hash_table_remove (scope->symbols, hidden->pdata[i - 2]);
  }
}

static Region
check_region (Checker *checker, const Node *node)
{
  Value value = check_expression (checker, node);

  if (value.kind != VALUE_IMAGE)
    as_image (checker, node->at, value);
  return value.region;
}

/* Returns @region at the size of @first, if both are whole images and it may be a picture. Whether
 * it is one is known only at the end, since an image can be read before it is made. */
static Region
fit (Checker *checker, Position at, Region region, Region first)
{
  if (region.x || first.x || region.width == first.width ||
      script_find_root (checker->program, region.image) == checker->program->frame)
    return region;
  return image_value (
      build_step (checker, (Step){ STEP_FIT, at, region.image, .like = first.image }))
      .region;
}

/* Returns @region moved by @x, @y. */
static Region
move (Checker *checker, Position at, Region region, Expr *x, Expr *y)
{
  region.x = region.x ? BINARY (at, "+", region.x, x) : x;
  region.y = region.y ? BINARY (at, "+", region.y, y) : y;
  return region;
}

/* Makes the pixel @symbol assignable, and returns the step that stores it. */
static Step *
make_paint (Checker *checker, const Node *name, Symbol *symbol)
{
  Value pixel = symbol->value;
  Step *paint = build_step (
      checker, (Step){ STEP_PAINT, checker->loop->at, pixel.region.image, .loop = checker->loop });

  symbol->is_pixel = TRUE;
  give_variables (checker, symbol, checker->block, ALPHA_CHANNEL + 1);
  for (guint c = 0; c <= ALPHA_CHANNEL; c++) {
    assign_variable (checker, name->at, symbol, c, c < 3 ? pixel.members[c] : pixel.alpha);
    paint->channels[c] = symbol->variables[c];
  }
  symbol->paint = paint;
  paint->touched = ARENA_NEW (checker->arena, Variable, name->text, TYPE_INT, checker->loop);
  g_ptr_array_add (checker->block->variables, paint->touched);
  return paint;
}

/* Adds a name and a paint to @painted for each image that the loop changes. @painted is NULL for an
 * inner loop, which may change none. */
static void
check_pixels (Checker *checker, const Node *node, GPtrArray *painted)
{
  const Node *names = CHILD (node, 0), *images = CHILD (node, 1);
  GPtrArray *hidden = arena_list (checker->arena);
  GHashTable *assigned = arena_table (checker->arena);
  guint count = names->children->len;
  Region regions[SCRIPT_MAX_BUFFERS] = { { NULL } };
  Expr *x, *y;

  if (count != images->children->len || count > G_N_ELEMENTS (regions))
    FAIL (node->at, "a loop takes one pixel for each image, up to %d", SCRIPT_MAX_BUFFERS);
  for (guint i = 0; i < count; i++)
    regions[i] = check_region (checker, CHILD (images, i));
  for (guint i = 1; i < count; i++)
    regions[i] = fit (checker, CHILD (images, i)->at, regions[i], regions[0]);
  collect_assigned (checker, LAST_CHILD (node), assigned);
  y = enter_repeat (checker, node->at, regions[0].height);
  x = enter_repeat (checker, node->at, regions[0].width);
  for (guint i = 0; i < count; i++) {
    const Node *name = CHILD (names, i), *image = CHILD (images, i);
    gboolean inside =
        regions[i].width == regions[0].width && regions[i].height == regions[0].height;
    Symbol *symbol = declare (checker, name,
        build_pixel (checker, name->at, move (checker, name->at, regions[i], x, y), inside),
        hidden);

    if (!painted) {
      symbol->constant = "only the outermost loop can change pixels";
    } else if (image->kind != NODE_NAME) {
      symbol->constant = "its image is past or has no name; pipe that into an image first";
    } else if (g_hash_table_contains (assigned, name->text)) {
      g_ptr_array_add (painted, (gpointer) image->text);
      g_ptr_array_add (painted, make_paint (checker, name, symbol));
    }
  }
  check_body (checker, node, hidden);
}

static Expr *
count_windows (Checker *checker, Position at, Expr *whole, Expr *part)
{
  Expr *count = BINARY (at, "+", BINARY (at, "-", whole, part), build_int (checker, at, 1));

  return build_fixed (checker, at, count, "a window's size");
}

/* An image's size stays the same expression, so that its pixels are known to be inside. */
static Expr *
fix_side (Checker *checker, Position at, Expr *side)
{
  if (side->kind == EXPR_WIDTH || side->kind == EXPR_HEIGHT)
    return side;
  side = build_fixed (checker, at, side, "a window's size");
  return build_fixed (checker, at, BINARY (at, "max", side, build_int (checker, at, 1)), "");
}

static void
check_windows (Checker *checker, const Node *node)
{
  GPtrArray *hidden = arena_list (checker->arena);
  Region region = check_region (checker, CHILD (node, 1));
  Value size = check_expression (checker, CHILD (node, 2));
  Expr *width = fix_side (checker, node->at, size.members[0]);
  Expr *height = fix_side (checker, node->at, size.members[1]);
  Expr *y =
      enter_repeat (checker, node->at, count_windows (checker, node->at, region.height, height));
  Expr *x =
      enter_repeat (checker, node->at, count_windows (checker, node->at, region.width, width));
  Value window = { VALUE_IMAGE, .region = move (checker, node->at, region, x, y) };

  window.region.width = width;
  window.region.height = height;
  declare (checker, CHILD (node, 0), window, hidden);
  check_body (checker, node, hidden);
}

typedef struct {
  Expr *first, *stride, *count;
} Range;

static Range
check_range (Checker *checker, const Node *node)
{
  Position at = node->at;
  Expr *first = check_number (checker, CHILD (node, 1));
  Expr *bound = check_number (checker, CHILD (node, 2));
  Expr *stride = check_number (checker, CHILD (node, 3)), *zero = build_int (checker, at, 0);
  Expr *forwards = BINARY (at, ">", stride, zero), *count;

  if (forwards->level == LEVEL_CONSTANT && forwards->number == 0)
    FAIL (CHILD (node, 3)->at, "a loop's step must be more than 0");
  if (node->text[0] == '>')
    stride = UNARY (at, "-", stride);
  count = BINARY (at, "/", BINARY (at, "-", UNARY (at, "float", bound), first), stride);
  count = node->text[1] ? BINARY (at, "+", UNARY (at, "floor", count), build_int (checker, at, 1))
                        : UNARY (at, "ceil", count);
  count = build_operator (checker, at, "?", forwards, BINARY (at, "max", count, zero), zero);
  return (Range){ first, stride, build_fixed (checker, at, count, "how often a for loop runs") };
}

static void
check_iteration (Checker *checker, const Node *node, const Range *range, Expr *iteration)
{
  GPtrArray *hidden = arena_list (checker->arena);
  Expr *counter =
      BINARY (node->at, "+", range->first, BINARY (node->at, "*", iteration, range->stride));

  declare (checker, CHILD (node, 0), number_value (counter), hidden)->constant = "it is a counter";
  check_body (checker, node, hidden);
}

static gboolean
handles_images (Checker *checker, const Node *node)
{
  arena_count_work (checker->arena, node->at);
  if (node->kind >= NODE_PIXELS)
    return TRUE;
  if (node->kind == NODE_ASSIGN && CHILD (node, 0)->kind == NODE_NAME)
    return is_image_name (CHILD (node, 0)->text);
  FOR_EACH (Node, child, node->children) {
    if (handles_images (checker, child))
      return TRUE;
  }
  return FALSE;
}

static void
unroll (Checker *checker, const Node *node)
{
  Range range = check_range (checker, node);

  if (range.count->level > LEVEL_CONSTANT || range.count->number > MAX_UNROLLED)
    FAIL (node->at, "a for loop around whole images must run a constant number of times, up to %d",
        MAX_UNROLLED);
  for (gint iteration = 0; iteration < (gint) range.count->number; iteration++)
    check_iteration (checker, node, &range, build_int (checker, node->at, iteration));
}

void
check_loop (Checker *checker, const Node *node)
{
  GPtrArray *painted = checker->loop ? NULL : arena_list (checker->arena);
  Block *outer = checker->block;

  if (painted && node->kind == NODE_FOR && handles_images (checker, LAST_CHILD (node))) {
    unroll (checker, node);
    return;
  }
  if (painted)
    begin_loop (checker, node);
  if (node->kind == NODE_PIXELS) {
    check_pixels (checker, node, painted);
  } else if (node->kind == NODE_WINDOW) {
    check_windows (checker, node);
  } else {
    Range range = check_range (checker, node);

    check_iteration (checker, node, &range, enter_repeat (checker, node->at, range.count));
  }
  checker->block = outer;
  if (!painted)
    return;
  end_loop (checker, node->kind == NODE_FOR);
  for (guint i = 0; i < painted->len; i += 2)
    assign_name (checker, node->at, painted->pdata[i], image_value (painted->pdata[i + 1]));
}
