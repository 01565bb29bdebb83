/* Checks a script as a whole: its globals, its entry, and what comes out of it. */
#include "checker.h"

#include "gst/settings/parameters.h"
#include "gst/parse/text.h"

#include <float.h>
#include <math.h>

static G_NORETURN void
refuse_name (
    Checker *checker, const char *property, const char *noun, const char *name, GPtrArray *known)
{
  gst_cl_text_refuse_name (&checker->arena->error, property, noun, name, known);
  longjmp (checker->arena->escape, 1);
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(const char *const *) a, *(const char *const *) b);
}

static GPtrArray *
sort_keys (Checker *checker, GHashTable *table)
{
  GPtrArray *names = arena_add_keys (arena_list (checker->arena), table);

  g_ptr_array_sort (names, compare_names);
  return names;
}

static const Function *
find_entry (Checker *checker, const Syntax *syntax)
{
  const char *wanted = checker->options->entry;
  GPtrArray *own = arena_list (checker->arena);
  const Function *entry = NULL;

  FOR_EACH (Function, function, syntax->functions) {
    const Function *other = g_hash_table_lookup (checker->functions, function->name);

    if (other && other->at.line)
      FAIL (function->at, "there is already a function called %s%s", function->name,
          g_str_equal (function->name, "main") ? ", and statements outside functions are one" : "");
    if (!function->at.line && g_str_equal (function->name, "overlay"))
      checker->overlay = function;
    else
      g_hash_table_insert (checker->functions, (gpointer) function->name, function);
    if (!function->at.line)
      continue;
    g_ptr_array_add (own, (gpointer) function->name);
    if (wanted ? g_str_equal (function->name, wanted)
               : !entry || !g_str_equal (entry->name, "main"))
      entry = function;
  }
  if (!entry && wanted)
    refuse_name (checker, "entry", "function", wanted, own);
  if (!entry)
    FAIL (((Position){ 1, 1 }), "there is no function; start with Func Name(img_a){ ... }(img_a)");
  return entry;
}

/* A tuple becomes one parameter for each member, such as key.R. */
static Value
declare_parameter (Checker *checker, const Node *node, GArray *parameters)
{
  static const char *const suffixes[][3] = { { "" }, { ".x", ".y" }, { ".R", ".G", ".B" } };
  Value value = node->kind == NODE_NAMED
      ? as_numbers (checker, node->at, check_expression (checker, CHILD (node, 0)))
      : number_value (build_int (checker, node->at, 0));

  for (guint i = 0; i < value.count; i++) {
    /* A default that depends on other parameters stays an expression, and is no parameter. */
    if (value.members[i]->level > LEVEL_CONSTANT || value.count > G_N_ELEMENTS (suffixes))
      return value;
    if (!(fabs (value.members[i]->number) <= FLT_MAX))
      FAIL (node->at, "%s must start as a finite number", node->text);
  }
  for (guint i = 0; i < value.count; i++) {
    const Expr *initial = value.members[i];
    char *name = arena_print (checker->arena, "%s%s", node->text, suffixes[value.count - 1][i]);

    if (!g_hash_table_add (checker->parameter_names, name))
      FAIL (node->at, "there is already a parameter called %s", name);
    value.members[i] = build (checker, node->at,
        (Expr){ EXPR_PARAMETER, .slot = parameters->len, .type = initial->type });
    g_array_append_vals (parameters,
        &(GstCLParameter){ g_strdup (name), initial->type != TYPE_REAL, initial->number }, 1);
  }
  return value;
}

static void
declare_globals (Checker *checker, const Syntax *syntax, GArray *parameters)
{
  Scope *globals = checker->globals;
  GHashTable *assigned = arena_table (checker->arena);

  FOR_EACH (Function, function, syntax->functions) {
    if (function->at.line)
      collect_assigned (checker, function->body, assigned);
  }
  FOR_EACH (Node, node, syntax->globals) {
    const char *path = g_hash_table_lookup (checker->options->images, node->text);

    if (g_hash_table_contains (globals->symbols, node->text))
      FAIL (node->at, "there is already a global called %s", node->text);
    if (node->kind == NODE_ARRAY) {
      check_statement (checker, node);
    } else if (is_image_name (node->text) || is_file_name (node->text)) {
      if (node->kind == NODE_NAMED)
        FAIL (node->at, "bind %s with the `images` or the `files` property", node->text);
      if (is_file_name (node->text))
        continue;
      g_ptr_array_add (checker->image_names, (gpointer) node->text);
      scope_bind (checker, globals, node->text,
          path ? image_value (build_picture (checker, node->at, path)) : (Value){ VALUE_IMAGE });
    } else if (!g_hash_table_contains (assigned, node->text)) {
      scope_bind (checker, globals, node->text, declare_parameter (checker, node, parameters));
    } else {
      scope_bind (checker, globals, node->text, (Value){ VALUE_NUMBERS });
      if (node->kind == NODE_NAMED)
        assign_name (checker, node->at, node->text, check_expression (checker, CHILD (node, 0)));
    }
  }
}

/* Sets @first_image to the name of the parameter that gets the frame, if one does. */
static GPtrArray *
make_arguments (
    Checker *checker, const Function *entry, GArray *parameters, const char **first_image)
{
  GPtrArray *arguments = arena_list (checker->arena);

  FOR_EACH (Node, node, entry->parameters->children) {
    const char *path = g_hash_table_lookup (checker->options->images, node->text);
    Value value = { VALUE_FILE, .text = node->text };

    if (is_image_name (node->text) && !*first_image) {
      *first_image = node->text;
      value = image_value (checker->program->frame);
    } else if (is_image_name (node->text)) {
      if (!path)
        FAIL (node->at, "nothing gives %s a picture; set images=%s=PATH", node->text, node->text);
      g_ptr_array_add (checker->image_names, (gpointer) node->text);
      value = image_value (build_picture (checker, node->at, path));
    } else if (!is_file_name (node->text)) {
      value = declare_parameter (checker, node, parameters);
    }
    g_ptr_array_add (arguments, arena_copy (checker->arena, &value, sizeof value));
  }
  return arguments;
}

static void
check_bindings (Checker *checker, const char *property, GHashTable *bound, GPtrArray *known)
{
  FOR_EACH (char, name, sort_keys (checker, bound)) {
    if (!g_ptr_array_find_with_equal_func (known, name, g_str_equal, NULL))
      refuse_name (checker, property, property[0] == 'f' ? "file" : "image to bind", name, known);
  }
}

static void
add_result (Checker *checker, Position at, const char *name, Value value)
{
  Program *program = checker->program;
  Arena *arena = checker->arena;
  GPtrArray *carried;

  FOR_EACH (Result, other, program->results) {
    if (g_str_equal (other->name, name))
      return;
  }
  if (!program->report)
    program->report = build_step (checker,
        (Step){ STEP_GATHER, at,
            .loop = ARENA_NEW (arena, Loop, at, build_block (checker), .serial = TRUE,
                .carried = arena_list (arena), .arrays = arena_list (arena)) });
  carried = program->report->loop->carried;
  if (carried->len + value.count > SCRIPT_MAX_CARRIED)
    FAIL (at, "a script can report at most %d numbers", SCRIPT_MAX_CARRIED);
  g_ptr_array_add (program->results, ARENA_NEW (arena, Result, name, carried->len, value.count));
  for (guint i = 0; i < value.count; i++) {
    Variable *variable = ARENA_NEW (arena, Variable, name);
    Expr *held = build (
        checker, at, (Expr){ EXPR_HELD, .operands = { value.members[i] }, .variable = variable });

    g_ptr_array_add (carried, ARENA_NEW (arena, Carried, variable, held));
  }
}

/* Returns the first image among the entry's results, or NULL. */
static Step *
collect_results (Checker *checker, const Syntax *syntax, const Function *entry, Value results)
{
  guint count = entry->results->children->len;
  Step *first = NULL;

  for (guint i = 0; i < count; i++) {
    const Node *node = CHILD (entry->results, i);
    Value value = count == 1 ? results : *(Value *) results.list->pdata[i];

    if (value.kind == VALUE_IMAGE)
      first = first ? first : value.region.image;
    else if (node->kind != NODE_NAME)
      FAIL (node->at, "the entry's results are reported by name, so put this in a variable");
    else
      add_result (checker, node->at, node->text, as_numbers (checker, node->at, value));
  }
  FOR_EACH (Node, node, syntax->globals) {
    Symbol *symbol = g_hash_table_lookup (checker->globals->symbols, node->text);

    if (symbol && symbol->variables[0])
      add_result (checker, node->at, node->text, read_symbol (checker, node->at, symbol));
  }
  return first;
}

static Step *
find_output (Checker *checker, const Function *entry, Step *result, const char *first_image)
{
  const char *wanted = checker->options->output;
  Step *output = wanted ? g_hash_table_lookup (checker->seen_images, wanted) : checker->file_out;
  const char *fallbacks[] = { "img_out", first_image ? first_image : "" };

  if (wanted && !output)
    refuse_name (checker, "output", "image", wanted, sort_keys (checker, checker->seen_images));
  output = output ? output : result;
  for (guint i = 0; !output && i < G_N_ELEMENTS (fallbacks); i++)
    output = g_hash_table_lookup (
        checker->seen_images, arena_print (checker->arena, "%s.%s", entry->name, fallbacks[i]));
  return output ? output : checker->program->frame;
}

void
script_check (
    Program *program, const Syntax *syntax, const ProgramOptions *options, GArray *parameters)
{
  Arena *arena = &program->arena;
  Checker *checker =
      ARENA_NEW (arena, Checker, program, arena, options, .functions = arena_table (arena),
          .keys = arena_table (arena), .pictures = arena_table (arena),
          .parameter_names = arena_table (arena), .seen_images = arena_table (arena),
          .file_names = arena_list (arena), .image_names = arena_list (arena));
  const Function *entry = find_entry (checker, syntax);
  const char *first_image = NULL;
  const Node *unbound;
  Value results;

  program->frame = build_step (checker, (Step){ STEP_FRAME, entry->at });
  checker->scope = checker->globals = scope_new (checker, NULL);
  declare_globals (checker, syntax, parameters);
  results = check_function (
      checker, entry->at, entry, make_arguments (checker, entry, parameters, &first_image));

  check_bindings (checker, "images", options->images, checker->image_names);
  check_bindings (checker, "files", options->files, checker->file_names);
  unbound = checker->unbound_file;
  if (unbound)
    FAIL (unbound->at, "%s has no path; set files=%s=PATH", unbound->text, unbound->text);
  scope_close (checker, checker->globals);
  script_settle_fits (program);

  program->output =
      find_output (checker, entry, collect_results (checker, syntax, entry, results), first_image);
  /* The output has the input's caps, so a picture is painted over the frame. */
  if (script_find_root (program, program->output) != program->frame)
    program->output = choose_image (
        checker, entry->at, build_int (checker, entry->at, 1), program->output, program->frame);
}
