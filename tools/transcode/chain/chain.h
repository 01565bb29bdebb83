/* Runs frames through a plan's elements, between an appsrc and an appsink. The caller's thread does
 * all the feeding and taking, so decoders and encoders need no locks. */
#pragma once

#include "assembly.h"

/* Gives the next frame, or sets *@sample to NULL at the end. */
typedef gboolean (*ToolFeed) (gpointer user_data, GstSample **sample, GError **error);

typedef struct ToolChain ToolChain;

/* @feed must give at least one frame. Elements' warnings become notes. */
ToolChain *tool_chain_new (const ToolPlan *plan, ToolFeed feed, gpointer user_data,
    const ToolMonitor *monitor, GError **error);

/* Sets *@sample to NULL at the end. Its pixels are on the host, and its buffer has a running time
 * that is later than the last one's, and a duration. */
gboolean tool_chain_pull (ToolChain *chain, GstSample **sample, GError **error);

/* The name of the user's filters' device, or NULL. */
char *tool_chain_get_device (const ToolChain *chain);

/* The first frame that the user's filters got, once one has come out. NULL with no filters. */
GstSample *tool_chain_get_filters_input (const ToolChain *chain);

void tool_chain_free (ToolChain *chain);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolChain, tool_chain_free)

/* Returns the error of an ERROR message, or of a WARNING that a setting is wrong, or else NULL. */
GError *tool_message_get_error (GstMessage *message);
