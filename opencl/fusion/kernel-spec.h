/* All that is compiled into the kernel of a pass, and nothing else. Its bytes are the program's key
 * in the cache, so it starts as zeros. */
#pragma once

#include "pass.h"

enum { OCL_MAX_GEOMETRIES = 6 };

typedef struct {
  const char *library, *source, *function;
  OclConstant constants[OCL_MAX_CONSTANTS];
  guint8 is_table, stores;
  guint8 kind;
  guint8 from, to; /* indexes into the spec's formats, as are arg_formats */
  guint8 arg_kinds[OCL_MAX_ARGS];
  guint8 arg_formats[OCL_MAX_ARGS];
  guint8 arg_buffers[OCL_MAX_ARGS];
} OclStepSpec;

/* A plane of the tile in local memory, in floats. */
typedef struct {
  gint start, margin, pitch;
  gint leader;     /* the first plane that is read from the same memory, at the same places */
  gint first_item; /* of the group; so that small planes keep different work-items busy */
} OclTilePlane;

/* How a launch divides the frame: into tiles for work-groups, and those into blocks of vectors. */
typedef struct {
  gint lanes;
  gint block_vectors, block_rows;
  gint group_width, group_height;
  gint tile_width, tile_height; /* in pixels */
  gint slice_rows;              /* that one task of `prepare` makes */
  gint tile_floats;
  OclTilePlane planes[OCL_MAX_TILE_PLANES];
  gboolean whole; /* no block crosses an edge, and all of its vectors are aligned */
} OclWorkLayout;

typedef struct {
  OclShape shape;
  gint fields;
  gboolean resizes; /* so the source has no block where the output has one */
  OclWorkLayout work;
  OclTiling tiling;
  gint tile_step;
  gint n_formats; /* the first is the source's */
  OclFormat formats[OCL_MAX_GEOMETRIES];
  gint n_steps;
  OclStepSpec steps[OCL_MAX_STEPS];
} OclKernelSpec;

/* Fills in the work layout. @geometries are those of the spec's formats. */
void ocl_kernel_spec_lay_out (
    OclKernelSpec *spec, const OclDevice *device, const OclGeometry *const *geometries);

/* Returns the source of a program with the kernel "run_pass". Its arguments are the layout and the
 * colour of each format, any area, the source, and then for each step: its result if it stores one,
 * and its table or its flag and those of its arguments that have a value. */
char *ocl_kernel_spec_write_source (const OclKernelSpec *spec);
