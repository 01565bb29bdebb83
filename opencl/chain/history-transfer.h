/* Takes one filter's history from the devices that have it to those that are to go on with it. */
#pragma once

#include "cycle.h"

/* Rows of a picture, from the first up to the end. */
typedef struct {
  gint first, end;
} OclRows;

/* A chain that nobody is running, and the part of the picture that it works on. */
typedef struct {
  OclChain *chain;
  OclContext *context;
  OclRows held;         /* with the overlap */
  OclRows owned;        /* those that it gets right; all sites' together are the picture */
  OclGeometry geometry; /* of the held rows, if any site has less than the whole picture */
} OclHistorySite;

/* Gives each of @to the history of its held rows, or with @only_feedback just the last result. A
 * chain may be in both lists. History that is not OCL_HISTORY_ROWS moves only between whole
 * pictures, and state does not move. Waits for the devices. On failure, *@culprit is the one that
 * failed. */
gboolean ocl_history_transfer (const OclHistorySite *from, guint n_from, const OclHistorySite *to,
    guint n_to, gboolean only_feedback, OclContext **culprit, GError **error);
