/* Checks statements other than loops and assignments. */
#include "checker.h"

static void
check_in_block (Checker *checker, const Node *node, Block *block)
{
  Block *outer = checker->block;

  checker->block = block;
  check_statement (checker, node);
  checker->block = outer;
}

static void
check_if (Checker *checker, const Node *node)
{
  Expr *condition = check_number (checker, CHILD (node, 0));
  Scope *scope = checker->scope;
  Expr *outer = scope->condition;

  if (checker->loop) {
    const Statement *statement = build_statement (checker,
        (Statement){ STATEMENT_IF, node->at, condition, .body = build_block (checker),
            .otherwise = build_block (checker) });

    check_in_block (checker, CHILD (node, 1), statement->body);
    check_in_block (checker, CHILD (node, 2), statement->otherwise);
    return;
  }
  /* Both branches are computed, and each assignment chooses between the old and the new. */
  for (guint branch = 1; branch <= 2; branch++) {
    Expr *own = branch == 1 ? condition : UNARY (node->at, "!", condition);

    scope->condition = outer ? BINARY (node->at, "&&", outer, own) : own;
    check_statement (checker, CHILD (node, branch));
  }
  scope->condition = outer;
}

static gboolean
is_call (const Node *node)
{
  return node->kind == NODE_CALL || (node->kind == NODE_NAME && !is_image_name (node->text));
}

static void
check_pipe (Checker *checker, const Node *node)
{
  Value value = check_expression (checker, CHILD (node, 0));

  if (checker->loop)
    FAIL (node->at, "a pipe or a call on its own cannot stand inside a loop");
  for (guint i = 1; i < node->children->len; i++) {
    const Node *next = CHILD (node, i);
    GPtrArray *piped = value.kind == VALUE_LIST ? value.list : arena_list (checker->arena);
    /* Numbers and arrays can end in a plain name, too. */
    gboolean is_variable = next->kind == NODE_NAME && i + 1 == node->children->len &&
        value.kind != VALUE_IMAGE && !g_hash_table_contains (checker->functions, next->text);

    if (value.kind != VALUE_LIST)
      g_ptr_array_add (piped, arena_copy (checker->arena, &value, sizeof value));
    if (is_call (next) && !is_variable)
      value = check_call (checker, next, piped);
    else
      assign (checker, next, value);
  }
}

/* Returns the file's name in the entry function, which is the one that `files` binds. */
static const char *
check_file (Checker *checker, const Node *node)
{
  Value file = read_name (checker, CHILD (node, 1));

  if (file.kind != VALUE_FILE)
    FAIL (CHILD (node, 1)->at, "a file is needed here, with a name like file_a");
  if (checker->loop || get_condition (checker, node->at, NULL))
    FAIL (node->at, "a file cannot be read or written inside a loop or an if");
  if (g_str_equal (file.text, node->kind == NODE_READ ? "file_out" : "file_in"))
    FAIL (node->at, "file_in is the input and file_out the output, not the other way round");
  return file.text;
}

static const char *
get_path (Checker *checker, const Node *node, const char *name)
{
  const char *path = g_hash_table_lookup (checker->options->files, name);

  if (!g_ptr_array_find_with_equal_func (checker->file_names, name, g_str_equal, NULL))
    g_ptr_array_add (checker->file_names, (gpointer) name);
  if (!path && !checker->unbound_file)
    checker->unbound_file =
        ARENA_NEW (checker->arena, Node, .at = CHILD (node, 1)->at, .text = name);
  return arena_print (checker->arena, "%s", path ? path : "");
}

static void
check_read (Checker *checker, const Node *node)
{
  const char *name = check_file (checker, node);

  assign (checker, CHILD (node, 0),
      image_value (g_str_equal (name, "file_in")
              ? checker->program->frame
              : build_picture (checker, node->at, get_path (checker, node, name))));
}

static void
check_write (Checker *checker, const Node *node)
{
  const char *name = check_file (checker, node);
  Step *image = as_image (checker, node->at, check_expression (checker, CHILD (node, 0)));
  GPtrArray *exports = checker->program->exports;
  const char *path;

  if (g_str_equal (name, "file_out")) {
    checker->file_out = image;
    return;
  }
  path = get_path (checker, node, name);
  FOR_EACH (Export, earlier, exports) {
    if (g_str_equal (earlier->path, path)) {
      earlier->image = image;
      return;
    }
  }
  g_ptr_array_add (exports, ARENA_NEW (checker->arena, Export, image, path));
}

static void
check_array (Checker *checker, const Node *node)
{
  Array *array = ARENA_NEW (checker->arena, Array, node->text, node->at, node->children->len);

  if (checker->loop)
    FAIL (node->at, "declare an array outside loops");
  if (is_image_name (node->text) || is_file_name (node->text))
    FAIL (node->at, "%s is not a name for an array", node->text);
  if (array->n_dimensions > SCRIPT_MAX_DIMENSIONS)
    FAIL (node->at, "an array has at most %d dimensions", SCRIPT_MAX_DIMENSIONS);
  for (guint i = 0; i < array->n_dimensions; i++)
    array->sizes[i] = build_fixed (
        checker, CHILD (node, i)->at, check_number (checker, CHILD (node, i)), "an array's size");
  scope_bind (checker, checker->scope, node->text, (Value){ VALUE_ARRAY, .array = array });
}

static void
check_block (Checker *checker, const Node *node)
{
  FOR_EACH (Node, statement, node->children)
    check_statement (checker, statement);
}

void
check_statement (Checker *checker, const Node *node)
{
  static void (*const checks[]) (Checker *, const Node *) = {
    [NODE_BLOCK] = check_block,
    [NODE_ASSIGN] = check_assignment,
    [NODE_IF] = check_if,
    [NODE_FOR] = check_loop,
    [NODE_PIXELS] = check_loop,
    [NODE_WINDOW] = check_loop,
    [NODE_PIPE] = check_pipe,
    [NODE_READ] = check_read,
    [NODE_WRITE] = check_write,
    [NODE_ARRAY] = check_array,
  };

  arena_count_work (checker->arena, node->at);
  checks[node->kind](checker, node);
}
