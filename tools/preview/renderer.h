/* Takes frames through the filters, and makes pictures of them before and after. It keeps the last
 * few, to filter them again when a setting changes. For the main loop. */
#pragma once

#include "listener.h"

typedef struct _Renderer Renderer;

/* Links @filters, of GstElement, or fails if they do not link. It starts with the first frame. */
Renderer *renderer_new (const GPtrArray *filters, const Listener *listener, GError **error);
void renderer_free (Renderer *renderer);

/* A MailboxFunc. While the filters are busy, all frames but the newest are passed over. */
void renderer_add_frame (GstSample *frame, gpointer renderer);

/* Filters the newest frame again, after those before it, with the history emptied first. */
void renderer_repeat (Renderer *renderer);

/* Starts the filters afresh, if @always or if they have failed. */
void renderer_restart (Renderer *renderer, gboolean always);
