/* The enhance chain's point filters for FFmpeg's program_opencl, which runs a kernel on each plane
 * alone. LUMA_WIDTH is defined in front of this source. */
kernel void
levels_and_gamma (write_only image2d_t to, unsigned int frame, read_only image2d_t from)
{
  int2 at = (int2) (get_global_id (0), get_global_id (1));
  float4 value = read_imagef (from, at);

  if (get_image_width (to) == LUMA_WIDTH)
    value.x = powr (clamp (1.1f * (value.x + 0.02f), 0.0f, 1.0f), 1 / 1.2f);
  write_imagef (to, at, value);
}

/* Stands in for sepia, with less work: program_opencl cannot mix planes. */
kernel void
tint (write_only image2d_t to, unsigned int frame, read_only image2d_t from)
{
  int2 at = (int2) (get_global_id (0), get_global_id (1));

  write_imagef (to, at, 0.9f * read_imagef (from, at) + 0.05f);
}
