/* The stage that turns a frame of any format into the finest image of a pyramid. */

/* The output is larger than the input by the margins. */
INLINE vfloat
OWN (flow_luma) (vfloat unused, Place place, Image input, int margin_columns, int margin_rows)
{
  return luma_at (input, place, -margin_columns, -margin_rows);
}
