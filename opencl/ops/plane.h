/* Lets whole kernels work on any format. A sheet is one component of one field, as a plain array of
 * codes: see plane.cl. Its buffer is the chain's. */
#pragma once

#include "opencl/chain/chain.h"

/* In samples. Rows start at multiples of 4 bytes, and of 16 in a new sheet. */
typedef struct {
  gint32 offset, stride, width, height;
} OclSheetLayout;

typedef struct {
  OclBuffer *buffer;
  guint sample_bytes; /* 1, 2, or 4 for floats and sums */
  OclSheetLayout layout;
} OclSheet;

/* Two arguments of a call: a pointer and a Sheet. */
#define ocl_sheet_layout(sheet) \
  ((OclKernelArg){ .value = &(sheet)->layout, .size = sizeof (OclSheetLayout) })
#define ocl_reads_sheet(sheet) ocl_reads ((sheet)->buffer), ocl_sheet_layout (sheet)
#define ocl_writes_sheet(sheet) ocl_writes ((sheet)->buffer), ocl_sheet_layout (sheet)

OclSheet ocl_sheet_new (OclChain *chain, gint width, gint height, guint sample_bytes);

/* A call of @kernel with plane.cl and group.cl for a library. Its Samples are @lanes of
 * those of @input, and its groups are rows of ITEMS: one in the CPU shape, else up to @items. The
 * last constant is free. */
OclCall ocl_sheet_describe_call (const OclChain *chain, const char *source, const char *kernel,
    const OclSheet *input, guint lanes, guint items);

/* Queues @call with @args, for @columns by @rows work-items. */
#define ocl_sheet_call(chain, call, columns, rows, ...) \
  ocl_sheet_call_with (chain, call, columns, rows, (OclKernelArg[OCL_MAX_CALL_ARGS]){ __VA_ARGS__ })
void ocl_sheet_call_with (
    OclChain *chain, const OclCall *call, gsize columns, gsize rows, const OclKernelArg *args);

/* How many pieces of @size it takes to cover @length. */
static inline gint
ocl_count_pieces (gint length, gsize size)
{
  return (length + (gint) size - 1) / (gint) size;
}

/* A frame that is made of sheets. */
typedef struct {
  OclGeometry geometry;
  OclBuffer *buffer;
} OclStack;

/* The luma of the frame so far, which on RGB is unrounded floats; or all but its alpha. Planes that
 * are plain already are not copied. */
OclStack ocl_stack_of_luma (OclChain *chain);
OclStack ocl_stack_of_colour (OclChain *chain);

/* Returns undefined sheets of the sizes of @model's. */
OclStack ocl_stack_new (OclChain *chain, const OclStack *model, guint sample_bytes);

/* Sheet @index is of component @index / fields. That of the second field of a single row is empty,
 * and calls for it do nothing. */
guint ocl_stack_count (const OclStack *stack);
OclSheet ocl_stack_get (const OclStack *stack, guint index);

/* For a stage to read, after the last call that writes it. */
OclFrame *ocl_stack_wrap (OclChain *chain, const OclStack *stack);
