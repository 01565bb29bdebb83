/* Chooses the output's format, size and colorimetry: as near to the input's as the peer allows. */
#include "negotiate.h"

#include "gst/memory/format.h"

#include <math.h>

#define ASPECT "pixel-aspect-ratio"

static const char *const hdr_fields[] = { "mastering-display-info", "content-light-level" };

GstCaps *
gst_cl_widen_converted_caps (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  GstCaps *wide = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *fields = gst_structure_copy (gst_caps_get_structure (caps, i));

    gst_structure_remove_fields (
        fields, "format", "colorimetry", "chroma-site", ASPECT, hdr_fields[0], hdr_fields[1], NULL);
    gst_structure_set (fields, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT, "height",
        GST_TYPE_INT_RANGE, 1, G_MAXINT, NULL);
    wide = gst_caps_merge_structure (wide, fields);
  }
  return wide;
}

/* Penalties are in order of weight: any loss of information costs more than any waste. */
static guint
get_format_cost (const GstVideoFormatInfo *in, const GstVideoFormatInfo *out)
{
  gint depth = (gint) out->depth[0] - (gint) in->depth[0];
  gint chroma = (gint) (in->w_sub[1] + in->h_sub[1]) - (gint) (out->w_sub[1] + out->h_sub[1]);
  const gint penalties[] = {
    GST_VIDEO_FORMAT_INFO_IS_GRAY (out) && !GST_VIDEO_FORMAT_INFO_IS_GRAY (in),
    GST_VIDEO_FORMAT_INFO_HAS_ALPHA (in) && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA (out),
    !GST_VIDEO_FORMAT_INFO_IS_GRAY (in) *
        ((out->w_sub[1] > in->w_sub[1]) + (out->h_sub[1] > in->h_sub[1])),
    MAX (-depth, 0) / 2,
    GST_VIDEO_FORMAT_INFO_IS_RGB (in) != GST_VIDEO_FORMAT_INFO_IS_RGB (out),
    MAX (depth, 0) / 2,
    out->n_components > in->n_components ? (gint) (out->n_components - in->n_components) : 0,
    ABS (chroma),
    in != out,
  };
  guint cost = 0;

  for (guint i = 0; i < G_N_ELEMENTS (penalties); i++)
    cost = cost * 8 + penalties[i];
  return cost;
}

static gint
nearest_int (const GstStructure *fields, const char *name, double target)
{
  g_autoptr (GstStructure) trial = gst_structure_copy (fields);
  gint value = (gint) CLAMP (round (target), 1, G_MAXINT);

  gst_structure_fixate_field_nearest_int (trial, name, value);
  gst_structure_get_int (trial, name, &value);
  return value;
}

/* In order of weight: no way at all, mapped tones, new primaries, and any change. */
enum { COST_OF_NO_WAY = 8 };

static guint
get_colour_cost (
    const GstVideoColorimetry *in, const GstVideoColorimetry *preferred, const char *text)
{
  GstVideoColorimetry out;

  if (!text || !gst_video_colorimetry_from_string (&out, text) ||
      !gst_cl_can_convert_colour (in, &out))
    return COST_OF_NO_WAY;
  return 4 * (tonemap_is_hdr (&out) != tonemap_is_hdr (preferred)) +
      2 * (tonemap_get_primaries (&out) != tonemap_get_primaries (preferred)) +
      !gst_video_colorimetry_is_equal (&out, preferred);
}

/* A field holds a list of strings, or one, or is missing. */
static guint
count_strings (const GValue *field)
{
  return !field ? 0 : GST_VALUE_HOLDS_LIST (field) ? gst_value_list_get_size (field) : 1;
}

static const char *
get_string (const GValue *field, guint index)
{
  if (GST_VALUE_HOLDS_LIST (field))
    field = gst_value_list_get_value (field, index);
  return G_VALUE_HOLDS_STRING (field) ? g_value_get_string (field) : NULL;
}

/* Returns the colorimetry of @fields that is nearest to @preferred, or NULL if they leave it free.
 */
static const char *
find_colorimetry (
    const GstStructure *fields, const GstVideoColorimetry *in, const GstVideoColorimetry *preferred)
{
  const GValue *offered = gst_structure_get_value (fields, "colorimetry");
  const char *best = NULL;

  for (guint i = 0; i < count_strings (offered); i++) {
    const char *text = get_string (offered, i);

    if (!best || get_colour_cost (in, preferred, text) < get_colour_cost (in, preferred, best))
      best = text;
  }
  return best;
}

/* Returns one of @candidates, with one format. Among equals, that is the peer's first. */
static GstCaps *
choose_format (const GstVideoInfo *in, GstCaps *candidates)
{
  guint64 least = G_MAXUINT64;
  const char *best_name = NULL;
  guint best = 0;

  for (guint i = 0; i < gst_caps_get_size (candidates); i++) {
    const GstStructure *fields = gst_caps_get_structure (candidates, i);
    const GValue *formats = gst_structure_get_value (fields, "format");
    const char *colour = find_colorimetry (fields, &in->colorimetry, &in->colorimetry);
    gboolean no_way =
        colour && get_colour_cost (&in->colorimetry, &in->colorimetry, colour) == COST_OF_NO_WAY;
    gboolean scales = nearest_int (fields, "width", in->width) != in->width ||
        nearest_int (fields, "height", in->height) != in->height;

    for (guint f = 0; f < count_strings (formats); f++) {
      const char *name = get_string (formats, f);
      const GstVideoFormatInfo *out =
          gst_video_format_get_info (gst_video_format_from_string (name));
      guint64 cost = (guint64) (2 * no_way + scales) << 32 | get_format_cost (in->finfo, out);

      if (cost < least) {
        least = cost;
        best = i;
        best_name = name;
      }
    }
  }
  candidates = gst_caps_copy_nth (candidates, best);
  if (best_name)
    gst_caps_set_simple (candidates, "format", G_TYPE_STRING, best_name, NULL);
  return candidates;
}

/* Keeps the display aspect ratio: by the pixels' ratio if the peer allows, else by the size. */
static void
choose_size (const GstVideoInfo *in, GstStructure *fields)
{
  double aspect = (double) in->width * in->par_n / ((double) in->height * in->par_d), ratio;
  gint width = nearest_int (fields, "width", in->width);
  gint height = nearest_int (fields, "height", in->height);
  gint n, d, wide;

  if (!gst_util_fraction_multiply (in->width, in->height, in->par_n, in->par_d, &n, &d) ||
      !gst_util_fraction_multiply (n, d, height, width, &n, &d))
    gst_util_double_to_fraction (aspect * height / width, &n, &d);
  if (!gst_structure_has_field (fields, ASPECT))
    gst_structure_set (fields, ASPECT, GST_TYPE_FRACTION, MAX (n, 1), d, NULL);
  gst_structure_fixate_field_nearest_fraction (fields, ASPECT, n, d);
  gst_structure_get_fraction (fields, ASPECT, &n, &d);

  ratio = aspect * d / MAX (n, 1);
  wide = nearest_int (fields, "width", height * ratio);
  if (wide == round (height * ratio)) {
    width = wide;
  } else {
    if (nearest_int (fields, "height", width / ratio) != round (width / ratio))
      width = wide;
    height = nearest_int (fields, "height", width / ratio);
  }
  gst_structure_set (fields, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
}

static void
prefer_string (GstStructure *fields, const char *name, const char *value)
{
  if (value && gst_structure_has_field (fields, name))
    gst_structure_fixate_field_string (fields, name, value);
  else if (value)
    gst_structure_set (fields, name, G_TYPE_STRING, value, NULL);
}

/* @out has the defaults of its format and size. */
static GstVideoColorimetry
carry_colorimetry (const GstVideoInfo *in, const GstVideoInfo *out)
{
  GstVideoColorimetry carried = in->colorimetry;

  /* Eight bits are too few for HDR, and a peer that takes no more is hardly an HDR display. */
  if (tonemap_is_hdr (&carried) && out->finfo->depth[0] == 8 && in->finfo->depth[0] > 8) {
    carried = out->colorimetry;
    if (GST_VIDEO_INFO_IS_YUV (out))
      gst_video_colorimetry_from_string (&carried, GST_VIDEO_COLORIMETRY_BT709);
    return carried;
  }
  if (GST_VIDEO_INFO_IS_YUV (in) == GST_VIDEO_INFO_IS_YUV (out) &&
      GST_VIDEO_INFO_IS_RGB (in) == GST_VIDEO_INFO_IS_RGB (out))
    return carried;

  carried.range = out->colorimetry.range;
  carried.matrix = out->colorimetry.matrix;
  if (GST_VIDEO_INFO_IS_YUV (out) && carried.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    carried.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  if (carried.transfer == GST_VIDEO_TRANSFER_UNKNOWN)
    carried.transfer = out->colorimetry.transfer;
  if (carried.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    carried.primaries = out->colorimetry.primaries;
  return carried;
}

static void
choose_colour (const GstVideoInfo *in, const GstStructure *given, GstStructure *fields)
{
  GstVideoInfo out;
  gint width, height;
  gboolean alike;

  gst_structure_get (fields, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  if (!gst_video_info_set_format (&out,
          gst_video_format_from_string (gst_structure_get_string (fields, "format")), width,
          height))
    return;

  /* Defaults depend on format and height, so a field may be left out only if both stay the same. */
  alike = in->finfo == out.finfo && in->height == height;
  if (!alike || gst_structure_has_field (given, "colorimetry") ||
      gst_structure_has_field (fields, "colorimetry")) {
    GstVideoColorimetry colorimetry = carry_colorimetry (in, &out);
    g_autofree char *text = gst_video_colorimetry_to_string (&colorimetry);
    g_autofree char *offered = g_strdup (find_colorimetry (fields, &in->colorimetry, &colorimetry));

    prefer_string (fields, "colorimetry", offered ? offered : text);
  }
  if (alike && gst_structure_has_field (given, "chroma-site")) {
    prefer_string (fields, "chroma-site", gst_structure_get_string (given, "chroma-site"));
  } else if (out.finfo->w_sub[1] && (!alike || gst_structure_has_field (fields, "chroma-site"))) {
    g_autofree char *text =
        gst_video_chroma_site_to_string (gst_cl_get_chroma_site (in->finfo->w_sub[1] ? in : &out));

    prefer_string (fields, "chroma-site", text);
  }
}

static void
carry_hdr_fields (const GstVideoInfo *in, const GstStructure *given, GstStructure *fields)
{
  const char *text = gst_structure_get_string (fields, "colorimetry");
  GstVideoColorimetry out;

  if (tonemap_is_hdr (&in->colorimetry) &&
      !(text && gst_video_colorimetry_from_string (&out, text) && tonemap_is_hdr (&out)))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (hdr_fields); i++)
    prefer_string (fields, hdr_fields[i], gst_structure_get_string (given, hdr_fields[i]));
}

GstCaps *
gst_cl_choose_converted_caps (
    gconstpointer settings, GstPadDirection direction, GstCaps *caps, GstCaps *candidates)
{
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  GstStructure *fields;
  GstCaps *chosen;
  GstVideoInfo in;

  /* The base class reports invalid caps. */
  if (!gst_cl_format_read_caps (&in, caps) || in.width < 1 || in.height < 1 || in.par_n < 1)
    return gst_caps_fixate (gst_caps_copy (candidates));

  chosen = choose_format (&in, candidates);
  fields = gst_caps_get_structure (chosen, 0);
  choose_size (&in, fields);
  choose_colour (&in, given, fields);
  carry_hdr_fields (&in, given, fields);
  return gst_caps_fixate (chosen);
}
