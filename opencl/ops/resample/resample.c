/* Makes a resampler's table, and lays out its tiles for a device. See resample.cl. */
#include "resample.h"

#include "opencl/ops/alpha.h"
#include "weights.h"

#include "resample.cl.h"

enum { ROUTES = 4, WARP_ITEMS = 32, MAX_TILE_ROWS = 32 };

/* What to aim for in one shape. A tile shrinks until its local memory fits: first in height, and
 * then in span. */
typedef struct {
  gint lanes;
  gint span;        /* the input's pixels along a row that a tile holds at once: a power of two */
  gint tile_width;  /* the most output pixels along a row: a power of two */
  gint tile_rows;   /* a power of two, up to MAX_TILE_ROWS */
  gint local_bytes; /* less leaves a GPU room for more groups */
  gint min_items, max_items;
  gint rows_ahead; /* the loads in flight for each column, up to MAX_ROWS_AHEAD */
  gint taps_ahead; /* likewise along a row */
} Tuning;

static const Tuning gpu_tuning = { 4, .span = 256, .tile_width = 128, .tile_rows = 8,
  .local_bytes = 26 << 10, .min_items = 64, .max_items = 256, .rows_ahead = 4, .taps_ahead = 4 };
static const Tuning cpu_tuning = { 8, .span = 1024, .tile_width = 512, .tile_rows = 16,
  .local_bytes = 256 << 10, .min_items = 1, .max_items = 1, .rows_ahead = 1, .taps_ahead = 1 };

/* The start of the table, as in resample.cl. */
typedef struct {
  gint32 left, top, right, bottom;
  gint32 bands[ROUTES];
  RowFilter along[ROUTES];
} Header;

/* The way from one of the input's grids to one of the output's. */
typedef struct {
  gint planes; /* a bit for each component that takes it */
  gint from_sub_x, to_sub_x, to_sub_y;
} Route;

struct _OclResampler {
  OclGeometry output;
  OclArea area;
  Route routes[ROUTES];
  OclTable *table;
};

static gint
round_up (gint value, gint unit)
{
  return (value + unit - 1) / unit * unit;
}

static gint
get_grid (const OclFormat *format, guint component)
{
  return format->sub_x[component] > 0;
}

static void
find_routes (Route *routes, const OclResampling *how)
{
  const OclFormat *from = &how->from.geometry->format, *to = &how->to.geometry->format;

  for (guint c = 0; c < MIN (from->n_components, OCL_ALPHA); c++) {
    for (guint out = 0; out < MIN (to->n_components, OCL_ALPHA); out++) {
      Route *route = &routes[get_grid (from, c) + 2 * get_grid (to, out)];

      if (c == out || how->mixes)
        *route = (Route){ route->planes | 1 << c | (how->weighted ? 1 << OCL_ALPHA : 0),
          from->sub_x[c], to->sub_x[out], to->sub_y[out] };
    }
  }
}

static Axis
get_axis (const OclSited *side, const OclRectangle *picture, gint grid, gboolean down)
{
  const OclGeometry *frame = side->geometry;

  if (down)
    return (Axis){ frame->height, picture->y, picture->height, frame->fields,
      frame->format.sub_y[grid], grid ? side->site_y : 0 };
  return (Axis){ frame->width, picture->x, picture->width, 1, frame->format.sub_x[grid],
    grid ? side->site_x : 0 };
}

static OclTable *
make_table (const OclResampler *self, const OclResampling *how, Header header)
{
  GArray *words = g_array_new (FALSE, TRUE, sizeof (Word));
  const OclRectangle all = { 0, 0, how->from.geometry->width, how->from.geometry->height };
  gint fields = self->output.fields;
  gint rows = round_up ((self->area.bottom - self->area.top + fields - 1) / fields, MAX_TILE_ROWS);
  gsize bytes;

  g_array_set_size (words, sizeof header / sizeof (Word));
  for (gint i = 0; i < ROUTES; i++) {
    Axis from[2], to[2];

    if (!self->routes[i].planes)
      continue;
    for (gint down = 0; down < 2; down++) {
      from[down] = get_axis (&how->from, &all, i % 2, down);
      to[down] = get_axis (&how->to, &how->picture, i / 2, down);
    }
    header.along[i] = ocl_weights_add_row_filter (words, how->method, &from[0], &to[0]);
    header.bands[i] =
        ocl_weights_add_bands (words, how->method, &from[1], &to[1], self->area.top, rows);
  }
  *(Header *) words->data = header;
  bytes = words->len * sizeof (Word);
  return ocl_table_new (g_bytes_new_take (g_array_free (words, FALSE), bytes));
}

OclResampler *
ocl_resampler_new (const OclResampling *how)
{
  OclResampler *self = g_new0 (OclResampler, 1);
  const OclGeometry *output = how->to.geometry;
  const OclRectangle *picture = &how->picture;
  gint left = MAX (picture->x, 0), top = MAX (picture->y, 0);
  gint right = (gint) MIN ((gint64) picture->x + picture->width, output->width);
  gint bottom = (gint) MIN ((gint64) picture->y + picture->height, output->height);

  self->output = *output;
  self->area = how->borders
      ? (OclArea){ 0, 0, output->width, output->height }
      : (OclArea){ left & -OCL_AREA_COLUMNS, top & -OCL_AREA_ROWS, right, bottom };
  find_routes (self->routes, how);
  /* A picture that reaches the frame's edge covers the whole of the chroma samples there. */
  self->table = make_table (self, how,
      (Header){ left, top, right < output->width ? right : 2 * OCL_MAX_SIDE,
          bottom < output->height ? bottom : 2 * OCL_MAX_SIDE });
  return self;
}

void
ocl_resampler_free (OclResampler *self)
{
  ocl_table_unref (self->table);
  g_free (self);
}

/* Where each route's planes are in local memory, in vectors, and who filters them first. */
typedef struct {
  gint lanes, span, width, rows;
  gint columns_start[ROUTES], rows_start[ROUTES], first_down[ROUTES], first_along[ROUTES];
  gint vectors, tasks;
} Layout;

static void
place_routes (Layout *layout, const Route *routes)
{
  gint tasks_along = 0;

  layout->vectors = layout->tasks = 0;
  for (gint i = 0; i < ROUTES; i++) {
    gint planes = __builtin_popcount (routes[i].planes);
    gint stacks = (layout->rows >> routes[i].to_sub_y) / layout->lanes;
    gint span = layout->span >> routes[i].from_sub_x, width = layout->width >> routes[i].to_sub_x;

    layout->columns_start[i] = layout->vectors;
    layout->rows_start[i] = layout->vectors + planes * stacks * span;
    layout->vectors += planes * stacks * (span + width);
    layout->first_down[i] = layout->tasks;
    layout->first_along[i] = tasks_along;
    if (planes) {
      layout->tasks += round_up (stacks * span / layout->lanes, WARP_ITEMS);
      tasks_along += round_up (width, WARP_ITEMS);
    }
  }
}

static Layout
lay_out (const OclResampler *self, const Tuning *tuning, gsize device_bytes)
{
  gsize budget = MIN ((gsize) tuning->local_bytes, device_bytes) / (tuning->lanes * sizeof (float));
  gint least_rows = tuning->lanes << self->output.format.sub_y[1];
  Layout layout = { tuning->lanes, tuning->span, tuning->tile_width,
    MAX (tuning->tile_rows, least_rows) };

  place_routes (&layout, self->routes);
  while ((gsize) layout.vectors > budget && layout.span > OCL_AREA_COLUMNS) {
    if (layout.rows > least_rows) {
      layout.rows /= 2;
    } else {
      layout.span /= 2;
      layout.width = MAX (layout.width / 2, OCL_AREA_COLUMNS);
    }
    place_routes (&layout, self->routes);
  }
  return layout;
}

/* Whether the input of each tile of @width is within one span. */
static gboolean
fits_span (const OclResampler *self, const Layout *layout, gint width)
{
  const Word *words = g_bytes_get_data (ocl_table_get_bytes (self->table), NULL);

  for (gint i = 0; i < ROUTES; i++) {
    const Route *route = &self->routes[i];
    const RowFilter *filter = &((const Header *) words)->along[i];
    const Word *starts = words + filter->offset;

    for (gint x = self->area.left; route->planes && x < self->area.right; x += width) {
      gint first = (x >> route->to_sub_x) - filter->first_column;
      gint last = first + (width >> route->to_sub_x) - 1;

      if (starts[CLAMP (last, 0, filter->columns - 1)].integer + filter->taps -
              (starts[CLAMP (first, 0, filter->columns - 1)].integer & -layout->lanes) >
          layout->span >> route->from_sub_x)
        return FALSE;
    }
  }
  return TRUE;
}

/* The widest that needs one span. At a ratio where none does, the narrowest. */
static gint
choose_tile_width (const OclResampler *self, const Layout *layout)
{
  gint unit = layout->lanes << MAX (self->output.format.sub_x[1], 1), width = layout->width;

  while (width > unit && !fits_span (self, layout, width))
    width -= unit;
  return width;
}

static void
define_for_routes (GString *text, const char *name, const gint *values)
{
  g_string_append_printf (text,
      "#define %s(i) ((i) == 0 ? %d : (i) == 1 ? %d : (i) == 2 ? %d : %d)\n", name, values[0],
      values[1], values[2], values[3]);
}

static const char *
make_library (const OclResampler *self, const Tuning *tuning, const Layout *layout)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gint planes[ROUTES], sub_x[ROUTES], sub_y[ROUTES];

  for (gint i = 0; i < ROUTES; i++) {
    planes[i] = self->routes[i].planes;
    sub_x[i] = self->routes[i].to_sub_x;
    sub_y[i] = self->routes[i].to_sub_y;
  }
  g_string_printf (text, "#define SPAN %d\n#define ROWS_AHEAD %d\n#define TAPS_AHEAD %d\n",
      layout->span, tuning->rows_ahead, tuning->taps_ahead);
  define_for_routes (text, "ROUTE_PLANES", planes);
  define_for_routes (text, "ROUTE_SUB_X", sub_x);
  define_for_routes (text, "ROUTE_SUB_Y", sub_y);
  define_for_routes (text, "COLUMNS_START", layout->columns_start);
  define_for_routes (text, "ROWS_START", layout->rows_start);
  define_for_routes (text, "FIRST_ITEM_DOWN", layout->first_down);
  define_for_routes (text, "FIRST_ITEM_ALONG", layout->first_along);
  return ocl_join_sources (ocl_alpha_get_library (), g_intern_string (text->str), resample_cl);
}

OclStage
ocl_resampler_get_stage (const OclResampler *self, const OclChain *chain)
{
  OclLimits limits = ocl_chain_get_limits (chain);
  const Tuning *tuning = limits.gpu_shape ? &gpu_tuning : &cpu_tuning;
  Layout layout = lay_out (self, tuning, limits.local_bytes);
  gint items = CLAMP (layout.tasks, tuning->min_items, tuning->max_items);
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = make_library (self, tuning, &layout),
    .args = { ocl_input (), ocl_table (self->table) },
    .tiling = { "resample_tile",
        .own = { layout.vectors * layout.lanes, layout.width, layout.rows,
            (gint32) MIN ((gsize) items, limits.group_items) } },
    .area = self->area,
    .output = &self->output,
    .reads_sparingly = TRUE,
  };

  stage.area.tile_width = choose_tile_width (self, &layout);
  return stage;
}
