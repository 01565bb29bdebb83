/* The functions that a snippet calls, under the names that rewrite.c gives them. alone.cl declares
 * them as the user sees them. */

/* The same as Header in snippet.c. */
typedef struct {
  int frame, seconds;
  float time;
  int first_row, full_height;
  int8 picture_sizes;
} SnippetHeader;

/* The flags and counts are constants. */
typedef struct {
  SnippetHeader header;
  Image image; /* without pixels */
  Image input, feedback;
  Images past, others;
  Images pictures, sums; /* only their addresses count; there is a table of sums for each field */
  int has_input, has_feedback, has_sums, depth, n_others;
} SnippetSources;

/* A pixel of the video, or the top left one of a picture. */
typedef struct {
  const int x, y, width, height, frame, inputs;
  const float time;
  const int seconds;
  const float2 uv;
  const float4 own_;
  const int row_; /* in the field of the strip */
  const SnippetSources *const sources_;
  const int is_picture_;
  global const uchar *const picture_;
} SnippetPixel;

typedef struct {
  float16 part0, part1, part2, part3;
  const SnippetSources *sources;
} SnippetValues;

/* Offsets are clamped to more than any frame's size, so that sums of them cannot overflow. */
INLINE int
snippet_limit (int offset)
{
  return clamp (offset, -(1 << 18), 1 << 18);
}

INLINE SnippetPixel
snippet_picture (const SnippetSources *sources, int index)
{
  SnippetHeader header = sources->header;
  int size = LANE (int, header.picture_sizes, index), width = size & 0xffff, height = size >> 16;

  return (SnippetPixel){ 0, 0, width, height, header.frame, 1 + sources->n_others, header.time,
    header.seconds, 0.5f / (float2) (width, height), (float4) (0), 0, sources, 1,
    sources->pictures.pixels[index] };
}

INLINE float4
snippet_read (Image image, SnippetPixel p, int dx, int dy)
{
  int x = p.x + snippet_limit (dx), y = p.row_ + snippet_limit (dy);

  if (!p.is_picture_)
    return rgba_at (image, x, y);
  return (1.0f / 255) * convert_float4 (((global const uchar4 *) p.picture_)[
      clamp (y, 0, p.height - 1) * p.width + clamp (x, 0, p.width - 1)]);
}

INLINE float4
snippet_at (SnippetPixel p, int dx, int dy)
{
  if (p.sources_->has_input)
    return snippet_read (p.sources_->input, p, dx, dy);
  return p.is_picture_ ? snippet_read (p.sources_->image, p, dx, dy) : p.own_;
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

/* Bilinear, with colour weighted by alpha. A snippet that calls it on the video has whole frames. */
INLINE float4
snippet_sample (SnippetPixel p, float2 uv)
{
  float x = uv.x * p.width - 0.5f, y = uv.y * p.height - 0.5f, left, top;
  float4 plain = 0, weighted = 0;

  if (!p.is_picture_)
    y = (y - field_index ()) / FIELDS;
  /* This order turns NaN into the low bound. */
  x = fmin (fmax (x, -1.0f), (float) p.width);
  y = fmin (fmax (y, -1.0f), (float) p.height);
  left = floor (x);
  top = floor (y);
  EACH (i, 4) {
    float4 pixel = snippet_at (p, (int) left + i % 2 - p.x, (int) top + i / 2 - p.row_);
    float weight = (i % 2 ? x - left : 1 - (x - left)) * (i / 2 ? y - top : 1 - (y - top));

    plain += weight * pixel;
    weighted += weight * pixel.w * pixel;
  }
  if ((p.is_picture_ || HAS_ALPHA (p.sources_->image.format)) && plain.w > 0)
    plain.xyz = weighted.xyz / plain.w;
  return plain;
}

INLINE float
snippet_box_sum (SnippetPixel p, int dx, int dy, int width, int height)
{
  Image image = p.sources_->image;
  int left = p.x + snippet_limit (dx), top = p.row_ + snippet_limit (dy);
  global const uchar *table;
  long sum;

  if (!p.sources_->has_sums)
    return 0;
  table = field_index () ? p.sources_->sums.pixels[FIELDS - 1] : p.sources_->sums.pixels[0];
  width = max (snippet_limit (width), 0);
  height = max (snippet_limit (height), 0);
  sum = integral_at (table, image.width, image.height, left + width, top + height)
      - integral_at (table, image.width, image.height, left, top + height)
      - integral_at (table, image.width, image.height, left + width, top)
      + integral_at (table, image.width, image.height, left, top);
  return (sum - (long) image.black * width * height) * image.per_span;
}
