/* Background subtraction with two levels of luma for each pixel: the background, and a rival.
 *
 * Each level has a support, which counts the frames that matched it. A pixel that misses the
 * background teaches it nothing, so what passes leaves no trail. The two change places once the rival
 * has more support. So what stops is taken in, and when it leaves, the old background is back at once. */

/* The components of the model. The last is the background's support plus RIVAL_UNIT times the
 * rival's, and is negative if the pixel is foreground. */
#define LEVEL 0
#define VARIANCE 1
#define RIVAL 2
#define SUPPORTS 3
#define RIVAL_UNIT 4096.0f

/* Noise goes past this many standard deviations once in 16000 samples. */
#define DEVIATIONS 4

INLINE void
OWN (learn_background) (Block *block, Image from, Image model, int is_first, float full_support, float threshold)
{
  EACH_VECTOR (from, 0, r, k) {
    Place place = place_of (block, from, 0, r, k);
    vfloat y = get_luma (block, from, r, k), known[4];

    EACH (c, 4) known[c] = is_first ? (c == LEVEL ? y : (vfloat) (0)) : sample (model, c, place.x, place.y);

    vfloat supports = fabs (known[SUPPORTS]);
    vfloat rival_support = nearest (supports * (1 / RIVAL_UNIT) + 0.51f) - 1;
    vfloat support = lesser_of (supports - rival_support * RIVAL_UNIT, (vfloat) (full_support));
    vfloat bound = greater_of (known[VARIANCE] * (DEVIATIONS * DEVIATIONS), (vfloat) (threshold * threshold));
    vfloat change = y - known[LEVEL], rival_change = y - known[RIVAL];
    vint matches = change * change <= bound;
    vint matches_rival = (rival_change * rival_change <= bound) & (rival_support > 0);

    support = matches ? lesser_of (support + 1, (vfloat) (full_support)) : support;
    /* A rival with full support was the background once, and does not fade. */
    rival_support = matches ? (rival_support < full_support ? greater_of (rival_support - 1, (vfloat) (0)) : rival_support)
        : matches_rival     ? lesser_of (rival_support + 1, (vfloat) (full_support))
                            : (vfloat) (1);

    /* Until it has full support, a level is the mean of all that matched it. */
    vfloat share = 1 / (matches ? support : rival_support);
    vfloat level = matches ? known[LEVEL] + share * change : known[LEVEL];
    vfloat rival = matches ? known[RIVAL] : matches_rival ? known[RIVAL] + share * rival_change : y;
    vint swaps = ~matches & ((rival_support > support) | (rival_support == full_support));

    supports = swaps ? rival_support + RIVAL_UNIT * support : support + RIVAL_UNIT * rival_support;
    block->codes[LEVEL][r][k] = swaps ? rival : level;
    block->codes[VARIANCE][r][k] = matches ? known[VARIANCE] + share * (change * change - known[VARIANCE]) : known[VARIANCE];
    block->codes[RIVAL][r][k] = swaps ? level : rival;
    block->codes[SUPPORTS][r][k] = matches | (swaps & matches_rival) ? supports : -supports;
  }
}

/* @input is read only for its alpha. */
INLINE void
OWN (show_foreground) (Block *block, Image to, Image input)
{
  EACH_VECTOR (to, 0, r, k) {
    Place place = place_of (block, to, 0, r, k);

    set_grey (block, to, r, k, block->codes[SUPPORTS][r][k] < 0 ? (vfloat) (1) : (vfloat) (0));
    if (HAS_ALPHA (to.format))
      block->codes[ALPHA][r][k] = sample (input, ALPHA, place.x, place.y);
  }
}
