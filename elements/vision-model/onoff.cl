/* Centre-surround cells: a difference of two Gaussians of luma, times @gain, plus @rest. */

#if TILED

#define RADIUS_OF(plane) ((plane) == 0 ? CENTER_RADIUS : SURROUND_RADIUS)

INLINE void
OWN (onoff_down) (Tile tile, Place origin, Image input, float16 center, float16 surround,
    float gain, float rest)
{
  CONVOLVE_COLUMNS (tile, input, RADIUS_OF (plane), plane == 0 ? center : surround,
      luma_near (input, from, 0, 0))
}

INLINE vfloat
OWN (onoff) (vfloat y, Tile tile, Place place, Image input, float16 center, float16 surround,
    float gain, float rest)
{
  return multiply_add (convolve_row (tile, 0, place, RADIUS_OF (0), center)
          - convolve_row (tile, 1, place, RADIUS_OF (1), surround),
      gain, (vfloat) (rest));
}

#else

INLINE vfloat
OWN (onoff_wide_down) (vfloat unused, Place place, Image input, global const float *table,
    int radius)
{
  vfloat sum;

  SUM_GAUSSIAN (sum, table, radius, 0, luma_near (input, place, 0, d))
  return sum;
}

INLINE vfloat
OWN (onoff_wide) (vfloat y, Place place, Image center, global const float *center_table,
    int center_radius, Image surround, global const float *surround_table, int surround_radius,
    float gain, float rest)
{
  return multiply_add (sum_gaussian_along (center, 0, place, center_table, center_radius)
          - sum_gaussian_along (surround, 0, place, surround_table, surround_radius),
      gain, (vfloat) (rest));
}

#endif
