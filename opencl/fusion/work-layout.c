/* Chooses how the work-items of a pass share a frame, for a GPU or for a CPU. */
#include "kernel-spec.h"

enum { WARP_ITEMS = 32, MAX_GPU_LOCAL_BYTES = 48 << 10, TILE_ROWS = 16 };

static gint
round_up (gint value, gint unit)
{
  return (value + unit - 1) / unit * unit;
}

/* A block holds whole chroma samples of every format. */
static void
choose_block (OclBlueprint *blueprint)
{
  OclDivision *division = &blueprint->division;
  gboolean gpu = blueprint->shape == OCL_SHAPE_GPU;
  gboolean narrow = TRUE;

  division->lanes = gpu ? 4 : 8;
  division->block_vectors = division->block_rows = 1;
  for (gint f = 0; f < blueprint->n_formats; f++) {
    const OclFormat *format = &blueprint->formats[f];

    division->block_vectors = MAX (division->block_vectors, 1 << format->sub_x[1]);
    division->block_rows = MAX (division->block_rows, 1 << format->sub_y[1]);
    narrow &= format->step[0] == 1 && format->n_components == 1;
  }
  /* With one word per work-item, a GPU has too few loads in flight to keep its memory busy. */
  if (gpu && narrow)
    division->block_vectors = division->block_rows = 2;
}

static gint
find_leader (const OclTiling *tiling, const OclFormat *format, gint plane)
{
  guint own = tiling->grids[plane];
  gint leader = 0;

  while (format->plane[tiling->grids[leader]] != format->plane[own] ||
      format->sub_x[tiling->grids[leader]] != format->sub_x[own])
    leader++;
  return leader;
}

static void
lay_out_tile (OclBlueprint *blueprint)
{
  OclDivision *division = &blueprint->division;
  const OclTiling *tiling = &blueprint->tiling;
  const OclFormat *format = &blueprint->formats[0];
  gint items = division->group_width * division->group_height, tasks = 0;

  division->tile_floats = 0;
  for (gint p = 0; p < tiling->n_planes; p++) {
    OclTilePlane *plane = &division->planes[p];
    gint sub_x = format->sub_x[tiling->grids[p]];
    gint rows = division->tile_height >> format->sub_y[tiling->grids[p]];

    plane->start = division->tile_floats;
    plane->margin = round_up (round_up (tiling->radius, 1 << sub_x) >> sub_x, division->lanes);
    plane->pitch = (division->tile_width >> sub_x) + 2 * plane->margin;
    plane->first_item = tasks % items;
    division->tile_floats += plane->pitch * rows;
    plane->leader = find_leader (tiling, format, p);
    if (plane->leader == p)
      tasks += round_up (plane->pitch / division->lanes * rows / division->strip_rows, WARP_ITEMS);
  }
}

static gboolean
is_whole (const OclDivision *division, const OclGeometry *geometry)
{
  gint block_width = division->lanes * division->block_vectors;

  if (geometry->width % block_width || geometry->height % (division->block_rows * geometry->fields))
    return FALSE;
  for (guint c = 0; c < geometry->format.n_components; c++) {
    const OclPlane *plane = &geometry->planes[geometry->format.plane[c]];
    gint bytes = (block_width >> geometry->format.sub_x[c]) * geometry->format.step[c];
    gint alignment = MIN (bytes & -bytes, 16);

    if (plane->offset_bytes % alignment || plane->stride_bytes % alignment)
      return FALSE;
  }
  return TRUE;
}

void
ocl_blueprint_divide (
    OclBlueprint *blueprint, const OclDevice *device, const OclGeometry *const *geometries)
{
  OclDivision *division = &blueprint->division;
  gboolean tiled = blueprint->tiling.prepare != NULL;
  gsize local_bytes = device->local_bytes;
  gint block_width;

  choose_block (blueprint);
  block_width = division->lanes * division->block_vectors;
  division->strip_rows = 8;
  if (blueprint->shape == OCL_SHAPE_GPU) {
    division->group_width = WARP_ITEMS;
    division->group_height = 4;
    while ((size_t) division->group_width * division->group_height > device->max_group_items)
      *(division->group_height > 1 ? &division->group_height : &division->group_width) /= 2;
    division->tile_width = division->group_width * block_width;
    division->tile_height = tiled ? TILE_ROWS : division->group_height * division->block_rows;
    /* A strip of packed pixels holds all its components in registers. */
    if (blueprint->formats[0].step[0] > 2)
      division->strip_rows = 4;
    local_bytes = MIN (local_bytes, MAX_GPU_LOCAL_BYTES);
  } else {
    /* A core runs one work-item, which walks along rows as its prefetcher expects. */
    division->group_width = division->group_height = 1;
    division->tile_width = tiled ? 512 : 4096;
    division->tile_height = TILE_ROWS;
  }

  lay_out_tile (blueprint);
  while (
      division->tile_floats * sizeof (float) > local_bytes && division->tile_width > block_width) {
    division->tile_width /= 2;
    division->group_width = MIN (division->group_width, division->tile_width / block_width);
    lay_out_tile (blueprint);
  }

  division->whole = TRUE;
  for (gint f = 0; f < blueprint->n_formats; f++)
    division->whole &= is_whole (division, geometries[f]);
}
