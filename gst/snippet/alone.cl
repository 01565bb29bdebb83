/* The declarations that a snippet can use, for the text of alone.c. HIDES_name is defined where the
 * snippet has something of its own by that name. */

typedef struct {
  const int x, y, width, height, frame, inputs;
  const float time;
  const int seconds;
  const float2 uv;
} Pixel;

#ifndef HIDES_at
float4 at (Pixel p, int dx, int dy) { return 0; }
#endif
#ifndef HIDES_past
float4 past (Pixel p, int n, int dx, int dy) { return 0; }
#endif
#ifndef HIDES_feedback
float4 feedback (Pixel p, int dx, int dy) { return 0; }
#endif
#ifndef HIDES_input
float4 input (Pixel p, int n, int dx, int dy) { return 0; }
#endif
#ifndef HIDES_sample
float4 sample (Pixel p, float2 uv) { return 0; }
#endif
#ifndef HIDES_box_sum
float box_sum (Pixel p, int dx, int dy, int width, int height) { return 0; }
#endif

float4 effect (Pixel p);

kernel void
snippet_alone (global float4 *result)
{
  Pixel p = { 0 };

  *result = effect (p);
}
