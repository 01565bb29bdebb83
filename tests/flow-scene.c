/* Generated scenes whose true flow is known, and a way to get the flow that the plugin finds. */
#include "flow-scene.h"

#include <gst/opencl/opencl.h>

#include <complex.h>
#include <math.h>

enum { N_WAVES = 40 };

/* A sum of waves can be read at any place exactly. Their lengths run from 5 to 150 pixels. */
typedef struct {
  double complex number[N_WAVES];
  double phase[N_WAVES];
} Texture;

static Texture
make_texture (const Scene *scene, guint32 layer)
{
  guint32 seed = scene->seed ? scene->seed : test_seed ();
  g_autoptr (GRand) random = g_rand_new_with_seed (seed * 1000 + 2 * scene->texture + layer);
  Texture texture;

  for (int i = 0; i < N_WAVES; i++) {
    double length = 5 * pow (30, i / (N_WAVES - 1.0));

    texture.number[i] = 2 * G_PI / length * cexp (I * g_rand_double_range (random, 0, 2 * G_PI));
    texture.phase[i] = g_rand_double_range (random, 0, 2 * G_PI);
  }
  return texture;
}

static double
texture_at (const Texture *texture, double complex place)
{
  double sum = 0;

  for (int i = 0; i < N_WAVES; i++)
    sum += sin (creal (texture->number[i] * place) + texture->phase[i]);
  return 0.3 * tanh (sum / 10);
}

/* Places are complex numbers, from the frame's centre. */
static double complex
place_of (int x, int y, int width, int height)
{
  return x - (width - 1) / 2.0 + I * (y - (height - 1) / 2.0);
}

static gboolean
is_on_object (const Scene *scene, double complex place, int height)
{
  return (scene->object_dx != 0 || scene->object_dy != 0) &&
      MAX (fabs (creal (place)), fabs (cimag (place))) < height / 5.0;
}

static double complex
get_spiral (const Scene *scene)
{
  return (1 + scene->growth) * cexp (I * scene->turn);
}

Picture *
scene_draw (const Scene *scene, int time, const char *fields, ...)
{
  Texture back = make_texture (scene, 0), front = make_texture (scene, 1);
  double complex spiral = get_spiral (scene);
  g_autofree char *text = NULL;
  gint black[GST_VIDEO_MAX_COMPONENTS], span[GST_VIDEO_MAX_COMPONENTS];
  Picture *picture;
  va_list arguments;

  va_start (arguments, fields);
  text = g_strdup_vprintf (fields, arguments);
  va_end (arguments);
  picture = picture_new_random_with ("%s", text);
  gst_video_color_range_offsets (picture->info.colorimetry.range, picture->info.finfo, black, span);

  for (int y = 0; y < picture->info.height; y++) {
    for (int x = 0; x < picture->info.width; x++) {
      double complex place = place_of (x, y, picture->info.width, picture->info.height);
      double complex on_object = place - time * (scene->object_dx + I * scene->object_dy);
      double luma = time * scene->brightening;

      for (int t = 0; t < time; t++)
        place = (place - (scene->dx + I * scene->dy)) / spiral;
      luma += is_on_object (scene, on_object, picture->info.height)
          ? 0.6 + texture_at (&front, on_object)
          : 0.4 + texture_at (&back, place);
      for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB (&picture->info) ? 3 : 1); c++)
        SAMPLE (&picture->planes[c], x, y) = round (black[0] + CLAMP (luma, 0, 1) * span[0]);
    }
  }
  return picture;
}

Flow *
flow_from_buffer (GstBuffer *buffer)
{
  guint width, height;
  GstBuffer *vectors = gst_cl_buffer_get_flow (buffer, &width, &height);
  Flow *flow;
  gsize count;

  fail_unless (vectors, "the buffer has no flow");
  count = (gsize) 2 * width * height;
  flow = g_malloc (sizeof (Flow) + count * sizeof (float));
  flow->width = (int) width;
  flow->height = (int) height;
  fail_unless_equals_uint64 (
      gst_buffer_extract (vectors, 0, flow->pairs, count * sizeof (float)), count * sizeof (float));
  for (gsize i = 0; i < count; i++) {
    if (!isfinite (flow->pairs[i]))
      ck_abort_msg ("value %zu of %ux%u is not finite (%s)", i, width, height, test_conditions ());
  }
  return flow;
}

Flow *
flow_push (Stream *stream, const Picture *picture)
{
  g_autoptr (GstSample) sample = NULL;

  stream_push (stream, picture, layout_random ());
  sample = stream_pull (stream, NULL);
  return flow_from_buffer (gst_sample_get_buffer (sample));
}

Flow *
flow_of_scene (Stream *stream, const Scene *scene, const char *fields)
{
  g_autoptr (Picture) first = scene_draw (scene, 0, "%s", fields);
  g_autoptr (Picture) second = scene_draw (scene, 1, "%s", fields);

  g_free (flow_push (stream, first));
  return flow_push (stream, second);
}

static double complex
flow_at (const Flow *flow, gsize pixel)
{
  return flow ? flow->pairs[2 * pixel] + I * flow->pairs[2 * pixel + 1] : 0;
}

double
flow_error (const Flow *flow, const Scene *scene)
{
  double complex spiral = get_spiral (scene);
  double sum = 0, count = 0;

  for (int y = 0; y < flow->height; y++) {
    for (int x = 0; x < flow->width; x++) {
      double complex place = place_of (x, y, flow->width, flow->height);
      double complex truth = is_on_object (scene, place, flow->height)
          ? scene->object_dx + I * scene->object_dy
          : place * spiral + scene->dx + I * scene->dy - place;

      /* The flow of a pixel that leaves the frame is only a guess. */
      if (fabs (creal (place + truth)) > flow->width / 2.0 ||
          fabs (cimag (place + truth)) > flow->height / 2.0)
        continue;
      sum += cabs (flow_at (flow, (gsize) y * flow->width + x) - truth);
      count++;
    }
  }
  return sum / count;
}

double
flow_distance (const Flow *flow, const Flow *other)
{
  double most = 0;

  for (gsize i = 0; i < (gsize) flow->width * flow->height; i++)
    most = fmax (most, cabs (flow_at (flow, i) - flow_at (other, i)));
  return most;
}
