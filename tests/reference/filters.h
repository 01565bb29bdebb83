/* The references themselves. Each changes a picture in place, with the settings in filter. */
#pragma once

#include "../harness/picture.h"

/* The value of name=... in a filter's description. */
double setting_number (const char *filter, const char *name, double fallback);
gboolean setting_is (const char *filter, const char *name, const char *value);

void reference_levels (Picture *picture, const char *filter);
void reference_gamma (Picture *picture, const char *filter);
void reference_gray (Picture *picture, const char *filter);
void reference_sepia (Picture *picture, const char *filter);
void reference_laplace (Picture *picture, const char *filter);
void reference_gaussian (Picture *picture, const char *filter);
