/* Warps a plane by a flow, and joins two flows. A work-item has LANES pixels of a row. */

KERNEL
flow_warp (global const float2 *vectors, Flow flow, global const Sample *samples, Plane from,
    global float *warped, Plane to)
{
  int x = get_global_id (0) * LANES, y = get_global_id (1);

  if (x < to.width) {
    write_floats (warped, to, x, y,
        sample_bicubic (SOURCE (samples, from), follow_flow (vectors, flow, x, y)));
  }
}

KERNEL
flow_join (global const float2 *first, Flow flow, global const float2 *then, global float2 *joined)
{
  int x = get_global_id (0) * LANES, y = get_global_id (1);
  Point step = read_flow (first, flow, x, y);
  Point next = sample_flow (then, flow, follow_flow (first, flow, x, y));
  vfloat u = step.x + next.x, v = (step.y + next.y) * (1 / flow.scale_y);

  EACH (i, LANES) if (x + i < flow.width) {
    joined[flow.offset + y * flow.stride + x + i] = (float2) (LANE (float, u, i), LANE (float, v, i));
  }
}
