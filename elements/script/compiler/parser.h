/* The parser's token cursor and its expressions, for parser.c. */
#pragma once

#include "syntax.h"

typedef struct {
  Arena *arena;
  const GPtrArray *tokens;
  guint next, depth;
} Parser;

Token *parser_peek (const Parser *parser, guint ahead);
gboolean parser_sees (const Parser *parser, guint ahead, const char *text);
gboolean parser_accept (Parser *parser, const char *text);
void parser_expect (Parser *parser, const char *text);
G_NORETURN void parser_fail (const Parser *parser, const char *wanted);

/* These bound the recursion of the parser, and of all that walks its trees. */
void parser_descend (Parser *parser);
Node *parser_node (Parser *parser, NodeKind kind, Position at, const char *text);
Node *parser_adopt (Parser *parser, Node *parent, Node *child);

Node *parse_name (Parser *parser);
Node *parse_expression (Parser *parser);

/* An expression with no comparison in it, as between < and >. */
Node *parse_sum (Parser *parser);

/* An expression with no operator between its parts. */
Node *parse_operand (Parser *parser);

/* Adds to @parent what @parse_item finds between commas, up to and including @close. */
Node *parse_list (Parser *parser, Node *parent, Node *(*parse_item) (Parser *), const char *close);

/* An expression, or name = expression. */
Node *parse_argument (Parser *parser);
