/* Finds recursion, which OpenCL C forbids, but which PoCL's compiler takes and then crashes on. */
#include "tokens.h"

#define TOKEN(index) snippet_token (search->tokens, index)
#define IS(index, text) snippet_token_is (search->tokens, index, text)

/* A function, or a macro. */
typedef struct {
  gint first, end; /* the tokens of its body */
  gboolean is_macro, entered;
  gint open_at; /* while it is being searched, how many functions were then open; else -1 */
} Definition;

typedef struct {
  const GArray *tokens;
  GHashTable *definitions; /* by name */
} Search;

/* Returns what the token at @index calls or expands to, in a function's use of it at @place. */
static Definition *
find_callee (const Search *search, gint index, gint place)
{
  Definition *callee = g_hash_table_lookup (search->definitions, TOKEN (index)->text);

  return callee && (callee->is_macro ? callee->first < place : IS (index + 1, "(")) ? callee : NULL;
}

/* Whether the token at @index is code of @body: neither a directive inside a function, nor one of a
 * macro's own parameters. */
static gboolean
belongs_to (const Search *search, const Definition *body, gint index)
{
  if (!body->is_macro)
    return !TOKEN (index)->directive;
  if (!IS (body->first, "(") || TOKEN (body->first)->spaced)
    return TRUE;
  for (gint i = body->first; i < body->end && !IS (i, ")"); i++) {
    if (IS (i, TOKEN (index)->text))
      return FALSE;
  }
  return TRUE;
}

/* A macro that names itself is not expanded again, so a cycle counts only with a function in it. */
static const SnippetToken *
search_body (const Search *search, Definition *body, gint open_functions, gint place)
{
  const SnippetToken *found = NULL;

  body->entered = TRUE;
  body->open_at = open_functions;
  open_functions += !body->is_macro;
  for (gint i = body->first; i < body->end && !found; i++) {
    gint use = body->is_macro ? place : i;
    Definition *callee = find_callee (search, i, use);

    if (!callee || !belongs_to (search, body, i))
      continue;
    if (callee->open_at >= 0 && callee->open_at < open_functions)
      found = TOKEN (i);
    else if (!callee->entered)
      found = search_body (search, callee, open_functions, use);
  }
  body->open_at = -1;
  return found;
}

static void
define (const Search *search, gint name, gint first, gint end)
{
  Definition definition = { first, end, TOKEN (name)->directive, .open_at = -1 };

  /* Which of a macro's meanings holds is for the preprocessor to say. */
  if (definition.is_macro && g_hash_table_contains (search->definitions, TOKEN (name)->text))
    definition.end = first;
  g_hash_table_insert (
      search->definitions, TOKEN (name)->text, g_memdup2 (&definition, sizeof definition));
}

const SnippetToken *
snippet_find_recursion (const GArray *tokens)
{
  g_autoptr (GHashTable) definitions =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  const Search *search = &(Search){ tokens, definitions };
  Definition *effect;

  for (gint i = 0; i < (gint) tokens->len; i++) {
    gint open = TOKEN (i)->declares_function ? snippet_find_close (tokens, i + 1) + 1 : -1;

    /* With this attribute of Clang's, one name stands for several functions. */
    if (IS (i, "overloadable"))
      return NULL;
    if (IS (open, "{"))
      define (search, i, open, snippet_find_close (tokens, open));
    else if (IS (i - 2, "#") && (IS (i - 1, "define") || IS (i - 1, "undef")))
      define (search, i, i + 1, snippet_find_line_end (tokens, i));
  }
  effect = g_hash_table_lookup (definitions, "effect");
  return effect ? search_body (search, effect, 0, effect->first) : NULL;
}
