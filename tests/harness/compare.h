/* Comparing pictures, with failures that say enough to repeat them. */
#pragma once

#include "picture.h"

/* The first sample of found that is more than codes from wanted, in words, or NULL if there is
 * none. Above 12 bits, each code of tolerance is 16. The caller frees the text. */
char *picture_difference (const Picture *wanted, const Picture *found, double codes);

/* Fails the test if there is such a sample. The format and its arguments say what ran. */
#define assert_picture_near(wanted, found, codes, ...) \
  assert_picture_near_at (__FILE__, __LINE__, wanted, found, codes, __VA_ARGS__)
#define assert_picture_equal(wanted, found, ...) assert_picture_near (wanted, found, 0, __VA_ARGS__)

void assert_picture_near_at (const char *file, int line, const Picture *wanted,
    const Picture *found, double codes, const char *format, ...) G_GNUC_PRINTF (6, 7);
