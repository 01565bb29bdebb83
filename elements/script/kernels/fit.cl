/* Stretches packed RGBA to another size. A result is the mean of the source under its pixel, which
 * is widened to at least one source pixel: that interpolates linearly when it enlarges. */

/* The start and the end of that footprint along one axis, cut to the source. */
static float2
find_footprint (int position, int from, int to)
{
  float scale = (float) from / to, centre = (position + 0.5f) * scale, radius = fmax (scale, 1) / 2;

  return (float2) (fmax (centre - radius, 0), fmin (centre + radius, (float) from));
}

static float
overlap (float2 footprint, int pixel)
{
  return fmin (footprint.y, pixel + 1.0f) - fmax (footprint.x, (float) pixel);
}

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
script_fit (global const uchar4 *restrict source, int2 from, global uchar4 *restrict result, int2 to)
{
  int x = get_global_id (0), y = get_global_id (1);
  float2 across = find_footprint (x, from.x, to.x), down = find_footprint (y, from.y, to.y);
  float4 plain = 0, weighted = 0; /* the second by alpha */

  if (x >= to.x)
    return;
  for (int v = down.x; v < down.y; v++) {
    float4 row = 0, weighted_row = 0;

    for (int u = across.x; u < across.y; u++) {
      float4 pixel = convert_float4 (source[v * from.x + u]);

      row += overlap (across, u) * pixel;
      weighted_row += overlap (across, u) * pixel.w * pixel;
    }
    plain += overlap (down, v) * row;
    weighted += overlap (down, v) * weighted_row;
  }
  weighted.xyz /= plain.w;
  plain /= (across.y - across.x) * (down.y - down.x);
  if (plain.w > 0)
    plain.xyz = weighted.xyz;
  result[y * to.x + x] = convert_uchar4_sat_rte (plain);
}
