/* Fills in a field's missing rows from the four fields around it, along the flow, by iterative
 * back-projection (Irani and Peleg). A guess of the frame, at first adaptive.cl's, is
 * warped onto each neighbour. What it gets wrong in that neighbour's own rows is warped back, and
 * corrects the guess.
 *
 * A work-item's y counts pairs of rows. The stacks have a row for each pair, and a layer for each
 * neighbour. */

#define NEIGHBOURS 4

/* The layers after those of the neighbours: two of errors, and one of weights. */
enum { DETAIL = NEIGHBOURS, CHANGE, FIRST_GUESS = NEIGHBOURS };

/* The same as Neighbours in motion.c. */
typedef struct {
  int parities[NEIGHBOURS];
  int present[NEIGHBOURS];
} Neighbours;

/* Four parameters, one for each neighbour, and the one of neighbour @n. */
#define FOUR(type, name) \
  global const type *name##0, global const type *name##1, global const type *name##2, global const type *name##3
#define NTH(name, n) ((n) == 0 ? name##0 : (n) == 1 ? name##1 : (n) == 2 ? name##2 : name##3)
#define NTH_OF(array, n) ((n) == 0 ? array[0] : (n) == 1 ? array[1] : (n) == 2 ? array[2] : array[3])

/* The last pair of an odd height has one row, and the pair before lends it the other. */
INLINE int
row_of_pair (Plane plane, int pair, int parity)
{
  int y = 2 * pair + parity;

  return y < plane.height ? y : max (y - 2, 0);
}

/* In the field's own rows, and in 8-bit codes: how far each warped neighbour is from it, how much
 * vertical detail it has, and how much the picture changes where it stands. */
KERNEL
compare_fields (global const float *own, Plane plane, int parity, FOUR (float, bobbed),
    FOUR (float2, to), Flow flow, float per_code, global float *errors, Plane pairs)
{
  AT_SAMPLES (pairs);
  int row = row_of_pair (plane, y, parity);
  vfloat here = read_samples (own, plane, x, row);
  vfloat bend = read_samples (own, plane, x, row_of_pair (plane, max (y - 1, 0), parity))
      + read_samples (own, plane, x, row_of_pair (plane, min (y + 1, pairs.height - 1), parity))
      - 2 * here;
  int missing = row_of_pair (plane, y, 1 - parity);
  vfloat change = square (read_samples (bobbed0, plane, x, missing) - read_samples (bobbed1, plane, x, missing))
      + 0.5f * square (read_samples (bobbed2, plane, x, row) - here)
      + 0.5f * square (read_samples (bobbed3, plane, x, row) - here);

  EACH_ON_GPU (n, NEIGHBOURS) {
    vfloat there = sample_bicubic (SOURCE (NTH (bobbed, n), plane), follow_flow (NTH (to, n), flow, x, row));

    write_floats (LAYER (errors, pairs, n), pairs, x, y, square (per_code * (there - here)));
  }
  write_floats (LAYER (errors, pairs, DETAIL), pairs, x, y, square (per_code * bend));
  write_floats (LAYER (errors, pairs, CHANGE), pairs, x, y, per_code * per_code * change);
}

/* The rest of the blur: the mean of the own rows around the missing row of pair @y. */
INLINE vfloat
blur_down (global const float *errors, Plane pairs, int layer, int x, int y, int parity)
{
  vfloat sum = 0;

  EACH (j, 4) {
    sum += blur_tap (2 * j - 3) * read_column (LAYER (errors, pairs, layer), pairs, x, y + j - 1 - parity);
  }
  return 2 * sum;
}

/* How far from its start, in pixels, a sample ends that follows a flow there and back. Squared. */
INLINE vfloat
round_trip (global const float2 *to, global const float2 *from, Flow flow, int x, int y)
{
  vint columns = (x + lane_index ()) << flow.sub_x, rows = y << flow.sub_y;
  Point there = gather_flow (to, flow, columns, rows), back;

  flow.scale_x = flow.scale_y = 1;
  back = sample_flow (from, flow, (Point){ to_vfloat (columns) + there.x, to_vfloat (rows) + there.y });
  return square (there.x + back.x) + square (there.y + back.y);
}

KERNEL
weigh_fields (global const float *errors, Plane pairs, int parity, Neighbours neighbours,
    FOUR (float2, to), FOUR (float2, from), Flow flow, FOUR (float, cut_score), float cut_limit,
    float least_trust, global float *weights)
{
  AT_SAMPLES (pairs);
  vfloat detail = blur_down (errors, pairs, DETAIL, x, y, parity);
  /* A neighbour is interpolated, so this much error does not mean that its flow is wrong. */
  vfloat expected = 0.3f + 0.02f * detail, moved = 0.1f + 0.03f * detail;

  EACH_ON_GPU (n, NEIGHBOURS) {
    int counts = NTH_OF (neighbours.present, n) && *NTH (cut_score, n) <= cut_limit
        && *NTH (cut_score, n % 2) <= cut_limit;
    vfloat error = blur_down (errors, pairs, n, x, y, parity);
    vfloat doubt = (expected + error)
        * (1 + 5 * round_trip (NTH (to, n), NTH (from, n), flow, x, 2 * y + 1 - parity));

    write_floats (LAYER (weights, pairs, n), pairs, x, y,
        (!counts ? 0 : n < 2 ? 1 : 0.6f) * expected / doubt);
    moved += n < 2 ? (vfloat) (0) : error;
  }
  /* Where standing still explains the fields as well as the flow does, the first guess has woven
   * them, and a flow could only add its own errors. That keeps captions steady. */
  write_floats (LAYER (weights, pairs, FIRST_GUESS), pairs, x, y,
      least_trust + 0.3f * square (moved / (0.01f + blur_down (errors, pairs, CHANGE, x, y, parity))));
}

KERNEL
find_residuals (global const float *guess, Plane plane, Neighbours neighbours, FOUR (float, bobbed),
    FOUR (float2, from), Flow flow, global float *residuals, Plane pairs)
{
  AT_SAMPLES (pairs);
  EACH_ON_GPU (n, NEIGHBOURS) {
    int row = row_of_pair (plane, y, NTH_OF (neighbours.parities, n));
    Point at = follow_flow (NTH (from, n), flow, x, row);

    write_floats (LAYER (residuals, pairs, n), pairs, x, y,
        read_samples (NTH (bobbed, n), plane, x, row) - sample_bicubic (SOURCE (guess, plane), at));
  }
}

/* Shortens the step where the neighbours know little. */
#define DAMPING 0.1f

KERNEL
apply_residuals (global const float *last, Plane plane, int parity, Neighbours neighbours,
    FOUR (float2, to), Flow flow, global const float *residuals, Plane pairs,
    global const float *weights, global const float *first_guess, global float *result)
{
  AT_SAMPLES (pairs);
  int row = 2 * y + 1 - parity;

  if (2 * y + parity < plane.height)
    write_floats (result, plane, x, 2 * y + parity, read_samples (last, plane, x, 2 * y + parity));
  if (row >= plane.height)
    return;

  vfloat value = read_samples (last, plane, x, row);
  vfloat trust = read_samples (LAYER (weights, pairs, FIRST_GUESS), pairs, x, y);
  vfloat sum = trust * (read_samples (first_guess, plane, x, row) - value), total = trust + DAMPING;

  EACH_ON_GPU (n, NEIGHBOURS) {
    Point at = follow_flow (NTH (to, n), flow, x, row);
    /* A neighbour knows only its own rows, so it says less the farther the nearest of those is. */
    vfloat down = 0.5f * (at.y - NTH_OF (neighbours.parities, n));
    Spot spot = locate ((Point){ at.x, down + 0.5f }, pairs.width, pairs.height);
    vfloat nearness = clip (1 - 2 * fabs (down - to_vfloat (spot.y)), 0, 1), taps[4];
    vfloat weight = if_set (lands_inside (plane, at),
        nearness * read_samples (LAYER (weights, pairs, n), pairs, x, y));

    gather_four (SOURCE (LAYER (residuals, pairs, n), pairs), spot.x, spot.y, taps);
    sum += weight * (taps[0] + spot.across * (taps[1] - taps[0]));
    total += weight;
  }
  write_floats (result, plane, x, row, value + sum / total);
}
