/* The 5 by 5 median of each component of the flow, which removes what over-relaxation and false
 * matches leave. */

INLINE void
order (vfloat *low, vfloat *high)
{
  vfloat least = lesser_of (*low, *high);

  *high = greater_of (*low, *high);
  *low = least;
}

/* Sorts five values that are @step apart. */
INLINE void
sort_five (vfloat *values, int step)
{
#define ORDER(a, b) order (values + a * step, values + b * step)
  ORDER (0, 3), ORDER (1, 4), ORDER (0, 2), ORDER (1, 3), ORDER (0, 1);
  ORDER (2, 4), ORDER (1, 2), ORDER (3, 4), ORDER (2, 3);
#undef ORDER
}

/* With rows and columns sorted, the median is the middle one of the greatest above the rising
 * diagonal, the middle one on it and the least below it. The compiler drops what that leaves
 * unused. */
INLINE vfloat
median_of (vfloat *window)
{
  vfloat above, below;

  EACH (i, 5) sort_five (window + 5 * i, 1);
  EACH (i, 5) sort_five (window + i, 5);
  sort_five (window + 4, 4);
  above = greater_of (greater_of (window[3], window[7]), greater_of (window[11], window[15]));
  below = lesser_of (lesser_of (window[9], window[13]), lesser_of (window[17], window[21]));
  order (&above, &below);
  return greater_of (above, lesser_of (below, window[12]));
}

/* Reads 5 by 5 values around a place, @spacing apart. */
INLINE void
fetch_window (global const float *plane, Level level, int x, int y, int spacing, vfloat *window)
{
  if (x >= 2 * spacing && x + LANES + 2 * spacing <= level.width) {
    EACH (j, 5) {
      global const float *row = plane + inside (y + spacing * (j - 2), level.height) * level.pitch;

      EACH (i, 5) window[5 * j + i] = LOAD (global, row + x + spacing * (i - 2));
    }
  } else {
    EACH (i, 25) {
      window[i] = fetch (plane, level, x + spacing * (i % 5 - 2), y + spacing * (i / 5 - 2));
    }
  }
}

PIXEL_KERNEL
flow_median (Level level, CONVERGENCE, global const float *from, global float *to)
{
  EACH_VECTOR (x, y, level) _Pragma ("nounroll") for (int c = 0; c < 2; c++) {
    global const float *plane = from + c * level.plane_size;
    vfloat window[25];

    if (HAS_CONVERGED) {
      put (to, level, c, x, y, fetch (plane, level, x, y));
      continue;
    }
    fetch_window (plane, level, x, y, 1, window);
    put (to, level, c, x, y, median_of (window));
  }
}
