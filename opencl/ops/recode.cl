/* Changes a block's format, by way of RGBA. */

INLINE void
OWN (recode) (Block *block, Image from, Image to)
{
  RgbaPatch patch;

  get_rgba (block, from, &patch);
  set_rgba (block, to, &patch);
}
