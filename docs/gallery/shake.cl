/* For clkernel: moves each frame by up to four pixels. */

float4
effect (Pixel p)
{
  return at (p, (p.frame * 5 + 4) % 9 - 4, (p.frame * 3 + 3) % 7 - 3);
}
