/* Parses statements and declarations, by recursive descent. */
#include "parser.h"

#include <string.h>

static Node *parse_statement (Parser *parser);

static Node *
node_here (Parser *parser, NodeKind kind)
{
  return parser_node (parser, kind, parser_peek (parser, 0)->at, parser_peek (parser, 0)->text);
}

static Node *
parse_block (Parser *parser)
{
  Node *block = node_here (parser, NODE_BLOCK);

  parser_expect (parser, "{");
  while (!parser_accept (parser, "}")) {
    if (parser_peek (parser, 0)->kind == TOKEN_END || parser_sees (parser, 0, "Func"))
      arena_fail (parser->arena, block->at, "this { has no }");
    parser_adopt (parser, block, parse_statement (parser));
  }
  return block;
}

static Node *
make_one (Parser *parser)
{
  Node *one = node_here (parser, NODE_LITERAL);

  one->token = ARENA_NEW (parser->arena, Token, TOKEN_INTEGER, one->at, "1", 1);
  return one;
}

/* Returns NULL if no assignment follows @target. */
static Node *
parse_assignment (Parser *parser, Node *target)
{
  static const char *const compounds[] = {
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", NULL
  };
  const Token *token = parser_peek (parser, 0);
  Node *node = node_here (parser, NODE_ASSIGN);

  if (token->kind != TOKEN_PUNCTUATOR ||
      !(g_str_equal (token->text, "=") || g_strv_contains (compounds, token->text)))
    return NULL;
  parser->next++;
  if (token->text[1])
    node->text = arena_print (parser->arena, "%.*s", (int) strlen (token->text) - 1, token->text);
  parser_adopt (parser, node, target);
  return parser_adopt (
      parser, node, strchr (token->text, '=') ? parse_expression (parser) : make_one (parser));
}

/* An assignment, ++x or --x. */
static Node *
parse_update (Parser *parser)
{
  Node *node = node_here (parser, NODE_ASSIGN);

  if (!parser_accept (parser, "++") && !parser_accept (parser, "--"))
    return parse_assignment (parser, parse_operand (parser));
  node->text++;
  parser_adopt (parser, node, parse_operand (parser));
  return parser_adopt (parser, node, make_one (parser));
}

static Node *
parse_for (Parser *parser, Node *loop)
{
  static const char *const comparisons[] = { "<", "<=", ">", ">=", NULL };
  const char *form = "a loop counts, as in for (i = 0; i < n; i++) or for (i = n; i >= 0; i -= 2)";
  Node *counter, *update;

  parser_expect (parser, "(");
  counter = parse_name (parser);
  if (!parser_accept (parser, "="))
    arena_fail (parser->arena, counter->at, "%s", form);
  parser_adopt (parser, loop, counter);
  parser_adopt (parser, loop, parse_expression (parser));
  parser_expect (parser, ";");
  loop->text = parser_peek (parser, 1)->text;
  if (!parser_accept (parser, counter->text) || !g_strv_contains (comparisons, loop->text))
    arena_fail (parser->arena, parser_peek (parser, 0)->at, "%s", form);
  parser->next++;
  parser_adopt (parser, loop, parse_sum (parser));
  parser_expect (parser, ";");
  update = parse_update (parser);
  if (!update || CHILD (update, 0)->kind != NODE_NAME ||
      !g_str_equal (CHILD (update, 0)->text, counter->text) ||
      !g_str_equal (update->text, loop->text[0] == '<' ? "+" : "-"))
    arena_fail (parser->arena, update ? update->at : loop->at, "%s", form);
  parser_adopt (parser, loop, CHILD (update, 1));
  parser_expect (parser, ")");
  return parser_adopt (parser, loop, parse_statement (parser));
}

static Node *
parse_if (Parser *parser, Node *node)
{
  parser_expect (parser, "(");
  parser_adopt (parser, node, parse_expression (parser));
  parser_expect (parser, ")");
  parser_adopt (parser, node, parse_statement (parser));
  return parser_adopt (parser, node,
      parser_accept (parser, "else") ? parse_statement (parser) : node_here (parser, NODE_BLOCK));
}

static Node *
parse_array (Parser *parser)
{
  Node *array = parse_name (parser);

  array->kind = NODE_ARRAY;
  do {
    parser_expect (parser, "[");
    parser_adopt (parser, array, parse_expression (parser));
    parser_expect (parser, "]");
  } while (parser_sees (parser, 0, "["));
  return array;
}

static Node *
as_tuple (Parser *parser, Node *node)
{
  return node->kind == NODE_TUPLE
      ? node
      : parser_adopt (parser, parser_node (parser, NODE_TUPLE, node->at, ""), node);
}

/* What follows an operand at the start of a statement. */
static Node *
parse_after (Parser *parser, Node *first)
{
  Node *node = parser_node (parser, NODE_PIPE, first->at, "");

  if (first->kind == NODE_SIZE) {
    node->kind = NODE_WINDOW;
    parser_adopt (parser, node, parse_name (parser));
    parser_expect (parser, "@");
    parser_adopt (parser, node, parse_operand (parser));
    parser_adopt (parser, node, first);
    return parser_adopt (parser, node, parse_block (parser));
  }
  if (parser_accept (parser, "@")) {
    node->kind = NODE_PIXELS;
    parser_adopt (parser, node, as_tuple (parser, first));
    parser_adopt (parser, node, as_tuple (parser, parse_operand (parser)));
    return parser_adopt (parser, node, parse_block (parser));
  }

  parser_adopt (parser, node, first);
  if (parser_sees (parser, 0, "<=") || parser_sees (parser, 0, "=>")) {
    node->kind = parser_sees (parser, 0, "<=") ? NODE_READ : NODE_WRITE;
    parser->next++;
    parser_adopt (parser, node, parse_name (parser));
  } else if (parser_sees (parser, 0, ">")) {
    while (parser_accept (parser, ">"))
      parser_adopt (parser, node, parse_operand (parser));
  } else if (first->kind != NODE_CALL) {
    node = parse_assignment (parser, first);
    if (!node)
      parser_fail (parser, "'=', '>' or '@'");
  }
  parser_expect (parser, ";");
  return node;
}

/* Tells {a, b} = ... from a block. */
static gboolean
sees_block (const Parser *parser)
{
  guint ahead = 1;

  if (!parser_sees (parser, 0, "{"))
    return FALSE;
  while (parser_peek (parser, ahead)->kind == TOKEN_NAME || parser_sees (parser, ahead, "."))
    ahead++;
  return !parser_sees (parser, ahead, ",");
}

static Node *
parse_statement (Parser *parser)
{
  Node *node = node_here (parser, NODE_BLOCK);

  parser_descend (parser);
  if (parser_sees (parser, 0, "while") || parser_sees (parser, 0, "do") ||
      parser_sees (parser, 0, "break") || parser_sees (parser, 0, "continue"))
    arena_fail (parser->arena, node->at, "there is no %s: loops count, with for", node->text);
  if (parser_sees (parser, 0, "return"))
    arena_fail (parser->arena, node->at, "list the results after the function, as in }(img_a)");

  if (parser_accept (parser, "if")) {
    node->kind = NODE_IF;
    parse_if (parser, node);
  } else if (parser_accept (parser, "for")) {
    node->kind = NODE_FOR;
    parse_for (parser, node);
  } else if (parser_accept (parser, "Array")) {
    node = parse_array (parser);
    parser_expect (parser, ";");
  } else if (parser_sees (parser, 0, "++") || parser_sees (parser, 0, "--")) {
    node = parse_update (parser);
    parser_expect (parser, ";");
  } else if (sees_block (parser)) {
    node = parse_block (parser);
  } else if (!parser_accept (parser, ";")) {
    node = parse_after (parser, parse_operand (parser));
  }
  parser->depth--;
  return node;
}

static Node *
parse_declaration (Parser *parser)
{
  return parser_sees (parser, 1, "=") ? parse_argument (parser) : parse_name (parser);
}

static void
parse_globals (Parser *parser, Syntax *syntax)
{
  parser_expect (parser, "{");
  while (!parser_accept (parser, "}")) {
    do
      g_ptr_array_add (syntax->globals,
          parser_accept (parser, "Array") ? parse_array (parser) : parse_declaration (parser));
    while (parser_accept (parser, ","));
    parser_expect (parser, ";");
  }
}

/* A statement that follows a function with no results may also start with names in brackets. */
static gboolean
sees_results (const Parser *parser)
{
  guint ahead = 1;

  if (!parser_sees (parser, 0, "("))
    return FALSE;
  while (parser_peek (parser, ahead)->kind == TOKEN_NAME || parser_sees (parser, ahead, ","))
    ahead++;
  return !parser_sees (parser, ahead, ")") ||
      !(parser_sees (parser, ahead + 1, ">") || parser_sees (parser, ahead + 1, "@") ||
          parser_sees (parser, ahead + 1, "="));
}

static Function *
parse_function (Parser *parser)
{
  const Node *name = parse_name (parser);
  Function *function = ARENA_NEW (parser->arena, Function, name->text, name->at);

  parser_expect (parser, "(");
  function->parameters =
      parse_list (parser, node_here (parser, NODE_TUPLE), parse_declaration, ")");
  function->body = parse_block (parser);
  function->results = node_here (parser, NODE_TUPLE);
  if (sees_results (parser)) {
    parser->next++;
    parse_list (parser, function->results, parse_expression, ")");
  }
  return function;
}

void
script_parse (Arena *arena, const GPtrArray *tokens, Syntax *syntax)
{
  Parser parser = { arena, tokens };
  Node *top_level = NULL;

  while (parser_peek (&parser, 0)->kind != TOKEN_END) {
    if (parser_accept (&parser, "GLOBAL")) {
      parse_globals (&parser, syntax);
    } else if (parser_accept (&parser, "Func")) {
      g_ptr_array_add (syntax->functions, parse_function (&parser));
    } else if (!parser_accept (&parser, ";")) {
      top_level = top_level ? top_level : node_here (&parser, NODE_BLOCK);
      parser_adopt (&parser, top_level, parse_statement (&parser));
    }
  }
  if (top_level) {
    Node *parameters = parser_node (&parser, NODE_TUPLE, top_level->at, "");

    parser_adopt (&parser, parameters, parser_node (&parser, NODE_NAME, top_level->at, "img_in"));
    g_ptr_array_add (syntax->functions,
        ARENA_NEW (arena, Function, "main", top_level->at, parameters, top_level,
            node_here (&parser, NODE_TUPLE)));
  }
}
