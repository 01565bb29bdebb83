/* For clkernel: waves run outwards from the middle. */
PARAM (float, height, 6.0f);
PARAM (float, speed, 5.0f);

float4
effect (Pixel p)
{
  float2 away = (float2) (p.x - p.width / 2, p.y - p.height / 2);
  float2 shift = normalize (away) * height * sin (length (away) / 10 - p.time * speed);

  return at (p, round (shift.x), round (shift.y));
}
