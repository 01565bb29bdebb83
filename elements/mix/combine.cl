/* Arithmetic and logic between two pictures, on red, green and blue. */

/* In the order of the `operation` property. */
enum {
  OWN (ADD), OWN (SUBTRACT), OWN (ABSDIFF), OWN (MULTIPLY), OWN (DIVIDE), OWN (MIN), OWN (MAX),
  OWN (AND), OWN (OR), OWN (XOR), OWN (GREATER)
};

/* Logic works on full-range codes, from 0 to @top, so that white has every bit set. */
INLINE vfloat
OWN (operate) (vfloat a, vfloat b, int operation, int top)
{
  vuint p = as_vuint (multiply_add (a, top, (vfloat) (ROUNDER))) & (uint) top;
  vuint q = as_vuint (multiply_add (b, top, (vfloat) (ROUNDER))) & (uint) top;

  switch (operation) {
    case OWN (ADD):
      return a + b;
    case OWN (SUBTRACT):
      return a - b;
    case OWN (ABSDIFF):
      return fabs (a - b);
    case OWN (MULTIPLY):
      return a * b;
    case OWN (DIVIDE):
      return q != 0 ? a / b : (vfloat) (0);
    case OWN (MIN):
      return a < b ? a : b;
    case OWN (MAX):
      return a > b ? a : b;
    case OWN (GREATER):
      return p > q ? (vfloat) (1) : (vfloat) (0);
  }
  p = operation == OWN (AND) ? p & q : operation == OWN (OR) ? p | q : p ^ q;
  return to_float (p | TAG) * (1.0f / top);
}

INLINE void
OWN (combine) (Block *own, Image image, Image other, int operation)
{
  int top = TOP (image.format);
  RgbPatch results;
  Block block;

  block.x = own->x;
  block.y = own->y;
  LOAD_BLOCK (other);
  EACH_VECTOR (image, 0, r, k) {
    Rgb a = saturate_rgb (get_rgb (own, image, r, k));
    Rgb b = saturate_rgb (get_rgb (&block, other, r, k));

    results[r][k] = saturate_rgb ((Rgb){ OWN (operate) (a.r, b.r, operation, top),
        OWN (operate) (a.g, b.g, operation, top), OWN (operate) (a.b, b.b, operation, top) });
  }
  set_rgb (own, image, results);
}
