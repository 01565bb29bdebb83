/* The stage that copies codes into plain planes. RGB into one plane becomes luma. */

INLINE void
OWN (unpack) (Block *block, Image from, Image to)
{
  if (!IS_RGB (from.format) || IS_RGB (to.format))
    return;
  EACH_VECTOR (from, 0, r, k) {
    block->codes[0][r][k] = luma_of (from,
        (Rgb){ block->codes[0][r][k], block->codes[1][r][k], block->codes[2][r][k] });
  }
}
