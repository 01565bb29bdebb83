/* Reads the declarations of what a snippet gets from outside: PARAM and PICTURE. */
#include "analysis.h"

#include "gst/settings/parameters.h"

#include <math.h>
#include <string.h>

#define TOKEN(index) snippet_token (analysis->tokens, index)
#define IS(index, text) snippet_token_is (analysis->tokens, index, text)

const SnippetInput *
snippet_find_input (const SnippetAnalysis *analysis, const char *name)
{
  for (guint i = 0; i < analysis->inputs->len; i++) {
    if (g_str_equal (g_array_index (analysis->inputs, SnippetInput, i).name, name))
      return &g_array_index (analysis->inputs, SnippetInput, i);
  }
  return NULL;
}

/* @close is the declaration's last bracket. */
static gboolean
add_input (SnippetAnalysis *analysis, SnippetInput input, gint close, GError **error)
{
  if (snippet_find_input (analysis, input.name))
    return snippet_fail (
        analysis, input.at, error, "there is already a parameter or a picture of this name");
  g_array_append_val (analysis->inputs, input);
  g_hash_table_add (analysis->names, (gpointer) input.name);
  for (gint i = input.at; i <= close + IS (close + 1, ";"); i++)
    TOKEN (i)->dropped = TRUE;
  return TRUE;
}

gboolean
snippet_read_picture (SnippetAnalysis *analysis, gint at, GError **error)
{
  if (!TOKEN (at + 2)->is_name || !IS (at + 3, ")"))
    return snippet_fail (analysis, at, error,
        "write a picture as PICTURE (logo); and give its file with images=logo=PATH");
  if (analysis->n_pictures == SNIPPET_MAX_PICTURES)
    return snippet_fail (
        analysis, at, error, "a snippet can have at most %d pictures", SNIPPET_MAX_PICTURES);
  return add_input (analysis,
      (SnippetInput){ at, TOKEN (at + 2)->text, NULL, analysis->n_pictures++ }, at + 3, error);
}

/* How many numbers a parameter of @type has, or 0 if there is no such type. */
static guint
count_values (const char *type)
{
  static const char *const types[][4] = { { "float", "int", "bool" }, { "float2", "int2" },
    { "float3", "int3" }, { "float4", "int4" } };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    if (g_strv_contains (types[i], type))
      return i + 1;
  }
  return 0;
}

/* Moves @index past the token there, if that is @text. */
static gboolean
accept (const SnippetAnalysis *analysis, gint *index, const char *text)
{
  gboolean found = IS (*index, text);

  *index += found;
  return found;
}

/* Reads 1, (1, 2) or (float2) (1, 2). A single number stands for all. */
static gboolean
read_values (
    const SnippetAnalysis *analysis, gint *index, const SnippetInput *input, double *values)
{
  gboolean bracketed;
  guint count = 0;

  if (IS (*index, "(") && IS (*index + 1, input->type) && IS (*index + 2, ")"))
    *index += 3;
  bracketed = accept (analysis, index, "(");
  do {
    if (count == input->count || !snippet_read_number (analysis->tokens, index, &values[count++]))
      return FALSE;
  } while (bracketed && accept (analysis, index, ","));
  for (guint i = 1; count == 1 && i < input->count; i++)
    values[i] = values[0];
  return (count == 1 || count == input->count) && (!bracketed || accept (analysis, index, ")"));
}

static gboolean
read_range (const SnippetAnalysis *analysis, gint *index, GstCLParameter *parameter)
{
  parameter->has_range = accept (analysis, index, ",");
  return !parameter->has_range ||
      (snippet_read_number (analysis->tokens, index, &parameter->min) &&
          accept (analysis, index, ",") &&
          snippet_read_number (analysis->tokens, index, &parameter->max));
}

static gboolean
is_range_for (const GstCLParameter *parameter, double value)
{
  return parameter->min < parameter->max && value >= parameter->min && value <= parameter->max &&
      (!parameter->whole ||
          (parameter->min == trunc (parameter->min) && parameter->max == trunc (parameter->max)));
}

gboolean
snippet_read_parameter (SnippetAnalysis *analysis, gint at, GArray *parameters, GError **error)
{
  const char *type = TOKEN (at + 2)->text;
  SnippetInput input = { at, TOKEN (at + 4)->text, type, parameters->len, count_values (type) };
  GstCLParameter parameter = { .whole = type[0] != 'f', .is_switch = type[0] == 'b' };
  double values[4] = { 0 };
  gint end = at + 6;

  if (!IS (at + 1, "(") || !input.count || !IS (at + 3, ",") || !TOKEN (at + 4)->is_name ||
      !IS (at + 5, ",") || !read_values (analysis, &end, &input, values) ||
      !read_range (analysis, &end, &parameter) || !IS (end, ")"))
    return snippet_fail (analysis, at, error,
        "write a parameter as PARAM (float, gain, 1.0); or, with a range, as "
        "PARAM (float3, tint, (1.0, 0.8, 0.6), 0, 2); Its type is bool, int, float or a vector of "
        "2 to 4, and its values are plain numbers");
  if (parameters->len + input.count > SNIPPET_MAX_VALUES)
    return snippet_fail (analysis, at, error, "a snippet's parameters can have at most %d numbers",
        SNIPPET_MAX_VALUES);
  if (!add_input (analysis, input, end, error))
    return FALSE;
  for (guint i = 0; i < input.count; i++) {
    if (parameter.has_range && !is_range_for (&parameter, values[i]))
      return snippet_fail (analysis, at, error,
          "%s needs a range of its own type, from low to high, that holds its value%s", input.name,
          input.count > 1 ? ". Put a vector's numbers in brackets" : "");
    parameter.name =
        input.count > 1 ? g_strdup_printf ("%s.%c", input.name, "xyzw"[i]) : g_strdup (input.name);
    parameter.initial = values[i];
    g_array_append_val (parameters, parameter);
  }
  return TRUE;
}
