/* The stage that weaves the two fields that cadence.cl has chosen, or deinterlaces the one. */

/* The frame whose index is in the three bits of @sources at @place. */
INLINE Image
OWN (pick) (Images frames, int sources, int place)
{
  global const uchar *pixels = frames.pixels[0];

  EACH (i, 6) pixels = (sources >> 3 * place & 7) == i ? frames.pixels[i] : pixels;
  return with_pixels (frames.image, pixels);
}

/* @decision has a mark for each block of 16 pixels that holds video, which counts in 3:2 pulldown,
 * and two more rows. */
INLINE vfloat
OWN (weave) (vfloat unused, Place place, Images frames, Image decision)
{
  int c = place.component, format = frames.image.format;
  int sources = (int) sample_one (decision, 0, 0, decision.height - 2);
  int partner = (int) sample_one (decision, 0, 0, decision.height - 1);
  int parity = sources >> 15 & 1, alone = sources >> 16 & 1, repeats_fields = sources >> 17;
  int is_own = (place.y & 1) == parity;
  vfloat woven = sample (OWN (pick) (frames, is_own || partner < 0 ? sources : partner, 0), c, place.x, place.y);
  /* Y41B's vectors of chroma may lie in two blocks. */
  int x = place.x << SUB_X (format, c) >> 4, y = place.y << SUB_Y (format, c) >> 4;
  int x_end = (place.x + LANES - 1) << SUB_X (format, c) >> 4;
  int first_is_video = partner < 0 || (repeats_fields && sample_one (decision, 0, x, y) != 0);
  int last_is_video = partner < 0 || (repeats_fields && sample_one (decision, 0, x_end, y) != 0);

  if (is_own || !(first_is_video || last_is_video))
    return woven;

  vfloat filled = fill_adaptively (place, OWN (pick) (frames, sources, 0), OWN (pick) (frames, sources, 1),
      OWN (pick) (frames, sources, 2), OWN (pick) (frames, sources, 3), OWN (pick) (frames, sources, 4), alone);

  return (vfloat) (first_is_video ? filled.lo : woven.lo, last_is_video ? filled.hi : woven.hi);
}
