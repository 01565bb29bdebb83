/* Runs a slow paint's body on the pixels from @first up to @end, and stores for each its new colour
 * and whether it was assigned. painted.cl puts those into the frame. */

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
script_piece (int first, int end, int4 layout, global int2 *restrict results,
    global const uchar *pixels PIECE_PARAMETERS)
{
  int width = layout.x, fields = layout.z, first_row = layout.w;
  int share = GPU_SHAPE ? 1 : (end - first - 1) / (int) get_global_size (0) + 1;
  int start = first + get_global_id (0) * share;
  global const uchar *const frame_list[] = { PIECE_FRAMES pixels };
  global const uchar *const buffer_list[] = { PIECE_BUFFERS pixels };

  for (int i = start; i < min (start + share, end); i++) {
    int x = i % width, y = i / width;
    Image input = { pixels, width, layout.y, fields, y % fields };
    Images frames = { input, frame_list }, buffers = { input, buffer_list };
    int4 result = 0;
    int assigned = body (x, first_row + y, y / fields, ((global const int *) pixels)[i],
        &result ARGUMENTS);

    results[i] = (int2) (as_int (convert_uchar4 (result)), assigned);
  }
}
