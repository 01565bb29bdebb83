/* Describes where a frame's samples lie in its buffer, and what their codes mean.
 * No struct here has padding, so memcmp compares them. */
#pragma once

#include <glib.h>

enum { OCL_MAX_COMPONENTS = 4, OCL_ALPHA = 3 };

/* Components are Y U V A, R G B A or Y alone, whatever their order in memory. */
typedef struct {
  guint8 n_components;
  guint8 is_rgb;
  guint8 depth;        /* codes run from 0 to 2^depth - 1 */
  guint8 sample_bytes; /* 1 or 2; 4 holds unrounded codes as floats */
  guint8 shift;        /* bits below the code */
  guint8 big_endian;
  guint8 plane[OCL_MAX_COMPONENTS];
  guint8 offset[OCL_MAX_COMPONENTS]; /* bytes from the start of a row to its first sample */
  guint8 step[OCL_MAX_COMPONENTS];   /* bytes from one sample to the next */
  guint8 sub_x[OCL_MAX_COMPONENTS];  /* log2 of the subsampling */
  guint8 sub_y[OCL_MAX_COMPONENTS];
  guint8 unused[2];
} OclFormat;

/* Returns the component whose samples are farthest apart in @plane, such as YUY2's U. */
guint ocl_format_get_coarsest (const OclFormat *format, guint plane);

/* The bytes that @width pixels take in a row of @plane. */
gsize ocl_format_get_row_bytes (const OclFormat *format, guint plane, gsize width);

typedef struct {
  gboolean full_range;
  float kr, kb; /* the shares of red and blue in luma */
} OclColour;

/* Offsets and strides are multiples of 4. */
typedef struct {
  gint offset_bytes;
  gint stride_bytes;
  gint rows; /* that there is room for */
} OclPlaneLayout;

typedef struct {
  OclFormat format;
  OclColour colour;
  gint width, height;
  gint fields; /* 2 if even and odd rows are separate pictures, else 1 */
  OclPlaneLayout planes[OCL_MAX_COMPONENTS];
  gboolean
      has_gaps; /* others see this layout, and a pass would leave some of its bytes unwritten */
  guint64 size_bytes;
} OclGeometry;

/* Kernels address a frame with 32-bit integers. */
#define OCL_MAX_FRAME_BYTES ((guint64) G_MAXINT32 - 65536)
#define OCL_MAX_SIDE 65536

gboolean ocl_geometry_equal (const OclGeometry *a, const OclGeometry *b);

guint ocl_geometry_count_planes (const OclGeometry *geometry);

/* The size of @component, in samples. */
gint ocl_geometry_get_columns (const OclGeometry *geometry, guint component);
gint ocl_geometry_get_rows (const OclGeometry *geometry, guint component);

/* Gives each component a plane of its own, of samples of @sample_bytes. Call it on a copy of a
 * geometry, after any change to its size, components or subsampling. */
void ocl_geometry_lay_out (OclGeometry *geometry, guint sample_bytes);

/* The codes of black and of white above it, and of zero chroma and its whole swing. */
typedef struct {
  double black, span, neutral, chroma_span;
} OclLevels;

OclLevels ocl_geometry_get_levels (const OclGeometry *geometry);

/* Sets the unrounded @codes of each component for a @colour of 0xAARRGGBB. */
void ocl_geometry_encode_colour (
    const OclGeometry *geometry, guint32 colour, float codes[OCL_MAX_COMPONENTS]);

/* Bytes that go from one buffer to another. */
typedef struct {
  gsize from, to, size;
} OclSpan;

/* Finds @rows rows in two frames that differ only in height, and returns the number of spans. Both
 * first rows start a block of chroma, and the rows end with one or with both frames. */
guint ocl_geometry_get_spans (const OclGeometry *from, gint from_row, const OclGeometry *to,
    gint to_row, gint rows, OclSpan spans[OCL_MAX_COMPONENTS]);

/* Padding is every byte that holds no sample. In memory that others see it is zeros, since reused
 * memory would otherwise show another stream's pixels there. */

/* Whether @geometry has padding besides what completes each row to a multiple of @unit bytes. */
gboolean ocl_geometry_has_padding (const OclGeometry *geometry, guint unit);

/* @size is that of @pixels, and at least the geometry's. */
void ocl_geometry_clear_padding (const OclGeometry *geometry, guint8 *pixels, gsize size);
