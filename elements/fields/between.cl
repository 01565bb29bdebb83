/* The picture at time t between two frames, at 0 and 1.
 *
 * The flows both ways are carried to that time. A flow is least right at the edges of what moves, so
 * each pixel also tries the vectors of its neighbours, no motion at all for captions and logos, and
 * the best shift along its rows for tickers, which are too thin for a flow's pyramid.
 * A vector counts by how well the two frames agree along it. Like vectors are merged, and the two
 * that count most fetch the colours. */

/* The ten before these come from the flows. */
enum { STILL = 10, SCROLLING, CANDIDATES };

/* The layers of the carried flows are x and y of each, and then this. */
#define SCROLL_LAYER 4

/* The same as in between.c. */
#define BAND_WIDTH 128
#define BAND_HEIGHT 8

/* Vectors within this many pixels of each other are one motion. */
#define SAME_MOTION 1.0f

INLINE Point
move (int x, int y, Point vector, float share)
{
  return (Point){ to_vfloat (x + lane_index ()) + share * vector.x, y + share * vector.y };
}

/* A work-item has one shift, from -@reach to @reach, of one band: how badly the frames agree by it. */
KERNEL
try_shifts (global const float *first, global const float *second, Plane plane, float t, int reach,
    int columns, global float *errors)
{
  int index = get_global_id (0), shifts = 2 * reach + 1, shift = index % shifts - reach;
  /* The last band overlaps the one before, to have as much to go by. */
  int left = min (index / shifts * BAND_WIDTH, max (plane.width - BAND_WIDTH, 0));
  int top = get_global_id (1) * BAND_HEIGHT, back = (int) rint (t * shift);
  vfloat sums = 0;
  float sum = 0;

  if (index >= columns * shifts)
    return;
  for (int x = left; x < min (left + BAND_WIDTH, plane.width); x += LANES) {
    EACH (j, BAND_HEIGHT / 2) {
      sums += fabs (read_samples (first, plane, x - back, top + 2 * j)
          - read_samples (second, plane, x - back + shift, top + 2 * j));
    }
  }
  EACH (i, LANES) sum += LANE (float, sums, i);
  errors[get_global_id (1) * columns * shifts + index] = sum;
}

/* A work-item has one band. Near its least the error is shaped like a V, which gives the fraction. */
KERNEL
choose_shifts (global const float *errors, int reach, int count, global float *shifts)
{
  int band = get_global_id (0), best = 0;
  global const float *error = errors + min (band, count - 1) * (2 * reach + 1) + reach;
  float slope;

  for (int shift = 1 - reach; shift < reach; shift++)
    best = error[shift] < error[best] ? shift : best;
  slope = fmax (error[best - 1], error[best + 1]) - error[best];
  if (band < count)
    shifts[band] = best + clamp ((error[best - 1] - error[best + 1]) / (2 * fmax (slope, 1.0f)), -0.5f, 0.5f);
}

/* The vector of @vectors whose path, @share of the way along, goes through the pixel. */
INLINE Point
carry (global const float2 *vectors, Flow flow, int x, int y, float share)
{
  Point vector = read_flow (vectors, flow, x, y);

  LOOP (i, 3)
    vector = sample_flow (vectors, flow, move (x, y, vector, -share));
  return vector;
}

KERNEL
carry_flows (global const float2 *forward, Flow flow, global const float2 *backward, float t,
    global const float *shifts, int columns, global float *carried, Plane plane)
{
  AT_SAMPLES (plane);
  write_floats (LAYER (carried, plane, SCROLL_LAYER), plane, x, y,
      (vfloat) (shifts[y / BAND_HEIGHT * columns + x / BAND_WIDTH]));
  EACH (side, 2) {
    Point vector = carry (side ? backward : forward, flow, x, y, side ? 1 - t : t);

    write_floats (LAYER (carried, plane, 2 * side), plane, x, y, side ? -vector.x : vector.x);
    write_floats (LAYER (carried, plane, 2 * side + 1), plane, x, y, side ? -vector.y : vector.y);
  }
}

/* From the first frame to the second. */
INLINE Point
get_candidate (global const float *carried, Plane plane, int x, int y, int distance, int index)
{
  int side = index % 2, place = index / 2;

  if (index == STILL)
    return (Point){ 0, 0 };
  if (index == SCROLLING)
    return (Point){ read_samples (LAYER (carried, plane, SCROLL_LAYER), plane, x, y), 0 };
  x += place == 1 ? distance : place == 2 ? -distance : 0;
  y += place == 3 ? distance : place == 4 ? -distance : 0;
  return (Point){ read_samples (LAYER (carried, plane, 2 * side), plane, x, y),
    read_samples (LAYER (carried, plane, 2 * side + 1), plane, x, y) };
}

/* How much brighter the second frame is in a flash or a fade, where the two have the mean @luma. */
INLINE vfloat
get_brightening (global const float2 *light, vfloat luma)
{
  return light->x + light->y * (luma - 128);
}

#define LIGHT_GRID 24

/* Fits that line to a grid of pixels and where their flow ends, by least absolute errors, so that
 * what only moves has no say. It takes one work-group. */
KERNEL
fit_light (global const float2 *forward, Flow flow, global const float *first,
    global const float *second, Plane plane, global float2 *light)
{
  local float scratch[ITEMS];
  float2 line = 0;

  _Pragma ("nounroll") for (int round = 0; round < 5; round++) {
    float sums[5] = { 0 };

    EACH_SHARE (i, LIGHT_GRID * LIGHT_GRID, 1) {
      int x = (2 * (i % LIGHT_GRID) + 1) * plane.width / (2 * LIGHT_GRID);
      int y = (2 * (i / LIGHT_GRID) + 1) * plane.height / (2 * LIGHT_GRID);
      int2 step = convert_int2_sat_rte (forward[flow.offset + y * flow.stride + x]);
      float a = first[index_of (plane, x, y)];
      float b = second[index_of (plane, within (x + step.x, plane.width), within (y + step.y, plane.height))];
      float luma = 0.5f * (a + b) - 128, weight = 1 / (1 + fabs (b - a - line.x - line.y * luma));

      sums[0] += weight;
      sums[1] += weight * luma;
      sums[2] += weight * luma * luma;
      sums[3] += weight * (b - a);
      sums[4] += weight * (b - a) * luma;
    }
    EACH (i, 5) sums[i] = group_reduce (REDUCE_SUM, sums[i], scratch, ITEMS);
    /* A flat picture says nothing of the slope. */
    line.y = (sums[0] * sums[4] - sums[1] * sums[3]) / (sums[0] * (sums[2] + 4 * sums[0]) - sums[1] * sums[1]);
    line.x = (sums[3] - line.y * sums[1]) / sums[0];
  }
  if (get_local_id (0) == 0)
    *light = line;
}

/* Moves the two ends of a path as little as it takes to have both within @size. */
INLINE void
move_inside (vfloat *start, vfloat *end, int size)
{
  vfloat low = *start < *end ? *start : *end, high = *start < *end ? *end : *start;
  vfloat shift = clip (-low, 0, MAXFLOAT) - clip (high - (size - 1), 0, MAXFLOAT);

  *start += shift;
  *end += shift;
}

KERNEL
try_vectors (global const float *carried, Plane plane, int distance, global const float *first,
    global const float *second, global const float2 *light, float t, global float *errors)
{
  AT_SAMPLES (plane);
  LOOP (i, CANDIDATES) {
    Point vector = get_candidate (carried, plane, x, y, distance, i);
    Point start = move (x, y, vector, -t), end = move (x, y, vector, 1 - t);

    /* A path that leaves the frame is judged by the nearest one that does not. */
    move_inside (&start.x, &end.x, plane.width);
    move_inside (&start.y, &end.y, plane.height);

    vfloat a = sample_bilinear (SOURCE (first, plane), start), b = sample_bilinear (SOURCE (second, plane), end);

    write_floats (LAYER (errors, plane, i), plane, x, y, fabs (b - a - get_brightening (light, 0.5f * (a + b))));
  }
}

/* Returns the weight of the heaviest vector and those like it, sets @mean, and takes them out. */
INLINE vfloat
take_heaviest (const Point *vectors, vfloat *weights, Point *mean)
{
  Point best = vectors[0], sum = { 0, 0 };
  vfloat most = weights[0], total = 0;

  EACH (i, CANDIDATES) {
    vint heavier = weights[i] > most;

    best = (Point){ heavier ? vectors[i].x : best.x, heavier ? vectors[i].y : best.y };
    most = heavier ? weights[i] : most;
  }
  EACH (i, CANDIDATES) {
    vfloat dx = vectors[i].x - best.x, dy = vectors[i].y - best.y;
    vfloat weight = if_set (dx * dx + dy * dy <= SAME_MOTION * SAME_MOTION, weights[i]);

    sum = (Point){ sum.x + weight * dx, sum.y + weight * dy };
    total += weight;
    weights[i] -= weight;
  }
  *mean = (Point){ best.x + sum.x / (total + 1e-20f), best.y + sum.y / (total + 1e-20f) };
  return total;
}

/* How much of the other frame shows what is at @at, from 0 to 1. Where @vectors squeeze pixels
 * together, something hides them there. */
INLINE vfloat
get_visibility (global const float2 *vectors, Flow flow, Point at)
{
  Spot spot = locate ((Point){ at.x + 0.5f, at.y + 0.5f }, flow.width, flow.height);
  vfloat spread = gather_flow (vectors, flow, spot.x + 2, spot.y).x
      - gather_flow (vectors, flow, spot.x - 2, spot.y).x
      + gather_flow (vectors, flow, spot.x, spot.y + 2).y
      - gather_flow (vectors, flow, spot.x, spot.y - 2).y;

  return clip (1 + 0.25f * spread, 0, 1);
}

/* For each of the two motions, @choices get its vector and what each frame counts for along it. */
enum { CHOICE_X, CHOICE_Y, CHOICE_WEIGHTS, LAYERS_OF_CHOICE = 4 };

/* The second motion is not worth fetching if it has less than this share. */
#define LEAST_SHARE 0.01f

KERNEL
choose_vectors (global const float *carried, Plane plane, int distance, global const float *errors,
    global const float2 *forward, Flow flow, global const float2 *backward, global const float2 *light,
    float t, global float *choices)
{
  Point vectors[CANDIDATES], means[2];
  vfloat weights[CANDIDATES], totals[2], least = MAXFLOAT;
  vfloat relit = square (square ((vfloat) (fabs (light->x) + 64 * fabs (light->y)) / 16));

  AT_SAMPLES (plane);
  EACH (i, CANDIDATES) {
    weights[i] = 1 / square (square (1 + blur_column (LAYER (errors, plane, i), plane, x, y)));
    vectors[i] = get_candidate (carried, plane, x, y, distance, i);
  }
  /* Among so many shifts one often fits by chance, so it has to fit well, and better than the flow. */
  weights[SCROLLING] *= 0.2f * weights[SCROLLING] / (weights[SCROLLING] + 1 / square (square (16)));
  EACH (k, 2) totals[k] = take_heaviest (vectors, weights, &means[k]);
  totals[1] = if_set (totals[1] > LEAST_SHARE * totals[0], totals[1] / totals[0]);
  totals[0] = 1;

  /* Beside a hidden area the frames agree. If they do on no side, a lamp or a shadow has moved instead. */
  EACH (i, 4) {
    vfloat error = 0;

    EACH (j, 3) {
      error += read_samples (errors, plane, x + (i < 2 ? 2 * i - 1 : 0) * distance,
          y + (i < 2 ? 0 : 2 * i - 5) * distance + 2 * j - 2) / 3;
    }
    least = error < least ? error : least;
  }

  EACH (k, 2) {
    global float *choice = LAYER (choices, plane, LAYERS_OF_CHOICE * k);
    Point ends[] = { move (x, y, means[k], -t), move (x, y, means[k], 1 - t) };
    vfloat shares[2];

    /* What is hidden in one frame, or outside it, is taken from the other. Under another light that
     * would show as a patch. */
    EACH (side, 2) {
      shares[side] = (side ? t : 1 - t) * (0.001f + relit + if_set (lands_inside (plane, ends[side]), 1))
          * sqrt (0.05f + relit + square (square (least / 12)) + get_visibility (side ? forward : backward, flow, ends[!side]));
    }
    write_floats (LAYER (choice, plane, CHOICE_X), plane, x, y, means[k].x);
    write_floats (LAYER (choice, plane, CHOICE_Y), plane, x, y, means[k].y);
    EACH (side, 2) {
      write_floats (LAYER (choice, plane, CHOICE_WEIGHTS + side), plane, x, y,
          totals[k] * shares[side] / (shares[0] + shares[1]));
    }
  }
}

/* Lanczos's eight weights, as cubics that are within 0.004 of them. Four taps would make the frames
 * between visibly softer than the source's own. */
INLINE void
get_lanczos_weights (vfloat t, vfloat *weights)
{
  const float even[] = { -0.0506f, 0.2349f, -0.6564f, 0.4721f };
  const float odd[] = { 0.1162f, -0.2516f, 0.6396f, -1.1718f };
  vfloat bulge = t * (1 - t), tilt = bulge * (t - 0.5f);

  EACH (i, 4) {
    weights[i] = even[i] * bulge + odd[i] * tilt;
    weights[7 - i] = even[i] * bulge - odd[i] * tilt;
  }
  weights[3] += 1 - t;
  weights[4] += t;
}

INLINE vfloat
sample_lanczos (Source source, Point at)
{
  Spot spot = locate (at, source.plane.width, source.plane.height);
  vfloat across[8], down[8], taps[4], sum = 0;

  get_lanczos_weights (spot.across, across);
  get_lanczos_weights (spot.down, down);
  EACH_ON_GPU (j, 8) {
    vfloat row = 0;

    EACH (side, 2) {
      gather_four (source, spot.x - 3 + 4 * side, spot.y + j - 3, taps);
      EACH (i, 4) row += across[4 * side + i] * taps[i];
    }
    sum += down[j] * row;
  }
  return sum;
}

/* For a subsampled component, the value at the first pixel that a sample covers. */
INLINE vfloat
read_choice (global const float *choices, Plane full, int layer, int x, int y, int sub_x, int sub_y)
{
  global const float *row = LAYER (choices, full, layer) + (y << sub_y) * full.stride;
  vfloat values;

  EACH (i, LANES) LANE (float, values, i) = row[min ((x + i) << sub_x, full.width - 1)];
  return values;
}

/* Writes a component's @mixed samples, and by how much the two frames disagree on them. */
KERNEL
mix_frames (global const float *choices, Plane full, int sub_x, int sub_y, global const float *first,
    global const float *second, float t, global const float *cut_score, float cut_limit,
    global float *mixed, Plane plane, global float *disagreement)
{
#define CHOICE(k, layer) read_choice (choices, full, LAYERS_OF_CHOICE * (k) + (layer), x, y, sub_x, sub_y)
  vfloat sum = 0, total = 0, difference = 0;

  AT_SAMPLES (plane);
  if (*cut_score > cut_limit) {
    sum = read_samples (t <= 0.5f ? first : second, plane, x, y);
    total = 1;
  } else {
    int motions = any_lane (CHOICE (1, CHOICE_WEIGHTS) > 0) ? 2 : 1;

    LOOP (i, 2 * motions) {
      int k = i / 2, side = i % 2;
      Point vector = { CHOICE (k, CHOICE_X) / (1 << sub_x), CHOICE (k, CHOICE_Y) / (1 << sub_y) };
      vfloat value = sample_lanczos (SOURCE (side ? second : first, plane), move (x, y, vector, side - t));
      vfloat weight = CHOICE (k, CHOICE_WEIGHTS + side), other = CHOICE (k, CHOICE_WEIGHTS + !side);

      sum += weight * value;
      total += weight;
      difference += (side ? value : -value) * weight * other / (weight + other + 1e-20f);
    }
  }
  write_floats (mixed, plane, x, y, sum / total);
  write_floats (disagreement, (Plane){ 0, plane.stride, plane.width, plane.height }, x, y, difference / total);
#undef CHOICE
}

/* Fine detail on which the frames disagree is noise, aliasing or a doubled edge. The last two kernels
 * take it out in proportion, as a Wiener filter does. */

/* What a Gaussian of sigma 0.7 takes away. */
INLINE vfloat
read_detail (global const float *samples, Plane plane, int x, int y)
{
  vfloat centre = read_samples (samples, plane, x, y), detail = 0;

  EACH (j, 3) EACH (i, 3) if (i != 1 || j != 1) {
    detail += (i == 1 ? 0.55f : 0.225f) * (j == 1 ? 0.55f : 0.225f)
        * (centre - read_samples (samples, plane, x + i - 1, y + j - 1));
  }
  return detail;
}

KERNEL
measure_detail (global const float *mixed, Plane plane, global const float *disagreement,
    global float *energies, Plane layer)
{
  AT_SAMPLES (plane);
  write_floats (energies, layer, x, y, square (read_detail (mixed, plane, x, y)));
  write_floats (LAYER (energies, layer, 1), layer, x, y, square (read_detail (disagreement, layer, x, y)));
}

KERNEL
soften (global const float *mixed, Plane plane, global const float *energies, Plane layer,
    global float *result)
{
  AT_SAMPLES (plane);
  vfloat doubt = 3 * blur_column (LAYER (energies, layer, 1), layer, x, y) / (blur_column (energies, layer, x, y) + 1e-6f);

  write_floats (result, plane, x, y,
      read_samples (mixed, plane, x, y) - clip (doubt, 0, 1) * read_detail (mixed, plane, x, y));
}

/* Divides colour that is weighted by alpha by the @opacity that was filtered like it. */
KERNEL
unweight (global float *colour, Plane plane, global const float *opacity, Plane layer, float top)
{
  AT_SAMPLES (plane);
  vfloat alpha = read_samples (opacity, layer, x, y);

  write_floats (colour, plane, x, y, read_samples (colour, plane, x, y) * top / (alpha != 0 ? alpha : 1));
}
