/* Stages that make a frame of one field alone. */

INLINE vfloat
OWN (bob) (vfloat code, Place place, Image input, int parity)
{
  const float taps[] = { 0.58f, -0.10f, 0.02f };
  vfloat sum = 0;

  if ((place.y & 1) == parity)
    return code;
  EACH (i, 3) sum += taps[i] * (field_row (input, place, -2 * i - 1) + field_row (input, place, 2 * i + 1));
  return sum;
}

/* That frame's luma, blurred down the columns by a Gaussian of sigma 1. A flow would follow the
 * aliasing in the finest detail, which differs between the fields. */
INLINE vfloat
OWN (bob_guide) (vfloat unused, Place place, Image input, int parity)
{
  const float on_row[] = { -0.0125f, 0.1728f, 0.6794f, 0.1728f, -0.0125f };
  const float between_rows[] = { 0, 0.5f, 0.5f, 0, 0 };
  int missing = (place.y & 1) != parity;
  vfloat sum = 0;

  EACH (i, 5) {
    int y = row_in_field (input, 0, place.y + 2 * i - 4 + missing);

    sum += (missing ? between_rows[i] : on_row[i]) * luma_near (input, place, 0, y - place.y);
  }
  return 255 * sum;
}
