/* Stages that show a flow. `vectors` has u and v side by side. The speed that fills the scale is
 * `max_flow`, or if that is 0, the size of the one sample of `adapted`. */

#define DISPLAY_ARGS Rgb rgb, Place place, Image vectors, Image adapted, float max_flow

INLINE float
OWN (per_scale) (Image adapted, float max_flow)
{
  return 1 / (max_flow > 0 ? max_flow : fabs (sample_one (adapted, 0, 0, 0)));
}

/* The direction in turns from 0 to 1, clockwise on screen from the right, to within 2e-5. */
INLINE vfloat
OWN (direction) (vfloat u, vfloat v)
{
  vint steep = fabs (v) > fabs (u);
  vfloat t = fabs (steep ? u : v) / (fabs (steep ? v : u) + FLT_MIN), square = t * t;
  vfloat turns = t * (0.15903f + square * (-0.051115f + square * (0.023279f - square * 0.006205f)));

  turns = steep ? 0.25f - turns : turns;
  turns = u < 0 ? 0.5f - turns : turns;
  return v < 0 ? 1 - turns : turns;
}

#define READ_POLAR()                                                                \
  vfloat u = sample_each (vectors, 0, 2 * (place.x + LANE_INDEX), place.y);         \
  vfloat v = sample_each (vectors, 0, 2 * (place.x + LANE_INDEX) + 1, place.y);     \
  vfloat speed = sqrt (u * u + v * v) * OWN (per_scale) (adapted, max_flow);        \
  vfloat turns = OWN (direction) (u, v)

/* A channel of the wheel: it rises over @up hues from @rise, and falls over @down from @fall. */
INLINE vfloat
OWN (lobe) (vfloat hue, float rise, float up, float fall, float down)
{
  return saturate ((hue - rise) * (1 / up)) - saturate ((hue - fall) * (1 / down));
}

INLINE vfloat
OWN (whiten) (vfloat channel, vfloat speed)
{
  return speed <= 1 ? 1 - speed * (1 - channel) : 0.75f * channel;
}

/* Baker et al.'s 55 hues: red, yellow, green, cyan, blue and magenta are at 0, 15, 21, 25, 36 and
 * 49. Rest is white, and what is off the scale is dimmed. */
INLINE Rgb
OWN (flow_middlebury) (DISPLAY_ARGS)
{
  READ_POLAR ();
  vfloat hue = 54 * turns;

  return (Rgb){ OWN (whiten) (1 - OWN (lobe) (hue, 15, 6, 36, 13), speed),
    OWN (whiten) (OWN (lobe) (hue, 0, 15, 25, 11), speed),
    OWN (whiten) (OWN (lobe) (hue, 21, 4, 49, 6), speed) };
}

/* HSV with the hue anticlockwise, and speed as both saturation and value. Rest is black. */
INLINE Rgb
OWN (flow_ipol) (DISPLAY_ARGS)
{
  READ_POLAR ();
  vfloat hue = 6 - 6 * turns;

  speed = saturate (speed);
  return (Rgb){ speed * OWN (whiten) (1 - OWN (lobe) (hue, 1, 1, 4, 1), speed),
    speed * OWN (whiten) (OWN (lobe) (hue, 0, 1, 3, 1), speed),
    speed * OWN (whiten) (OWN (lobe) (hue, 2, 1, 5, 1), speed) };
}

/* The squared distance from (@x, @y) to the stroke from the origin to @end. */
INLINE vfloat
OWN (off_stroke) (vfloat x, vfloat y, float2 end)
{
  vfloat along = saturate ((x * end.x + y * end.y) * (1 / (end.x * end.x + end.y * end.y + 1e-6f)));

  x -= along * end.x;
  y -= along * end.y;
  return x * x + y * y;
}

/* A yellow arrow with a dark rim in each square of @cell pixels, which is a multiple of LANES. */
INLINE Rgb
OWN (flow_arrows) (DISPLAY_ARGS, int cell)
{
  int row = frame_row (place.y);
  int centre_x = place.x / cell * cell + cell / 2, centre_y = row / cell * cell + cell / 2;
  int column = min (2 * centre_x, vectors.width - 2);
  float2 flow = (float2) (sample_one (vectors, 0, column, centre_y / FIELDS),
      sample_one (vectors, 0, column + 1, centre_y / FIELDS)) * OWN (per_scale) (adapted, max_flow);
  float thickness = cell / 16.0f, speed = sqrt (flow.x * flow.x + flow.y * flow.y);
  float2 back = flow * (-0.75f * cell / fmax (speed, 1.0f)), side = (float2) (back.y, -back.x);
  /* From the arrow's tip. */
  vfloat x = to_float (as_vuint (place.x + LANE_INDEX) | TAG) + (0.5f * back.x - centre_x);
  vfloat y = row + (0.5f * back.y - centre_y), ink, kept;
  vfloat distance = sqrt (fmin (OWN (off_stroke) (x, y, back),
      fmin (OWN (off_stroke) (x, y, 0.35f * back + 0.22f * side),
          OWN (off_stroke) (x, y, 0.35f * back - 0.22f * side))));

  ink = saturate (0.5f * thickness + 0.6f - distance);
  kept = (1 - 0.6f * saturate (1.25f * thickness + 0.6f - distance)) * (1 - ink);
  return (Rgb){ rgb.r * kept + ink, rgb.g * kept + ink, rgb.b * kept };
}

#undef DISPLAY_ARGS
#undef READ_POLAR
