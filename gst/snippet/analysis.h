/* Analyses a snippet from its tokens, with no C compiler, and writes it again: alone for the
 * driver's errors, and for fusion. */
#pragma once

#include "tokens.h"

enum { SNIPPET_MAX_VALUES = 64, SNIPPET_MAX_PICTURES = 8 };

/* A PARAM or a PICTURE. */
typedef struct {
  gint at; /* its first token */
  const char *name;
  const char *type; /* NULL for a picture */
  guint first;      /* its index among the values, or among the pictures */
  guint count;      /* of its values */
} SnippetInput;

/* A const outside functions whose value is no constant expression of C, such as sqrt (2.0). */
typedef struct {
  gint type, type_end; /* the tokens before the first name of its declaration */
  gint name, end;      /* `end` is the comma or the semicolon after its value */
} SnippetComputed;

typedef struct {
  const char *origin;
  GArray *tokens;
  GHashTable *names;     /* that could clash with those of other code in the program */
  GHashTable *functions; /* that it declares */
  GHashTable *macros;    /* for each name, a GArray with the token of that name in each #define */
  GArray *inputs, *computed;
  guint n_pictures;

  gboolean reads_around; /* it may read the present frame at other pixels than its own */
  gboolean reads_feedback, feedback_moves; /* the second: from other rows than its own */
  gboolean reads_sums;
  gint depth; /* of the past frames that it reads */
  gint reach; /* in rows, or OCL_REACH_ALL */
} SnippetAnalysis;

/* The functions that a snippet can call, up to a NULL. Its own names hide them. */
extern const char *const snippet_provided[];

/* Adds the snippet's PARAMs to @parameters. Clear @analysis even after a failure. */
gboolean snippet_analyse (SnippetAnalysis *analysis, const char *origin, const char *text,
    gint history, GArray *parameters, GError **error);
void snippet_analysis_clear (SnippetAnalysis *analysis);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SnippetAnalysis, snippet_analysis_clear)

/* Sets an error about the token at @index, and returns FALSE. */
gboolean snippet_fail (const SnippetAnalysis *analysis, gint index, GError **error,
    const char *format, ...) G_GNUC_PRINTF (4, 5);

/* inputs.c: these read the declaration that starts at the token @at, and drop its tokens. */
gboolean snippet_read_parameter (
    SnippetAnalysis *analysis, gint at, GArray *parameters, GError **error);
gboolean snippet_read_picture (SnippetAnalysis *analysis, gint at, GError **error);

/* Returns NULL if there is none of that name. */
const SnippetInput *snippet_find_input (const SnippetAnalysis *analysis, const char *name);

/* constants.c: marks the decimals that become floats, and each const outside functions. */
gboolean snippet_find_constants (SnippetAnalysis *analysis, GError **error);

/* Returns the names in the tokens from @first up to @end, and in the macros that those use. Its
 * values say whether a name is called. It has "##" if further names may be pasted together. */
GHashTable *snippet_collect_names (const SnippetAnalysis *analysis, gint first, gint end);

/* alone.c: returns @text as plain OpenCL C with the same lines, for after alone.cl. Adds a
 * SnippetInsertion to @insertions for all that it has put into those lines. */
char *snippet_write_alone (const SnippetAnalysis *analysis, const char *text, GArray *insertions);

/* rewrite.c: returns the snippet as source that can share a program with any other. It defines the
 * macros that effect.cl needs. */
char *snippet_rewrite (const SnippetAnalysis *analysis, const char *text, const GArray *parameters);
