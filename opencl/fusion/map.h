/* Maps move whole pixels: crops, flips, quarter turns and borders. */
#pragma once

#include "frame.h"

/* Where an output pixel (X, Y) comes from: the source's column x + step_x * X and row
 * y + step_y * Y, after X and Y have changed places if it is transposed. Rows are those of whole
 * frames. A sample of subsampled chroma comes from its block's first pixel. Where a transposition
 * or a border cuts across blocks, it is the mean over its pixels. */
typedef struct {
  gint x, y;
  gint step_x, step_y; /* 1 or -1 */
  gboolean transposed;
  gint source_fields;
  gboolean has_border;
  float border[OCL_MAX_COMPONENTS]; /* the codes of all that lies outside the source */
} OclMap;

/* Returns the stage that makes @to of @from, which have one format and as many fields. It points to
 * @to. A transposed frame has no fields, so there both have one, whatever `source_fields` is. */
OclStage ocl_map_get_stage (const OclMap *map, const OclGeometry *from, const OclGeometry *to);

/* For the planner. @stage makes a frame of @input. If it is a map, returns a frame of the very same
 * bytes, whose recipes do the mapping before the point stages that lead to @input, and in one step
 * with the maps among them; or NULL if no stage can be passed. Adds references to the recipes that
 * it passed to @passed, last first. */
OclFrame *ocl_map_hoist (const OclStage *stage, OclFrame *input, GPtrArray *passed);
