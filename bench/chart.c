/* Draws frame rates as a bar chart in SVG. */
#include "chart.h"

/* In pixels. They are integers, so that the locale cannot put a decimal comma into the SVG. */
enum { MARGIN = 20, HEAD = 76, NAMES = 290, BARS = 440, FIGURES = 70, PITCH = 26, THICKNESS = 16 };

#define OURS "#1f6fb5"
#define PEER "#a0a7ae"
#define CEILING "#e2ecf5"

static void
draw_text (GString *svg, int x, int y, const char *attributes, const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  g_string_append_printf (svg, "<text x='%d' y='%d' %s>%s</text>\n", x, y, attributes, escaped);
}

static void
draw_box (GString *svg, int x, int y, int width, const char *colour)
{
  g_string_append_printf (svg, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", x, y,
      width, THICKNESS, colour);
}

/* A CPU device has no bus, and so no ceiling. */
static double
ceiling_shown (const Bench *bench, const BenchBar *bar)
{
  return bench->device->is_cpu ? 0 : bar->ceiling;
}

gboolean
bench_chart_write (
    const Bench *bench, const char *title, const char *subtitle, const GArray *bars, GError **error)
{
  int width = 2 * MARGIN + NAMES + BARS + FIGURES, height = HEAD + (int) bars->len * PITCH + MARGIN;
  int left = MARGIN + NAMES;
  g_autoptr (GString) svg = g_string_new (NULL);
  double most = 0;

  if (!bars->len)
    return bench_fail (error, "no pipeline was timed, so there is nothing to chart");
  for (guint i = 0; i < bars->len; i++) {
    const BenchBar *bar = &g_array_index (bars, BenchBar, i);

    most = MAX (most, MAX (bar->frames_per_second, ceiling_shown (bench, bar)));
  }

  g_string_append_printf (svg,
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
      "font-family='sans-serif' font-size='13' fill='#22272b'>\n"
      "<rect width='100%%' height='100%%' fill='white'/>\n",
      width, height, width, height);
  draw_text (svg, MARGIN, 32, "font-size='17' font-weight='bold'", title);
  draw_text (svg, MARGIN, 53, "fill='#5b646c'", subtitle);

  for (guint i = 0; i < bars->len; i++) {
    const BenchBar *bar = &g_array_index (bars, BenchBar, i);
    int top = HEAD + (int) i * PITCH, baseline = top + THICKNESS - 3;
    int length = MAX ((int) (bar->frames_per_second / most * BARS), 1);
    g_autofree char *figure =
        g_strdup_printf ("%.*f", bar->frames_per_second < 10 ? 1 : 0, bar->frames_per_second);

    draw_text (svg, left - 10, baseline, "text-anchor='end'", bar->name);
    if (ceiling_shown (bench, bar) > 0)
      draw_box (svg, left, top, (int) (bar->ceiling / most * BARS), CEILING);
    draw_box (svg, left, top, length, bar->ours ? OURS : PEER);
    draw_text (svg, left + length + 6, baseline, bar->ours ? "font-weight='bold'" : "", figure);
  }
  g_string_append (svg, "</svg>\n");
  return g_file_set_contents (bench->chart, svg->str, (gssize) svg->len, error);
}
