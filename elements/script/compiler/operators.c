/* The operators and maths functions, with their types and their values on the host. */
#include "program.h"

#include <math.h>

static double
saturate (double value, double low, double high)
{
  return isnan (value) ? 0 : CLAMP (value, low, high);
}

/* clang-format off */
#define REAL(name, formula) \
  static double real_##name (const double *x) { return formula; }
#define INTEGER(name, formula) \
  static gint64 integer_##name (gint64 a, gint64 b) { return formula; }
#define BOTH(name, sign) \
  REAL (name, x[0] sign x[1]) INTEGER (name, (gint64) ((guint64) a sign (guint64) b))
#define OF_ONE(name) REAL (name, name (x[0]))
#define OF_TWO(name) REAL (name, name (x[0], x[1]))

BOTH (add, +) BOTH (subtract, -) BOTH (multiply, *)
REAL (divide, x[1] == 0 ? 0 : x[0] / x[1])
INTEGER (divide, b == 0 ? 0 : a / b)
REAL (modulo, x[1] == 0 ? 0 : fmod (x[0], x[1]))
INTEGER (and, a & b) INTEGER (or, a | b) INTEGER (xor, a ^ b) INTEGER (invert, ~a)
INTEGER (left, (gint64) ((guint64) a << (b & 31))) INTEGER (right, a >> (b & 31))
REAL (negate, -x[0])
REAL (less, x[0] < x[1]) REAL (at_most, x[0] <= x[1])
REAL (more, x[0] > x[1]) REAL (at_least, x[0] >= x[1])
REAL (equal, x[0] == x[1]) REAL (unequal, x[0] != x[1])
REAL (both, x[0] != 0 && x[1] != 0) REAL (either, x[0] != 0 || x[1] != 0) REAL (not, x[0] == 0)
REAL (choose, x[0] != 0 ? x[1] : x[2])
REAL (clamp, fmin (fmax (x[0], x[1]), x[2]))
REAL (truncate, trunc (saturate (x[0], G_MININT32, G_MAXINT32)))
REAL (nearest, rint (saturate (x[0], G_MININT32, G_MAXINT32)))
REAL (byte, rint (saturate (x[0], 0, 255)))
REAL (index, x[0] >= 0 && x[1] >= 0 && x[1] < x[2] ? x[0] * x[2] + x[1] : -1)
REAL (same, x[0])
OF_ONE (fabs) OF_ONE (sqrt) OF_ONE (cbrt) OF_ONE (exp) OF_ONE (exp2) OF_ONE (log) OF_ONE (log2)
OF_ONE (log10) OF_ONE (sin) OF_ONE (cos) OF_ONE (tan) OF_ONE (asin) OF_ONE (acos) OF_ONE (atan)
OF_ONE (sinh) OF_ONE (cosh) OF_ONE (tanh) OF_ONE (floor) OF_ONE (ceil) OF_ONE (round)
OF_ONE (trunc) OF_ONE (rint) OF_ONE (erf)
OF_TWO (pow) OF_TWO (atan2) OF_TWO (hypot) OF_TWO (fmod) OF_TWO (fmin) OF_TWO (fmax)
OF_TWO (copysign)

#define MATHS(name, arity, extra) { #name, #name, arity, TYPING_REAL, real_##name, NULL, extra }

static const Operator operators[] = {
  { "+", "add", 2, TYPING_WIDEST, real_add, integer_add },
  { "-", "subtract", 2, TYPING_WIDEST, real_subtract, integer_subtract },
  { "*", "multiply", 2, TYPING_WIDEST, real_multiply, integer_multiply },
  { "/", "divide", 2, TYPING_WIDEST, real_divide, integer_divide, 3 },
  { "%", "modulo", 2, TYPING_WIDEST, real_modulo, NULL, 7 },
  { "-", "negate", 1, TYPING_WIDEST, real_negate },
  { "&", "and", 2, TYPING_BITS, NULL, integer_and },
  { "|", "or", 2, TYPING_BITS, NULL, integer_or },
  { "^", "xor", 2, TYPING_BITS, NULL, integer_xor },
  { "~", "invert", 1, TYPING_BITS, NULL, integer_invert },
  { "<<", "left", 2, TYPING_BITS, NULL, integer_left },
  { ">>", "right", 2, TYPING_BITS, NULL, integer_right },
  { "<", "less", 2, TYPING_TO_INT, real_less },
  { "<=", "at_most", 2, TYPING_TO_INT, real_at_most },
  { ">", "more", 2, TYPING_TO_INT, real_more },
  { ">=", "at_least", 2, TYPING_TO_INT, real_at_least },
  { "==", "equal", 2, TYPING_TO_INT, real_equal },
  { "!=", "unequal", 2, TYPING_TO_INT, real_unequal },
  { "&&", "both", 2, TYPING_TO_INT, real_both },
  { "||", "either", 2, TYPING_TO_INT, real_either },
  { "!", "not", 1, TYPING_TO_INT, real_not },
  { "?", "choose", 3, TYPING_WIDEST, real_choose },
  { "abs", "abs", 1, TYPING_WIDEST, real_fabs },
  { "min", "min", 2, TYPING_WIDEST, real_fmin },
  { "max", "max", 2, TYPING_WIDEST, real_fmax },
  { "clamp", "clamp", 3, TYPING_WIDEST, real_clamp },
  { "int", "truncate", 1, TYPING_TO_INT, real_truncate },
  { "float", "convert_float", 1, TYPING_REAL, real_same },
  { "$nearest", "nearest", 1, TYPING_TO_INT, real_nearest },
  { "$byte", "byte", 1, TYPING_TO_INT, real_byte },
  { "$index", "index", 3, TYPING_TO_INT, real_index },
  /* These take pixels, which the host never has. */
  { "$channel", "channel", 2, TYPING_TO_INT },
  { "$distance", "distance", 2, TYPING_TO_INT, NULL, NULL, 3 },
  MATHS (fabs, 1, 0), MATHS (floor, 1, 0), MATHS (ceil, 1, 0), MATHS (round, 1, 3),
  MATHS (trunc, 1, 0), MATHS (rint, 1, 0), MATHS (fmin, 2, 0), MATHS (fmax, 2, 0),
  MATHS (copysign, 2, 0), MATHS (sqrt, 1, 7), MATHS (hypot, 2, 15), MATHS (cbrt, 1, 47),
  MATHS (exp, 1, 31), MATHS (exp2, 1, 31), MATHS (log, 1, 31), MATHS (log2, 1, 31),
  MATHS (log10, 1, 31), MATHS (sin, 1, 31), MATHS (cos, 1, 31), MATHS (tan, 1, 47),
  MATHS (asin, 1, 31), MATHS (acos, 1, 31), MATHS (atan, 1, 31), MATHS (sinh, 1, 47),
  MATHS (cosh, 1, 47), MATHS (tanh, 1, 47), MATHS (erf, 1, 47), MATHS (pow, 2, 47),
  MATHS (atan2, 2, 47), MATHS (fmod, 2, 47),
};
/* clang-format on */

const Operator *
script_find_operator (const char *spelling, guint arity)
{
  for (guint i = 0; i < G_N_ELEMENTS (operators); i++) {
    if ((!arity || operators[i].arity == arity) && g_str_equal (operators[i].spelling, spelling))
      return &operators[i];
  }
  return NULL;
}

void
script_list_operators (GPtrArray *names)
{
  for (guint i = 0; i < G_N_ELEMENTS (operators); i++) {
    if (g_ascii_isalpha (operators[i].spelling[0]))
      g_ptr_array_add (names, (gpointer) operators[i].spelling);
  }
}

gboolean
script_is_operator (const Expr *expr, const char *spelling, guint arity)
{
  return expr->op && expr->op->arity == arity && g_str_equal (expr->op->spelling, spelling);
}

static gint64
to_integer (double value)
{
  return (gint64) saturate (value, -0x1p62, 0x1p62);
}

double
script_evaluate (const Expr *expr, const double *operands)
{
  const Operator *op = expr->op;
  gint64 integer;

  if (!op)
    return operands[0];
  if (expr->type == TYPE_REAL)
    return op->real ? op->real (operands) : 0;
  integer = op->integer ? op->integer (to_integer (operands[0]), to_integer (operands[1]))
                        : to_integer (op->real (operands));
  return (double) (expr->type == TYPE_INT ? (gint32) integer : integer);
}
