/* OpenCL C as preprocessing tokens, and searches in those. */
#pragma once

#include <glib.h>

typedef struct {
  char *text;
  guint line, column, offset;
  gboolean is_name;
  gboolean spaced;    /* white space or a comment comes before it */
  gboolean directive; /* it is part of a preprocessor line */
  gboolean ends_line; /* of the preprocessor */

  /* Set by snippet_analyse (). */
  gboolean dropped;           /* it is part of a PARAM or a PICTURE */
  gboolean needs_suffix;      /* it is a decimal that is to be a float */
  gboolean needs_constant;    /* it is the `const` of a plain constant outside functions */
  gboolean computes;          /* it is part of the declaration of a SnippetComputed */
  gboolean declares_field;    /* it is inside the braces of a struct or a union */
  gboolean declares_function; /* it is the name in a function's declaration or definition */
} SnippetToken;

/* Returns SnippetToken. Comments and line splices are gone. */
GArray *snippet_tokenize (const char *text);

/* Past either end there are tokens with no text. */
SnippetToken *snippet_token (const GArray *tokens, gint index);
gboolean snippet_token_is (const GArray *tokens, gint index, const char *text);

/* Whether it is a single character of @marks. */
gboolean snippet_token_is_one_of (const SnippetToken *token, const char *marks);

/* Reads a literal with an optional sign, and moves @index past it. */
gboolean snippet_read_number (const GArray *tokens, gint *index, double *value);

/* The index after the last token of the directive that has the one at @index. */
gint snippet_find_line_end (const GArray *tokens, gint index);

/* The index of the bracket that closes the one at @open, or the number of tokens. */
gint snippet_find_close (const GArray *tokens, gint open);

/* Returns a call by which a function that `effect` needs comes to call itself, or NULL. It does not
 * look inside a macro that has several definitions. */
const SnippetToken *snippet_find_recursion (const GArray *tokens);
