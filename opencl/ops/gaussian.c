/* The weights of a normalised, sampled Gaussian. */
#include "gaussian.h"

#include "gaussian.cl.h"

#include <math.h>

enum { SUBSAMPLINGS = 3 };

gint
ocl_gaussian_get_radius (double sigma)
{
  return (gint) ceil (3 * sigma);
}

gint
ocl_gaussian_get_tile_radius (double sigma)
{
  /* Each size class is compiled into a program of its own, so there are few. */
  static const gint classes[] = { 1, 3, 6, 9, 12 };

  for (guint i = 0; i < G_N_ELEMENTS (classes); i++) {
    if (ocl_gaussian_get_radius (sigma) <= classes[i])
      return classes[i];
  }
  return 0;
}

static void
fill (double sigma, float *weights)
{
  gint radius = ocl_gaussian_get_radius (sigma);
  double total = 1;

  for (gint i = 1; i <= radius; i++)
    total += 2 * exp (-i * i / (2 * sigma * sigma));
  weights[0] = (float) (1 / total);
  for (gint i = 1; i <= radius; i++)
    weights[i] = (float) (exp (-i * i / (2 * sigma * sigma)) / total);
}

OclArg
ocl_gaussian_get_arg (double sigma)
{
  OclArg arg = { OCL_ARG_FLOAT16, .reals = { 0 } };

  g_assert (ocl_gaussian_get_tile_radius (sigma) > 0);
  fill (sigma, arg.reals);
  return arg;
}

GBytes *
ocl_gaussian_get_table (double sigma)
{
  gsize length = ocl_gaussian_get_radius (sigma) + 1;
  float *table = g_malloc0_n (SUBSAMPLINGS * length, sizeof (float));

  for (gint sub = 0; sub < SUBSAMPLINGS; sub++)
    fill (ldexp (sigma, -sub), table + sub * length);
  return g_bytes_new_take (table, SUBSAMPLINGS * length * sizeof (float));
}

const char *
ocl_gaussian_get_library (void)
{
  return gaussian_cl;
}
