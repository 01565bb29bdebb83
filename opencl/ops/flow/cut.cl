/* Scores a cut between two thumbnails: 1 less the correlation of their detail, once the second has
 * been warped onto the first. Correlation ignores the gain and offset of a flash or a fade. */

/* Detail is what a Gaussian of sigma 2 takes away. */
#define DETAIL_RADIUS 5
constant float detail_taps[DETAIL_RADIUS + 1]
    = { 0.20057f, 0.17700f, 0.12165f, 0.06511f, 0.02714f, 0.00881f };

/* This much detail counts as common to both, so that noise on a flat picture is no cut. */
#define FLAT_VARIANCE (2.0f / (255 * 255))

/* This share of the squared change of brightness counts as detail that they do not have in common.
 * It only matters between flat pictures. */
#define BRIGHTNESS_SHARE 0.001f

/* The weight of a pixel that has left the frame. If most have, the flow is wrong. */
#define OUTSIDE_WEIGHT 0.25f

enum { CUT_IMAGES, CUT_BLURRED = 2, CUT_PLANES = 4 };
enum { SUM_WEIGHT, SUM_FIRST, SUM_SECOND, SUM_PRODUCT, SUM_CHANGE, N_CUT_SUMS };

INLINE vfloat
blur_along (global const float *plane, Level level, int x, int y, int dx, int dy)
{
  vfloat sum = 0;

  _Pragma ("nounroll") for (int i = -DETAIL_RADIUS; i <= DETAIL_RADIUS; i++)
    sum += detail_taps[abs (i)] * fetch (plane, level, x + i * dx, y + i * dy);
  return sum;
}

GROUP_KERNEL
flow_score_cut (Level level, global const float *flow, global const float *first,
    global const float *second, global float *planes, int field, int fields, global float *scores)
{
  local float scratch[TILE_ITEMS];
  vfloat parts[N_CUT_SUMS];
  float sums[N_CUT_SUMS], unshared;

  EACH_IN_GROUP (x, y, level) EACH_ON_GPU (c, 2) {
    vfloat u = fetch (flow, level, x, y), v = fetch (flow + level.plane_size, level, x, y);
    vfloat to_x = limit (TO_FLOAT (x + LANE_INDEX) + c * u, 0, level.width - 1);
    vfloat to_y = limit (y + c * v, 0, level.height - 1);

    put (planes, level, CUT_IMAGES + c, x, y,
        jet_anywhere (c ? second : first, level, to_x, to_y).value);
  }
  barrier (CLK_GLOBAL_MEM_FENCE);
  EACH_IN_GROUP (x, y, level) EACH (c, 2) {
    put (planes, level, CUT_BLURRED + c, x, y,
        blur_along (planes + (CUT_IMAGES + c) * level.plane_size, level, x, y, 1, 0));
  }
  barrier (CLK_GLOBAL_MEM_FENCE);

  EACH (i, N_CUT_SUMS) parts[i] = 0;
  EACH_IN_GROUP (x, y, level) {
    vfloat column = TO_FLOAT (x + LANE_INDEX), to_x = column + fetch (flow, level, x, y);
    vfloat to_y = y + fetch (flow + level.plane_size, level, x, y), smooth[2], detail[2];
    vfloat weight = to_x > -1 && to_x < level.width && to_y > -1 && to_y < level.height
        ? (vfloat) (1) : (vfloat) (OUTSIDE_WEIGHT);

    weight = column < level.width ? weight : (vfloat) (0);
    EACH (c, 2) {
      smooth[c] = blur_along (planes + (CUT_BLURRED + c) * level.plane_size, level, x, y, 0, 1);
      detail[c] = fetch (planes + (CUT_IMAGES + c) * level.plane_size, level, x, y) - smooth[c];
    }
    parts[SUM_WEIGHT] += weight;
    parts[SUM_FIRST] += weight * detail[0] * detail[0];
    parts[SUM_SECOND] += weight * detail[1] * detail[1];
    parts[SUM_PRODUCT] += weight * detail[0] * detail[1];
    parts[SUM_CHANGE] += weight * (smooth[1] - smooth[0]) * (smooth[1] - smooth[0]);
  }
  EACH (i, N_CUT_SUMS) sums[i] = group_reduce (REDUCE_SUM, sum_lanes (parts[i]), scratch, TILE_ITEMS);

  unshared = BRIGHTNESS_SHARE * sums[SUM_CHANGE];
  EACH (i, 3) sums[SUM_FIRST + i] += FLAT_VARIANCE * sums[SUM_WEIGHT];
  /* The first field also stands in for a second that has no rows. */
  for (int i = field; i < fields && get_local_id (0) == 0; i++) {
    scores[i] = clamp (1 - sums[SUM_PRODUCT]
        / (sqrt (sums[SUM_FIRST] + unshared) * sqrt (sums[SUM_SECOND] + unshared)), 0.0f, 1.0f);
  }
}
