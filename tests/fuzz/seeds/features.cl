PICTURE (logo);
PARAM (float3, tint, (float3) (1.0, .5, -2e-1), -1, 1);
PARAM (int2, shift, 3, 0, 9); PARAM (bool, on, true);
#define ROOT(x) sqrt (x)
typedef struct { float2 v; } Pair;
const int N = 2;
static const float weights[N] = { 0.25, 0x1p-2 }, half_turn = 3.14;
const float a = ROOT (2.0), b = a * tint.x;
const Pair pair = { (float2) (b, 1.) };
const float twice (float a) { return a * 2.0 + b; }
float4 effect (Pixel p) {
  float4 input = sample (logo, p.uv) + at (logo, shift.x, 0) + sample (p, pair.v);
  return input * twice (box_sum (p, -1, -1, 3, 3)) + past (p, 1, 0, 0) + p.seconds;
}
tint=(1,0,0.5),shift=2,on=false
