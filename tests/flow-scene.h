/* Generated scenes whose true flow is known, and a way to get the flow that the plugin finds. */
#pragma once

#include "harness/harness.h"

/* What happens from each frame to the next. Zeros are a still scene. */
typedef struct {
  const char *name;
  double dx, dy;               /* pixels */
  double turn, growth;         /* radians, and a fraction of the size, about the centre */
  double object_dx, object_dy; /* of a square in front, which is there only if it moves */
  double brightening;          /* added to luma */
  guint32 texture;
  guint32 seed; /* of the textures, or 0 for the run's */
} Scene;

/* Frame @time of @scene, in grey. @fields is as for picture_new_random_with (). */
Picture *scene_draw (const Scene *scene, int time, const char *fields, ...) G_GNUC_PRINTF (3, 4);

typedef struct {
  int width, height;
  float pairs[];
} Flow;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Flow, g_free)

/* Copies the flow of @buffer, and fails the test unless it has one that is finite. */
Flow *flow_from_buffer (GstBuffer *buffer);

/* Pushes @picture and returns the flow of the frame that comes out. */
Flow *flow_push (Stream *stream, const Picture *picture);

/* Pushes frames 0 and 1 of @scene and returns the flow between them. */
Flow *flow_of_scene (Stream *stream, const Scene *scene, const char *fields);

/* The mean distance from the true flow of frame 0, in pixels, over those that stay in view. */
double flow_error (const Flow *flow, const Scene *scene);

/* The greatest distance between two flows of one size. NULL is no motion. */
double flow_distance (const Flow *flow, const Flow *other);
