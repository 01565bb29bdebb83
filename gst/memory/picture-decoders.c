/* Decodes PNG and JPEG files. GStreamer's own decoders are optional plugins, and they pass a file
 * that is cut short as a whole picture. */
#include "picture-decoders.h"

#include "picture.h"

#include "opencl/program/client.h"

#include <jpeglib.h>
#include <png.h>
#include <setjmp.h>
#include <string.h>

/* After jpeglib.h, which it needs. */
#include <jerror.h>

static void
set_damaged (GError **error, const char *cause)
{
  g_set_error (
      error, OCL_ERROR, OCL_ERROR_INPUT, "it is damaged or cut short (%s). Save it again.", cause);
}

static gboolean
allocate (GstCLDecoded *decoded, guint width, guint height, GError **error)
{
  if (MAX (width, height) > GST_CL_PICTURE_MAX_SIDE ||
      (guint64) width * height > GST_CL_PICTURE_MAX_PIXELS) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "it is %ux%u, and the limits are %d pixels a side and %d million in all. Scale it down.",
        width, height, GST_CL_PICTURE_MAX_SIDE, GST_CL_PICTURE_MAX_PIXELS / 1000000);
    return FALSE;
  }
  decoded->width = (gint) width;
  decoded->height = (gint) height;
  decoded->rgba = g_try_malloc0 ((gsize) 4 * width * height);
  if (!decoded->rgba)
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "there is no memory for it. Scale it down.");
  return decoded->rgba != NULL;
}

static guint8 *
get_row (const GstCLDecoded *decoded, gsize y)
{
  return decoded->rgba + 4 * y * decoded->width;
}

/* Both libraries leave by longjmp () when they fail, so each format has one function that reads
 * and holds nothing, and one around it that cleans up. */

static void
on_png_error (png_structp png, const char *message)
{
  set_damaged (png_get_error_ptr (png), message);
  png_longjmp (png, 1);
}

/* Warnings are about chunks that do not hold pixels, such as colour profiles. */
static void
on_png_warning (png_structp png, const char *message)
{
}

static gboolean
read_png (png_structp png, png_infop info, GstCLDecoded *decoded, GError **error)
{
  png_uint_32 exif_bytes;
  png_bytep exif;
  int passes;

  if (setjmp (png_jmpbuf (png)))
    return FALSE;
  png_read_info (png, info);
  if (!allocate (decoded, png_get_image_width (png, info), png_get_image_height (png, info), error))
    return FALSE;
  if (png_get_eXIf_1 (png, info, &exif_bytes, &exif))
    decoded->exif = g_bytes_new (exif, exif_bytes);
  png_set_expand (png);
  png_set_scale_16 (png);
  png_set_gray_to_rgb (png);
  png_set_add_alpha (png, 0xffff, PNG_FILLER_AFTER);
  passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);
  for (int row = 0; row < passes * decoded->height; row++) {
    if (!ocl_client_check (error))
      return FALSE;
    png_read_row (png, get_row (decoded, row % decoded->height), NULL);
  }
  return TRUE;
}

static gboolean
decode_png (FILE *file, GstCLDecoded *decoded, GError **error)
{
  png_structp png =
      png_create_read_struct (PNG_LIBPNG_VER_STRING, error, on_png_error, on_png_warning);
  png_infop info = png_create_info_struct (png);
  gboolean done;

  png_init_io (png, file);
  done = read_png (png, info, decoded, error);
  png_destroy_read_struct (&png, &info, NULL);
  return done;
}

typedef struct {
  struct jpeg_error_mgr manager;
  jmp_buf exit;
  GError **error;
} JpegErrors;

static void
on_jpeg_error (j_common_ptr jpeg)
{
  JpegErrors *errors = (JpegErrors *) jpeg->err;
  char message[JMSG_LENGTH_MAX];

  errors->manager.format_message (jpeg, message);
  set_damaged (errors->error, message);
  longjmp (errors->exit, 1);
}

/* libjpeg only warns when it has to make up pixels. Its other warnings are about quirks that
 * cameras' files have. */
static void
on_jpeg_message (j_common_ptr jpeg, int level)
{
  int code = jpeg->err->msg_code;

  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC)
    on_jpeg_error (jpeg);
}

/* JPEG stores inks inverted: 255 is none. */
static void
convert_cmyk (guint8 *pixel, gsize count)
{
  for (; count > 0; count--, pixel += 4) {
    for (guint c = 0; c < 3; c++)
      pixel[c] = (pixel[c] * pixel[3] + 127) / 255;
    pixel[3] = 255;
  }
}

static gboolean
read_jpeg (j_decompress_ptr jpeg, FILE *file, GstCLDecoded *decoded, GError **error)
{
  static const char exif_name[6] = "Exif";

  if (setjmp (((JpegErrors *) jpeg->err)->exit))
    return FALSE;
  jpeg_create_decompress (jpeg);
  jpeg_stdio_src (jpeg, file);
  jpeg_save_markers (jpeg, JPEG_APP0 + 1, G_MAXUINT16);
  jpeg_read_header (jpeg, TRUE);
  if (!allocate (decoded, jpeg->image_width, jpeg->image_height, error))
    return FALSE;
  for (jpeg_saved_marker_ptr at = jpeg->marker_list; at && !decoded->exif; at = at->next) {
    if (at->data_length > sizeof exif_name && memcmp (at->data, exif_name, sizeof exif_name) == 0)
      decoded->exif = g_bytes_new (at->data + sizeof exif_name, at->data_length - sizeof exif_name);
  }
  jpeg->out_color_space = jpeg->num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
  jpeg_start_decompress (jpeg);
  while (jpeg->output_scanline < jpeg->output_height) {
    if (!ocl_client_check (error))
      return FALSE;
    jpeg_read_scanlines (jpeg, &(JSAMPROW){ get_row (decoded, jpeg->output_scanline) }, 1);
  }
  if (jpeg->out_color_space == JCS_CMYK)
    convert_cmyk (decoded->rgba, (gsize) decoded->width * decoded->height);
  return TRUE;
}

static gboolean
decode_jpeg (FILE *file, GstCLDecoded *decoded, GError **error)
{
  JpegErrors errors = { .error = error };
  struct jpeg_decompress_struct jpeg = { .err = jpeg_std_error (&errors.manager) };
  gboolean done;

  errors.manager.error_exit = on_jpeg_error;
  errors.manager.emit_message = on_jpeg_message;
  done = read_jpeg (&jpeg, file, decoded, error);
  jpeg_destroy_decompress (&jpeg);
  return done;
}

gboolean
gst_cl_picture_decode (FILE *file, GstCLDecoded *decoded, GError **error)
{
  char start[4];
  gboolean has_start = fread (start, sizeof start, 1, file) == 1 && fseek (file, 0, SEEK_SET) == 0;

  if (has_start && memcmp (start, "\x89PNG", 4) == 0)
    return decode_png (file, decoded, error);
  if (has_start && memcmp (start, "\xff\xd8", 2) == 0)
    return decode_jpeg (file, decoded, error);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "it is neither a PNG nor a JPEG. Save it as one of those.");
  return FALSE;
}
