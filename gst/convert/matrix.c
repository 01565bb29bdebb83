/* The affine maps between codes, RGB and sets of primaries. */
#include "matrix.h"

static Matrix
diagonal (double a, double b, double c)
{
  return (Matrix){ { { a, 0, 0 }, { 0, b, 0 }, { 0, 0, c } } };
}

Matrix
matrix_compose (Matrix first, Matrix second)
{
  Matrix both = { { { 0 } } };

  for (int row = 0; row < 3; row++) {
    both.rows[row][3] = second.rows[row][3];
    for (int column = 0; column < 4; column++) {
      for (int i = 0; i < 3; i++)
        both.rows[row][column] += second.rows[row][i] * first.rows[i][column];
    }
  }
  return both;
}

Matrix
matrix_scale (Matrix matrix, double factor)
{
  return matrix_compose (matrix, diagonal (factor, factor, factor));
}

static double
cofactor (const Matrix *matrix, int row, int column)
{
  const double *a = matrix->rows[(row + 1) % 3], *b = matrix->rows[(row + 2) % 3];

  return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

static Matrix
matrix_invert (Matrix matrix)
{
  Matrix inverse = { { { 0 } } };
  double determinant = 0;

  for (int i = 0; i < 3; i++)
    determinant += matrix.rows[0][i] * cofactor (&matrix, 0, i);
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      inverse.rows[i][j] = cofactor (&matrix, j, i) / determinant;
      inverse.rows[i][3] -= inverse.rows[i][j] * matrix.rows[j][3];
    }
  }
  return inverse;
}

void
matrix_write (Matrix matrix, float floats[12])
{
  for (int i = 0; i < 12; i++)
    floats[i] = (float) matrix.rows[i / 4][i % 4];
}

/* From 0..1, or -0.5..0.5 for chroma, to codes. */
static Matrix
to_codes (const OclGeometry *geometry)
{
  OclLevels levels = ocl_geometry_get_levels (geometry);
  Matrix matrix = { { { 0 } } };

  for (int c = 0; c < 3; c++) {
    gboolean chroma = c > 0 && !geometry->format.is_rgb;

    matrix.rows[c][c] = chroma ? levels.chroma_span : levels.span;
    matrix.rows[c][3] = chroma ? levels.neutral : levels.black;
  }
  return matrix;
}

static Matrix
from_codes (const OclGeometry *geometry)
{
  Matrix matrix = matrix_invert (to_codes (geometry));

  return geometry->format.n_components == 1 ? matrix_compose (matrix, diagonal (1, 0, 0)) : matrix;
}

static Matrix
rgb_to_components (const OclGeometry *geometry)
{
  double kr = geometry->colour.kr, kb = geometry->colour.kb, kg = 1 - kr - kb;
  Matrix differences = { { { kr, kg, kb }, { -kr, -kg, 1 - kb }, { 1 - kr, -kg, -kb } } };

  if (geometry->format.is_rgb)
    return diagonal (1, 1, 1);
  return matrix_compose (differences, diagonal (1, 0.5 / (1 - kb), 0.5 / (1 - kr)));
}

Matrix
matrix_to_rgb (const OclGeometry *geometry)
{
  return matrix_compose (from_codes (geometry), matrix_invert (rgb_to_components (geometry)));
}

Matrix
matrix_from_rgb (const OclGeometry *geometry)
{
  return matrix_compose (rgb_to_components (geometry), to_codes (geometry));
}

Matrix
matrix_between_levels (const OclGeometry *from, const OclGeometry *to)
{
  return matrix_compose (from_codes (from), to_codes (to));
}

/* The white point of @info, transformed by @from_xyz, as a diagonal matrix. */
static Matrix
white_under (Matrix from_xyz, const GstVideoColorPrimariesInfo *info)
{
  Matrix white = { { { [3] = info->Wx / info->Wy }, { [3] = 1 },
      { [3] = (1 - info->Wx - info->Wy) / info->Wy } } };

  white = matrix_compose (white, from_xyz);
  return diagonal (white.rows[0][3], white.rows[1][3], white.rows[2][3]);
}

/* From linear RGB to Bradford's cone responses, as fractions of those to white. */
static Matrix
to_cones (GstVideoColorPrimaries primaries)
{
  static const Matrix bradford = { { { 0.8951, 0.2664, -0.1614 }, { -0.7502, 1.7135, 0.0367 },
      { 0.0389, -0.0685, 1.0296 } } };
  const GstVideoColorPrimariesInfo *info = gst_video_color_primaries_get_info (primaries);
  Matrix chromaticities = { { { info->Rx, info->Gx, info->Bx }, { info->Ry, info->Gy, info->By },
      { 1 - info->Rx - info->Ry, 1 - info->Gx - info->Gy, 1 - info->Bx - info->By } } };
  Matrix to_xyz =
      matrix_compose (white_under (matrix_invert (chromaticities), info), chromaticities);

  return matrix_compose (
      matrix_compose (to_xyz, bradford), matrix_invert (white_under (bradford, info)));
}

Matrix
matrix_between_primaries (GstVideoColorPrimaries from, GstVideoColorPrimaries to)
{
  return matrix_compose (to_cones (from), matrix_invert (to_cones (to)));
}
