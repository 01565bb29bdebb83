/* Finds a filter's reference by its description, and checks the plugin against it. */
#include "reference.h"
#include "filters.h"

/* Above this, clgaussian may approximate. */
#define EXACT_SIGMA 8

static const struct {
  const char *element;
  void (*apply) (Picture *picture, const char *filter);
} references[] = {
  { "cllevels", reference_levels },
  { "clgamma", reference_gamma },
  { "clgray", reference_gray },
  { "clsepia", reference_sepia },
  { "cllaplace", reference_laplace },
  { "clgaussian", reference_gaussian },
  { "clunsharp", reference_unsharp },
  { "clthreshold", reference_threshold },
  { "clsobel", reference_sobel },
  { "clmorphology", reference_morphology },
  { "clboxblur", reference_boxblur },
  { "clcanny", reference_canny },
  { "clderiche", reference_deriche },
  { "clhistogram", reference_histogram },
  { "clcrop", reference_crop },
  { "clflip", reference_flip },
  { "clpad", reference_pad },
  { "clwarp", reference_warp },
};

static gboolean
starts_with_word (const char *text, const char *word)
{
  return g_str_has_prefix (text, word) && strchr (" ", text[strlen (word)]);
}

const char *
setting_text (const char *filter, const char *name)
{
  g_autofree char *key = g_strdup_printf (" %s=", name);
  const char *found = strstr (filter, key);

  return found ? found + strlen (key) : NULL;
}

double
setting_number (const char *filter, const char *name, double fallback)
{
  const char *text = setting_text (filter, name);

  return text ? g_ascii_strtod (text, NULL) : fallback;
}

gboolean
setting_is (const char *filter, const char *name, const char *value)
{
  const char *text = setting_text (filter, name);

  return text && starts_with_word (text, value);
}

Picture *
reference_apply (const char *filter, const Picture *input)
{
  Picture *result = picture_copy (input);

  for (gsize i = 0; i < G_N_ELEMENTS (references); i++)
    if (starts_with_word (filter, references[i].element)) {
      references[i].apply (result, filter);
      return result;
    }
  ck_abort_msg ("there is no reference for %s", filter);
  return result;
}

void
assert_matches_reference (
    const char *filter, const Picture *input, const Picture *output, const char *note)
{
  g_autoptr (Picture) wanted = reference_apply (filter, input);
  double codes = setting_number (filter, "sigma", 0) > EXACT_SIGMA ? 2 : 1;

  assert_picture_near (wanted, output, codes, "%s (%s)", filter, note);
}

void
assert_stream_matches_reference (Stream *stream, const Picture *input, Layout layout)
{
  g_autoptr (Picture) output = stream_filter (stream, input, layout);
  g_autofree char *note = g_strdup_printf ("%s layout", layout_name (layout));

  assert_matches_reference (stream->description, input, output, note);
}

Picture *
filter_step_by_step (const char *chain, const Picture *input)
{
  g_auto (GStrv) filters = g_strsplit (chain, " ! ", -1);
  Picture *picture = picture_copy (input);

  for (char **filter = filters; *filter; filter++) {
    Picture *next = filter_picture (*filter, picture, LAYOUT_DEFAULT);

    assert_matches_reference (*filter, picture, next, "alone");
    picture_free (picture);
    picture = next;
  }
  return picture;
}
