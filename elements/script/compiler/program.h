/* A checked script: a graph of steps. Calls have been inlined and tuples split, so that every
 * expression is one number. Once compiled it is immutable.
 *
 * A loop becomes two kinds of step. A paint maps the pixels of one image, and runs as a stage. A
 * gather reduces all iterations to variables and arrays, and runs as whole kernels. */
#pragma once

#include "syntax.h"

#include "gst/settings/filter-info.h"

enum {
  SCRIPT_MAX_STEPS = 512,
  SCRIPT_MAX_EXPRESSIONS = 20000,
  SCRIPT_MAX_CARRIED = 32,
  SCRIPT_MAX_BUFFERS = 16,
  SCRIPT_MAX_VALUES = 48,
  SCRIPT_MAX_DIMENSIONS = 4,
};

typedef struct _Expr Expr;
typedef struct _Step Step;
typedef struct _Loop Loop;

/* From the narrowest to the widest. */
typedef enum { TYPE_INT, TYPE_LONG, TYPE_REAL } Type;

/* How early a value is known. */
typedef enum {
  LEVEL_CONSTANT,
  LEVEL_HOST,      /* before the frame runs: it depends on parameters, sizes or the time */
  LEVEL_DEVICE,    /* it depends on what an earlier loop found */
  LEVEL_ITERATION, /* it changes within a loop, and a STATEMENT_LET computes it */
} Level;

typedef enum {
  TYPING_WIDEST, /* operands and result have the widest type of the operands */
  TYPING_BITS,   /* the same, and that is not real */
  TYPING_TO_INT, /* the operands have the widest type, and the result is an int */
  TYPING_REAL,   /* all are real, and `name` is a function of OpenCL C */
} Typing;

typedef struct {
  const char *spelling; /* in scripts; those that start with $ cannot be written */
  const char *name;     /* in operators.cl */
  guint arity;
  Typing typing;
  /* Evaluate it on the host. Integers use `real` unless there is an `integer`. */
  double (*real) (const double *operands);
  gint64 (*integer) (gint64 a, gint64 b);
  guint extra_operations; /* what it costs beyond an addition */
} Operator;

/* Returns NULL if there is none. An @arity of 0 stands for any. */
const Operator *script_find_operator (const char *spelling, guint arity);
void script_list_operators (GPtrArray *names);

typedef struct {
  const char *name;
  Type type;
  Loop *owner; /* the loop that it is local to, or NULL */
  Expr *value; /* while checking, and if it has no owner: what it holds now */
  guint mark, id;
} Variable;

typedef enum {
  EXPR_NUMBER,
  EXPR_PARAMETER, /* the parameter at `slot` */
  EXPR_FRAME,
  EXPR_TIME,
  EXPR_SECONDS,
  EXPR_WIDTH, /* of `step`, like the next two */
  EXPR_HEIGHT,
  EXPR_FIELDS,
  EXPR_FIXED,    /* its operand, computed on the host since it sizes the work */
  EXPR_HELD,     /* its operand, in the type of `variable` */
  EXPR_RESULT,   /* `variable`, which is carried at `slot`, after `step` */
  EXPR_VARIABLE, /* the present value of `variable` */
  EXPR_COUNTER,
  EXPR_PIXEL,   /* of `step` at x, y and maybe dy rows of its field on, with a byte per channel */
  EXPR_ELEMENT, /* of the array `step`, at a flat index that is negative if outside */
  EXPR_CORNER,  /* of the table `step`: the sum of all above and to the left of x, y */
  EXPR_OPERATOR,
} ExprKind;

struct _Expr {
  ExprKind kind;
  Position at;
  Expr *operands[3];
  const Operator *op;
  Variable *variable;
  Step *step;
  guint slot;
  gboolean inside; /* a pixel that needs no clamping */
  double number;   /* if it is constant */

  Type type;
  Level level;
  guint index; /* in the program's list, where operands come first */
  guint uses;
  guint mark, id;
};

typedef struct {
  GPtrArray *variables; /* that start at 0 here */
  GPtrArray *statements;
} Block;

typedef enum {
  STATEMENT_LET,    /* computes `value` */
  STATEMENT_ASSIGN, /* `value` to `variable` */
  STATEMENT_STORE,  /* `value` at `index` in the array `step` */
  STATEMENT_ADD,    /* the same, but adds it */
  STATEMENT_IF,     /* `value`, `body`, `otherwise` */
  STATEMENT_REPEAT, /* `body`, with the counter `index` from 0 up to `value` */
} StatementKind;

typedef struct {
  StatementKind kind;
  Position at;
  Expr *value, *index;
  Variable *variable;
  Step *step;
  Block *body, *otherwise;
  guint mark;
} Statement;

/* How the values that different work-items give a variable become one. */
typedef enum {
  MERGE_NONE, /* the loop runs in one work-item */
  MERGE_SUM,
  MERGE_LEAST,
  MERGE_GREATEST,
  MERGE_LATEST,
  MERGE_WITH_LEADER, /* it was assigned along with a least or a greatest */
} Merge;

/* A variable from outside a loop that the loop assigns. */
typedef struct {
  Variable *variable;
  Expr *initial;
  Merge merge;
  guint leader;
  gboolean last_wins; /* on a tie */
} Carried;

/* An outermost loop. Its body runs `columns` by `rows` times. */
struct _Loop {
  Position at;
  Block *body;
  Expr *x, *y;          /* counters; either may be NULL */
  Expr *columns, *rows; /* NULL stands for 1 */
  gboolean over_windows, serial;
  GPtrArray *carried;
  GPtrArray *arrays; /* the STEP_ARRAY that it writes */
};

typedef struct {
  const char *name;
  Position at;
  guint n_dimensions;
  Expr *sizes[SCRIPT_MAX_DIMENSIONS];
} Array;

/* An argument of a built-in filter. */
typedef struct {
  const GstCLProperty *property;
  Expr *number;
  const char *text;
} Setting;

typedef enum {
  STEP_FRAME,
  STEP_PICTURE, /* the picture at `path` */
  STEP_FIT,     /* the picture `input`, stretched to the size of `like` */
  STEP_ALIAS,   /* `input`, which was not known when its name was read */
  STEP_HISTORY, /* keeps the last `count` of `input` */
  STEP_PAST,    /* frame `count` of the history `input` */
  STEP_FILTER,  /* `filter` on `input` */
  STEP_SUMS,    /* the summed-area table of channel `count` of `input` */
  STEP_PAINT,   /* what `loop` makes of the pixels of `input` */
  STEP_GATHER,  /* the carried variables and arrays of `loop` */
  STEP_ARRAY,   /* array `count` of those that the gather `input` writes, starting from `before` */
} StepKind;

/* The work in the body of a loop, without that in the loops inside it. An operation is about an
 * addition's time. */
typedef struct _Tally {
  const struct _Tally *outer;
  Expr *count; /* of its turns; NULL for the outermost */
  double operations;
  guint accesses; /* to arrays, which cost more the larger those are */
} Tally;

/* The code of a loop, and what it gets from outside, in the order of its arguments. */
typedef struct {
  const char *source; /* interned, once the program has been compiled for use */
  GPtrArray *values;  /* expressions that the host computes */
  GPtrArray *buffers; /* steps: results, arrays, tables, and images as packed RGBA */
  GPtrArray *frames;  /* steps that a paint reads in the stream's own format */
  gboolean reads_around;
  gint reach;
  GPtrArray *tallies;
  const char *piece_source; /* of a paint, for when it is cut into pieces */
} Code;

struct _Step {
  StepKind kind;
  Position at;
  Step *input;
  const char *name; /* of the first image that held it */
  const char *key;  /* of its subchain: stable across edits, so that history survives them */
  const char *path;
  guint count;
  Expr *width, *height, *fields;
  Step *like;

  const GstCLFilterInfo *filter;
  GPtrArray *settings;

  Loop *loop;
  Variable *channels[4], *touched; /* of a paint, and whether its pixel has been assigned */
  guint assigns;                   /* a bit for each channel that a paint may assign */
  Code code;

  Array *array;
  Step *before; /* NULL for zeros */

  guint index;
  Step *root;          /* of an image: the frame, picture or fit whose geometry it has */
  gboolean feeds_back; /* a history that its own input depends on */
  GPtrArray *needs;
};

/* Numbers for the application, in slots of the program's `report`. */
typedef struct {
  const char *name;
  guint first, count;
} Result;

typedef struct {
  Step *image;
  const char *path;
} Export;

typedef struct {
  Arena arena;
  GPtrArray *expressions, *steps;
  GPtrArray *order; /* the steps that are needed, each after those that it needs */
  Step *frame, *output;
  Step *report; /* a gather, or NULL */
  GPtrArray *results, *exports;
  guint mark; /* the value that the last script_slice () marked with */
} Program;

typedef struct {
  const char *entry, *output;            /* may be NULL */
  GHashTable *images, *files;            /* names to paths */
  const GstCLFilterInfo *const *filters; /* up to a NULL */
} ProgramOptions;

/* Fills @program, which must be cleared even after a failure. Adds its GstCLParameter to
 * @parameters. Opens no file. */
gboolean program_compile (Program *program, const char *origin, const char *text,
    const ProgramOptions *options, GArray *parameters, GError **error);
void program_clear (Program *program);

/* The value of an expression that has operands, from theirs. */
double script_evaluate (const Expr *expr, const double *operands);

/* The passes, in order. */

void script_check (
    Program *program, const Syntax *syntax, const ProgramOptions *options, GArray *parameters);

/* Spreads the outer counted loops of @loop over work-items, and finds how its variables merge. If
 * iterations depend on each other, it becomes serial if @may_be_serial, and else this fails. */
void script_parallelize (Program *program, Loop *loop, gboolean may_be_serial);

/* Sets the type, the level and any constant value from those of the operands. */
void script_type_expression (Expr *expr);
void script_infer_types (Program *program);

Step *script_find_root (const Program *program, Step *image);

/* Once every alias is known: turns each fit of something other than a picture into an alias. */
void script_settle_fits (Program *program);

/* Advances program->mark, and sets it on all that the paint or gather @step depends on. The rest of
 * the loop's body is dead code for that step. */
void script_slice (Program *program, const Step *step);

void script_order (Program *program);
void script_generate (Program *program, Step *step);

/* Calls @visit on each statement, last first, and on a compound one after those in it. */
typedef void (*StatementFunc) (Statement *statement, gpointer data);
void script_walk (const Block *block, StatementFunc visit, gpointer data);

/* The widest type among the operands of an operator. */
Type script_get_operand_type (const Expr *expr);

gboolean script_is_operator (const Expr *expr, const char *spelling, guint arity);
