/* Analyses a snippet from its tokens, with no C compiler, and rewrites it for fusion. */
#pragma once

#include "tokens.h"

enum { SNIPPET_MAX_PARAMETERS = 32 };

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

/* Returns the snippet as source that can share a program with any other. It defines SNIPPET_EFFECT
 * and SNIPPET_VALUES for effect.cl. */
char *snippet_rewrite (const SnippetAnalysis *analysis, const char *text, const GArray *parameters);
