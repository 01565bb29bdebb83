/* A user's OpenCL C function of one pixel, as a stage. */
#pragma once

#include "gst/settings/live-code.h"

/* The start of the settings of an element that runs snippets. */
typedef struct {
  GstCLLiveSettings live;
  int history;
  char *images;
} SnippetSettings;

/* clang-format off */
#define SNIPPET_PROPERTIES \
  GST_CL_LIVE_PROPERTIES, \
  { "history", "How many frames past () can look back; 0 takes that from the code", \
    GST_CL_INT (SnippetSettings, history), .max = OCL_MAX_DEPTH }, \
  { "images", "PNG or JPEG files for the code's pictures: name=path,name=path", \
    GST_CL_STRING (SnippetSettings, images), .names_file = TRUE }
/* clang-format on */

extern const GstCLLanguage snippet_language;
