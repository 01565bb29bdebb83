/* The stage that calls SNIPPET_EFFECT for each pixel of a block. */

INLINE void
OWN (snippet) (Block *block, Image image, int frame, float time, int first_row, int full_height,
    int seconds
#if HAS_INPUT
    , Image input
#endif
#if DEPTH_KEPT
    , Images past
#endif
#if HAS_FEEDBACK
    , Image feedback
#endif
#if OTHERS
    , Images others
#endif
#if SNIPPET_VALUES > 0
    , float16 low
#endif
#if SNIPPET_VALUES > 16
    , float16 high
#endif
)
{
  SnippetSources sources;
  SnippetValues values;
  RgbaPatch patch;

  sources.has_input = HAS_INPUT;
  sources.has_feedback = HAS_FEEDBACK;
  sources.depth = DEPTH_KEPT;
  sources.n_others = OTHERS;
#if HAS_INPUT
  sources.input = input;
#endif
#if DEPTH_KEPT
  sources.past = past;
#endif
#if HAS_FEEDBACK
  sources.feedback = feedback;
#endif
#if OTHERS
  sources.others = others;
#endif
#if SNIPPET_VALUES > 0
  values.low = low;
#endif
#if SNIPPET_VALUES > 16
  values.high = high;
#endif

  get_rgba (block, image, &patch);
  EACH_VECTOR (image, 0, r, k) {
    Place place = place_of (block, image, 0, r, k);
    Rgb rgb = patch.rgb[r][k];
    vfloat alpha = patch.alpha[r][k];

    /* Unrolling a snippet that reads frames takes long to compile, and does not vectorize it. */
#if HAS_INPUT || DEPTH_KEPT || HAS_FEEDBACK || OTHERS
#pragma nounroll
#else
#pragma unroll
#endif
    for (int i = 0; i < LANES; i++) {
      SnippetPixel p = { WHOLE ? place.x + i : min (place.x + i, image.width - 1),
        first_row + frame_row (place.y), image.width, full_height, frame, 1 + OTHERS, time, seconds,
        (float4) (LANE (float, rgb.r, i), LANE (float, rgb.g, i), LANE (float, rgb.b, i),
            LANE (float, alpha, i)),
        place.y, &sources };
      float4 result = SNIPPET_EFFECT (&values, p);

      LANE (float, rgb.r, i) = result.x;
      LANE (float, rgb.g, i) = result.y;
      LANE (float, rgb.b, i) = result.z;
      LANE (float, alpha, i) = result.w;
    }
    patch.rgb[r][k] = saturate_rgb (rgb);
    patch.alpha[r][k] = saturate (alpha);
  }
  set_rgba (block, image, &patch);
}

#undef SNIPPET_EFFECT
#undef SNIPPET_VALUES
