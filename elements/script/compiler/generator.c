/* Writes the OpenCL C of a paint or a gather, for paint.cl or gather.cl to call. It holds none of
 * the user's text, and numbers its names afresh, so equal steps share a compiled program. */
#include "program.h"

#include <math.h>
#include <string.h>

#define PRINT(...) g_string_append_printf (writer->out, __VA_ARGS__)
#define TEXT(...) arena_print (&writer->program->arena, __VA_ARGS__)

static const char *const type_names[] = { "int", "long", "float" };

/* What a turn costs by itself, and a pixel that is read from anywhere. */
enum { TURN_OPERATIONS = 8, PIXEL_OPERATIONS = 16 };

typedef struct {
  Program *program;
  Step *step;
  const Loop *loop;
  GString *out;
  guint next_id;
  Tally *tally; /* of the loop that is being written */
} Writer;

/* Returns the index of @item in @list, and adds it if it is not there. */
static guint
find_or_add (Writer *writer, GPtrArray *list, gpointer item, guint limit, const char *what)
{
  guint index = list->len;

  if (g_ptr_array_find (list, item, &index))
    return index;
  if (list->len == limit)
    arena_fail (
        &writer->program->arena, writer->loop->at, "a loop can use at most %u %s", limit, what);
  g_ptr_array_add (list, item);
  return list->len - 1;
}

static guint
add_buffer (Writer *writer, Step *step)
{
  return find_or_add (writer, writer->step->code.buffers, step, SCRIPT_MAX_BUFFERS,
      "images, arrays and results of other loops");
}

static const char *
name_buffer (Writer *writer, Step *step)
{
  guint index = add_buffer (writer, step);

  return writer->step->kind == STEP_PAINT ? TEXT ("buffers.pixels[%u]", index)
                                          : TEXT ("buffer%u", index);
}

static gboolean
is_literal_or_argument (const Expr *expr)
{
  return expr->level == LEVEL_CONSTANT ||
      (expr->level == LEVEL_HOST && (!expr->operands[0] || expr->kind == EXPR_FIXED));
}

static const char *
name_literal (Writer *writer, const Expr *expr)
{
  /* A float is printed as its bits, which is exact and does not depend on the locale. */
  union {
    float real;
    guint32 bits;
  } number = { (float) expr->number };

  if (expr->type == TYPE_REAL)
    return TEXT ("as_float (%#xu)", number.bits);
  return TEXT ("(%s) %" G_GINT64_FORMAT "L", type_names[expr->type],
      (gint64) CLAMP (expr->number, -0x1p62, 0x1p62));
}

static const char *
name (Writer *writer, Expr *expr)
{
  guint index;

  if (expr == writer->loop->x || expr == writer->loop->y)
    return expr == writer->loop->x ? "x" : "y";
  if (expr->level == LEVEL_CONSTANT)
    return name_literal (writer, expr);
  if (!is_literal_or_argument (expr))
    return TEXT ("e%u", expr->id);
  index = find_or_add (
      writer, writer->step->code.values, expr, SCRIPT_MAX_VALUES, "parameters and sizes");
  return TEXT (
      "%s (values%u.s%x)", expr->type == TYPE_REAL ? "" : "as_int", index / 16, index % 16);
}

static const char *
name_variable (Writer *writer, const Variable *variable)
{
  return TEXT (variable->owner ? "v%u" : "state->v%u", variable->id);
}

static const char *
read_pixel (Writer *writer, Expr *pixel)
{
  Step *image = pixel->step, *paint = writer->step->kind == STEP_PAINT ? writer->step : NULL;
  Expr *x = pixel->operands[0], *y = pixel->operands[1], *dy = pixel->operands[2];
  const char *rows = dy ? name (writer, dy) : "0";
  Code *code = &writer->step->code;

  /* A stage can read a frame directly only within its own field, and only one of its own geometry.
   * Any other read goes to a copy in packed RGBA. */
  if (!paint || y != writer->loop->y ||
      (image != paint->input && (image->root != paint->root || image->root->kind != STEP_FRAME))) {
    if (image->root->kind == STEP_FRAME)
      code->reach = OCL_REACH_ALL;
    if (pixel->inside)
      return TEXT ("script_read_inside (%s, %s, %s, %s)", name_buffer (writer, image),
          name (writer, image->width), name (writer, x), name (writer, y));
    return TEXT ("script_read (%s, %s, %s, %s, %s, %s, %s)", name_buffer (writer, image),
        name (writer, image->width), name (writer, image->height), name (writer, image->fields),
        name (writer, x), name (writer, y), rows);
  }
  if (image == paint->input && x == writer->loop->x && !dy)
    return "own";
  if (dy)
    code->reach = dy->level == LEVEL_CONSTANT && fabs (dy->number) < OCL_MAX_SIDE
        ? MAX (code->reach, (gint) fabs (dy->number))
        : OCL_REACH_ALL;
  code->reads_around |= image == paint->input;
  return TEXT ("script_read_frame (DIRECT, %s, %s, row, %s)",
      image == paint->input
          ? "input"
          : TEXT ("image_at (frames, %u)",
                find_or_add (writer, code->frames, image, SCRIPT_MAX_BUFFERS, "frames")),
      name (writer, x), rows);
}

static const char *
call_operator (Writer *writer, Expr *expr)
{
  const char *type = type_names[script_get_operand_type (expr)];
  const char *call = expr->op->typing == TYPING_REAL
      ? TEXT ("%s (", expr->op->name)
      : TEXT ("script_%s_%s (", expr->op->name, type);

  for (guint i = 0; i < expr->op->arity; i++)
    call = TEXT ("%s%s(%s) %s", call, i ? ", " : "", type, name (writer, expr->operands[i]));
  return TEXT ("%s)", call);
}

static const char *
compute (Writer *writer, Expr *expr)
{
  switch (expr->kind) {
    case EXPR_HELD:
      return name (writer, expr->operands[0]);
    case EXPR_VARIABLE:
      return name_variable (writer, expr->variable);
    case EXPR_PIXEL:
      return read_pixel (writer, expr);
    case EXPR_RESULT:
      return TEXT ("script_result_%s (%s, %u)", type_names[expr->type],
          name_buffer (writer, expr->step), expr->slot);
    case EXPR_ELEMENT:
      return TEXT ("script_element (%s, %s)", name_buffer (writer, expr->step),
          name (writer, expr->operands[0]));
    case EXPR_CORNER:
      if (expr->step->root->kind == STEP_FRAME)
        writer->step->code.reach = OCL_REACH_ALL;
      return TEXT ("integral_at (%s, %s, %s, %s, %s)", name_buffer (writer, expr->step),
          name (writer, expr->step->width), name (writer, expr->step->height),
          name (writer, expr->operands[0]), name (writer, expr->operands[1]));
    default:
      return call_operator (writer, expr);
  }
}

static void
enter_tally (Writer *writer, Expr *count, double operations)
{
  writer->tally = ARENA_NEW (&writer->program->arena, Tally, writer->tally, count, operations);
  g_ptr_array_add (writer->step->code.tallies, writer->tally);
}

static guint
count_operations (const Expr *expr)
{
  if ((expr->kind == EXPR_PIXEL && !expr->inside) || expr->kind == EXPR_CORNER)
    return PIXEL_OPERATIONS;
  if (script_is_operator (expr, "%", 2) && expr->type == TYPE_REAL)
    return 1 + script_find_operator ("fmod", 2)->extra_operations;
  return expr->op ? 1 + expr->op->extra_operations : expr->kind == EXPR_PIXEL;
}

static void
write_let (Writer *writer, Expr *expr)
{
  const char *value = compute (writer, expr);

  writer->tally->operations += count_operations (expr);
  writer->tally->accesses += expr->kind == EXPR_ELEMENT;
  expr->id = writer->next_id++;
  PRINT ("const %s e%u = %s;\n", type_names[expr->type], expr->id, value);
}

/* Writes the loop's invariants into its body, from where the driver's compiler hoists them. */
static void
write_invariants (Writer *writer)
{
  FOR_EACH (Expr, expr, writer->program->expressions) {
    if (expr->mark == writer->program->mark && expr->level < LEVEL_ITERATION &&
        !is_literal_or_argument (expr))
      write_let (writer, expr);
  }
}

static void write_block (Writer *writer, const Block *block);

static void
write_statement (Writer *writer, const Statement *statement)
{
  const char *value = statement->kind == STATEMENT_LET ? NULL : name (writer, statement->value);
  Tally *tally = writer->tally;

  switch (statement->kind) {
    case STATEMENT_LET:
      write_let (writer, statement->value);
      break;
    case STATEMENT_ASSIGN:
      PRINT ("%s = %s;\n", name_variable (writer, statement->variable), value);
      if (!statement->variable->owner)
        PRINT ("state->when%u = iteration;\n", statement->variable->id);
      break;
    case STATEMENT_STORE:
    case STATEMENT_ADD:
      tally->accesses++;
      PRINT ("script_%s (%s, %s, %s);\n", statement->kind == STATEMENT_ADD ? "accumulate" : "store",
          name_buffer (writer, statement->step), name (writer, statement->index), value);
      break;
    case STATEMENT_IF:
      tally->operations++;
      PRINT ("if (%s != 0) {\n", value);
      write_block (writer, statement->body);
      PRINT ("} else {\n");
      write_block (writer, statement->otherwise);
      PRINT ("}\n");
      break;
    case STATEMENT_REPEAT:
      statement->index->id = writer->next_id++;
      PRINT ("for (int e%1$u = 0; e%1$u < %2$s; e%1$u++) {\n", statement->index->id, value);
      enter_tally (writer, statement->value, 1);
      write_block (writer, statement->body);
      writer->tally = tally;
      PRINT ("}\n");
      break;
  }
}

static void
write_block (Writer *writer, const Block *block)
{
  FOR_EACH (Variable, variable, block->variables) {
    if (variable->mark != writer->program->mark)
      continue;
    variable->id = writer->next_id++;
    PRINT ("%s v%u = 0;\n", type_names[variable->type], variable->id);
  }
  FOR_EACH (Statement, statement, block->statements) {
    if (statement->mark == writer->program->mark)
      write_statement (writer, statement);
  }
}

/* Returns the macros PARAMETERS and ARGUMENTS, which list what the loop takes from outside. */
static const char *
define_lists (Writer *writer)
{
  const Code *code = &writer->step->code;
  gboolean paints = writer->step->kind == STEP_PAINT;
  GPtrArray *list = arena_list (&writer->program->arena);
  const char *parameters = "", *arguments = "";

  if (code->reads_around)
    g_ptr_array_add (list, (gpointer) "Image input");
  if (code->frames->len > 0)
    g_ptr_array_add (list, (gpointer) "Images frames");
  if (paints && code->buffers->len > 0)
    g_ptr_array_add (list, (gpointer) "Images buffers");
  for (guint i = 0; !paints && i < code->buffers->len; i++)
    g_ptr_array_add (
        list, TEXT ("global %suchar * buffer%u", i < writer->loop->arrays->len ? "" : "const ", i));
  for (guint i = 0; i < code->values->len; i += 16)
    g_ptr_array_add (list, TEXT ("float16 values%u", i / 16));
  FOR_EACH (char, parameter, list) {
    parameters = TEXT ("%s, %s", parameters, parameter);
    arguments = TEXT ("%s,%s", arguments, strrchr (parameter, ' '));
  }
  return TEXT ("#define PARAMETERS %s\n#define ARGUMENTS %s\n", parameters, arguments);
}

static void
write_paint (Writer *writer)
{
  const Step *step = writer->step;

  PRINT ("INLINE int\nOWN (body) (int x, int y, int row, int own, int4 *result PARAMETERS)\n{\n");
  /* The loop covers its first image, which may be smaller than this one. */
  if (writer->loop->columns != step->width)
    PRINT ("if (x >= %s || y >= %s) return 0;\n", name (writer, writer->loop->columns),
        name (writer, writer->loop->rows));
  write_invariants (writer);
  write_block (writer, writer->loop->body);
  PRINT ("*result = (int4) (v%u, v%u, v%u, v%u);\nreturn v%u;\n}\n", step->channels[0]->id,
      step->channels[1]->id, step->channels[2]->id, step->channels[3]->id, step->touched->id);
}

/* State has each carried variable as vN, and the iteration that last assigned it as whenN, which
 * breaks ties as a serial loop would. */
static void
write_merge (Writer *writer)
{
  const GPtrArray *all = writer->loop->carried;

  PRINT ("INLINE State\nmerge (State a, State b)\n{\nState c = a;\n");
  for (guint i = 0; i < all->len; i++) {
    const Carried *carried = all->pdata[i];
    guint by = carried->merge == MERGE_WITH_LEADER ? carried->leader : i;
    const Carried *leader = all->pdata[by];

    if (carried->merge == MERGE_SUM)
      PRINT ("c.v%1$u = script_add_%2$s (a.v%1$u, b.v%1$u);\n", i,
          type_names[carried->variable->type]);
    else if (carried->merge == MERGE_LATEST)
      PRINT ("if (b.when%1$u > a.when%1$u)\n", i);
    else if (carried->merge != MERGE_NONE)
      PRINT ("if (b.v%1$u %2$c a.v%1$u || (b.v%1$u == a.v%1$u && b.when%1$u %3$c a.when%1$u))\n",
          by, leader->merge == MERGE_LEAST ? '<' : '>', leader->last_wins ? '>' : '<');
    if (carried->merge != MERGE_SUM && carried->merge != MERGE_NONE)
      PRINT ("{ c.v%1$u = b.v%1$u; c.when%1$u = b.when%1$u; }\n", i);
  }
  PRINT ("return c;\n}\n");
}

static void
write_gather (Writer *writer)
{
  const GPtrArray *all = writer->loop->carried;

  FOR_EACH (Step, array, writer->loop->arrays)
    add_buffer (writer, array);
  PRINT ("#define SERIAL %d\n", writer->loop->serial);
  PRINT ("#define CARRIED %u\ntypedef struct {\n%s", all->len, all->len ? "" : "int unused;\n");
  for (guint i = 0; i < all->len; i++) {
    Variable *variable = ((Carried *) all->pdata[i])->variable;

    variable->id = i;
    PRINT ("%1$s v%2$u; int when%2$u;\n", type_names[variable->type], i);
  }
  PRINT ("} State;\nINLINE void\nstart (State *state, int first PARAMETERS)\n{\n");
  write_invariants (writer);
  for (guint i = 0; i < all->len; i++) {
    const Carried *carried = all->pdata[i];

    PRINT ("state->v%1$u = %2$s ? %3$s : 0; state->when%1$u = -1;\n", i,
        carried->merge == MERGE_SUM ? "first" : "1", name (writer, carried->initial));
  }
  PRINT ("}\nINLINE void\nrun_body (State *state, int x, int y, int iteration PARAMETERS)\n{\n");
  /* The invariants count once. */
  *writer->tally = (Tally){ .operations = TURN_OPERATIONS };
  write_invariants (writer);
  write_block (writer, writer->loop->body);
  PRINT ("}\nINLINE void\nfinish (State state, global long *results)\n{\n");
  for (guint i = 0; i < all->len; i++)
    PRINT ("results[%1$u] = %2$s (state.v%1$u);\n", i,
        ((Carried *) all->pdata[i])->variable->type == TYPE_REAL ? "as_int" : "");
  PRINT ("}\n");
  write_merge (writer);
}

/* Returns the macros by which piece.cl takes a paint's frames, buffers and values one by one. */
static const char *
define_piece_lists (Writer *writer)
{
  const Code *code = &writer->step->code;
  const char *parameters = "", *lists[2] = { "", "" };

  for (guint i = 0; i < code->frames->len + code->buffers->len; i++) {
    guint list = i >= code->frames->len;

    parameters = TEXT ("%s, global const uchar *memory%u", parameters, i);
    lists[list] = TEXT ("%s memory%u,", lists[list], i);
  }
  for (guint i = 0; i < code->values->len; i += 16)
    parameters = TEXT ("%s, float16 values%u", parameters, i / 16);
  return TEXT ("#define PIECE_PARAMETERS %s\n#define PIECE_FRAMES %s\n#define PIECE_BUFFERS %s\n",
      parameters, lists[0], lists[1]);
}

void
script_generate (Program *program, Step *step)
{
  Arena *arena = &program->arena;
  Writer *writer = &(Writer){ program, step, step->loop, arena_string (arena) };

  step->code = (Code){ NULL, arena_list (arena), arena_list (arena), arena_list (arena),
    .tallies = arena_list (arena) };
  enter_tally (writer, NULL, TURN_OPERATIONS);
  script_slice (program, step);
  if (step->kind == STEP_PAINT)
    write_paint (writer);
  else
    write_gather (writer);
  step->code.source = g_string_prepend (writer->out, define_lists (writer))->str;
  if (step->kind == STEP_PAINT)
    step->code.piece_source = TEXT ("%s%s", define_piece_lists (writer), step->code.source);
}
