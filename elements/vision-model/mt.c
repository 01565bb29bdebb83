/* clmt: a bank of the motion cells of the brain's area MT, as Quinton models them. */
#include "elements/elements.h"

#include "gst/parse/numbers.h"
#include "mt.cl.h"

#include <math.h>

enum { MAX_CELLS = 64, MAX_SPAN = 8, MAX_SPEED = 4096 };
enum { DISPLAY_MAX, DISPLAY_COLOR, DISPLAY_GRID };

#define PAPERS_VELOCITIES "2,2;-2,0;2,0;0,-2;0,2;-1,0;1,1;0,1"

typedef struct {
  char *velocities;
  double threshold, tolerance;
  int span, display;
} Settings;

/* As mt.cl reads it. */
typedef struct {
  gint32 dx, dy;
  float colour[3];
} Cell;

static const GEnumValue displays[] = {
  { DISPLAY_MAX, "The strongest response, in grey", "max" },
  { DISPLAY_COLOR, "The strongest response, with its direction as hue", "color" },
  { DISPLAY_GRID, "Every cell's response, in a tile of its own", "grid" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "velocities", "What each cell is tuned to, in pixels a frame right and down: dx,dy;dx,dy;...",
      GST_CL_STRING (Settings, velocities), .initial_text = PAPERS_VELOCITIES },
  { "threshold", "Luma up to this excites no cell", GST_CL_DOUBLE (Settings, threshold), .max = 1,
      .initial = 0.1 },
  { "tolerance", "The mismatch in luma at which a response ends",
      GST_CL_DOUBLE (Settings, tolerance), .max = 1, .initial = 0.1 },
  { "span", "Over how many frames a motion must hold", GST_CL_INT (Settings, span), .min = 1,
      .max = MAX_SPAN, .initial = 1 },
  { "display", "How to show the bank", GST_CL_ENUM (Settings, display, displays) },
  { NULL },
};

static const GstCLNumberList velocity_list = { "velocities", "2,0;0,-1", .group_size = 2,
  .min_groups = 1, .max_groups = MAX_CELLS, .min = -MAX_SPEED, .max = MAX_SPEED, .whole = TRUE };

/* Right is red, and the hue goes through yellow as the direction turns down. No motion is white. */
static Cell
make_cell (double dx, double dy)
{
  double sixths = atan2 (dy, dx) * 3 / G_PI;
  Cell cell = { (gint32) dx, (gint32) dy };

  for (int c = 0; c < 3; c++) {
    double away = fabs (remainder (sixths - 2 * c, 6));

    cell.colour[c] = dx == 0 && dy == 0 ? 1 : (float) CLAMP (2 - away, 0, 1);
  }
  return cell;
}

/* The number of frames is compiled in, so all spans above 1 pad to MAX_SPAN and share a program. */
static GPtrArray *
get_frames (OclChain *chain, guint span)
{
  const GPtrArray *past = ocl_chain_get_past (chain, span);
  GPtrArray *frames = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);

  for (guint k = 0; k < (span > 1 ? MAX_SPAN : 1); k++)
    g_ptr_array_add (frames, ocl_frame_ref (past->pdata[MIN (k, span - 1)]));
  return frames;
}

static void
add_bank (OclChain *chain, const Settings *settings, const Cell *cells, gint count)
{
  g_autoptr (GBytes) table = g_bytes_new (cells, count * sizeof (Cell));
  g_autoptr (GPtrArray) frames = get_frames (chain, settings->span);
  gint columns = (gint) ceil (sqrt (count));
  OclStage stage = {
    .kind = OCL_STAGE_GREY,
    .source = mt_cl,
    .function = "mt_max",
    .args = { ocl_place (), ocl_frames (frames), ocl_int (settings->span), ocl_floats (table),
        ocl_int (count), ocl_float (settings->threshold),
        ocl_float (1 / MAX (settings->tolerance, 1e-9)) },
    .constants = { { "MAX_SPAN", frames->len } },
  };

  if (settings->display == DISPLAY_COLOR) {
    stage.kind = OCL_STAGE_BLOCK;
    stage.function = "mt_color";
    stage.args[0] = ocl_from ();
  } else if (settings->display == DISPLAY_GRID) {
    stage.function = "mt_grid";
    stage.args[7] = ocl_input ();
    stage.args[8] = ocl_int (columns);
    stage.args[9] = ocl_int ((count + columns - 1) / columns);
  }
  ocl_chain_add (chain, &stage);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  double velocities[MAX_CELLS][2];
  gint count =
      gst_cl_numbers_parse (&velocity_list, settings->velocities, (double *) velocities, chain);
  Cell cells[MAX_CELLS];
  gint fastest = 0;

  if (count < 0)
    return;
  for (gint i = 0; i < count; i++) {
    cells[i] = make_cell (velocities[i][0], velocities[i][1]);
    fastest = MAX (fastest, (gint) fabs (velocities[i][1]));
  }
  if (settings->display != DISPLAY_GRID)
    ocl_chain_set_reach (chain, fastest * settings->span);
  add_bank (chain, settings, cells, count);
}

const GstCLFilterInfo gst_cl_mt = {
  .name = "clmt",
  .title = "OpenCL MT cells",
  .summary = "Shows motion, as a bank of cells that are each tuned to one velocity",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
};
