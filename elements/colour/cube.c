/* Reads colour tables in the .cube format. */
#include "cube.h"

#include "opencl/device/error.h"

#include <math.h>
#include <string.h>

enum { QUOTED_BYTES = 40 };

/* So that sums and quotients stay within the range of floats. */
#define LARGEST 1e15
#define NARROWEST_DOMAIN 1e-15

/* Video range, as a share of the whole range of ten bits. */
#define VIDEO_BLACK (64 / 1023.0)
#define VIDEO_SPAN (876 / 1023.0)

typedef enum {
  SIZE_1D,
  SIZE_3D,
  DOMAIN_MIN,
  DOMAIN_MAX,
  RANGE_1D,
  RANGE_3D,
  IN_VIDEO_RANGE,
  OUT_VIDEO_RANGE,
  N_KEYWORDS,
} Keyword;

static const struct {
  const char *name;
  guint n_numbers;
} keywords[N_KEYWORDS] = {
  [SIZE_1D] = { "LUT_1D_SIZE", 1 },
  [SIZE_3D] = { "LUT_3D_SIZE", 1 },
  [DOMAIN_MIN] = { "DOMAIN_MIN", 3 },
  [DOMAIN_MAX] = { "DOMAIN_MAX", 3 },
  [RANGE_1D] = { "LUT_1D_INPUT_RANGE", 2 },
  [RANGE_3D] = { "LUT_3D_INPUT_RANGE", 2 },
  [IN_VIDEO_RANGE] = { "LUT_IN_VIDEO_RANGE", 0 },
  [OUT_VIDEO_RANGE] = { "LUT_OUT_VIDEO_RANGE", 0 },
};

typedef struct {
  Cube *cube;
  const char *origin;
  GError **error;
  const char *at;
  guint line;
  struct {
    guint line; /* 0 if the file does not have it */
    double numbers[3];
  } given[N_KEYWORDS];
  gsize n_entries;
  guint last_entry_line;
} Parser;

static gboolean G_GNUC_PRINTF (3, 4)
    refuse (const Parser *parser, guint line, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (
      parser->error, OCL_ERROR, OCL_ERROR_INPUT, "%s:%u: %s", parser->origin, line, reason);
  return FALSE;
}

/* Returns the start of the rest of the line. */
static char *
quote (const char *at)
{
  return g_utf8_make_valid (at, (gssize) MIN (strcspn (at, "\n"), QUOTED_BYTES));
}

static gboolean
is_blank (char c)
{
  return c != '\n' && g_ascii_isspace (c);
}

static gboolean
ends_line (char c)
{
  return c == '\n' || c == '#' || c == '\0';
}

static void
skip_blanks (Parser *parser)
{
  while (is_blank (*parser->at))
    parser->at++;
}

/* Reads the rest of the line, which is to be @count numbers. */
static gboolean
read_numbers (Parser *parser, const char *subject, double *numbers, guint count)
{
  guint found = 0;

  for (skip_blanks (parser); !ends_line (*parser->at); skip_blanks (parser)) {
    char *end;
    double number = g_ascii_strtod (parser->at, &end);

    if (!(is_blank (*end) || ends_line (*end)) || !(fabs (number) <= LARGEST)) {
      g_autofree char *quoted = quote (parser->at);

      return refuse (parser, parser->line,
          "%s needs a number where it has \"%s\". Write decimals with a point, and spaces between "
          "numbers.",
          subject, quoted);
    }
    if (found < count)
      numbers[found] = number;
    found++;
    parser->at = end;
  }
  return found == count ||
      refuse (parser, parser->line, "%s needs %u number%s, and has %u.", subject, count,
          count == 1 ? "" : "s", found);
}

static gsize
count_entries (const Cube *cube, const CubeTable *table)
{
  return table == &cube->curves ? table->size : (gsize) table->size * table->size * table->size;
}

static gboolean
set_size (Parser *parser, CubeTable *table, Keyword keyword, guint limit)
{
  double size = parser->given[keyword].numbers[0];

  if (size < 2 || size > limit || size != floor (size))
    return refuse (parser, parser->line, "%s must be a whole number from 2 to %u.",
        keywords[keyword].name, limit);
  table->size = (guint) size;
  table->entries = g_malloc_n (count_entries (parser->cube, table), sizeof *table->entries);
  return TRUE;
}

static gboolean
starts_with_word (const char *at, const char *word)
{
  gsize length = strlen (word);

  return g_ascii_strncasecmp (at, word, length) == 0 && !g_ascii_isalnum (at[length]) &&
      at[length] != '_';
}

static gboolean
read_keyword (Parser *parser)
{
  guint k = 0;

  if (starts_with_word (parser->at, "TITLE"))
    return TRUE;
  while (k < N_KEYWORDS && !starts_with_word (parser->at, keywords[k].name))
    k++;
  if (k == N_KEYWORDS) {
    g_autofree char *quoted = quote (parser->at);

    return refuse (parser, parser->line,
        "\"%s\" is neither a keyword of .cube files nor an entry. Start a comment with #.", quoted);
  }
  if (parser->given[k].line)
    return refuse (parser, parser->line, "%s is on line %u already. Keep one.", keywords[k].name,
        parser->given[k].line);
  if (parser->n_entries > 0)
    return refuse (parser, parser->line, "%s has to come before the entries.", keywords[k].name);

  parser->at += strlen (keywords[k].name);
  parser->given[k].line = parser->line;
  return read_numbers (parser, keywords[k].name, parser->given[k].numbers, keywords[k].n_numbers) &&
      (k != SIZE_1D || set_size (parser, &parser->cube->curves, k, CUBE_MAX_1D_SIZE)) &&
      (k != SIZE_3D || set_size (parser, &parser->cube->lattice, k, CUBE_MAX_3D_SIZE));
}

/* Entries past the end are only counted. */
static gboolean
read_entry (Parser *parser)
{
  Cube *cube = parser->cube;
  gboolean is_curve = parser->n_entries < cube->curves.size;
  CubeTable *table = is_curve ? &cube->curves : &cube->lattice;
  gsize index = parser->n_entries - (is_curve ? 0 : cube->curves.size);
  double rgb[3] = { 0 };

  if (!cube->curves.size && !cube->lattice.size)
    return refuse (
        parser, parser->line, "LUT_1D_SIZE or LUT_3D_SIZE has to come before the entries.");
  if (!read_numbers (parser, "an entry", rgb, 3))
    return FALSE;
  for (int c = 0; c < 3 && index < count_entries (cube, table); c++)
    table->entries[index][c] = (float) rgb[c];
  parser->n_entries++;
  parser->last_entry_line = parser->line;
  return TRUE;
}

/* Iridas's keywords are for the first table, and Resolve's for the one that they name. */
static gboolean
set_domain (const Parser *parser, CubeTable *table, Keyword range, gboolean is_first)
{
  const Keyword ends[] = { DOMAIN_MIN, DOMAIN_MAX };

  for (int c = 0; c < 3; c++) {
    double values[] = { 0, 1 };
    guint line = parser->given[range].line;

    if (line)
      memcpy (values, parser->given[range].numbers, sizeof values);
    for (int end = 0; end < 2 && is_first; end++) {
      if (!parser->given[ends[end]].line)
        continue;
      line = parser->given[ends[end]].line;
      if (parser->given[range].line && values[end] != parser->given[ends[end]].numbers[c])
        return refuse (parser, line, "%s disagrees with %s. Keep one.", keywords[ends[end]].name,
            keywords[range].name);
      values[end] = parser->given[ends[end]].numbers[c];
    }
    if (values[1] - values[0] < NARROWEST_DOMAIN)
      return refuse (parser, line, "the domain's maximum has to be above its minimum.");
    table->low[c] = values[0];
    table->high[c] = values[1];
  }
  return TRUE;
}

/* Resolve marks a table that takes or gives video range. Here black is 0 and white is 1. */
static void
expand_video_range (const Parser *parser)
{
  Cube *cube = parser->cube;
  CubeTable *first = cube->curves.size ? &cube->curves : &cube->lattice;
  CubeTable *last = cube->lattice.size ? &cube->lattice : &cube->curves;

  for (int c = 0; c < 3; c++) {
    if (parser->given[IN_VIDEO_RANGE].line) {
      first->low[c] = (first->low[c] - VIDEO_BLACK) / VIDEO_SPAN;
      first->high[c] = (first->high[c] - VIDEO_BLACK) / VIDEO_SPAN;
    }
    for (gsize i = 0; parser->given[OUT_VIDEO_RANGE].line && i < count_entries (cube, last); i++)
      last->entries[i][c] = (float) ((last->entries[i][c] - VIDEO_BLACK) / VIDEO_SPAN);
  }
}

gboolean
cube_parse (Cube *cube, const char *origin, const char *text, GError **error)
{
  Parser parser = { cube, origin, error, text, 1 };
  gsize wanted;

  *cube = (Cube){ { 0 } };
  for (; *parser.at; parser.line++) {
    skip_blanks (&parser);
    if (!ends_line (*parser.at) &&
        !(strchr ("0123456789+-.", *parser.at) ? read_entry (&parser) : read_keyword (&parser)))
      return FALSE;
    parser.at += strcspn (parser.at, "\n");
    parser.at += *parser.at == '\n';
  }

  wanted = cube->curves.size + count_entries (cube, &cube->lattice);
  if (wanted == 0)
    return refuse (&parser, 1, "this is no colour table: it has no LUT_1D_SIZE or LUT_3D_SIZE.");
  if (parser.n_entries != wanted)
    return refuse (&parser, parser.n_entries ? parser.last_entry_line : parser.line - 1,
        "the table's size calls for %" G_GSIZE_FORMAT " entries, and the file has %" G_GSIZE_FORMAT
        ". Export it again.",
        wanted, parser.n_entries);
  if ((cube->curves.size && !set_domain (&parser, &cube->curves, RANGE_1D, TRUE)) ||
      (cube->lattice.size && !set_domain (&parser, &cube->lattice, RANGE_3D, !cube->curves.size)))
    return FALSE;
  expand_video_range (&parser);
  return TRUE;
}

void
cube_clear (Cube *cube)
{
  g_clear_pointer (&cube->curves.entries, g_free);
  g_clear_pointer (&cube->lattice.entries, g_free);
}
