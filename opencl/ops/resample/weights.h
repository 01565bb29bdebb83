/* For this folder: the weights that take samples from one grid to another, along one axis. */
#pragma once

#include "resample.h"

/* The output rows that share their loads, and the most loads that a kernel may have in flight. */
enum { BAND_ROWS = 4, MAX_ROWS_AHEAD = 8 };

/* The samples of one component, along a frame's rows or down its columns. */
typedef struct {
  gint pixels;        /* of the frame */
  gint start, length; /* of the picture, which may reach past the frame */
  gint fields;
  gint sub;    /* log2 of the pixels of a sample */
  double site; /* of the first sample, in pixels from the first pixel's centre */
} Axis;

typedef union {
  gint32 integer;
  float real;
} Word;

/* A filter along rows, as in resample.cl. */
typedef struct {
  gint32 offset, first_column, columns, taps;
} RowFilter;

/* These append a filter to the Words of a table. The bands start at the frame's row @top, cover
 * @rows of each field, and their offset is returned. */
RowFilter ocl_weights_add_row_filter (
    GArray *words, OclResampleMethod method, const Axis *from, const Axis *to);
gint32 ocl_weights_add_bands (
    GArray *words, OclResampleMethod method, const Axis *from, const Axis *to, gint top, gint rows);
