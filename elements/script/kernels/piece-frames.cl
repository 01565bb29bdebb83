/* Stands in for frames.cl, so that a paint's body can run in piece.cl, where frames are packed
 * RGBA. */

#define OWN(name) name
#define DIRECT 0

typedef struct {
  global const uchar *pixels;
  int width, height, fields, field;
} Image;

typedef struct {
  Image image;
  global const uchar *const *pixels;
} Images;

INLINE Image
image_at (Images images, int index)
{
  images.image.pixels = images.pixels[index];
  return images.image;
}

INLINE int
script_read_frame (int direct, Image image, int x, int row, int dy)
{
  return script_read (image.pixels, image.width, image.height, image.fields, x,
      row * image.fields + image.field, dy);
}
