/* The base of filters that run a user's code. */
#pragma once

#include "gst/settings/filter-info.h"
#include "gst/settings/live-code.h"

typedef struct {
  GstCLFilterInfo filter; /* with gst_cl_live_filter_describe, and the language's properties */
  const GstCLLanguage *language;
} GstCLLiveFilterInfo;

void gst_cl_live_filter_describe (gconstpointer snapshot, OclChain *chain);

/* Makes an element of @info, which must be static. */
gboolean gst_cl_live_filter_register (
    GstPlugin *plugin, const char *type_name, const GstCLLiveFilterInfo *info);
