/* Reads a string property that holds a list of numbers. */
#pragma once

#include "opencl/chain/chain.h"

/* Numbers are separated by commas. With a group size above 1, groups are separated by semicolons.
 * Spaces and a trailing separator are allowed. */
typedef struct {
  const char *property;
  const char *example;
  guint group_size;
  guint min_groups, max_groups;
  double min, max;
  gboolean whole;
} GstCLNumberList;

/* Fills @numbers, which has room for the longest list, and returns the number of groups. Malformed
 * @text fails @chain with an error that points at the place, and gives -1. NULL counts as empty. */
gint gst_cl_numbers_parse (
    const GstCLNumberList *list, const char *text, double *numbers, OclChain *chain);
