/* A video frame as planes of doubles, which is what references compute on. */
#pragma once

#include <gst/video/video.h>

/* One component at its own resolution, in the format's codes. NAN stands for "any value". */
typedef struct {
  int width, height;
  double *samples;
} Plane;

#define SAMPLE(plane, x, y) ((plane)->samples[(gsize) (y) * (plane)->width + (x)])

/* How many samples. */
gsize plane_size (const Plane *plane);

typedef struct {
  GstVideoInfo info;
  /* Whether this frame is two fields. Under interlace-mode=mixed, a test sets it for each frame. */
  gboolean interlaced;
  int n_planes;
  /* Y U V A, R G B A, or grey alone. The padding byte of RGBx is no plane. */
  Plane planes[GST_VIDEO_MAX_COMPONENTS];
} Picture;

/* Every format that the filters take. The first N_FORMAT_FAMILIES differ from each other in how
 * samples are packed or subsampled; the others vary those in order, depth or byte order. */
#define N_FORMATS 46
#define N_FORMAT_FAMILIES 12
extern const GstVideoFormat test_formats[N_FORMATS];

/* All samples are 0. */
Picture *picture_new (const GstVideoInfo *info);

/* Noise over all codes, legal or not, under flat patches that include the lowest and highest. */
Picture *picture_new_random_from_info (const GstVideoInfo *info);

/* The same, progressive and with the format's default colorimetry. */
Picture *picture_new_random (GstVideoFormat format, int width, int height);

/* The same, from caps fields: "format=NV12,width=8,height=6,interlace-mode=interleaved". */
Picture *picture_new_random_with (const char *fields, ...) G_GNUC_PRINTF (1, 2);

Picture *picture_copy (const Picture *picture);
void picture_free (Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)

/* The highest code of a plane. */
int picture_max_code (const Picture *picture, int plane);
