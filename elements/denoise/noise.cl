/* Measures noise in the flattest tenth of a sample of blocks, in two ways.
 *
 * A picture has little at the highest frequencies, so what is there gives the level of white noise.
 * Noise that was scaled, compressed or recorded on tape has little there either. But it changes from
 * frame to frame, so the difference from the warped frame before gives its whole spectrum.
 *
 * Blocks are chosen by the low frequencies of the two frames' sum. In Gaussian noise that is
 * independent of both measures, so the choice biases neither. */

#define FLAT_SHARE 0.1f

/* Blocks that are clipped, or in black bars, have lost their noise. With fewer others than this
 * share, the picture is graphics. */
#define LEAST_USABLE_SHARE 0.05f
#define MOST_AT_LIMITS 16 /* samples of a block that are black or white */

/* This much of the difference is put down to errors of the warp, so clean video stays clean. */
#define WARP_VARIANCE 9.0f

/* The flow partly follows coarse noise, and an encoder carries it from frame to frame. So there is
 * more of it than the difference shows, and averaging removes less. */
#define COARSE_GAIN 2.0f

/* White noise has no more at low frequencies than at high ones. Past this ratio it is texture. */
#define MOST_TILT 2.5f

/* Estimates are a mean over about this many frames. */
#define MEMORY_FRAMES 5

enum { LOW_COEFFICIENTS = 35, HIGH_COEFFICIENTS = 28 };

/* For each coefficient of a block, half the square of its change. */
typedef struct {
  float8 differences[8];
} Differences;

/* The energy at low frequencies of the frames' sum, and this frame's mean squares at low and at high
 * ones. */
typedef struct {
  float flatness, low, high, unused;
} Energies;

INLINE int
is_clipped (global const float *samples, Plane luma, Component component, int x, int y, float2 limits)
{
  int at_limits = 0;

  _Pragma ("nounroll") for (int j = 0; j < 8; j++) EACH (i, 8) {
    float value = read_samples (samples, luma, (x + i) << component.sub_x, (y + j) << component.sub_y);

    at_limits += value <= 0 || value >= 255 ? 64 : fabs (value - limits.x) < 1 || fabs (value - limits.y) < 1;
  }
  return at_limits > MOST_AT_LIMITS;
}

INLINE void
transform_block (global const float *samples, Plane plane, int x, int y, float8 *block)
{
  int rows[8];

  EACH (row, 8) rows[row] = index_of (plane, x, y + row);
  EACH (i, 8) block[i] = transform_column (samples, rows, i);
  transform_rows (block);
}

/* @grid has the blocks of this plane, which are @spacing apart. */
KERNEL
denoise_sample_noise (Component component, global const float *samples, Plane luma, float2 limits,
    global const float *before, global const float *cut_score, int field, Plane grid, int spacing,
    global Energies *energies, global Differences *differences)
{
  if (before != samples && cut_score[field] > CUT_PERCENT / 100.0f)
    before = samples;
  EACH_IN_ROW (column, row, grid) {
    int at = index_of (grid, column, row), x = column * spacing, y = row * spacing;
    float8 now[8], then[8], flatness = 0, low = 0, high = 0;

    transform_block (samples, component.plane, x, y, now);
    transform_block (before, component.plane, x, y, then);
    EACH (u, 8) {
      float8 frequency = (float8) (0, 1, 2, 3, 4, 5, 6, 7) + u, sum = now[u] + then[u];
      float8 is_low = frequency > 0 && frequency < 8 ? (float8) (1) : (float8) (0);

      flatness += is_low * sum * sum;
      low += is_low * now[u] * now[u];
      high += frequency >= 8 ? now[u] * now[u] : (float8) (0);
      differences[at].differences[u] = 0.5f * (now[u] - then[u]) * (now[u] - then[u]);
    }
    energies[at] = (Energies){
      is_clipped (samples, luma, component, x, y, limits) ? INFINITY : sum_of (flatness),
      sum_of (low) / LOW_COEFFICIENTS, sum_of (high) / HIGH_COEFFICIENTS };
  }
}

INLINE float
count_flatter (global const Energies *energies, int count, float limit, local float *scratch)
{
  float flatter = 0;

  EACH_SHARE (i, count, 1) flatter += energies[i].flatness < limit;
  return group_reduce (REDUCE_SUM, flatter, scratch, ITEMS);
}

/* Returns the flatness that the chosen blocks are under, or 0 if none can be chosen. Positive floats
 * are in the order of their bits, so it finds those from the top. */
INLINE float
choose_blocks (global const Energies *energies, int count, local float *scratch)
{
  float usable = count_flatter (energies, count, INFINITY, scratch);
  uint bits = 0, last_bit = 1 << 17;

  _Pragma ("nounroll") for (uint bit = 1 << 30; bit >= last_bit; bit >>= 1) {
    if (count_flatter (energies, count, as_float (bits | bit), scratch) < FLAT_SHARE * usable)
      bits |= bit;
  }
  return usable > LEAST_USABLE_SHARE * count ? fmax (as_float (bits + last_bit), FLT_MIN) : 0;
}

/* Sets all that is worked out from the spectrum. */
INLINE void
summarize (global Noise *noise)
{
  float8 sum = 0;

  EACH (u, 8) sum += noise->spectrum[u];
  noise->variance = sum_of (sum) / 64;
  noise->coarse = noise->spectrum[0].s0;
}

INLINE void
update_noise (global Noise *noise, global const Noise *last, float frames, float white,
    local const float *temporal, float gain)
{
  /* The first frame has no difference, so the temporal mean starts a frame later. */
  float rate = 1 / fmin (frames + 1, MEMORY_FRAMES), later_rate = 1 / clamp (frames, 1.0f, (float) MEMORY_FRAMES);

  noise->frames = frames + 1;
  noise->white = white = frames > 0 ? mix (last->white, white, rate) : white;
  _Pragma ("nounroll") for (int u = 0; u < 8; u++) {
    float8 mean = vload8 (u, temporal);

    noise->temporal[u] = mean = frames > 0 ? last->temporal[u] + later_rate * (mean - last->temporal[u]) : mean;
    noise->spectrum[u] = LEAST_VARIANCE
        + gain * (white + COARSE_GAIN * fmax (mean - WARP_VARIANCE - white, (float8) (0)));
  }
  /* A block's mean also changes with the light, so its neighbours stand in for it. */
  noise->spectrum[0].s0 = 0.5f * (noise->spectrum[0].s1 + noise->spectrum[1].s0);
  summarize (noise);
}

/* A work-group for each plane, whose blocks end at its lane of @ends. */
KERNEL
denoise_update_noise (int8 ends, global const Energies *energies,
    global const Differences *differences, global const Noise *last, global const float *cut_score,
    int fields, float gain, global Noise *noise)
{
  local float scratch[ITEMS], parts[64][ITEMS + 1], temporal[64];
  int index = get_group_id (1), first = 0, count = 0;
  float limit, chosen = 0, low = 0, high = 0;
  float8 sums[8];

  EACH (i, 8) {
    first = i == index - 1 ? LANE (int, ends, i) : first;
    count = i == index ? LANE (int, ends, i) - first : count;
  }
  limit = choose_blocks (energies + first, count, scratch);
  EACH (u, 8) sums[u] = 0;
  EACH_SHARE (i, count, 1) if (energies[first + i].flatness < limit) {
    chosen++;
    low += energies[first + i].low;
    high += energies[first + i].high;
    EACH (u, 8) sums[u] += differences[first + i].differences[u];
  }
  EACH (i, 64) parts[i][get_local_id (0)] = LANE (float, sums[i / 8], i % 8);
  SHARE ();
  chosen = fmax (group_reduce (REDUCE_SUM, chosen, scratch, ITEMS), 1.0f);
  low = group_reduce (REDUCE_SUM, low, scratch, ITEMS);
  high = group_reduce (REDUCE_SUM, high, scratch, ITEMS);
  EACH_SHARE (i, 64, 1) {
    float sum = 0;

    for (int item = 0; item < ITEMS; item++)
      sum += parts[i][item];
    temporal[i] = sum / chosen;
  }
  SHARE ();
  if (get_local_id (0) == 0) {
    int goes_on = last != noise && cut_score[index % fields] <= CUT_PERCENT / 100.0f;
    float whiteness = fmin (MOST_TILT * high / (low + FLT_MIN), 1.0f);

    update_noise (noise + index, last + index, goes_on ? last[index].frames : 0,
        whiteness * whiteness * high / chosen, temporal, gain);
  }
}

KERNEL
denoise_assume_noise (float variance, global Noise *noise)
{
  noise += get_group_id (1);
  if (get_local_id (0) > 0)
    return;
  EACH (u, 8) noise->spectrum[u] = variance + LEAST_VARIANCE;
  noise->frames = 0;
  summarize (noise);
}
