/* What can be learnt of a snippet from its tokens, with no C compiler. */
#pragma once

#include <glib.h>

enum { SNIPPET_MAX_PARAMETERS = 32 };

typedef struct {
  char *text;
  guint line, column;
  gboolean is_name;
  gboolean spaced;    /* white space or a comment comes before it */
  gboolean directive; /* it is part of a preprocessor line */
  gboolean ends_line; /* of the preprocessor */

  /* From the survey. */
  gboolean dropped;           /* it is part of a PARAM */
  gboolean declares_field;    /* it is inside the braces of a struct or a union */
  gboolean declares_function; /* it is the name in a function's declaration or definition */
} SnippetToken;

/* Returns SnippetToken. Comments and line splices are gone. */
GArray *snippet_tokenize (const char *text);

/* Past either end there are tokens with no text. */
SnippetToken *snippet_token (const GArray *tokens, gint index);
gboolean snippet_token_is (const GArray *tokens, gint index, const char *text);

/* The index of the bracket that closes the one at @open, or the number of tokens. */
gint snippet_find_close (const GArray *tokens, gint open);

typedef struct {
  GArray *tokens;
  GHashTable *names;     /* that could clash with those of other code in the program */
  GHashTable *functions; /* that it declares */
  GPtrArray *types;      /* of its parameters */

  gboolean reads_around; /* it may read the present frame at other pixels than its own */
  gboolean reads_feedback, feedback_moves; /* the second: from other rows than its own */
  gint depth;                              /* of the past frames that it reads */
  gint reach;                              /* in rows, or OCL_REACH_ALL */
} SnippetAnalysis;

/* Adds the snippet's PARAMs to @parameters. Clear @analysis even after a failure. */
gboolean snippet_analyse (SnippetAnalysis *analysis, const char *origin, const char *text,
    gint history, GArray *parameters, GError **error);
void snippet_analysis_clear (SnippetAnalysis *analysis);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SnippetAnalysis, snippet_analysis_clear)

/* Returns a call by which a function that `effect` needs comes to call itself, or NULL. It does not
 * look inside a macro that has several definitions. */
const SnippetToken *snippet_find_recursion (const SnippetAnalysis *analysis);

/* Returns the snippet as source that can share a program with any other. It defines SNIPPET_EFFECT
 * and SNIPPET_VALUES for effect.cl. */
char *snippet_rewrite (const SnippetAnalysis *analysis, const char *text, const GArray *parameters);
