/* Reads a picture from a file, upright. */
#include "picture.h"

#include "picture-decoders.h"

#include "opencl/ops/rgba.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/gst.h>

enum { ORIENTATION_TAG = 0x112, TIFF_HEADER_BYTES = 8, TIFF_ENTRY_BYTES = 12 };

/* How to find an upright pixel in the stored picture: swap x and y, then mirror them. */
typedef struct {
  gboolean swaps, mirrors_x, mirrors_y;
} Turn;

/* By the value of EXIF's orientation tag. */
static const Turn turns[] = {
  [2] = { .mirrors_x = TRUE },
  [3] = { .mirrors_x = TRUE, .mirrors_y = TRUE },
  [4] = { .mirrors_y = TRUE },
  [5] = { .swaps = TRUE },
  [6] = { .swaps = TRUE, .mirrors_y = TRUE },
  [7] = { .swaps = TRUE, .mirrors_x = TRUE, .mirrors_y = TRUE },
  [8] = { .swaps = TRUE, .mirrors_x = TRUE },
};

/* A TIFF header starts with M if its numbers are big-endian. */
static guint
read_short (const guint8 *tiff, guint64 offset)
{
  return tiff[0] == 'M' ? GST_READ_UINT16_BE (tiff + offset) : GST_READ_UINT16_LE (tiff + offset);
}

/* The orientation is an entry of the first directory, which the header points to. */
static Turn
find_turn (GBytes *exif)
{
  gsize size = 0;
  const guint8 *tiff = exif ? g_bytes_get_data (exif, &size) : NULL;
  guint64 at;
  guint entries;

  if (size < TIFF_HEADER_BYTES)
    return turns[1];
  at = tiff[0] == 'M' ? GST_READ_UINT32_BE (tiff + 4) : GST_READ_UINT32_LE (tiff + 4);
  entries = at + 2 <= size ? read_short (tiff, at) : 0;
  for (at += 2; entries > 0 && at + TIFF_ENTRY_BYTES <= size; entries--, at += TIFF_ENTRY_BYTES) {
    if (read_short (tiff, at) == ORIENTATION_TAG &&
        read_short (tiff, at + 8) < G_N_ELEMENTS (turns))
      return turns[read_short (tiff, at + 8)];
  }
  return turns[1];
}

static gboolean
turn_upright (GstCLDecoded *stored, GError **error)
{
  Turn turn = find_turn (stored->exif);
  gint width = turn.swaps ? stored->height : stored->width;
  gint height = turn.swaps ? stored->width : stored->height;
  const guint32 *from = (const guint32 *) stored->rgba;
  guint32 *upright;

  if (!turn.swaps && !turn.mirrors_x && !turn.mirrors_y)
    return TRUE;
  upright = g_try_new (guint32, (gsize) width * height);
  if (!upright) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "there is no memory for it. Scale it down.");
    return FALSE;
  }
  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      gint column = turn.swaps ? y : x, row = turn.swaps ? x : y;

      upright[y * width + x] =
          from[(turn.mirrors_y ? stored->height - 1 - row : row) * stored->width +
              (turn.mirrors_x ? stored->width - 1 - column : column)];
    }
  }
  g_free (stored->rgba);
  *stored = (GstCLDecoded){ width, height, (guint8 *) upright, stored->exif };
  return TRUE;
}

static gboolean
read_file (const char *path, GstCLDecoded *decoded, GError **error)
{
  /* Opening a pipe could block for ever. */
  gboolean special =
      g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR);
  FILE *file = special ? NULL : g_fopen (path, "rb");
  gboolean done;

  if (!file) {
    const char *cause = special ? "it is not a regular file" : g_strerror (errno);

    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "%s. Name a PNG or a JPEG file.", cause);
    return FALSE;
  }
  done = gst_cl_picture_decode (file, decoded, error) && turn_upright (decoded, error);
  fclose (file);
  g_clear_pointer (&decoded->exif, g_bytes_unref);
  return done;
}

GstCLPicture *
gst_cl_picture_load (const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);
  GstCLDecoded decoded = { 0 };
  GstCLPicture *picture;

  if (!read_file (path, &decoded, error)) {
    g_prefix_error (error, "Cannot read the picture %s: ", shown);
    g_free (decoded.rgba);
    return NULL;
  }
  picture = g_atomic_rc_box_new (GstCLPicture);
  picture->geometry = rgba_make_geometry (decoded.width, decoded.height, 1, 8);
  picture->pixels = ocl_table_new (g_bytes_new_take (decoded.rgba, picture->geometry.size_bytes));
  return picture;
}

GstCLPicture *
gst_cl_picture_ref (GstCLPicture *picture)
{
  return g_atomic_rc_box_acquire (picture);
}

static void
picture_clear (gpointer picture)
{
  ocl_table_unref (((GstCLPicture *) picture)->pixels);
}

void
gst_cl_picture_unref (GstCLPicture *picture)
{
  g_atomic_rc_box_release_full (picture, picture_clear);
}

OclFrame *
gst_cl_picture_get_frame (const GstCLPicture *picture, OclChain *chain)
{
  return ocl_chain_wrap (chain, &picture->geometry, ocl_chain_get_table (chain, picture->pixels));
}
