/* Scopes, and what a name means where it is read. */
#include "checker.h"

#include <float.h>
#include <string.h>

/* A script's own names hide these, so that more can be added without breaking any script. */
static const struct {
  const char *name;
  Expr meaning;
} predefined[] = {
  { "INT_MAX", { EXPR_NUMBER, .number = G_MAXINT32 } },
  { "INT_MIN", { EXPR_NUMBER, .number = G_MININT32 } },
  { "FLT_MAX", { EXPR_NUMBER, .number = FLT_MAX, .type = TYPE_REAL } },
  { "M_PI", { EXPR_NUMBER, .number = G_PI, .type = TYPE_REAL } },
  { "M_E", { EXPR_NUMBER, .number = G_E, .type = TYPE_REAL } },
  { "true", { EXPR_NUMBER, .number = 1 } },
  { "false", { EXPR_NUMBER, .number = 0 } },
  { "frame", { EXPR_FRAME } },
  { "time", { EXPR_TIME, .type = TYPE_REAL } },
  { "seconds", { EXPR_SECONDS } },
};

static void
collect_targets (const Node *target, GHashTable *names)
{
  if (target->kind == NODE_NAME) {
    g_hash_table_add (names, (gpointer) target->text);
  } else if (target->kind == NODE_FIELDS || target->kind == NODE_INDEX) {
    collect_targets (CHILD (target, 0), names);
  } else if (target->kind == NODE_TUPLE) {
    FOR_EACH (Node, member, target->children)
      collect_targets (member, names);
  }
}

void
collect_assigned (Checker *checker, const Node *node, GHashTable *names)
{
  arena_count_work (checker->arena, node->at);
  if (node->kind == NODE_ASSIGN)
    collect_targets (CHILD (node, 0), names);
  else if (node->kind == NODE_PIPE)
    collect_targets (LAST_CHILD (node), names);
  else if (node->kind > NODE_OPERATOR)
    FOR_EACH (Node, child, node->children)
      collect_assigned (checker, child, names);
}

/* A variable lives in its home, the innermost loop that holds all its uses. @homes maps each name
 * to the loops around all its uses. Those lists and @loops, around @node, are outermost first. */
static void
find_homes (Checker *checker, const Node *node, GPtrArray *loops, GHashTable *homes)
{
  gboolean is_loop = node->kind >= NODE_FOR && node->kind <= NODE_WINDOW;
  guint count = node->kind == NODE_FIELDS ? 1 : node->children->len;

  arena_count_work (checker->arena, node->at);
  if (node->kind == NODE_NAME) {
    GPtrArray *home = g_hash_table_lookup (homes, node->text);
    guint shared = 0;

    if (!home) {
      home = arena_list (checker->arena);
      g_ptr_array_extend (home, loops, NULL, NULL);
      g_hash_table_insert (homes, (gpointer) node->text, home);
    }
    while (shared < MIN (home->len, loops->len) && home->pdata[shared] == loops->pdata[shared])
      shared++;
    g_ptr_array_set_size (home, (gint) shared);
  }
  /* A loop's first child declares names of its own, and its last is the body. */
  for (guint i = is_loop; i < count; i++) {
    if (is_loop && i == count - 1)
      g_ptr_array_add (loops, (gpointer) node);
    find_homes (checker, CHILD (node, i), loops, homes);
  }
  if (is_loop)
    g_ptr_array_set_size (loops, (gint) loops->len - 1);
}

const char *
make_key (Checker *checker, const char *name)
{
  guint earlier = GPOINTER_TO_UINT (g_hash_table_lookup (checker->keys, name));

  g_hash_table_insert (checker->keys, (gpointer) name, GUINT_TO_POINTER (earlier + 1));
  return arena_print (checker->arena, "%s#%u", name, earlier);
}

Scope *
scope_new (Checker *checker, const Function *function)
{
  Arena *arena = checker->arena;
  Scope *scope = ARENA_NEW (arena, Scope, function,
      make_key (checker, function ? function->name : ""), checker->scope, arena_table (arena),
      arena_table (arena), arena_table (arena), arena_table (arena), arena_table (arena),
      arena_list (arena), arena_list (arena), checker->block);

  if (function) {
    collect_assigned (checker, function->body, scope->assigned);
    find_homes (checker, function->body, scope->open_nodes, scope->homes);
    find_homes (checker, function->results, scope->open_nodes, scope->homes);
  }
  return scope;
}

Symbol *
scope_bind (Checker *checker, Scope *scope, const char *name, Value value)
{
  Symbol *symbol = ARENA_NEW (checker->arena, Symbol, name, scope, value);

  g_hash_table_insert (scope->symbols, (gpointer) name, symbol);
  return symbol;
}

Symbol *
find_symbol (const Checker *checker, const char *name)
{
  Symbol *symbol = g_hash_table_lookup (checker->scope->symbols, name);

  /* The prelude's functions do not see the script's globals. */
  if (symbol || (checker->scope->function && !checker->scope->function->at.line))
    return symbol;
  return g_hash_table_lookup (checker->globals->symbols, name);
}

static GPtrArray *
list_known_names (Checker *checker, const Scope *scope)
{
  GPtrArray *names = arena_list (checker->arena);

  for (guint i = 0; i < G_N_ELEMENTS (predefined); i++)
    g_ptr_array_add (names, (gpointer) predefined[i].name);
  arena_add_keys (names, scope->symbols);
  arena_add_keys (names, scope->assigned);
  return arena_add_keys (names, checker->globals->symbols);
}

void
scope_close (Checker *checker, Scope *scope)
{
  const char *prefix = scope->function ? scope->function->name : "GLOBAL";

  FOR_EACH (Step, alias, checker->program->steps) {
    const Symbol *symbol;

    if (alias->kind != STEP_ALIAS || g_hash_table_lookup (scope->aliases, alias->name) != alias)
      continue;
    symbol = g_hash_table_lookup (scope->symbols, alias->name);
    if (symbol && !symbol->value.region.image)
      FAIL (alias->at, "nothing gives %s a picture; set images=%s=PATH", alias->name, alias->name);
    if (!symbol)
      arena_fail_unknown (
          checker->arena, alias->at, "image", alias->name, list_known_names (checker, scope));
    alias->input = symbol->value.region.image;
  }
  if (checker->loop || (scope->function && !scope->function->at.line))
    return;
  FOR_EACH (char, name, arena_add_keys (arena_list (checker->arena), scope->symbols)) {
    const Value *value = &((Symbol *) g_hash_table_lookup (scope->symbols, name))->value;

    if (value->kind != VALUE_IMAGE || !value->region.image)
      continue;
    if (scope->function || !g_hash_table_contains (checker->seen_images, name))
      g_hash_table_insert (checker->seen_images, name, value->region.image);
    g_hash_table_insert (checker->seen_images, arena_print (checker->arena, "%s.%s", prefix, name),
        value->region.image);
  }
}

void
give_variables (Checker *checker, Symbol *symbol, Block *block, guint count)
{
  symbol->value.count = symbol->is_pixel ? 3 : count;
  for (guint i = 0; i < count; i++) {
    symbol->variables[i] =
        ARENA_NEW (checker->arena, Variable, symbol->name, TYPE_INT, block ? checker->loop : NULL);
    if (block)
      g_ptr_array_add (block->variables, symbol->variables[i]);
    else
      symbol->variables[i]->value = build (checker, (Position){ 0 },
          (Expr){ EXPR_HELD, .operands = { build_int (checker, (Position){ 0 }, 0) },
              .variable = symbol->variables[i] });
  }
}

static gboolean
is_pixel_name (const char *name)
{
  return name[0] == 'p' && name[1] && strspn (name + 1, "0123456789") == strlen (name + 1);
}

Symbol *
need_symbol (Checker *checker, const char *name, guint count)
{
  Scope *scope = checker->scope;
  Symbol *symbol = find_symbol (checker, name);
  const GPtrArray *home = g_hash_table_lookup (scope->homes, name);
  Block *block = symbol ? NULL : scope->block;
  guint depth;

  if (symbol && (symbol->value.kind != VALUE_NUMBERS || symbol->value.count > 0))
    return symbol;
  if (!symbol && home && home->len > 0 &&
      g_ptr_array_find (scope->open_nodes, home->pdata[home->len - 1], &depth))
    block = scope->open_blocks->pdata[depth];
  if (!symbol) {
    symbol = scope_bind (checker, scope, name, (Value){ VALUE_NUMBERS });
    symbol->is_local = TRUE;
  }
  give_variables (checker, symbol, block, is_pixel_name (name) && count == 1 ? 3 : count);
  return symbol;
}

/* Returns a stand-in for the image @name, which scope_close () points at its last value. */
static Step *
get_alias (Checker *checker, const Node *name, Scope *scope)
{
  Step *alias = g_hash_table_lookup (scope->aliases, name->text);

  if (!alias) {
    alias = build_step (checker, (Step){ STEP_ALIAS, name->at, .name = name->text });
    g_hash_table_insert (scope->aliases, (gpointer) name->text, alias);
  }
  return alias;
}

static gboolean
is_changed_by_loop (const Checker *checker, const Symbol *symbol)
{
  return checker->loop && g_hash_table_contains (checker->loop_assigns, symbol->name) &&
      (symbol->scope == checker->loop_scope || symbol->scope == checker->globals);
}

gboolean
carry (Checker *checker, const Symbol *symbol, Variable *variable)
{
  if (!is_changed_by_loop (checker, symbol))
    return FALSE;
  FOR_EACH (Carried, carried, checker->loop->carried) {
    if (carried->variable == variable)
      return TRUE;
  }
  if (checker->loop->carried->len == SCRIPT_MAX_CARRIED)
    FAIL (checker->loop->at, "a loop can change at most %d numbers that outlive it",
        SCRIPT_MAX_CARRIED);
  g_ptr_array_add (
      checker->loop->carried, ARENA_NEW (checker->arena, Carried, variable, variable->value));
  g_ptr_array_add (checker->loop_symbols, (gpointer) symbol);
  return TRUE;
}

Step *
open_array (Checker *checker, Symbol *symbol)
{
  Step *contents = symbol->value.region.image;

  if (!is_changed_by_loop (checker, symbol) || (contents && contents->input == checker->gather))
    return contents;
  contents = build_step (checker,
      (Step){ STEP_ARRAY, checker->loop->at, checker->gather, .count = checker->loop->arrays->len,
          .array = symbol->value.array, .before = contents });
  g_ptr_array_add (checker->loop->arrays, contents);
  return symbol->value.region.image = contents;
}

Value
read_symbol (Checker *checker, Position at, Symbol *symbol)
{
  Value value = symbol->value;

  if (value.kind == VALUE_ARRAY)
    value.region.image = open_array (checker, symbol);
  for (guint i = 0; i < MAX_MEMBERS && symbol->variables[i]; i++) {
    Variable *variable = symbol->variables[i];

    *(i < value.count ? &value.members[i] : &value.alpha) =
        variable->owner || carry (checker, symbol, variable)
        ? build (checker, at, (Expr){ EXPR_VARIABLE, .variable = variable })
        : variable->value;
  }
  return value;
}

Value
read_name (Checker *checker, const Node *name)
{
  Symbol *symbol = find_symbol (checker, name->text);
  const char *path = g_hash_table_lookup (checker->options->images, name->text);

  if (is_image_name (name->text) && (!symbol || !symbol->value.region.image)) {
    if (!g_ptr_array_find_with_equal_func (checker->image_names, name->text, g_str_equal, NULL))
      g_ptr_array_add (checker->image_names, (gpointer) name->text);
    return image_value (path ? build_picture (checker, name->at, path)
                             : get_alias (checker, name, symbol ? symbol->scope : checker->scope));
  }
  if (is_file_name (name->text) && !symbol)
    return (Value){ VALUE_FILE, .text = name->text };
  if (symbol || g_hash_table_contains (checker->scope->assigned, name->text))
    return read_symbol (checker, name->at, need_symbol (checker, name->text, 1));
  for (guint i = 0; i < G_N_ELEMENTS (predefined); i++) {
    if (g_str_equal (predefined[i].name, name->text))
      return number_value (build (checker, name->at, predefined[i].meaning));
  }
  arena_fail_unknown (
      checker->arena, name->at, "name", name->text, list_known_names (checker, checker->scope));
}

Value
read_past (Checker *checker, const Node *name, const Node *index, const Expr *offset)
{
  const Symbol *symbol = find_symbol (checker, name->text);
  Scope *scope = symbol ? symbol->scope : checker->scope;
  Step *history = g_hash_table_lookup (scope->histories, name->text);
  guint age;

  if (offset->level > LEVEL_CONSTANT || offset->number > 0 || offset->number < -OCL_MAX_DEPTH)
    FAIL (index->at, "write a past frame as %s[-n], with a constant n up to %d", name->text,
        OCL_MAX_DEPTH);
  if (symbol && symbol->value.region.x)
    FAIL (name->at, "a window has no past; take that of its image");
  age = (guint) -offset->number;
  if (age == 0)
    return read_name (checker, name);
  if (!history) {
    history = build_step (checker,
        (Step){ STEP_HISTORY, name->at,
            symbol && symbol->given ? symbol->given : get_alias (checker, name, scope),
            .key = arena_print (checker->arena, "%s.%s", scope->key, name->text) });
    g_hash_table_insert (scope->histories, (gpointer) name->text, history);
  }
  history->count = MAX (history->count, age);
  return image_value (build_step (checker, (Step){ STEP_PAST, name->at, history, .count = age }));
}
