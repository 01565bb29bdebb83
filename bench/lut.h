/* The colour table that the rows with a look-up table use, ours and the peers'. */
#pragma once

#include <glib.h>

/* In a chain, this element gets the table for its location. */
#define BENCH_LUT_NAME "bench-lut"
#define BENCH_LUT "cllut reload=false name=" BENCH_LUT_NAME

/* Writes a .cube file of 33 entries a side. */
gboolean bench_lut_write (const char *path, GError **error);
