/* Smooths the camera's path and chooses the zoom, in one work-group. Frames are counted from the one
 * that is being sent. */

/* The zoom may rise and fall by this much in a second. A fall is never needed, so it is too slow to
 * see. */
#define ZOOM_RISE 0.25f
#define ZOOM_FALL 0.0025f

/* A lasting offset of the view gets this share of the room, and the rest is kept for shake. */
#define OFFSET_SHARE 0.7f

/* Where the needs to come are not known, the zoom eases towards this much more room than those so
 * far. */
#define BLIND_HEADROOM 1.75f

typedef struct {
  Camera camera;
  global const Step *steps;
  int index;
  int first, last; /* the frames of this shot that the track has */
} Shot;

INLINE global const Step *
step_at (const Shot *shot, int frame)
{
  return shot->steps + (shot->index + shot->camera.n_steps + frame) % shot->camera.n_steps;
}

/* A Gaussian that is lowered to reach zero just past @radius, so that no frame enters with a jolt. */
INLINE float
get_bell (int distance, int radius)
{
  float ratio = distance / (radius + 1.0f);

  return fmax (exp (-3.5f * ratio * ratio) - exp (-3.5f), 0.0f);
}

/* The sums for a straight line through weighted poses. */
typedef struct {
  float weights, times, squares;
  Pose poses, products;
} Line;

INLINE void
add_to_line (Line *line, const Camera *camera, int time, Pose pose)
{
  float weight = get_bell (time, camera->radius);

  /* With too little look-ahead the bell is cut off, and needs a soft edge there too. */
  if (camera->ahead < camera->radius)
    weight *= smoothstep (0.0f, 0.5f * camera->radius, camera->ahead + 1.0f - time);
  *line = (Line){ line->weights + weight, line->times + weight * time,
    line->squares + weight * time * time, line->poses + weight * pose,
    line->products + weight * time * pose };
}

/* Returns the view of @frame from the steady path. That is a line through the poses around it, which
 * unlike their mean keeps a pan going at the ends of a shot. */
INLINE Pose
get_steady_view (const Shot *shot, int frame)
{
  const Camera *camera = &shot->camera;
  Line line = { 0, 0, 0, (Pose) (0), (Pose) (0) };
  Pose pose = 0, slope;
  float time;

  add_to_line (&line, camera, 0, pose);
  for (int i = -1; i >= max (-camera->radius, shot->first - frame); i--) {
    pose = compose (pose, step_at (shot, frame + i + 1)->back);
    add_to_line (&line, camera, i, pose);
  }
  pose = 0;
  for (int i = 1; i <= min (min (camera->radius, camera->ahead), shot->last - frame); i++) {
    pose = compose (pose, invert (step_at (shot, frame + i)->back));
    add_to_line (&line, camera, i, pose);
  }
  time = line.times / line.weights;
  pose = line.poses / line.weights;
  slope = (line.products - line.times * pose) / (line.squares - line.times * time + 1e-4f);
  /* A line that is carried on from the past alone would amplify sway. */
  return invert (pose - fmin ((float) camera->ahead / camera->radius, 1.0f) * time * slope);
}

/* Takes from the view of @frame what the views around it have beyond the room for a lasting offset,
 * as at the start of a fast pan. The path then bends smoothly, and does not hit the limit. */
INLINE Pose
make_room (const Camera *camera, global const Pose *views, int frame, int first, int last)
{
  int radius = camera->radius / 3;
  float zoom = 1 + OFFSET_SHARE * (camera->max_zoom - 1), weights = 0;
  Pose excess = 0;

  for (int i = max (frame - radius, first); i <= min (frame + radius, last); i++) {
    float weight = get_bell (i - frame, radius);

    excess += weight * (views[i] - confine (camera, views[i], zoom));
    weights += weight;
  }
  return views[frame] - excess / weights;
}

/* Rises at the least rate that meets each need in time, and falls to no need that is near. */
INLINE float
choose_zoom (const Shot *shot, global const Pose *views, int first, int last, global const Lens *lens)
{
  const Camera *camera = &shot->camera;
  int is_blind = 3 * camera->ahead < (camera->is_tripod ? 1 : 4) * camera->radius;
  int goes_on = lens->shot == step_at (shot, 0)->shot;
  float zoom = goes_on ? lens->zoom : 1, most = 1, rise = 0;

  for (int i = first; i <= last; i++) {
    float need = get_needed_zoom (camera, views[i]);

    need = fmin (1 + (need - 1) * (is_blind ? BLIND_HEADROOM : 1), camera->max_zoom);
    most = fmax (most, need);
    rise = fmax (rise, (need - zoom) / (i < 0 || is_blind ? 1 + camera->radius / 2 : 1 + i));
  }
  if (!goes_on)
    return most;
  if (rise > 0)
    return zoom + fmin (rise, ZOOM_RISE * camera->seconds);
  return fmin (fmax (zoom - (camera->is_tripod ? 0 : ZOOM_FALL * camera->seconds), most), camera->max_zoom);
}

/* Writes the matrix that warps the frame at @index of the track, which has @n_ahead after it.
 * @scratch has room for two views of each frame within the radius. */
KERNEL
stabilize_steer (Camera camera, global Step *track, int index, int n_ahead, global Pose *scratch,
    global float *matrix)
{
  Shot shot = { camera, track, index, -min (track[index].age, 2 * camera.radius), 0 };
  global Pose *steady = scratch + camera.radius, *views = steady + 2 * camera.radius + 1;
  int first = max (shot.first, -camera.radius), last;

  while (shot.last < n_ahead && step_at (&shot, shot.last + 1)->age > 0)
    shot.last++;
  /* Later views would still change. */
  last = min (shot.last, camera.is_tripod ? camera.ahead : max (camera.ahead - camera.radius, 0));
  EACH_SHARE (i, last - first + 1, 1) {
    steady[first + i]
        = camera.is_tripod ? step_at (&shot, first + i)->anchor : get_steady_view (&shot, first + i);
  }
  barrier (CLK_GLOBAL_MEM_FENCE);
  EACH_SHARE (i, last - first + 1, 1) {
    views[first + i]
        = camera.is_tripod ? steady[first + i] : make_room (&camera, steady, first + i, first, last);
  }
  barrier (CLK_GLOBAL_MEM_FENCE);
  if (get_local_id (0) == 0) {
    global Lens *lens = LENS (camera, track);
    float zoom = camera.zoom > 0 ? camera.zoom : choose_zoom (&shot, views, first, last, lens);
    Pose view = confine (&camera, views[0], camera.zoom > 0 ? camera.max_zoom : zoom);
    float cosine = (1 + view.x) / zoom, sine = view.y / zoom, aspect = camera.pixel_aspect;

    *lens = (Lens){ zoom, track[index].shot };
    vstore8 ((float8) (cosine, -sine / aspect, view.z / aspect, sine * aspect, cosine, view.w, 0, 0), 0, matrix);
    matrix[8] = 1;
  }
}
