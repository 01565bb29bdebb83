/* Takes frames through the filters, and makes pictures of them before and after. It keeps the last
 * few, to filter them again when a setting changes. For the main loop. */
#pragma once

#include "listener.h"

typedef struct _Renderer Renderer;

/* Links @filters, of GstElement, or fails if they do not link. It starts with the first frame. */
Renderer *renderer_new (const GPtrArray *filters, const Listener *listener, GError **error);
void renderer_free (Renderer *renderer);

/* Goes on with other filters, which may be none. If they do not link, the earlier ones stay. */
gboolean renderer_set_filters (Renderer *renderer, const GPtrArray *filters, GError **error);

/* While the input is @paused, filters that look ahead are made to give the frames that they hold.
 */
void renderer_set_paused (Renderer *renderer, gboolean paused);

/* A SampleSlotFunc. While the filters are busy, all frames but the newest are passed over. */
void renderer_add_frame (GstSample *frame, gpointer renderer);

/* Filters the newest frame again, after those before it, with the history emptied first. */
void renderer_repeat (Renderer *renderer);

/* Starts the filters afresh, if @always or if they have failed. */
void renderer_restart (Renderer *renderer, gboolean always);
