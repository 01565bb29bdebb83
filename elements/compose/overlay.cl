/* Blends up to four sprites over a block, by Porter and Duff's "over" on straight alpha. Subsampled
 * chroma becomes the mean of what its pixels would. */

#define SPRITE_MARGIN 32 /* as in sprite.h */

typedef struct {
  global const uchar *pixels;
  int left, top, width, height; /* in the frame, without the margins */
  int stride;                   /* in bytes */
  float opacity;                /* for each code of alpha */
} OWN (Sprite);

/* @place is a vector of the frame, in a block that meets the sprite's columns. */
INLINE vfloat
OWN (read) (OWN (Sprite) sprite, int c, Place place)
{
  int x = place.x - sprite.left + SPRITE_MARGIN;
  int y = min (max (frame_row (place.y) - sprite.top, 0), sprite.height - 1);

  return to_float (
      fetch_moved (sprite.pixels + (uint) ((c * sprite.height + y) * sprite.stride + 2 * (x & -FETCH_UNITS)),
          x & (FETCH_UNITS - 1), 2, 0, 2, TAG));
}

/* A code of the frame is @gain times the sprite's, plus @chroma_offset for chroma. */
INLINE void
OWN (blend) (Block *block, Image image, OWN (Sprite) sprite, float gain, float chroma_offset)
{
  Patch above, both;

  EACH_VECTOR (image, 0, r, k) {
    Place place = place_of (block, image, 0, r, k);
    uint row = frame_row (place.y) - sprite.top;

    above[r][k] = OWN (read) (sprite, ALPHA, place) * (row < (uint) sprite.height ? sprite.opacity : 0);
    if (HAS_ALPHA (image.format)) {
      both[r][k] = above[r][k] + block->codes[ALPHA][r][k] * (1.0f / TOP (image.format)) * (1 - above[r][k]);
      block->codes[ALPHA][r][k] = round_codes (image, both[r][k] * (float) TOP (image.format));
    }
  }
  EACH (c, 3) if (c < COMPONENTS (image.format)) {
    int subsampled = SUB_X (image.format, c) > 0;
    Patch change;

    EACH_VECTOR (image, 0, r, k) {
      vfloat codes = multiply_add (OWN (read) (sprite, c, place_of (block, image, 0, r, k)), gain,
          (vfloat) (c > 0 && is_yuv (image) ? chroma_offset : 0));

      change[r][k] = above[r][k]
          * (codes - (subsampled ? upsample_chroma (block->codes[c], image, r, k) : block->codes[c][r][k]));
    }
#define MEAN(patch) (subsampled ? downsample_mean (block, patch, image, r, k) : patch[r][k])
    EACH_VECTOR (image, c, r, k) {
      vfloat step = MEAN (change);

      if (HAS_ALPHA (image.format))
        step *= 1 / limit (MEAN (both), 1e-20f, MAXFLOAT);
      block->codes[c][r][k] = round_codes (image, block->codes[c][r][k] + step);
    }
#undef MEAN
  }
}

/* @places has each sprite's left, top, width and height. @values has their four strides, their four
 * opacities, the gain and the offset. */
INLINE void
OWN (overlay) (Block *block, Image image, int count, float16 places, float16 values,
    global const float *first, global const float *second, global const float *third,
    global const float *fourth)
{
#define PICK(a, b, c, d) (i == 0 ? (a) : i == 1 ? (b) : i == 2 ? (c) : (d))
  _Pragma ("nounroll") REPEAT (i, count) {
    float4 place = PICK (places.s0123, places.s4567, places.s89ab, places.scdef);
    OWN (Sprite) sprite = { (global const uchar *) PICK (first, second, third, fourth), (int) place.x,
      (int) place.y, (int) place.z, (int) place.w,
      (int) PICK (values.s0, values.s1, values.s2, values.s3),
      PICK (values.s4, values.s5, values.s6, values.s7) };

    if (block->x + BLOCK_WIDTH > sprite.left && block->x < sprite.left + sprite.width
        && frame_row (block->y + BLOCK_ROWS - 1) >= sprite.top
        && frame_row (block->y) < sprite.top + sprite.height)
      OWN (blend) (block, image, sprite, values.s8, values.s9);
  }
#undef PICK
}
