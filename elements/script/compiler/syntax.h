/* The compiler's first half: from text to tokens, and from those to a tree. */
#pragma once

#include <glib.h>
#include <setjmp.h>

/* Line 0 is in the prelude. */
typedef struct {
  guint line, column;
} Position;

/* All that the compiler allocates lasts as long as this. An error jumps straight out of the
 * compiler, so none of its functions owns anything. */
typedef struct {
  GPtrArray *structs, *lists, *tables, *strings;
  const char *origin;
  Position caller; /* reported in place of a position in the prelude */
  gsize work;
  jmp_buf escape;
  GError *error;
} Arena;

void arena_init (Arena *arena, const char *origin);
void arena_clear (Arena *arena);

gpointer arena_copy (Arena *arena, gconstpointer data, gsize size);
#define ARENA_NEW(arena, type, ...) \
  ((type *) arena_copy (arena, &(type){ __VA_ARGS__ }, sizeof (type)))
GPtrArray *arena_list (Arena *arena);
GHashTable *arena_table (Arena *arena); /* with strings for keys */
GString *arena_string (Arena *arena);
char *arena_print (Arena *arena, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The keys of @table, added to @names, which is returned. */
GPtrArray *arena_add_keys (GPtrArray *names, GHashTable *table);

G_NORETURN void arena_fail (Arena *arena, Position at, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Says that there is no @noun called @name, and which of @known is nearest. */
G_NORETURN void arena_fail_unknown (
    Arena *arena, Position at, const char *noun, const char *name, const GPtrArray *known);

/* Counts a unit of the compiler's work, and fails past a limit, so that no script can hang it. */
void arena_count_work (Arena *arena, Position at);

typedef struct {
  const GPtrArray *all;
  guint index;
} ListCursor;

/* @list is evaluated once, and has no NULL. Leave the loop by `return`, not by `break`. */
#define FOR_EACH(type, item, list)                                                                 \
  for (ListCursor item##_at = { (list) }; item##_at.index < item##_at.all->len; item##_at.index++) \
    for (type *item = item##_at.all->pdata[item##_at.index]; item; item = NULL)

typedef enum {
  TOKEN_END,
  TOKEN_NAME,
  TOKEN_PUNCTUATOR,
  TOKEN_INTEGER,
  TOKEN_REAL,
  TOKEN_COLOUR,
  TOKEN_TEXT,
} TokenKind;

typedef struct {
  TokenKind kind;
  Position at;
  const char *text;
  double number; /* 0xRRGGBB for a colour */
} Token;

/* @text is UTF-8 with \n for line ends. The list ends in TOKEN_END. */
GPtrArray *script_lex (Arena *arena, const char *text, gboolean is_prelude);

/* Returns 0xRRGGBB for @name, which starts with #. */
guint32 script_find_colour (Arena *arena, Position at, const char *name);

/* The comments give the text and the children. */
typedef enum {
  NODE_LITERAL,
  NODE_NAME,
  NODE_TUPLE,    /* the members */
  NODE_SIZE,     /* an image, or a width and a height */
  NODE_OFFSET,   /* dx, dy, pixel */
  NODE_FIELDS,   /* a value, then the fields' names */
  NODE_INDEX,    /* an array or an image, index */
  NODE_CALL,     /* the function; the arguments */
  NODE_NAMED,    /* an argument's name; its value */
  NODE_OPERATOR, /* its spelling; the operands */

  NODE_BLOCK,  /* the statements */
  NODE_ASSIGN, /* "=", or the operator of a compound assignment; target, value */
  NODE_IF,     /* condition, then, else */
  NODE_FOR,    /* the comparison; counter, first, bound, stride, body */
  NODE_PIXELS, /* tuple of names, tuple of images, body */
  NODE_WINDOW, /* name, image, size, body */
  NODE_PIPE,   /* source, then each step or destination */
  NODE_READ,   /* image, file */
  NODE_WRITE,  /* image, file */
  NODE_ARRAY,  /* its name; the sizes */
} NodeKind;

typedef struct {
  NodeKind kind;
  Position at;
  const char *text;
  const Token *token; /* of a literal */
  GPtrArray *children;
  guint height;
} Node;

#define CHILD(node, index) ((Node *) (node)->children->pdata[index])
#define LAST_CHILD(node) CHILD (node, (node)->children->len - 1)

typedef struct {
  const char *name;
  Position at;
  Node *parameters; /* a tuple of NODE_NAME and NODE_NAMED */
  Node *body;
  Node *results; /* a tuple */
} Function;

typedef struct {
  GPtrArray *functions; /* statements outside any are the last of these, called "main" */
  GPtrArray *globals;   /* NODE_NAME, NODE_NAMED and NODE_ARRAY */
} Syntax;

/* Adds what @tokens declare to @syntax. */
void script_parse (Arena *arena, const GPtrArray *tokens, Syntax *syntax);
