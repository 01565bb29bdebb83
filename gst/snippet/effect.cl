/* The stage that calls SNIPPET_EFFECT for each pixel of a block. */

INLINE void
OWN (snippet) (Block *block, Image image, float16 header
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
#if SNIPPET_PICTURES
    , Images pictures
#endif
#if SNIPPET_SUMS
    , Images sums
#endif
#if SNIPPET_VALUES > 0
    , float16 part0
#endif
#if SNIPPET_VALUES > 16
    , float16 part1
#endif
#if SNIPPET_VALUES > 32
    , float16 part2
#endif
#if SNIPPET_VALUES > 48
    , float16 part3
#endif
)
{
  SnippetSources sources;
  SnippetValues values;
  RgbaPatch patch;

  sources.header = (SnippetHeader){ as_int (header.s0), as_int (header.s1), header.s2,
    as_int (header.s3), as_int (header.s4), as_int8 (header.hi) };
  sources.image = image;
  sources.has_input = HAS_INPUT;
  sources.has_sums = SNIPPET_SUMS;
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
#if SNIPPET_PICTURES
  sources.pictures = pictures;
#endif
#if SNIPPET_SUMS
  sources.sums = sums;
#endif
  values.sources = &sources;
#if SNIPPET_VALUES > 0
  values.part0 = part0;
#endif
#if SNIPPET_VALUES > 16
  values.part1 = part1;
#endif
#if SNIPPET_VALUES > 32
  values.part2 = part2;
#endif
#if SNIPPET_VALUES > 48
  values.part3 = part3;
#endif

  get_rgba (block, image, &patch);
  EACH_VECTOR (image, 0, r, k) {
    Place place = place_of (block, image, 0, r, k);
    Rgb rgb = patch.rgb[r][k];
    vfloat alpha = patch.alpha[r][k];

    /* Unrolling a snippet that reads frames takes long to compile, and does not vectorize it. */
#if HAS_INPUT || DEPTH_KEPT || HAS_FEEDBACK || OTHERS || SNIPPET_PICTURES || SNIPPET_SUMS
#pragma nounroll
#else
#pragma unroll
#endif
    for (int i = 0; i < LANES; i++) {
      int x = WHOLE ? place.x + i : min (place.x + i, image.width - 1);
      int y = sources.header.first_row + frame_row (place.y), height = sources.header.full_height;
      SnippetPixel p = { x, y, image.width, height, sources.header.frame, 1 + OTHERS,
        sources.header.time, sources.header.seconds,
        (float2) ((x + 0.5f) / image.width, (y + 0.5f) / height),
        (float4) (LANE (float, rgb.r, i), LANE (float, rgb.g, i), LANE (float, rgb.b, i),
            LANE (float, alpha, i)),
        place.y, &sources, 0, 0 };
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
#undef SNIPPET_PICTURES
#undef SNIPPET_SUMS
