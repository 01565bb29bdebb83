/* The histogram of luma, whose bin is the nearest to 255 y, and its equalisation. */

#define BINS 256

#ifdef OWN

/* Luma of more than 8 bits interpolates between the bins' centres, to keep its precision. */
INLINE vfloat
OWN (equalize) (vfloat y, Image image, Image table)
{
  global const float *curve = (global const float *) table.pixels;
  vfloat position = saturate (y) * (BINS - 1), low, high;
  vfloat bin = nearest (DEPTH (image.format) > 8 ? limit (position - 0.5f, 0, BINS - 2) : position);
  vuint index = as_vuint (bin + ROUNDER) & (BINS - 1);

  EACH (i, LANES) LANE (float, low, i) = curve[LANE (uint, index, i)];
  if (DEPTH (image.format) == 8)
    return low;
  EACH (i, LANES) LANE (float, high, i) = curve[LANE (uint, index, i) + 1];
  return fma (high - low, position - bin, low);
}

#else

/* Neighbours count in different copies, or a flat picture would serialize on one counter. */
enum { COPIES = 4 };

KERNEL
clear_bins (global uint *bins)
{
  EACH_SHARE (bin, BINS, 1) bins[bin] = 0;
}

/* Each group counts some rows in local memory. The first also clears the next frame's bins, which
 * saves that frame a launch. */
KERNEL
count_bins (global const Sample *restrict luma, Plane plane, volatile global uint *bins,
    global uint *restrict next_bins, float black, float gain)
{
  enum { AHEAD = GPU_SHAPE ? 4 : 1 }; /* rows that are loaded before the first is needed */
  local uint counts[BINS * COPIES];

  if (get_group_id (1) == 0)
    EACH_SHARE (bin, BINS, 1) next_bins[bin] = 0;
  EACH_SHARE (i, BINS * COPIES, 1) counts[i] = 0;
  SHARE ();
  for (int y = get_group_id (1) * AHEAD; y < plane.height; y += get_num_groups (1) * AHEAD)
    EACH_SHARE (x, plane.width, LANES) {
      Samples samples[AHEAD];

      EACH (row, AHEAD) samples[row] = read_column (luma, plane, x, y + row);
      EACH (row, AHEAD) if (y + row < plane.height) {
        vint bin = CONVERT (int, (CONVERT (float, samples[row]) - black) * gain + 0.5f);

        bin = bin < 0 ? (vint) (0) : bin < BINS ? bin : (vint) (BINS - 1);
        EACH (i, LANES) if (x + i < plane.width) {
          if (ITEMS > 1)
            atomic_inc (counts + LANE (int, bin, i) * COPIES + get_local_id (0) % COPIES);
          else
            counts[LANE (int, bin, i) * COPIES + i % COPIES]++;
        }
      }
    }
  SHARE ();
  EACH_SHARE (bin, BINS, 1) {
    uint count = 0;

    EACH (i, COPIES) count += counts[bin * COPIES + i];
    if (count > 0)
      atomic_add (bins + bin, count);
  }
}

/* As in OpenCV, the darkest bin becomes black, and a picture of one bin stays as it is. */
KERNEL
make_curve (global const uint *restrict bins, global float *restrict curve, uint pixels)
{
  local uint scratch[2 * ITEMS], sums[BINS], darkest;
  uint carry = 0, total;

  for (int start = 0; start < BINS; start += ITEMS) {
    int bin = start + get_local_id (0);
    uint before = carry + group_scan (bins[bin], &total, scratch, ITEMS);

    sums[bin] = before + bins[bin];
    if (before == 0 && bins[bin] > 0)
      darkest = bins[bin];
    carry += total;
  }
  SHARE ();
  EACH_SHARE (bin, BINS, 1) {
    curve[bin] = darkest == pixels ? bin / (BINS - 1.0f)
                                   : (max (sums[bin], darkest) - darkest) / (float) (pixels - darkest);
  }
}

#endif
