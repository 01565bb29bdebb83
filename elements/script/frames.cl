/* Pixels of frames in any format, as scripts see them. It follows rgba.cl and operators.cl. */

INLINE int
script_pack (float r, float g, float b, float a)
{
#define BYTE(value) (as_uint (fma (value, 255.0f, ROUNDER)) & 255)
  return BYTE (r) | BYTE (g) << 8 | BYTE (b) << 16 | BYTE (a) << 24;
#undef BYTE
}

INLINE float
script_unpack (int byte)
{
  return (as_float (byte | as_int (ROUNDER)) - ROUNDER) * (1.0f / 255);
}

INLINE int
script_read_frame (Image image, int x, int row, int dy)
{
  float4 rgba = rgba_at (image, x, row + script_limit_rows (dy));

  return script_pack (rgba.x, rgba.y, rgba.z, rgba.w);
}
