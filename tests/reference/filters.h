/* The references themselves. Each changes a picture in place, with the settings in filter. */
#pragma once

#include "tests/harness/picture.h"

/* The value of name=... in a filter's description. */
const char *setting_text (const char *filter, const char *name);
double setting_number (const char *filter, const char *name, double fallback);
gboolean setting_is (const char *filter, const char *name, const char *value);

void reference_levels (Picture *picture, const char *filter);
void reference_gamma (Picture *picture, const char *filter);
void reference_gray (Picture *picture, const char *filter);
void reference_sepia (Picture *picture, const char *filter);
void reference_laplace (Picture *picture, const char *filter);
void reference_gaussian (Picture *picture, const char *filter);
void reference_unsharp (Picture *picture, const char *filter);
void reference_threshold (Picture *picture, const char *filter);
void reference_sobel (Picture *picture, const char *filter);
void reference_morphology (Picture *picture, const char *filter);
void reference_boxblur (Picture *picture, const char *filter);
void reference_canny (Picture *picture, const char *filter);
void reference_deriche (Picture *picture, const char *filter);
void reference_histogram (Picture *picture, const char *filter);
void reference_crop (Picture *picture, const char *filter);
void reference_flip (Picture *picture, const char *filter);
void reference_pad (Picture *picture, const char *filter);
void reference_warp (Picture *picture, const char *filter);

/* Returns a picture of the format that clchromakey has chosen. */
Picture *reference_chromakey (const Picture *input, const char *filter, const GstVideoInfo *output);

/* What clhistogram posts. */
void reference_count_bins (const Picture *picture, guint bins[256]);
