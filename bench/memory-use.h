/* How much memory is in use, on the host and on the device. */
#pragma once

#include "bench.h"

/* In bytes; 0 where the system does not tell. */
typedef struct {
  double host;   /* this process's resident set */
  double device; /* by all processes */
} BenchMemory;

BenchMemory bench_memory_now (const OclDevice *device);
