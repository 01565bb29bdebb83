/* Chooses how the work-items of a pass share a frame, for a GPU or for a CPU. */
#include "kernel-spec.h"

enum {
  WARP_ITEMS = 32,
  MAX_GPU_LOCAL_BYTES = 48 << 10,
  HEAVY_TILE_BYTES = 32 << 10,
  TILE_ROWS = 16
};

static gint
round_up (gint value, gint unit)
{
  return (value + unit - 1) / unit * unit;
}

/* A block holds whole chroma samples of every format. */
static void
choose_block (OclKernelSpec *spec)
{
  OclWorkLayout *work = &spec->work;
  gboolean gpu = spec->shape == OCL_SHAPE_GPU;
  gboolean narrow = TRUE;

  work->lanes = gpu ? 4 : 8;
  work->block_vectors = work->block_rows = 1;
  for (gint f = 0; f < spec->n_formats; f++) {
    const OclFormat *format = &spec->formats[f];

    work->block_vectors = MAX (work->block_vectors, 1 << format->sub_x[1]);
    work->block_rows = MAX (work->block_rows, 1 << format->sub_y[1]);
    narrow &= format->step[0] == 1 && format->n_components == 1;
  }
  /* With one word per work-item, a GPU has too few loads in flight to keep its memory busy. */
  if (gpu && narrow)
    work->block_vectors = work->block_rows = 2;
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
lay_out_tile (OclKernelSpec *spec)
{
  OclWorkLayout *work = &spec->work;
  const OclTiling *tiling = &spec->tiling;
  const OclFormat *format = &spec->formats[0];
  gint items = work->group_width * work->group_height, tasks = 0;

  work->tile_floats = 0;
  for (gint p = 0; p < tiling->n_planes; p++) {
    OclTilePlane *plane = &work->planes[p];
    gint sub_x = format->sub_x[tiling->grids[p]];
    gint rows = work->tile_height >> format->sub_y[tiling->grids[p]];

    plane->start = work->tile_floats;
    plane->margin = round_up (round_up (tiling->radius, 1 << sub_x) >> sub_x, work->lanes);
    plane->pitch = (work->tile_width >> sub_x) + 2 * plane->margin;
    plane->first_item = tasks % items;
    work->tile_floats += plane->pitch * rows;
    plane->leader = find_leader (tiling, format, p);
    if (plane->leader == p)
      tasks += round_up (plane->pitch / work->lanes * rows / work->slice_rows, WARP_ITEMS);
  }
}

static gboolean
is_whole (const OclWorkLayout *work, const OclGeometry *geometry)
{
  gint block_width = work->lanes * work->block_vectors;

  if (geometry->width % block_width || geometry->height % (work->block_rows * geometry->fields))
    return FALSE;
  for (guint c = 0; c < geometry->format.n_components; c++) {
    const OclPlaneLayout *plane = &geometry->planes[geometry->format.plane[c]];
    gint bytes = (block_width >> geometry->format.sub_x[c]) * geometry->format.step[c];
    gint alignment = MIN (bytes & -bytes, 16);

    if (plane->offset_bytes % alignment || plane->stride_bytes % alignment)
      return FALSE;
  }
  return TRUE;
}

/* Whether a tile takes so much memory, or its slices so many registers, that too few groups run at
 * once. Packed pixels have short slices already, and lose more by a lower tile than they gain. */
static gboolean
is_heavy (const OclKernelSpec *spec)
{
  for (gint f = 0; f < spec->n_formats; f++) {
    if (spec->formats[f].sample_bytes == sizeof (float))
      return TRUE;
  }
  return spec->work.slice_rows > 4 && spec->work.tile_floats * sizeof (float) > HEAVY_TILE_BYTES;
}

static void
choose_tile (OclKernelSpec *spec, const OclDevice *device)
{
  OclWorkLayout *work = &spec->work;
  gboolean tiled = spec->tiling.prepare != NULL;
  gsize local_bytes = device->local_bytes;
  gint block_width = work->lanes * work->block_vectors;

  work->slice_rows = 8;
  if (spec->shape == OCL_SHAPE_GPU) {
    work->group_width = WARP_ITEMS;
    work->group_height = 4;
    while ((size_t) work->group_width * work->group_height > device->max_group_items)
      *(work->group_height > 1 ? &work->group_height : &work->group_width) /= 2;
    work->tile_width = work->group_width * block_width;
    work->tile_height = tiled ? TILE_ROWS : work->group_height * work->block_rows;
    /* Packed pixels keep all their components in registers, so fewer rows fit. */
    if (spec->formats[0].step[0] > 2)
      work->slice_rows = 4;
    local_bytes = MIN (local_bytes, MAX_GPU_LOCAL_BYTES);
  } else {
    /* A core runs one work-item, which walks along rows as its prefetcher expects. */
    work->group_width = work->group_height = 1;
    work->tile_width = tiled ? 512 : 4096;
    work->tile_height = TILE_ROWS;
  }

  lay_out_tile (spec);
  if (tiled && spec->shape == OCL_SHAPE_GPU && is_heavy (spec)) {
    work->tile_height = TILE_ROWS / 2;
    work->slice_rows = 4;
    lay_out_tile (spec);
  }
  while (work->tile_floats * sizeof (float) > local_bytes && work->tile_width > block_width) {
    work->tile_width /= 2;
    work->group_width = MIN (work->group_width, work->tile_width / block_width);
    lay_out_tile (spec);
  }
}

void
ocl_kernel_spec_lay_out (
    OclKernelSpec *spec, const OclDevice *device, const OclGeometry *const *geometries)
{
  OclWorkLayout *work = &spec->work;

  choose_block (spec);
  if (spec->tiling.own.floats) {
    work->group_width = spec->tiling.own.group_items;
    work->group_height = 1;
    work->tile_width = spec->tiling.own.max_width;
    work->tile_height = spec->tiling.own.height;
  } else {
    choose_tile (spec, device);
  }

  work->whole = TRUE;
  for (gint f = 0; f < spec->n_formats; f++)
    work->whole &= is_whole (work, geometries[f]);
}
