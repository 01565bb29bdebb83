/* Finds which fields are of one frame of film.
 *
 * Each block of a field gets two measures: its comb, when woven with the field before, and its change
 * from two fields before. Neither says much alone, since detail and noise raise them too. So each is
 * compared with the last field's, block by block. Pulldown makes those contrasts rise and fall in a
 * cycle of five, and the cheapest path through that cycle, which may break, gives the pairs. */

/* The same as in ivtc.c. */
#define BLOCK_PIXELS 16
#define HISTORY_FIELDS 32
#define CANDIDATES 6
#define FIRST_CANDIDATE (-2)
#define AROUND 10

/* Among the bits that say which frames to use. The same as in weave.cl. */
#define REPEATS_FIELDS (1 << 17)

/* The change of a field that has none to compare with. */
#define UNKNOWN (-1.0f)

INLINE float
add_lanes (vfloat values)
{
  float sum = 0;

  EACH (i, LANES) sum += LANE (float, values, i);
  return sum;
}

INLINE vfloat
read_row (global const Sample *samples, Plane plane, int x, int y)
{
  int last = plane.height - 1;

  y = y < 0 ? y & 1 : y > last ? last - ((y ^ last) & 1) : y;
  return CONVERT (float, read_samples (samples, plane, x, y));
}

/* Both measures are mean squares, in 8-bit codes. The comb is always centred on the top field's rows,
 * so a pair has the same one whichever field came first. */
KERNEL
measure_blocks (global const Sample *own, Plane plane, global const Sample *last,
    global const Sample *same, int parity, int older, float per_code, int columns, int rows,
    global float2 *blocks)
{
  int block = get_global_id (0), left = block % columns * BLOCK_PIXELS;
  int top = block / columns * BLOCK_PIXELS;
  global const Sample *even = parity ? last : own, *odd = parity ? own : last;
  float scale = per_code * per_code / (BLOCK_PIXELS * BLOCK_PIXELS / 2);
  vfloat comb = 0, change = 0;

  if (block >= columns * rows)
    return;
  _Pragma ("nounroll") for (int x = left; x < min (left + BLOCK_PIXELS, plane.width); x += LANES) {
    vfloat above = read_row (even, plane, x, top - 2), here = read_row (even, plane, x, top);
    vfloat over = read_row (odd, plane, x, top - 1);

    EACH (j, BLOCK_PIXELS / 2) {
      int y = top + 2 * j;
      vfloat under = read_row (odd, plane, x, y + 1), below = read_row (even, plane, x, y + 2);
      vfloat teeth = 0.125f * (above + below) - 0.5f * (over + under) + 0.75f * here;
      vfloat step = (parity ? under : here) - read_row (same, plane, x, y + parity);

      comb += y < plane.height ? teeth * teeth : (vfloat) (0);
      change += y < plane.height ? step * step : (vfloat) (0);
      above = here;
      here = below;
      over = under;
    }
  }
  blocks[block] = (float2) (scale * add_lanes (comb), older < 2 ? UNKNOWN : scale * add_lanes (change));
}

/* By how much @a exceeds @b, beyond what noise and compression do. */
INLINE float2
excess (float2 a, float2 b)
{
  float2 over = fmax (a - b - 0.15f * (a + b) - 0.25f, (float2) (0));

  return over * over / (fabs (a + b) + 1);
}

/* A contrast is the log of a ratio. Past this it is certain. */
#define CERTAIN 3.0f

/* Adds the contrasts of a field's @blocks with the @last field's to the history, which is newest
 * first. They are positive for a rise, and NaN if they are unknown. */
KERNEL
compare_blocks (global const float2 *blocks, global const float2 *last, int count, int older,
    global const float2 *history, global float2 *longer)
{
  local float scratch[ITEMS];
  float2 rise = 0, fall = 0, contrast;
  float change = 0, chance;

  EACH_SHARE (i, count, 1) {
    rise += excess (blocks[i], last[i]);
    fall += excess (last[i], blocks[i]);
    change += fmax (fmin (blocks[i].y, last[i].y), 0.0f);
  }
  /* Blocks of video rise and fall a little too, as things move through them. The fewer there are, the
   * less that evens out. */
  chance = 1 + (0.002f + 0.15f / count) * group_reduce (REDUCE_SUM, change, scratch, ITEMS);
  EACH (m, 2) {
    float more = group_reduce (REDUCE_SUM, m ? rise.y : rise.x, scratch, ITEMS);
    float less = group_reduce (REDUCE_SUM, m ? fall.y : fall.x, scratch, ITEMS);

    LANE (float, contrast, m) = older < 2 + m ? NAN : clamp (log ((more + chance) / (less + chance)), -CERTAIN, CERTAIN);
  }
  EACH_SHARE (i, HISTORY_FIELDS, 1)
    longer[i] = i == 0 ? contrast : older > 0 ? history[i - 1] : (float2) (NAN);
}

/* What a field is: of a frame that lasts three fields or two in 3:2 pulldown, of one in 2:2, or video
 * that pairs with no other. */
enum { LONG_1, LONG_2, LONG_3, SHORT_1, SHORT_2, EVEN_1, EVEN_2, VIDEO, STATES };

#define BREAK_COST 2.5f
#define IMPOSSIBLE 1e6f

/* Each pair and each repeated field costs this, so that without evidence a field is video. That is the
 * safe mistake: deinterlacing weaves what is still. */
#define DOUBT 0.4f

INLINE int
index_in_frame (int state)
{
  return state == LONG_3 ? 2 : state == LONG_2 || state == SHORT_2 || state == EVEN_2;
}

INLINE int
count_fields (int state)
{
  return state <= LONG_3 ? 3 : state == VIDEO ? 1 : 2;
}

INLINE int
follower_of (int state)
{
  return state == SHORT_2 ? LONG_1 : state == EVEN_2 ? EVEN_1 : state == VIDEO ? VIDEO : state + 1;
}

/* The cost of a dip in a measure, from the contrasts at its two ends. It takes both: a cut gives a
 * fall too, so at the ends of a run one alone never pays for a break. Being wrong costs more than
 * being right earns, since video has contrasts of either sign. */
INLINE float
expect_dip (float into, float out_of)
{
  float depth = fmin (-into, out_of);

  return isnan (depth) ? 0.1f * DOUBT : DOUBT - (depth <= 0 ? 3 : isnan (into + out_of) ? 0.4f : 1) * depth;
}

/* The cost of a field being of @state, given its contrasts and those of the next two. */
INLINE float
get_state_cost (int state, float2 own, float2 next, float2 after_next)
{
  if (state == LONG_3)
    return expect_dip (own.y, next.y) + (isnan (own.x) ? 0 : 0.5f * fabs (own.x));
  return index_in_frame (state) == 1 ? expect_dip (own.x, state == LONG_2 ? after_next.x : next.x) : 0;
}

INLINE float
get_step_cost (int from, int to)
{
  if (to == follower_of (from))
    return 0;
  return index_in_frame (to) == 0 && index_in_frame (from) == count_fields (from) - 1 ? BREAK_COST : IMPOSSIBLE;
}

/* The same as Request in ivtc.c. */
typedef struct {
  int newer, older;
  float phase;
  int sources[CANDIDATES];
} Request;

/* Viterbi's algorithm. Fills in the state of each field of the history. */
INLINE void
find_states (global const float2 *history, uchar *states)
{
  uint origins[HISTORY_FIELDS]; /* four bits for each state */
  float costs[STATES];
  int state = VIDEO;

  EACH (s, STATES) costs[s] = 0;
  _Pragma ("nounroll") for (int age = HISTORY_FIELDS - 1; age >= 0; age--) {
    float2 next = age >= 1 ? history[age - 1] : (float2) (NAN);
    float2 after_next = age >= 2 ? history[age - 2] : (float2) (NAN);
    float least[STATES];

    origins[age] = 0;
    EACH (to, STATES) {
      uint origin = 0;

      least[to] = INFINITY;
      EACH (from, STATES) {
        float cost = costs[from] + get_step_cost (from, to);

        origin = cost < least[to] ? from : origin;
        least[to] = cost < least[to] ? cost : least[to];
      }
      origins[age] |= origin << 4 * to;
    }
    EACH (s, STATES) costs[s] = least[s] + get_state_cost (s, history[age], next, after_next);
  }
  for (int s = 0; s < STATES; s++)
    state = costs[s] < costs[state] ? s : state;
  for (int age = 0; age < HISTORY_FIELDS; age++) {
    states[age] = state;
    state = origins[age] >> 4 * state & 15;
  }
}

/* Writes the sources of the field to show, and those of its partner or -1. In pulldown the middles of
 * the film's frames are 2.5 fields apart, as the outputs are, so the nearest is each in turn. The
 * output's middle is taken a little early, to settle ties. */
INLINE void
choose_fields (global const float2 *history, Request request, global float *own, global float *partner)
{
  uchar states[HISTORY_FIELDS];
  float least = INFINITY;

  find_states (history, states);
  for (int i = 0; i < CANDIDATES; i++) {
    int age = request.newer - FIRST_CANDIDATE - i;
    int state = request.sources[i] < 0 ? VIDEO : states[age], index = index_in_frame (state);
    int paired = index > 0 && i > 0 && request.sources[i - 1] >= 0;
    float distance = fabs (FIRST_CANDIDATE + i - index + 0.5f * count_fields (state) - request.phase - 1.2f);

    /* Within one frame a pair is better than one field, and a repeated field if it combs less. */
    distance -= !paired ? 0 : state != LONG_3 ? 0.02f : history[age].x < 0 ? 0.03f : 0.01f;
    if (request.sources[i] >= 0 && distance < least) {
      least = distance;
      *own = request.sources[i] + (state <= SHORT_2 ? REPEATS_FIELDS : 0);
      *partner = paired ? request.sources[i - 1] : -1;
    }
  }
}

/* Film repeats a field in every five. A block that changes in all fields around is video that was
 * laid over it, such as a ticker. Returns its least change, and the same again unless that is small
 * beside its mean. */
INLINE float2
find_lasting_change (const float *changes)
{
  float least = INFINITY, sum = 0, known = 0;

  EACH (i, AROUND) {
    least = changes[i] == UNKNOWN ? least : fmin (least, changes[i]);
    sum += fmax (changes[i], 0.0f);
    known += changes[i] != UNKNOWN;
  }
  return known > 0 ? (float2) (least, least * known > 0.2f * sum ? least : 0) : (float2) (0);
}

#define BLOCKS(i) global const float2 *blocks##i
#define CHANGE(i) blocks##i[block].y
#define TEN(each) each (0), each (1), each (2), each (3), each (4), each (5), each (6), each (7), each (8), each (9)

KERNEL
decide (global const float2 *history, Request request, int columns, int rows, global float *lasting,
    global float *decision, TEN (BLOCKS))
{
  local float scratch[ITEMS];
  int count = columns * rows;
  float sum = 0, limit;

  EACH_SHARE (block, count, 1) {
    const float changes[AROUND] = { TEN (CHANGE) };
    float2 least = find_lasting_change (changes);

    sum += least.x;
    lasting[block] = least.y;
  }
  barrier (CLK_GLOBAL_MEM_FENCE);
  /* Noise and compression change the repeated fields too, but everywhere. */
  limit = 40 + 3 * group_reduce (REDUCE_SUM, sum, scratch, ITEMS) / count;
  EACH_SHARE (block, count, 1) {
    float most = 0;

    EACH (j, 3) EACH (i, 3) {
      most = fmax (most, lasting[within (block / columns + j - 1, rows) * columns + within (block % columns + i - 1, columns)]);
    }
    /* Fewer fields than a cycle need not have a repeated one. */
    decision[block] = most > limit && request.older + request.newer >= 4;
  }
  if (get_local_id (0) == 0)
    choose_fields (history, request, decision + count, decision + count + columns);
}
