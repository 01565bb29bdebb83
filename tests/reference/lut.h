/* The reference for cllut, on tables that a test makes itself. */
#pragma once

#include "tests/harness/picture.h"

typedef struct {
  int size; /* 0 for no table */
  double low[3], high[3];
  double (*entries)[3];
} ReferenceTable;

void reference_lut (
    Picture *picture, const ReferenceTable *curves, const ReferenceTable *lattice, double amount);
