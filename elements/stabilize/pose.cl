/* Poses of the camera, and the track that holds its motion.
 *
 * A position is a complex number from the frame's centre, in square pixels. A Pose takes z to
 * (1 + turn) z + shift, which covers shift, turn and scale, and is zero at rest. Means of poses are
 * the means of where they take each point, so a path can be smoothed from any frame's view. */

typedef float4 Pose;
#define TURN(pose) (pose).xy
#define SHIFT(pose) (pose).zw

/* The same as Camera in stabilize.c. */
typedef struct {
  float half_width, half_height;
  float pixel_aspect;
  float zoom, max_zoom;
  float seconds;
  int is_tripod;
  int radius, ahead;
  int n_steps;
} Camera;

/* What is known of one frame. A track is a ring of n_steps of them, and then a Lens. */
typedef struct {
  Pose back;   /* from this frame to the one before */
  Pose anchor; /* from the tripod's view to this frame */
  uint shot;
  int age; /* frames since the shot's first, up to n_steps */
} Step;

/* The zoom of the last output, and its shot. */
typedef struct {
  float zoom;
  uint shot;
} Lens;

#define LENS(camera, track) ((global Lens *) ((track) + (camera).n_steps))

INLINE float2
multiply (float2 a, float2 b)
{
  return (float2) (a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE float
square_of (float2 z)
{
  return z.x * z.x + z.y * z.y;
}

/* How far @pose moves the position @z. */
INLINE float2
displace (Pose pose, float2 z)
{
  return multiply (TURN (pose), z) + SHIFT (pose);
}

/* @first, and then @second. */
INLINE Pose
compose (Pose first, Pose second)
{
  return first + second + (Pose) (multiply (TURN (second), TURN (first)), multiply (TURN (second), SHIFT (first)));
}

INLINE Pose
invert (Pose pose)
{
  float2 factor = (float2) (1 + pose.x, -pose.y);

  factor /= -fmax (square_of (factor), 1e-6f);
  return (Pose) (multiply (factor, TURN (pose)), multiply (factor, SHIFT (pose)));
}

/* A view is a pose from the output to the input. This is how much farther than at rest the corners
 * of its turned frame reach along each axis. */
INLINE float2
get_overhang (const Camera *camera, Pose view)
{
  float2 half_size = (float2) (camera->half_width, camera->half_height);

  return fmax (view.x, -1.0f) * half_size + fabs (view.y) * half_size.yx;
}

/* The least zoom at which @view shows no border. */
INLINE float
get_needed_zoom (const Camera *camera, Pose view)
{
  float2 half_size = (float2) (camera->half_width, camera->half_height);
  float2 zooms = (half_size + get_overhang (camera, view)) / fmax (half_size - fabs (SHIFT (view)), 1e-3f);

  return fmax (fmax (zooms.x, zooms.y), 1.0f);
}

/* The nearest view that shows no border at @zoom. The axes give way apart, so a fast pan does not
 * let vertical shake in. */
INLINE Pose
confine (const Camera *camera, Pose view, float zoom)
{
  float2 room = (zoom - 1) * (float2) (camera->half_width, camera->half_height);
  float2 shares = room / fmax (get_overhang (camera, view), 1e-6f);

  TURN (view) *= fmin (fmin (shares.x, shares.y), 1.0f);
  room = fmax ((room - get_overhang (camera, view)) / zoom, 0.0f);
  SHIFT (view) = clamp (SHIFT (view), -room, room);
  return view;
}
