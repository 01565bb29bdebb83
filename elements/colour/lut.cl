/* Looks colours up in three curves, linearly, and then in a lattice, by tetrahedra.
 *
 * A table's @axes are, for red, green and blue, a scale and then a shift that take a value to a
 * position among the entries; then its size; and for the lattice, its least value and its unit. */

/* Returns the entry at or before @value's position, and sets how far it is to the next. */
INLINE vfloat
OWN (find_cell) (vfloat value, float16 axes, int c, vfloat *fraction)
{
  vfloat position = multiply_add (value, LANE (float, axes, c), (vfloat) (LANE (float, axes, 3 + c)));
  vfloat cell = nearest (limit (position - 0.5f, 0, axes.s6 - 2));

  *fraction = saturate (position - cell);
  return cell;
}

INLINE vuint
OWN (to_index) (vfloat whole)
{
  return as_vuint (whole + ROUNDER) - as_uint (ROUNDER);
}

INLINE vfloat
OWN (follow_curve) (vfloat value, global const float *curves, float16 axes, int c)
{
  vfloat fraction, before, after;
  vuint index = OWN (to_index) (3 * OWN (find_cell) (value, axes, c, &fraction));

  EACH (i, LANES) {
    global const float *entry = curves + LANE (uint, index, i) + c;

    LANE (float, before, i) = entry[0];
    LANE (float, after, i) = entry[3];
  }
  return fma (after, fraction, before * (1 - fraction));
}

/* Adds the lattice's entries at @corner, times @weight, to @sum. Red and green have the low bits of a
 * word each, and blue has the rest of both. */
INLINE void
OWN (add_corner) (Rgb *sum, global const float *lattice, vfloat corner, vfloat weight)
{
  const uint mask = (1 << LATTICE_BITS) - 1;
  vuint index = OWN (to_index) (corner), first, second;
  JOIN (ulong, LANES) entries;

  EACH (i, LANES) LANE (ulong, entries, i) = ((global const ulong *) lattice)[LANE (uint, index, i)];
#if LANES == 4
  first = as_uint8 (entries).even;
  second = as_uint8 (entries).odd;
#else
  first = as_uint16 (entries).even;
  second = as_uint16 (entries).odd;
#endif
  sum->r = fma (to_float ((first & mask) | TAG), weight, sum->r);
  sum->g = fma (to_float ((second & mask) | TAG), weight, sum->g);
  sum->b = fma (to_float (first >> LATTICE_BITS | (second & ~mask) >> (2 * LATTICE_BITS - 32) | TAG), weight, sum->b);
}

/* The tetrahedron goes from the cell's first corner to its last, along the axis of the greatest
 * fraction first and that of the least last. */
INLINE Rgb
OWN (follow_lattice) (Rgb rgb, global const float *lattice, float16 axes)
{
  vfloat r, g, b, red_step = 1, green_step = axes.s6, blue_step = axes.s6 * axes.s6;
  vfloat first = OWN (find_cell) (rgb.r, axes, 0, &r) + OWN (find_cell) (rgb.g, axes, 1, &g) * green_step
      + OWN (find_cell) (rgb.b, axes, 2, &b) * blue_step;
  vfloat last = first + (red_step + green_step + blue_step);
  vfloat most = greater_of (greater_of (r, g), b), least = lesser_of (lesser_of (r, g), b);
  vfloat middle = greater_of (lesser_of (r, g), lesser_of (greater_of (r, g), b));
  Rgb sum = { (vfloat) (0), (vfloat) (0), (vfloat) (0) };

  OWN (add_corner) (&sum, lattice, first, 1 - most);
  OWN (add_corner) (&sum, lattice, first + (r == most ? red_step : g == most ? green_step : blue_step), most - middle);
  OWN (add_corner) (&sum, lattice, last - (b == least ? blue_step : g == least ? green_step : red_step), middle - least);
  OWN (add_corner) (&sum, lattice, last, least);
  return (Rgb){ multiply_add (sum.r, axes.s8, (vfloat) (axes.s7)), multiply_add (sum.g, axes.s8, (vfloat) (axes.s7)),
    multiply_add (sum.b, axes.s8, (vfloat) (axes.s7)) };
}

INLINE Rgb
OWN (lut) (Rgb rgb, global const float *curves, float16 curve_axes, global const float *lattice,
    float16 lattice_axes, float amount)
{
  Rgb found = rgb;

  if (HAS_CURVES) {
    found = (Rgb){ OWN (follow_curve) (rgb.r, curves, curve_axes, 0), OWN (follow_curve) (rgb.g, curves, curve_axes, 1),
      OWN (follow_curve) (rgb.b, curves, curve_axes, 2) };
  }
  if (HAS_LATTICE)
    found = OWN (follow_lattice) (found, lattice, lattice_axes);
  found = saturate_rgb (found);
  return (Rgb){ multiply_add (found.r - rgb.r, amount, rgb.r), multiply_add (found.g - rgb.g, amount, rgb.g),
    multiply_add (found.b - rgb.b, amount, rgb.b) };
}
