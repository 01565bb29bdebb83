/* Times a chain in a new process, which inherits no context, program or memory from this one. */
#pragma once

#include "stream.h"

/* The hidden option that makes this program that process. */
#define BENCH_FRESH_OPTION "fresh-process"

/* Runs the user's chain, or else the enhance chain, at @size. With @seconds above 0 it watches
 * memory too. */
gboolean bench_fresh_run (
    const Bench *bench, BenchSize size, double seconds, BenchResult *result, GError **error);

/* The new process's side: runs the chain and writes the BenchResult to standard output. */
gboolean bench_fresh_serve (const Bench *bench, GError **error);
