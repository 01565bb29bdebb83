/* The declarations that a snippet can use. A snippet is first built unchanged after only these, so
 * that the compiler's errors are about the user's own lines and names. That program never runs. */

typedef struct {
  const int x, y, width, height, frame, inputs;
  const float time;
  const int seconds;
} Pixel;

#define PARAM(type, name, initial) constant type name = initial

float4 at (Pixel p, int dx, int dy) { return 0; }
float4 past (Pixel p, int n, int dx, int dy) { return 0; }
float4 feedback (Pixel p, int dx, int dy) { return 0; }
float4 input (Pixel p, int n, int dx, int dy) { return 0; }

float4 effect (Pixel p);

kernel void
snippet_alone (global float4 *result)
{
  Pixel p = { 0 };

  *result = effect (p);
}
