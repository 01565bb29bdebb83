/* clkernel: a user's OpenCL C function of one pixel, which can be edited while the video runs. */
#include "elements/elements.h"

#include "gst/snippet/snippet.h"

static const GstCLProperty properties[] = { SNIPPET_PROPERTIES, { NULL } };

const GstCLFilterInfo gst_cl_kernel = {
  .name = "clkernel",
  .title = "OpenCL kernel",
  .summary = "Runs your own OpenCL C on each pixel, and takes edits while playing",
  .properties = properties,
  .settings_size = sizeof (SnippetSettings),
  .language = &snippet_language,
};
