/* Parses expressions, by precedence climbing. */
#include "parser.h"

#include <string.h>

enum { MAX_NESTING = 200, SUM_LEVEL = 8 };

/* C's, from the loosest. */
static const char *const levels[][5] = { { "||" }, { "&&" }, { "|" }, { "^" }, { "&" },
  { "==", "!=" }, { "<", "<=", ">", ">=" }, { "<<", ">>" }, { "+", "-" }, { "*", "/", "%" } };

static const char *const keywords[] = { "Func", "GLOBAL", "Array", "if", "else", "for", "while",
  "do", "break", "continue", "return", NULL };

Token *
parser_peek (const Parser *parser, guint ahead)
{
  return parser->tokens->pdata[MIN (parser->next + ahead, parser->tokens->len - 1)];
}

gboolean
parser_sees (const Parser *parser, guint ahead, const char *text)
{
  const Token *token = parser_peek (parser, ahead);

  return token->kind != TOKEN_TEXT && g_str_equal (token->text, text);
}

gboolean
parser_accept (Parser *parser, const char *text)
{
  gboolean seen = parser_sees (parser, 0, text);

  parser->next += seen;
  return seen;
}

void
parser_fail (const Parser *parser, const char *wanted)
{
  const Token *token = parser_peek (parser, 0);
  const char *quote = token->kind == TOKEN_END ? "" : "'";

  arena_fail (parser->arena, token->at, "expected %s before %s%.40s%s", wanted, quote,
      token->kind == TOKEN_TEXT ? "\"" : token->text, quote);
}

void
parser_expect (Parser *parser, const char *text)
{
  if (!parser_accept (parser, text))
    parser_fail (parser, arena_print (parser->arena, "'%s'", text));
}

static void
check_nesting (const Parser *parser, Position at, guint depth)
{
  if (depth > MAX_NESTING)
    arena_fail (parser->arena, at, "this is nested more than %d deep", MAX_NESTING);
}

void
parser_descend (Parser *parser)
{
  check_nesting (parser, parser_peek (parser, 0)->at, ++parser->depth);
}

Node *
parser_node (Parser *parser, NodeKind kind, Position at, const char *text)
{
  return ARENA_NEW (parser->arena, Node, kind, at, text, NULL, arena_list (parser->arena));
}

Node *
parser_adopt (Parser *parser, Node *parent, Node *child)
{
  parent->height = MAX (parent->height, child->height + 1);
  check_nesting (parser, parent->at, parent->height);
  g_ptr_array_add (parent->children, child);
  return parent;
}

static Node *
wrap (Parser *parser, NodeKind kind, const Token *token, Node *child)
{
  return parser_adopt (parser, parser_node (parser, kind, token->at, token->text), child);
}

static gboolean
sees_name (const Parser *parser)
{
  const Token *token = parser_peek (parser, 0);

  return token->kind == TOKEN_NAME && !g_strv_contains (keywords, token->text);
}

Node *
parse_name (Parser *parser)
{
  const Token *token = parser_peek (parser, 0);

  if (!sees_name (parser))
    parser_fail (parser, "a name");
  parser->next++;
  return parser_node (parser, NODE_NAME, token->at, token->text);
}

Node *
parse_list (Parser *parser, Node *parent, Node *(*parse_item) (Parser *), const char *close)
{
  if (parser_accept (parser, close))
    return parent;
  do
    parser_adopt (parser, parent, parse_item (parser));
  while (parser_accept (parser, ","));
  parser_expect (parser, close);
  return parent;
}

Node *
parse_argument (Parser *parser)
{
  Node *named;

  if (!parser_sees (parser, 1, "="))
    return parse_expression (parser);
  named = parse_name (parser);
  named->kind = NODE_NAMED;
  parser->next++;
  return parser_adopt (parser, named, parse_expression (parser));
}

/* <x, y> is a pair, and <dx, dy>p1 a neighbour. */
static Node *
parse_pair (Parser *parser, Node *pair)
{
  parser_adopt (parser, pair, parse_sum (parser));
  parser_expect (parser, ",");
  parser_adopt (parser, pair, parse_sum (parser));
  if (parser_sees (parser, 0, ">=")) {
    parser_peek (parser, 0)->text = "=";
    return pair;
  }
  parser_expect (parser, ">");
  if (!sees_name (parser))
    return pair;
  pair->kind = NODE_OFFSET;
  return parser_adopt (parser, pair, parse_name (parser));
}

static Node *
parse_primary (Parser *parser)
{
  const Token *token = parser_peek (parser, 0);
  Node *node = parser_node (parser, NODE_TUPLE, token->at, token->text);

  if (sees_name (parser)) {
    parser->next++;
    node->kind = parser_accept (parser, "(") ? NODE_CALL : NODE_NAME;
    return node->kind == NODE_CALL ? parse_list (parser, node, parse_argument, ")") : node;
  }
  if (token->kind >= TOKEN_INTEGER) {
    parser->next++;
    node->kind = NODE_LITERAL;
    node->token = token;
    return node;
  }
  if (parser_accept (parser, "<"))
    return parse_pair (parser, node);
  if (parser_accept (parser, "["))
    node->kind = NODE_SIZE;
  else if (!parser_accept (parser, "(") && !parser_accept (parser, "{"))
    parser_fail (parser, "a value");
  parser_adopt (parser, node, parse_expression (parser));
  while (parser_accept (parser, ","))
    parser_adopt (parser, node, parse_expression (parser));
  parser_expect (parser, token->text[0] == '[' ? "]" : token->text[0] == '{' ? "}" : ")");
  return node->kind == NODE_TUPLE && node->children->len == 1 ? CHILD (node, 0) : node;
}

Node *
parse_operand (Parser *parser)
{
  Node *node;

  parser_descend (parser);
  node = parse_primary (parser);
  for (;;) {
    const Token *token = parser_peek (parser, 0);

    if (parser_accept (parser, "[")) {
      node =
          parser_adopt (parser, wrap (parser, NODE_INDEX, token, node), parse_expression (parser));
      parser_expect (parser, "]");
    } else if (parser_accept (parser, ".")) {
      node = wrap (parser, NODE_FIELDS, token, node);
      if (!parser_accept (parser, "{"))
        parser_adopt (parser, node, parse_name (parser));
      else if (parse_list (parser, node, parse_name, "}")->children->len == 1)
        arena_fail (parser->arena, token->at, "there are no fields between these braces");
    } else {
      parser->depth--;
      return node;
    }
  }
}

static Node *
parse_unary (Parser *parser)
{
  const Token *token = parser_peek (parser, 0);
  gboolean casts = parser_sees (parser, 0, "(") && parser_sees (parser, 2, ")") &&
      (parser_sees (parser, 1, "int") || parser_sees (parser, 1, "float"));
  Node *node;

  if (!casts &&
      (token->kind != TOKEN_PUNCTUATOR || token->text[1] || !strchr ("+-!~", token->text[0])))
    return parse_operand (parser);
  token = parser_peek (parser, casts);
  parser->next += casts ? 3 : 1;
  parser_descend (parser);
  node = parse_unary (parser);
  parser->depth--;
  return token->text[0] == '+' ? node : wrap (parser, NODE_OPERATOR, token, node);
}

static gint
find_level (const Token *token)
{
  for (guint level = 0; token->kind == TOKEN_PUNCTUATOR && level < G_N_ELEMENTS (levels); level++) {
    if (g_strv_contains (levels[level], token->text))
      return (gint) level;
  }
  return -1;
}

static Node *
parse_binary (Parser *parser, gint loosest)
{
  Node *left = parse_unary (parser);

  for (;;) {
    const Token *token = parser_peek (parser, 0);
    gint level = find_level (token);

    if (level < loosest)
      return left;
    parser->next++;
    left = wrap (parser, NODE_OPERATOR, token, left);
    parser_adopt (parser, left, parse_binary (parser, level + 1));
  }
}

Node *
parse_sum (Parser *parser)
{
  return parse_binary (parser, SUM_LEVEL);
}

Node *
parse_expression (Parser *parser)
{
  Node *node = parse_binary (parser, 0);
  const Token *token = parser_peek (parser, 0);

  if (!parser_accept (parser, "?"))
    return node;
  parser_descend (parser);
  node =
      parser_adopt (parser, wrap (parser, NODE_OPERATOR, token, node), parse_expression (parser));
  parser_expect (parser, ":");
  parser_adopt (parser, node, parse_expression (parser));
  parser->depth--;
  return node;
}
