/* The reference for cllut. */
#include "lut.h"
#include "samples.h"

static double
locate (const ReferenceTable *table, int c, double value, int *cell)
{
  double share = (value - table->low[c]) / (table->high[c] - table->low[c]);
  double position = CLAMP (share, 0, 1) * (table->size - 1);

  *cell = MIN ((int) position, table->size - 2);
  return position - *cell;
}

static void
follow_curves (const ReferenceTable *curves, double rgb[3])
{
  for (int c = 0; c < 3; c++) {
    int cell;
    double fraction = locate (curves, c, rgb[c], &cell);

    rgb[c] = (1 - fraction) * curves->entries[cell][c] + fraction * curves->entries[cell + 1][c];
  }
}

static const double *
entry_at (const ReferenceTable *lattice, const int cell[3])
{
  return lattice->entries[(cell[2] * lattice->size + cell[1]) * lattice->size + cell[0]];
}

/* Walks along three edges of the cell, that of the greatest fraction first. */
static void
follow_lattice (const ReferenceTable *lattice, double rgb[3])
{
  double fractions[3];
  int cell[3];

  for (int c = 0; c < 3; c++)
    fractions[c] = locate (lattice, c, rgb[c], &cell[c]);
  memcpy (rgb, entry_at (lattice, cell), 3 * sizeof *rgb);
  for (int edge = 0; edge < 3; edge++) {
    const double *from = entry_at (lattice, cell);
    int axis = 0;

    for (int c = 1; c < 3; c++)
      axis = fractions[c] > fractions[axis] ? c : axis;
    cell[axis]++;
    for (int c = 0; c < 3; c++)
      rgb[c] += fractions[axis] * (entry_at (lattice, cell)[c] - from[c]);
    fractions[axis] = -1;
  }
}

void
reference_lut (
    Picture *picture, const ReferenceTable *curves, const ReferenceTable *lattice, double amount)
{
  g_auto (Rgb) rgb = picture_get_rgb (picture);
  double *channels[3] = { rgb.red.samples, rgb.green.samples, rgb.blue.samples };

  for (gsize i = 0; i < plane_size (&rgb.red); i++) {
    double found[3] = { channels[0][i], channels[1][i], channels[2][i] };

    if (curves->size)
      follow_curves (curves, found);
    if (lattice->size)
      follow_lattice (lattice, found);
    for (int c = 0; c < 3; c++)
      channels[c][i] += amount * (CLAMP (found[c], 0, 1) - channels[c][i]);
  }
  picture_set_rgb (picture, &rgb);
}
