/* For clkernel: the mean of four frames, in which all that moves is blurred. */

float4
effect (Pixel p)
{
  return (at (p, 0, 0) + past (p, 1, 0, 0) + past (p, 2, 0, 0) + past (p, 3, 0, 0)) / 4;
}
