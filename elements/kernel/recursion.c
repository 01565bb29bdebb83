/* Finds recursion, which OpenCL C forbids, but which PoCL's compiler takes and then crashes on. */
#include "survey.h"

#define TOKEN(index) snippet_token (search->tokens, index)
#define IS(index, text) snippet_token_is (search->tokens, index, text)

typedef struct {
  const GArray *tokens;
  GHashTable *bodies; /* of the functions not yet entered: name to the index of the brace */
  GHashTable *callers;
} Search;

static const SnippetToken *
search_function (const Search *search, char *name)
{
  gint open = GPOINTER_TO_INT (g_hash_table_lookup (search->bodies, name));
  const SnippetToken *found = NULL;

  if (!g_hash_table_remove (search->bodies, name))
    return NULL;
  g_hash_table_add (search->callers, name);
  for (gint i = open, close = snippet_find_close (search->tokens, open); i < close && !found; i++) {
    if (IS (i + 1, "(") && !TOKEN (i)->directive)
      found = g_hash_table_contains (search->callers, TOKEN (i)->text)
          ? TOKEN (i)
          : search_function (search, TOKEN (i)->text);
  }
  g_hash_table_remove (search->callers, name);
  return found;
}

const SnippetToken *
snippet_find_recursion (const SnippetSurvey *survey)
{
  g_autoptr (GHashTable) bodies = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) callers = g_hash_table_new (g_str_hash, g_str_equal);
  const Search *search = &(Search){ survey->tokens, bodies, callers };

  for (gint i = 0; i < (gint) survey->tokens->len; i++) {
    gint open = TOKEN (i)->declares_function ? snippet_find_close (survey->tokens, i + 1) + 1 : -1;

    /* With this attribute of Clang's, one name stands for several functions. */
    if (IS (i, "overloadable"))
      return NULL;
    if (IS (open, "{"))
      g_hash_table_insert (bodies, TOKEN (i)->text, GINT_TO_POINTER (open));
  }
  return search_function (search, (char *) "effect");
}
