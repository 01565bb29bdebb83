/* Resamples a frame through a projective map and a lens. */
#include "warp.h"

#include "opencl/chain/device-move.h"

#include "warp-tile.cl.h"

#include <math.h>

/* Any multiple of a matrix does the same, and this one is within the range of floats. */
static OclArg
get_matrix_arg (const OclTransform *matrix)
{
  OclArg arg = { OCL_ARG_FLOAT16, .reals = { 0 } };
  double largest = 0;
  int exponent;

  for (int i = 0; i < 9; i++)
    largest = fmax (largest, fabs (matrix->rows[i / 3][i % 3]));
  (void) frexp (largest, &exponent);
  for (int i = 0; i < 9; i++)
    arg.reals[i] = (float) ldexp (matrix->rows[i / 3][i % 3], -exponent);
  return arg;
}

static void
note_move (OclChain *chain, const OclWarp *warp, double focal_x, double focal_y)
{
  const OclGeometry *geometry = ocl_chain_get_geometry (chain);
  double x = geometry->width / 2.0, y = geometry->height / 2.0;
  OclTransform before = ocl_transform_scale (1, 1, -x, -y);
  OclTransform after = ocl_transform_chain (
      ocl_transform_chain (ocl_transform_scale (1 / focal_x, 1 / focal_y, 0, 0),
          ocl_transform_lens (warp->k1, warp->k2)),
      ocl_transform_scale (focal_x, focal_y, x, y));
  OclTransform move;

  if (warp->device_matrix)
    ocl_chain_note_device_move (chain, &before, warp->device_matrix, &after);
  else if (ocl_transform_invert (
               ocl_transform_chain (ocl_transform_chain (before, warp->matrix), after), &move))
    ocl_chain_note_move (chain, move);
}

void
ocl_warp_add (OclChain *chain, const OclWarp *warp)
{
  static const gssize taps[] = {
    [OCL_WARP_BICUBIC] = 4, [OCL_WARP_BILINEAR] = 2, [OCL_WARP_NEAREST] = 1
  };
  const OclGeometry *geometry = ocl_chain_get_geometry (chain);
  double focal_x = geometry->width / 2.0, focal_y = focal_x * warp->pixel_aspect;
  OclArg view = { OCL_ARG_FLOAT16,
    .reals = { [4] = (float) (geometry->width - 1) / 2,
        (float) (geometry->height - 1) / 2,
        warp->cosited[0] ? 0 : 0.5f,
        warp->cosited[1] ? 0 : 0.5f,
        (float) (1 / focal_x),
        (float) (1 / focal_y),
        (float) warp->k1,
        (float) warp->k2 } };
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = warp_tile_cl,
    .function = "warp",
    .constants = { { "TAPS", taps[warp->method] },
        { "MATRIX_IN_MEMORY", warp->device_matrix != NULL } },
    .tiling = { "fill_tile", 0, geometry->format.n_components, { 0, 1, 2, OCL_ALPHA } },
    .neutral = !warp->device_matrix && ocl_transform_is_identity (&warp->matrix) && warp->k1 == 0 &&
        warp->k2 == 0,
  };

  ocl_geometry_encode_colour (geometry, warp->colour, view.reals);
  stage.args[0] = ocl_place ();
  stage.args[1] = ocl_input ();
  stage.args[2] =
      warp->device_matrix ? ocl_buffer (warp->device_matrix) : get_matrix_arg (&warp->matrix);
  stage.args[3] = view;
  stage.args[4] = ocl_int (warp->border);
  if (!stage.neutral)
    note_move (chain, warp, focal_x, focal_y);
  ocl_chain_add (chain, &stage);
}
