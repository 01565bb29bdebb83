/* Stores the converted picture as a packed tensor. The output's codes are floats from 0 to 255.
 * @values has, for red, green and blue, their gains, their offsets, the border's codes and their
 * places among the channels, each in four floats. TYPE and its values are those of tensor.c. */

#define FLOAT32 0
#define FLOAT16 1

INLINE void
OWN (store_one) (global uchar *tensor, uint index, float value)
{
  if (TYPE == FLOAT32)
    ((global float *) tensor)[index] = value;
  else if (TYPE == FLOAT16)
    vstore_half_rte (value, index, (global half *) tensor);
  else
    tensor[index] = (uchar) as_uint (value + ROUNDER);
}

/* A channel is @channel_step numbers from the next, and a pixel @pixel_step. */
INLINE void
OWN (make_tensor) (Block *block, Tile tile, Image input, global const float *table, Image from,
    Image to, float16 matrix, OWN (Tones) tones, float16 values, int channel_step, int pixel_step,
    global uchar *tensor)
{
  struct OWN (Source) source = { tile, table };

  UNROLL_VECTORS (to, 0, r, k, {
    Place place = place_of (block, to, 0, r, k);
    vint border = OWN (in_border) (&source, to, place);
    uint pixel = (frame_row (place.y) * to.width + place.x) * pixel_step;
    vfloat codes[3];

    OWN (convert_colour) (codes, block, &source, from, to, matrix, tones, 0, r, k);
    EACH (c, 3) {
      vfloat value = border ? (vfloat) (LANE (float, values, 8 + c)) : limit (codes[c], 0, 255);
      uint index = pixel + (uint) LANE (float, values, 12 + c) * channel_step;

      value = multiply_add (value, LANE (float, values, c), (vfloat) (LANE (float, values, 4 + c)));
      if (WHOLE && TYPE == FLOAT32 && pixel_step == 1) {
        *(global vfloat *) ((global float *) tensor + index) = value;
      } else {
        EACH (i, LANES) if (WHOLE || place.x + i < to.width)
          OWN (store_one) (tensor, index + i * pixel_step, LANE (float, value, i));
      }
    }
  })
}
