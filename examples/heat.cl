/* For clkernel: hot air shimmers at the bottom of the picture. Run it with images=noise=noise.png
 * The manual ports it from GLSL, in shaders.md. */
PICTURE (noise);
PARAM (float, strength, 0.05, 0.0, 0.2);
PARAM (float3, warm, (1.0, 0.8, 0.6), 0.0, 1.0);

const float2 WIND = normalize ((float2) (1.0, 3.0));

float
ripple (float2 uv, float time)
{
  float2 moved = uv + 0.1 * time * WIND;

  return sample (noise, moved - floor (moved)).x - 0.5;
}

float4
effect (Pixel p)
{
  float2 uv = p.uv;
  float heat = 1.0 - smoothstep (0.0, 0.8, 1.0 - uv.y);
  uv.x += strength * heat * ripple (uv, p.time);
  float3 colour = sample (p, uv).xyz;
  return (float4) (mix (colour, colour * warm, heat), 1.0);
}
