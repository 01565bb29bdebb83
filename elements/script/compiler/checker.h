/* The checker turns the syntax tree into a Program. It starts at the entry and inlines calls.
 *
 * Outside loops a variable stands for the expression last assigned to it, and an image for a step,
 * so there is no code to run there. Inside a loop the checker emits statements. */
#pragma once

#include "program.h"

enum { MAX_MEMBERS = 8, ALPHA_CHANNEL = 3 };

/* Where a pixel or a window is in its image. */
typedef struct {
  Step *image;
  Expr *x, *y;
  Expr *dy;             /* of a neighbour, else NULL */
  Expr *width, *height; /* of a window or an image */
} Region;

typedef enum {
  VALUE_NUMBERS, /* one, or a tuple; a pixel is a tuple of three with a region and an alpha */
  VALUE_IMAGE,   /* a window if its region has an x */
  VALUE_ARRAY,
  VALUE_FILE,
  VALUE_TEXT,
  VALUE_LIST, /* the results of a function that has none or several */
} ValueKind;

typedef struct {
  ValueKind kind;
  guint count;
  Expr *members[MAX_MEMBERS], *alpha;
  Region region;
  Array *array; /* its contents are `region.image`, or zeros if that is NULL */
  const char *text;
  GPtrArray *list;
} Value;

typedef struct _Scope Scope;

typedef struct {
  const char *name;
  Scope *scope;
  Value value; /* if there are variables, only its count and region matter */
  Variable *variables[MAX_MEMBERS];
  gboolean is_pixel;    /* the variables are four channels */
  gboolean is_local;    /* declared by its first use, so it ends with its home loop */
  Step *paint;          /* of a pixel of the outermost loop that is assigned */
  const char *constant; /* why it cannot be assigned, or NULL */
  Step *given;          /* the image that a parameter came with */
} Symbol;

/* One call of a function, or the globals. */
struct _Scope {
  const Function *function;
  const char *key;
  Scope *caller;
  GHashTable *symbols;
  GHashTable *homes;    /* for each name, the loops that hold all its uses; the last is its home */
  GHashTable *assigned; /* names */
  GHashTable *aliases;  /* for each image that is read before it is assigned, its STEP_ALIAS */
  GHashTable *histories;
  GPtrArray *open_nodes, *open_blocks; /* the loops that are being checked, and their bodies */
  Block *block;                        /* that holds the call, if that is in a loop */
  Expr *condition;                     /* of the `if`s around, outside loops; or NULL */
};

typedef struct {
  Program *program;
  Arena *arena;
  const ProgramOptions *options;
  GHashTable *functions, *keys, *pictures, *parameter_names;
  GHashTable *seen_images; /* "name" and "Function.name" to the last step that they held */
  GPtrArray *file_names, *image_names; /* that the properties can bind */
  Scope *globals, *scope;
  Step *file_out;           /* the image that is written to it */
  const Node *unbound_file; /* reported late, since a typo in `files` would explain it better */
  const Function *overlay;  /* of the prelude */

  /* Inside a loop. */
  Loop *loop;
  Step *gather;
  Block *block;
  Scope *loop_scope;
  GHashTable *loop_assigns;
  GPtrArray *loop_symbols; /* the symbol of each carried variable */
} Checker;

#define FAIL(at, ...) arena_fail (checker->arena, at, __VA_ARGS__)

static inline gboolean
is_image_name (const char *name)
{
  return g_str_has_prefix (name, "img_");
}

static inline gboolean
is_file_name (const char *name)
{
  return g_str_has_prefix (name, "file_");
}

/* build.c */

Expr *build (Checker *checker, Position at, Expr model);
Expr *build_int (Checker *checker, Position at, double number);
Expr *build_operator (
    Checker *checker, Position at, const char *spelling, Expr *a, Expr *b, Expr *c);
#define UNARY(at, spelling, a) build_operator (checker, at, spelling, a, NULL, NULL)
#define BINARY(at, spelling, a, b) build_operator (checker, at, spelling, a, b, NULL)

/* Returns @number as an int that the host computes, or else fails with a message about @what. */
Expr *build_fixed (Checker *checker, Position at, Expr *number, const char *what);

Value build_pixel (Checker *checker, Position at, Region region, gboolean inside);
Block *build_block (Checker *checker);
Statement *build_statement (Checker *checker, Statement model);
Step *build_step (Checker *checker, Step model);
Step *build_picture (Checker *checker, Position at, const char *path);

Value number_value (Expr *number);
Value image_value (Step *image);

/* These fail if @value is anything else. An image is not a window. */
Value as_numbers (Checker *checker, Position at, Value value);
Expr *as_number (Checker *checker, Position at, Value value);
Step *as_image (Checker *checker, Position at, Value value);

/* names.c */

void collect_assigned (Checker *checker, const Node *node, GHashTable *names);
Scope *scope_new (Checker *checker, const Function *function);

/* Points each of the scope's aliases at the last value of its image. */
void scope_close (Checker *checker, Scope *scope);

Symbol *scope_bind (Checker *checker, Scope *scope, const char *name, Value value);
Symbol *find_symbol (const Checker *checker, const char *name);

/* Returns the symbol of @name, and makes one of @count numbers if there is none. */
Symbol *need_symbol (Checker *checker, const char *name, guint count);

/* Gives @symbol @count variables that start at 0 in @block, which is NULL outside loops. */
void give_variables (Checker *checker, Symbol *symbol, Block *block, guint count);

/* If the present loop assigns @variable of @symbol, makes it loop-carried and returns TRUE. */
gboolean carry (Checker *checker, const Symbol *symbol, Variable *variable);

/* Returns the contents of the array @symbol as the present loop sees them. */
Step *open_array (Checker *checker, Symbol *symbol);

Value read_name (Checker *checker, const Node *name);
Value read_symbol (Checker *checker, Position at, Symbol *symbol);

/* Reads the image @name[@index], where @offset is the value of @index. */
Value read_past (Checker *checker, const Node *name, const Node *index, const Expr *offset);

/* Returns a name that no other step of the program has. */
const char *make_key (Checker *checker, const char *name);

/* assign.c */

void assign_variable (Checker *checker, Position at, Symbol *symbol, guint member, Expr *value);
void assign_name (Checker *checker, Position at, const char *name, Value value);
void assign (Checker *checker, const Node *target, Value value);
void check_assignment (Checker *checker, const Node *node);

/* Returns the joint condition of the `if`s, outside loops, between here and @scope; or NULL. */
Expr *get_condition (Checker *checker, Position at, const Scope *scope);

/* expressions.c */

Value check_expression (Checker *checker, const Node *node);
Expr *check_number (Checker *checker, const Node *node);
Value apply_operator (
    Checker *checker, Position at, const char *spelling, const Value *operands, guint count);

/* Returns the member of a tuple of @count that @field names, or -1. */
gint find_member (const char *field, guint count);

/* Returns the flat index of the element @node, and sets the name of its array. */
Expr *check_element (Checker *checker, const Node *node, const Node **name);

/* calls.c */

/* @node is a call or a name. @piped are Value, and come before its own arguments. */
Value check_call (Checker *checker, const Node *node, const GPtrArray *piped);

/* @arguments has a Value for each parameter, or NULL for its default. */
Value check_function (
    Checker *checker, Position at, const Function *function, const GPtrArray *arguments);

/* Returns the image that is @image where @condition holds, and else @otherwise. */
Step *choose_image (Checker *checker, Position at, Expr *condition, Step *image, Step *otherwise);

/* statements.c and loops.c */

void check_statement (Checker *checker, const Node *node);
void check_loop (Checker *checker, const Node *node);

/* Start and end an outermost loop. */
void begin_loop (Checker *checker, const Node *node);
void end_loop (Checker *checker, gboolean may_be_serial);
