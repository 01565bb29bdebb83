/* Gives a frame another size, by the nearest sample. */

INLINE vfloat
OWN (stretch) (vfloat unused, Place place, Image input, Image to)
{
  int c = place.component;
  /* Both products are at most 2^32, less a row or a column, for samples inside the frame. */
  vuint x = as_vuint (place.x + LANE_INDEX) * (uint) input.columns[c] + (uint) input.columns[c] / 2;
  uint rows = input.last_row[c] + 1, y = place.y * rows + rows / 2;

  return sample_each (input, c, as_vint (x / (uint) to.columns[c]), y / (to.last_row[c] + 1));
}
