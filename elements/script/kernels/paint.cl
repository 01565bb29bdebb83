/* The stage that runs a paint's generated body on each pixel of a block. */

INLINE void
OWN (paint) (Block *block, Image image, int first_row PARAMETERS)
{
  RgbaPatch patch;
  Patch touched;

  script_get_patch (DIRECT, block, image, &patch);
  EACH_VECTOR (image, 0, r, k) {
    Place place = place_of (block, image, 0, r, k);
    Rgb rgb = patch.rgb[r][k];
    vfloat alpha = patch.alpha[r][k], marks;

#if UNROLLS
#pragma unroll
#else
#pragma nounroll
#endif
    for (int i = 0; i < LANES; i++) {
      int own = script_pack (DIRECT, LANE (float, rgb.r, i), LANE (float, rgb.g, i),
          LANE (float, rgb.b, i), LANE (float, alpha, i));
      int4 result = 0;
      int assigned = OWN (body) (WHOLE ? place.x + i : min (place.x + i, image.width - 1),
          first_row + frame_row (place.y), place.y, own, &result ARGUMENTS);

      LANE (float, marks, i) = assigned ? 1.0f : 0.0f;
      if (assigned) {
        /* A channel that the loop never assigns keeps all of its bits. */
        if (ASSIGNS & 1)
          LANE (float, rgb.r, i) = script_unpack (DIRECT, result.x);
        if (ASSIGNS & 2)
          LANE (float, rgb.g, i) = script_unpack (DIRECT, result.y);
        if (ASSIGNS & 4)
          LANE (float, rgb.b, i) = script_unpack (DIRECT, result.z);
        if (result.w != script_channel_int (own, ALPHA))
          LANE (float, alpha, i) = script_unpack (DIRECT, result.w);
      }
    }
    patch.rgb[r][k] = rgb;
    patch.alpha[r][k] = alpha;
    touched[r][k] = marks;
  }
  script_set_patch (DIRECT, block, image, &patch, touched);
}

#undef PARAMETERS
#undef ARGUMENTS
