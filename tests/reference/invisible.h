/* The reference for how filters keep the colour of invisible pixels out. Both do nothing to a
 * picture with no alpha. */
#pragma once

#include "tests/harness/picture.h"

/* Gives each invisible sample the colour of the nearest visible one within @reach steps, or black.
 * A step down is @row_step rows. */
void reference_cover (Picture *picture, int reach, int row_step);

/* Gives the invisible samples of @filtered those of @plain. Where rounding its alpha decides that,
 * they become NAN. */
void reference_uncover (Picture *filtered, const Picture *plain);
