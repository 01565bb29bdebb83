/* From a picture's codes to luma, RGB and neighbourhoods, and back: the rules for all filters. */
#pragma once

#include "tests/harness/picture.h"

/* Planes of the frame's full size, where black is 0 and white is 1. */
typedef struct {
  Plane red, green, blue;
} Rgb;

/* All samples are 0. */
Plane plane_new (int width, int height);
void plane_clear (Plane *plane);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plane, plane_clear)

void rgb_clear (Rgb *rgb);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rgb, rgb_clear)

/* The sample dx, dy away. Edges replicate, and when interlaced dy counts the lines of y's field. */
double plane_neighbour (const Plane *plane, gboolean interlaced, int x, int y, int dx, int dy);

/* A Gaussian of sigma pixels, on a plane that has the size of component c. */
Plane plane_blur (const Picture *picture, int c, const Plane *plane, double sigma);

/* The mean of full, which has the frame's size, over each block of component c. */
Plane block_means (const Picture *picture, int c, const Plane *full);

/* Luma and chroma run over 0..1 and -0.5..0.5. Going back to a code clamps to those ranges. */
double code_to_unit (const Picture *picture, int c, double code);
double unit_to_code (const Picture *picture, int c, double value);

/* Not clamped: limited-range video goes below 0 and above 1. */
Plane picture_get_luma (const Picture *picture);

/* Keeps chroma. On RGB, adds the change in luma to all three. */
void picture_set_luma (Picture *picture, const Plane *luma);

/* The same with neutral chroma. */
void picture_set_grey (Picture *picture, const Plane *luma);

/* Clamped to 0..1. */
Rgb picture_get_rgb (const Picture *picture);
void picture_set_rgb (Picture *picture, const Rgb *rgb);

/* The code of component c at a pixel of the frame. */
double picture_code_at (const Picture *picture, int c, int x, int y);

/* The unrounded codes of a colour of 0xAARRGGBB. */
void picture_encode_colour (const Picture *picture, guint32 colour, double codes[4]);

/* Makes picture what other was, and frees other. */
void picture_replace (Picture *picture, Picture *other);
