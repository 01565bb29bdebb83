/* A stage is one step of a filter: an OpenCL C function, and the values of its arguments. */
#pragma once

#include "opencl/memory/table.h"

typedef struct _OclFrame OclFrame;

enum { OCL_MAX_ARGS = 12, OCL_MAX_CONSTANTS = 4, OCL_MAX_TILE_PLANES = 5 };

/* What the function takes first and what it returns, for LANES pixels side by side. The runtime
 * converts from and to the frame's format, clamps and rounds: see kernels/colour.cl. */
typedef enum {
  OCL_STAGE_LUMA,      /* vfloat (vfloat y): black is 0 and white 1; colour is kept */
  OCL_STAGE_GREY,      /* the same, but the result has no colour */
  OCL_STAGE_CHROMA,    /* vfloat (vfloat difference): 0 is grey; luma is kept */
  OCL_STAGE_RGB,       /* Rgb (Rgb): 0 to 1 */
  OCL_STAGE_COMPONENT, /* vfloat (vfloat code): each component in turn, on its own grid */
  OCL_STAGE_BLOCK,     /* void (Block *): rounds for itself */
} OclStageKind;

typedef enum {
  OCL_ARG_NONE,
  OCL_ARG_INT,
  OCL_ARG_FLOAT,
  OCL_ARG_FLOAT16,
  OCL_ARG_FLOATS, /* global const float *: a few, which are compared at each launch */
  OCL_ARG_TABLE,  /* global const float *: any number */
  OCL_ARG_BUFFER, /* global const float *: what a call has computed */
  OCL_ARG_PLACE,  /* Place: where the function's pixels are */
  OCL_ARG_INPUT, /* Image: the stage's input, which must then be in memory, so it starts a launch */
  OCL_ARG_FRAME, /* Image: another frame, with as many fields */
  OCL_ARG_FRAMES, /* Images: one or more of one geometry, likewise; their number is compiled in */
  OCL_ARG_FROM,   /* Image: the input's format and size, without its pixels */
  OCL_ARG_TO,     /* Image: the same of the output */
  OCL_ARG_RESULT, /* global uchar *: the output's bytes, which the stage stores; nothing follows it
                   */
  OCL_ARG_CANVAS, /* global const uchar *: what the output holds before, in ocl_chain_paint () */
  OCL_N_ARG_KINDS,
} OclArgKind;

typedef struct {
  OclArgKind kind;
  union {
    gint32 integer;
    float real;
    float reals[16];
    GBytes *data;
    OclTable *table;
    OclBuffer *buffer;
    OclFrame *frame;
    GPtrArray *frames;
  };
} OclArg;

#define ocl_int(value) ((OclArg){ OCL_ARG_INT, .integer = (value) })
#define ocl_float(value) ((OclArg){ OCL_ARG_FLOAT, .real = (float) (value) })
#define ocl_floats(bytes) ((OclArg){ OCL_ARG_FLOATS, .data = (bytes) })
#define ocl_table(shared) ((OclArg){ OCL_ARG_TABLE, .table = (shared) })
#define ocl_buffer(computed) ((OclArg){ OCL_ARG_BUFFER, .buffer = (computed) })
#define ocl_frame(other) ((OclArg){ OCL_ARG_FRAME, .frame = (other) })
#define ocl_frames(others) ((OclArg){ OCL_ARG_FRAMES, .frames = (others) })
#define ocl_place() ((OclArg){ OCL_ARG_PLACE })
#define ocl_input() ((OclArg){ OCL_ARG_INPUT })
#define ocl_from() ((OclArg){ OCL_ARG_FROM })
#define ocl_to() ((OclArg){ OCL_ARG_TO })
#define ocl_canvas() ((OclArg){ OCL_ARG_CANVAS })
#define ocl_result() ((OclArg){ OCL_ARG_RESULT })

/* A macro for the stage's source. Each new value is a new program. */
typedef struct {
  const char *name;
  gssize value;
} OclConstant;

/* A separable filter does its vertical half for a whole work-group, into local memory: see
 * kernels/tile.cl. `prepare` takes the Tile and the stage's arguments, and fills planes that reach
 * `radius` pixels past the group's left and right. The stage's function gets the Tile second. */
typedef struct {
  const char *prepare;
  gint32 radius;
  gint32 n_planes;
  guint8 grids[8]; /* for each plane, the component whose subsampling it has */

  /* Or the stage lays out local memory itself, and has an OclArea: see kernels/area.cl. Then
   * `prepare` is a function of the library, which takes the stage's first two arguments and ends
   * with SHARE_TILE (). */
  struct {
    gint32 floats;
    gint32 max_width, height; /* in pixels: multiples of the widest block, and of 2 */
    gint32 group_items;
  } own;
} OclTiling;

/* The part of the output that a launch makes, in pixels of the frame. None of it is compiled in. */
typedef struct {
  gint32 left, top; /* multiples of OCL_AREA_COLUMNS and OCL_AREA_ROWS */
  gint32 right, bottom;
  gint32 tile_width; /* is rounded down to whole blocks */
} OclArea;

/* Whole blocks of any format, in any shape and in both fields. */
enum { OCL_AREA_COLUMNS = 32, OCL_AREA_ROWS = 4 };

/* All strings are static or interned. A source wraps the names that it defines in OWN (), so that
 * it can appear twice in a program. */
typedef struct {
  OclStageKind kind;
  const char *library; /* optional: source that stages share, included once before them */
  const char *source;
  const char *function;
  OclArg args[OCL_MAX_ARGS];
  OclConstant constants[OCL_MAX_CONSTANTS];
  OclTiling tiling;
  OclArea area; /* if the tiling is its own */

  /* For a COMPONENT or BLOCK stage whose output differs from its input. If the size differs, the
   * function's first argument is undefined. */
  const OclGeometry *output;

  /* It reads each sample of ocl_input () only a few times, so luma curves before it are cheaper
   * applied to each read than in a launch of their own. */
  gboolean reads_sparingly;

  /* With these arguments it is to change nothing. */
  gboolean neutral;

  const char *owner; /* set by the chain, for the profile */
} OclStage;

static inline gboolean
ocl_stage_has_arg (const OclStage *stage, OclArgKind kind)
{
  for (guint i = 0; i < OCL_MAX_ARGS && stage->args[i].kind; i++) {
    if (stage->args[i].kind == kind)
      return TRUE;
  }
  return FALSE;
}

/* Adds @arg after those that @stage has. */
static inline void
ocl_stage_add_arg (OclStage *stage, OclArg arg)
{
  guint count = 0;

  while (count < OCL_MAX_ARGS - 1 && stage->args[count].kind)
    count++;
  g_assert (!stage->args[count].kind);
  stage->args[count] = arg;
}
