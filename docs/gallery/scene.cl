/* For clkernel: the gallery's input, drawn on 320x180 whatever the frame holds. Each frame, the
 * ball moves two pixels right, the boat two left and the balloon two up. All have some grain, so
 * that their motion can be seen inside them. */

float
random_at (int x, int y)
{
  uint bits = (uint) x * 374761393u + (uint) y * 668265263u;

  bits = (bits ^ bits >> 13) * 1274126177u;
  return (bits >> 16) / 65535.0f;
}

/* Smooth, from 0 to 1. */
float
noise (float2 spot)
{
  float2 corner = floor (spot), t = smoothstep (0.0f, 1.0f, spot - corner);
  int x = corner.x, y = corner.y;

  return mix (mix (random_at (x, y), random_at (x + 1, y), t.x),
      mix (random_at (x, y + 1), random_at (x + 1, y + 1), t.x), t.y);
}

float
rough (float2 spot)
{
  float sum = 0;

  for (int octave = 0; octave < 4; octave++)
    sum += noise (spot * (1 << octave) + 17 * octave) / (2 << octave);
  return sum;
}

/* @outside is the distance from a shape's edge, in pixels. */
float3
paint (float3 under, float3 colour, float outside)
{
  return mix (under, colour, clamp (0.5f - outside, 0.0f, 1.0f));
}

float
box (float2 spot, float x, float y, float half_width, float half_height)
{
  return fmax (fabs (spot.x - x) - half_width, fabs (spot.y - y) - half_height);
}

float
grain (float2 spot)
{
  return 0.88f + 0.2f * noise (spot / 1.7f);
}

float3
landscape (float2 spot)
{
  float3 colour = mix ((float3) (0.16f, 0.38f, 0.78f), (float3) (0.85f, 0.83f, 0.8f), spot.y / 110);
  float ridge = 22 + 80 * rough ((float2) (spot.x / 55 + 3, 1));
  float hill = 80 + 26 * rough ((float2) (spot.x / 40, 7));
  float rock = rough ((float2) (spot.x + 0.5f * spot.y, spot.y) / 11);

  colour = mix (colour, 1.0f, smoothstep (0.5f, 0.75f, rough (spot / (float2) (60, 18))));
  colour = paint (colour, (float3) (1, 0.93f, 0.55f), distance (spot, (float2) (36, 26)) - 13);
  colour = paint (colour,
      spot.y + 40 * rock < 80 ? (float3) (0.72f + 0.4f * rock)
                              : (float3) (0.4f, 0.42f, 0.55f) * (0.4f + 1.1f * rock),
      ridge - spot.y);
  colour = paint (colour, (float3) (0.2f, 0.5f, 0.18f) * (0.3f + 1.3f * rough (spot / 4)),
      hill - spot.y);
  colour = paint (colour,
      (float3) (0.05f, 0.3f, 0.5f) + 0.35f * pown (rough (spot / (float2) (14, 2.5f)), 2),
      108 - spot.y);
  return paint (colour, (float3) (0.84f, 0.7f, 0.46f) * (0.75f + 0.45f * rough (spot / 3)),
      140 + 16 * noise ((float2) (spot.x / 70, 3)) - spot.y);
}

/* These get the pixel's place relative to themselves. */

float3
lighthouse (float3 colour, float2 spot)
{
  float half_width = 7 + spot.y / 14, light = 0.85f - 0.2f * spot.x / half_width;
  float3 band = (int) (spot.y / 17) % 2 ? (float3) (0.85f, 0.12f, 0.1f) : (float3) (1);

  colour = paint (colour, band * light, box (spot, 0, 51, half_width, 51));
  colour = paint (colour, (float3) (0.1f), box (spot, 0, -6, 7, 7));
  colour = paint (colour, (float3) (1, 0.9f, 0.3f),
      box ((float2) (fabs (spot.x), spot.y), 3, -6, 2, 4));
  colour = paint (colour, (float3) (0.1f), fmax (fabs (spot.x) - spot.y - 22, spot.y + 12));
  colour = paint (colour, (float3) (0.1f), box (spot, 0, 1, 11, 1.5f));
  colour = paint (colour, (float3) (0.1f), box (spot, 0, 43, 2, 3.5f));
  return paint (colour, (float3) (0.2f, 0.1f, 0.05f), box (spot, 0, 95, 4, 7));
}

float3
balloon (float3 colour, float2 spot)
{
  float half_width = spot.y < 12 ? sqrt (fmax (576 - spot.y * spot.y, 1)) : 30.4f - 0.8f * spot.y;
  float across = spot.x / fmax (half_width, 1);
  float3 cloth = mix ((float3) (0.9f, 0.2f, 0.25f), (float3) (1, 0.85f, 0.2f),
      smoothstep (-0.4f, 0.4f, cos (across * 11)));

  colour = paint (colour, cloth * (0.9f - 0.2f * across) * grain (spot),
      spot.y < 12 ? length (spot) - 24 : box (spot, 0, 0, half_width, 31));
  colour = paint (colour, (float3) (0.1f), box ((float2) (fabs (spot.x), spot.y), 4, 34, 0.4f, 3));
  return paint (colour, (float3) (0.45f, 0.26f, 0.1f) * grain (spot), box (spot, 0, 40, 5, 3.5f));
}

float3
boat (float3 colour, float2 spot)
{
  colour = paint (colour, (float3) (0.98f) * grain (spot),
      fmax (box (spot, 13, -26, 12, 22), 0.9f * spot.x - 0.45f * (spot.y + 50)));
  colour = paint (colour, (float3) (1, 0.55f, 0.15f) * grain (spot),
      fmax (box (spot, -12, -22, 10, 18), -0.9f * spot.x - 0.45f * (spot.y + 44)));
  colour = paint (colour, (float3) (0.1f), box (spot, -0.5f, -25, 0.8f, 25));
  return paint (colour, (float3) (0.55f, 0.15f, 0.12f) * grain (spot),
      box (spot, 0, 3, 27 - spot.y, 5));
}

float3
ball (float3 colour, float2 spot)
{
  const float3 panels[] = { { 0.9f, 0.15f, 0.15f }, { 0.15f, 0.7f, 0.25f }, { 0.15f, 0.3f, 0.9f } };
  float turn = 3 + 3 * atan2pi (spot.y + 6, spot.x + 4);
  float3 cloth = mix (1.0f, panels[(int) (turn / 2) % 3], smoothstep (-0.2f, 0.2f, sinpi (turn)));
  float light = 1 - distance (spot, (float2) (-7, -7)) / 60;

  return paint (colour, cloth * light * grain (spot), length (spot) - 21);
}

/* A copy of this for each pixel of a block would take many times as long to compile. */
__attribute__ ((noinline)) float3
scene (float2 spot, float travel)
{
  float3 colour = landscape (spot);

  colour = lighthouse (colour, spot - (float2) (278, 58));
  colour = balloon (colour, spot - (float2) (118, 62 - travel));
  colour = boat (colour, spot - (float2) (212 - travel, 124));
  return ball (colour, spot - (float2) (44 + travel, 150));
}

float4
effect (Pixel p)
{
  return (float4) (scene ((float2) (p.x, p.y), 2 * p.frame), 1);
}
