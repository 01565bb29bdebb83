/* For clkernel: adds white noise of about 20 codes, which is new in each frame. */

float4
effect (Pixel p)
{
  uint bits = p.x * 374761393u + p.y * 668265263u + p.frame * 2246822519u;
  float4 sum = 0;

  for (int i = 0; i < 4; i++) {
    bits = (bits ^ bits >> 15) * 1274126177u;
    sum += convert_float4 (as_uchar4 (bits ^ bits >> 16)) / 255 - 0.5f;
  }
  return at (p, 0, 0) + (float4) (0.136f * sum.xyz, 0);
}
