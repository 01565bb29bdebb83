/* Splits a script into tokens. */
#include "syntax.h"

#include <float.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 128 };

/* Longer ones come first, so that the first match is the longest. */
static const char *const punctuators[] = { "<<=", ">>=", "<=", ">=", "=>", "==", "!=", "&&", "||",
  "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "+", "-", "*", "/", "%",
  "&", "|", "^", "~", "!", "?", ":", "<", ">", "=", "(", ")", "{", "}", "[", "]", ",", ";", ".",
  "@" };

typedef struct {
  Arena *arena;
  const char *next;
  Position at; /* columns count characters */
} Lexer;

static void
advance (Lexer *lexer, gsize bytes)
{
  for (; bytes > 0; bytes--, lexer->next++) {
    if (*lexer->next == '\n' && lexer->at.line > 0)
      lexer->at = (Position){ lexer->at.line + 1, 1 };
    else
      lexer->at.column += (*lexer->next & 0xc0) != 0x80;
  }
}

static void
skip_space (Lexer *lexer)
{
  for (;;) {
    const char *next = lexer->next;

    if (next[0] == '/' && next[1] == '/') {
      advance (lexer, strcspn (next, "\n"));
    } else if (next[0] == '/' && next[1] == '*') {
      const char *end = next + 2;

      while (*end && (end[0] != '*' || end[1] != '/'))
        end++;
      if (!*end)
        arena_fail (lexer->arena, lexer->at, "this comment has no */");
      advance (lexer, end + 2 - next);
    } else if (g_unichar_isspace (g_utf8_get_char (next))) {
      advance (lexer, g_utf8_next_char (next) - next);
    } else {
      return;
    }
  }
}

static gsize
measure_word (const char *text)
{
  gsize length = 0;

  while (g_ascii_isalnum (text[length]) || text[length] == '_')
    length++;
  return length;
}

static gsize
read_number (Lexer *lexer, Token *token)
{
  const char *text = lexer->next;
  gboolean hex = text[0] == '0' && g_ascii_tolower (text[1]) == 'x';
  gsize digits =
      hex ? 2 + strspn (text + 2, "0123456789abcdefABCDEF") : strspn (text, "0123456789");
  char *end;

  token->number = g_ascii_strtod (text, &end);
  token->kind = end > text + digits ? TOKEN_REAL : TOKEN_INTEGER;
  end += token->kind == TOKEN_REAL && g_ascii_tolower (*end) == 'f';
  if (measure_word (end) > 0 || *end == '.')
    arena_fail (lexer->arena, lexer->at, "this is not a number");
  if (token->kind == TOKEN_INTEGER && !hex && text[0] == '0' && digits > 1)
    arena_fail (lexer->arena, lexer->at, "write a whole number without a 0 before it");
  if (token->number > (token->kind == TOKEN_INTEGER ? G_MAXINT32 : FLT_MAX))
    arena_fail (lexer->arena, lexer->at, "this number is too large for 32 bits");
  return end - text;
}

/* Returns the token's length. */
static gsize
read_token (Lexer *lexer, Token *token)
{
  const char *text = lexer->next;
  gunichar character = g_utf8_get_char (text);

  if (g_ascii_isdigit (text[text[0] == '.']))
    return read_number (lexer, token);
  if (measure_word (text) > 0 || text[0] == '#') {
    token->kind = text[0] == '#' ? TOKEN_COLOUR : TOKEN_NAME;
    return 1 + measure_word (text + 1);
  }
  if (text[0] == '"') {
    gsize length = 1 + strcspn (text + 1, "\"\n");

    if (text[length] != '"')
      arena_fail (lexer->arena, lexer->at, "this text has no closing quote");
    token->kind = TOKEN_TEXT;
    return length + 1;
  }
  for (guint i = 0; i < G_N_ELEMENTS (punctuators); i++) {
    if (text[0] == punctuators[i][0] &&
        strncmp (text, punctuators[i], strlen (punctuators[i])) == 0) {
      token->kind = TOKEN_PUNCTUATOR;
      return strlen (punctuators[i]);
    }
  }
  arena_fail (lexer->arena, lexer->at, "the character %.*s (U+%04X) can stand only in a comment",
      g_unichar_isgraph (character) ? (int) (g_utf8_next_char (text) - text) : 0, text, character);
}

GPtrArray *
script_lex (Arena *arena, const char *text, gboolean is_prelude)
{
  Lexer lexer = { arena, text, { !is_prelude, 1 } };
  GPtrArray *tokens = arena_list (arena);

  for (skip_space (&lexer); *lexer.next; skip_space (&lexer)) {
    Token *token = ARENA_NEW (arena, Token, .at = lexer.at);
    gsize length = read_token (&lexer, token), quoted = token->kind == TOKEN_TEXT;

    if (!quoted && length > MAX_NAME_LENGTH)
      arena_fail (arena, lexer.at, "this is longer than %d characters", MAX_NAME_LENGTH);
    token->text = arena_print (arena, "%.*s", (int) (length - 2 * quoted), lexer.next + quoted);
    if (token->kind == TOKEN_COLOUR)
      token->number = script_find_colour (arena, token->at, token->text);
    g_ptr_array_add (tokens, token);
    advance (&lexer, length);
  }
  g_ptr_array_add (tokens, ARENA_NEW (arena, Token, TOKEN_END, lexer.at, "the end of the script"));
  return tokens;
}
