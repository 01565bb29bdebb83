/* The functions that a snippet calls, under the names that rewrite.c gives them. alone.cl declares
 * them as the user sees them. */

/* The flags and counts are constants. */
typedef struct {
  Image input, feedback;
  Images past, others;
  int has_input, has_feedback, depth, n_others;
} SnippetSources;

typedef struct {
  const int x, y, width, height, frame, inputs;
  const float time;
  const int seconds;
  const float4 own_;
  const int row_; /* in the field of the strip */
  const SnippetSources *const sources_;
} SnippetPixel;

typedef struct {
  float16 low, high;
} SnippetValues;

INLINE float4
snippet_read (Image image, SnippetPixel p, int dx, int dy)
{
  /* Offsets are clamped to more than any frame's size, so that the sums cannot overflow. */
  const int far = 1 << 20;

  return rgba_at (image, p.x + clamp (dx, -far, far), p.row_ + clamp (dy, -far, far));
}

INLINE float4
snippet_at (SnippetPixel p, int dx, int dy)
{
  return p.sources_->has_input ? snippet_read (p.sources_->input, p, dx, dy) : p.own_;
}

INLINE float4
snippet_past (SnippetPixel p, int n, int dx, int dy)
{
  if (n <= 0 || p.sources_->depth == 0)
    return snippet_at (p, dx, dy);
  return snippet_read (image_at (p.sources_->past, min (n, p.sources_->depth) - 1), p, dx, dy);
}

INLINE float4
snippet_feedback (SnippetPixel p, int dx, int dy)
{
  return p.sources_->has_feedback ? snippet_read (p.sources_->feedback, p, dx, dy) : p.own_;
}

INLINE float4
snippet_input (SnippetPixel p, int n, int dx, int dy)
{
  if (n <= 0 || p.sources_->n_others == 0)
    return snippet_at (p, dx, dy);
  return snippet_read (image_at (p.sources_->others, min (n, p.sources_->n_others) - 1), p, dx, dy);
}
