/* Fills in the rows that a field lacks. A still picture takes them from the fields before and after.
 * A moving one interpolates its own rows, and adds those fields' fine vertical detail. Each of the
 * two guesses counts by how wrong the other is likely to be. The factors were fitted by least squares
 * to clips with pans, noise, text, fades and cuts. */

/* Past an edge, the nearest row of the same field. */
INLINE int
row_in_field (Image image, int c, int y)
{
  int last = image.last_row[c];

  return y < 0 ? y & 1 : y > last ? last - ((y ^ last) & 1) : y;
}

INLINE vfloat
field_row (Image image, Place place, int dy)
{
  return sample (image, place.component, place.x, row_in_field (image, place.component, place.y + dy));
}

INLINE vfloat
field_square (vfloat value)
{
  return value * value;
}

/* @near_before and @near_after have the missing rows, a field away. @far_before and @far_after have
 * this field's rows, two fields away. With @alone, none of them may be used. */
INLINE vfloat
fill_adaptively (Place place, Image input, Image near_before, Image near_after, Image far_before,
    Image far_after, int alone)
{
  /* An 8-bit code, squared. Chroma has far less contrast than luma. */
  int is_chroma = !IS_RGB (input.format) && (place.component == 1 || place.component == 2);
  float unit = (1 << 2 * (DEPTH (input.format) - 8)) * (is_chroma ? 0.15f : 1);
  vfloat above = field_row (input, place, -1), below = field_row (input, place, 1);
  vfloat inner = above + below;
  vfloat bend = inner - (field_row (input, place, -3) + field_row (input, place, 3));
  vfloat there[2], detail[2], change[2];

  EACH (side, 2) {
    Image near = side ? near_after : near_before, far = side ? far_after : far_before;

    there[side] = field_row (near, place, 0);
    detail[side] = 2 * there[side] - (field_row (near, place, -2) + field_row (near, place, 2));
    change[side] = field_square (field_row (far, place, -1) - above)
        + field_square (field_row (far, place, 1) - below) + (alone ? 1e8f * unit : 0);
  }

  /* What interpolating down the column is likely to miss. */
  vfloat texture = field_square (above - below) + 0.5f * field_square (bend)
      + 1.2f * fabs (detail[0] * detail[1]) + 110 * unit;

  /* A side gives less of its detail the more it has changed, and so none across a cut. */
  vfloat doubt_before = 6 * change[0] + 500 * unit, doubt_after = 6 * change[1] + 500 * unit;
  vfloat moving = 0.5f * inner + 0.08f * bend
      + 0.16f * texture * (doubt_after * detail[0] + doubt_before * detail[1])
          / (doubt_before * doubt_after + texture * (doubt_before + doubt_after));

  /* What weaving is likely to miss. That is more where the woven rows would make a comb. */
  vfloat still = 0.5f * (there[0] + there[1]);
  vfloat comb = 8 * still - 0.5f * (detail[0] + detail[1]) - 4 * inner;
  vfloat motion = (5 * field_square (there[0] - there[1]) + 1.3f * (change[0] + change[1]))
      * (texture + 0.18f * field_square (comb));

  return still + (moving - still) * (motion / (motion + texture * texture));
}
