/* Fits a pose to a sample of the flow and adds it to the track, in one work-group. Each round weighs
 * the vectors by how well they fit the last, so what moves on its own drops out. */

#define COLUMNS 64
#define ROWS 48
#define ROUNDS 10

/* The fit starts from the best of this many poses through two vectors each, as judged by every
 * JUDGE_STEP-th vector. Least squares would start between the background and a large subject. */
#define GUESSES 256
#define JUDGE_STEP 13

/* A vector's weight is a quarter at a distance from the fit that starts at FIRST_SCALE pixels of the
 * flow's level. It adapts until the weights are this share of what they could be: in a scene with
 * depth, a narrower fit would pick another distance in every frame. */
#define FIRST_SCALE 1.0f
#define LEAST_SCALE 0.1f
#define INLIER_SHARE 0.4f

/* A flat region's flow is only a guess from its neighbours. A vector has half its weight where luma
 * changes by this many 8-bit codes across it. */
#define HALF_WEIGHT_CONTRAST 8.0f
#define FLAT_WEIGHT 0.02f

/* No camera turns or zooms by more between two frames, so such a fit is taken for a cut. */
#define MOST_TURN 0.5f

/* A position, its flow, and its weight before any fit. */
typedef float8 Vector;

INLINE Vector
sample_vector (const Camera *camera, global const Sample *samples, Plane luma, int depth, int level,
    global const float2 *flow, int fields, int index)
{
  int x = (2 * (index % COLUMNS) + 1) * luma.width / (2 * COLUMNS), reach = 2 << level;
  int y = (2 * (index / COLUMNS) + 1) * luma.height / (2 * ROWS);
  float2 step = flow[y * fields * luma.width + x] * (float2) (camera->pixel_aspect, 1);
  float2 half_size = (float2) (camera->half_width, camera->half_height);
  float2 position = (float2) (x * camera->pixel_aspect, y * fields) - half_size;
  float2 to = fabs (position + step) - half_size;
  float contrast = 0, centre = read_samples (samples, luma, x, y);

  EACH (side, 4) {
    float other = read_samples (samples, luma, x + (side & 1 ? reach : -reach), y + (side & 2 ? reach : -reach));

    contrast += fabs (other - centre) * (128.0f / (1 << depth) / HALF_WEIGHT_CONTRAST);
  }
  contrast = to.x > 0 || to.y > 0 ? 0 : contrast * contrast;
  /* The subject is mostly in the middle, and the background around it. */
  return (Vector) (position, step,
      (contrast / (1 + contrast) + FLAT_WEIGHT) * (1 + square_of (position / half_size)), 0, 0, 0);
}

INLINE float
weigh (Vector vector, Pose pose, float scale)
{
  float root = 1 + square_of (vector.s23 - displace (pose, vector.s01)) / (scale * scale);

  return vector.s4 / (root * root);
}

/* The pose through two vectors that are scattered over the frame by @index, and a third of its width
 * apart. */
INLINE Pose
guess (global const Vector *vectors, int index)
{
  int first = index * 1237 % (COLUMNS * ROWS);
  Vector a = vectors[first];
  Vector b = vectors[index * 29 % ROWS * COLUMNS + (first + COLUMNS / 3) % COLUMNS];
  float2 apart = b.s01 - a.s01;
  float2 turn = multiply (b.s23 - a.s23, (float2) (apart.x, -apart.y)) / (square_of (apart) + 1);

  return (Pose) (turn, a.s23 - multiply (turn, a.s01));
}

INLINE Pose
choose_guess (global const Vector *vectors, float scale, local float *scratch)
{
  float most = -1, chosen = 0, most_of_all;

  EACH_SHARE (index, GUESSES, 1) {
    Pose pose = guess (vectors, index);
    float support = 0;

    for (int i = 0; i < COLUMNS * ROWS; i += JUDGE_STEP)
      support += weigh (vectors[i], pose, scale);
    chosen = support > most ? index : chosen;
    most = fmax (most, support);
  }
  most_of_all = group_reduce (REDUCE_MAX, most, scratch, ITEMS);
  return guess (vectors, (int) group_reduce (REDUCE_MIN, most == most_of_all ? chosen : GUESSES, scratch, ITEMS));
}

/* Returns the pose with the least weighted squares, and sets @total to the sum of the weights. */
INLINE Pose
refit (global const Vector *vectors, Pose pose, float scale, float *total, local float *scratch)
{
  float8 sums = 0;
  float2 centre, mean_miss, turn;

  EACH_SHARE (i, COLUMNS * ROWS, 1) {
    Vector vector = vectors[i];
    float2 position = vector.s01, miss = vector.s23 - displace (pose, position);

    sums += weigh (vector, pose, scale) * (float8) (1, square_of (position), position, miss,
        multiply (miss, (float2) (position.x, -position.y)));
  }
  EACH (i, 8) LANE (float, sums, i) = group_reduce (REDUCE_SUM, LANE (float, sums, i), scratch, ITEMS);
  *total = sums.s0;
  sums /= sums.s0 + FLT_MIN;
  centre = sums.s23;
  mean_miss = sums.s45;
  /* The 1 keeps the turn small where the vectors are too close together to tell. */
  turn = (sums.s67 - multiply (mean_miss, (float2) (centre.x, -centre.y)))
      / (fmax (sums.s1 - square_of (centre), 0.0f) + 1);
  return pose + (Pose) (turn, mean_miss - multiply (turn, centre));
}

INLINE void
add_step (const Camera *camera, global Step *track, int index, Pose back, int is_first, int is_cut)
{
  Step step = { (Pose) (0), (Pose) (0), 1, 0 }, last;

  if (is_first) {
    LENS (*camera, track)->shot = 0;
  } else {
    last = track[(index + camera->n_steps - 1) % camera->n_steps];
    step.shot = last.shot + is_cut;
    /* A camera that has gone too far drags the tripod along. */
    if (!is_cut)
      step = (Step){ back, confine (camera, compose (last.anchor, invert (back)), camera->max_zoom),
        last.shot, min (last.age + 1, camera->n_steps) };
  }
  track[index] = step;
}

/* @flow is from the new frame to the one before, and was solved on @level. Only its first field
 * counts. */
KERNEL
stabilize_fit (Camera camera, global const Sample *samples, Plane luma, int depth, int level,
    global const float2 *flow, int fields, global const float *cut_score, int is_first, int index,
    global Vector *vectors, global Step *track)
{
  local float scratch[ITEMS];
  float scale = FIRST_SCALE * (1 << level), most = 0, total;
  Pose pose;

  EACH_SHARE (i, COLUMNS * ROWS, 1) {
    vectors[i] = sample_vector (&camera, samples, luma, depth, level, flow, fields, i);
    most += vectors[i].s4;
  }
  barrier (CLK_GLOBAL_MEM_FENCE);
  most = group_reduce (REDUCE_SUM, most, scratch, ITEMS);
  pose = choose_guess (vectors, scale, scratch);
  _Pragma ("nounroll") for (int round = 0; round < ROUNDS; round++) {
    float shortfall;

    pose = refit (vectors, pose, scale, &total, scratch);
    shortfall = INLIER_SHARE * most / total;
    scale = fmax (scale * fmin (fmax (shortfall * shortfall, 0.5f), 1.5f), LEAST_SCALE * (1 << level));
  }
  if (get_local_id (0) == 0) {
    add_step (&camera, track, index, pose, is_first,
        *cut_score > CUT_PERCENT / 100.0f || !(square_of (TURN (pose)) < MOST_TURN * MOST_TURN));
  }
}
