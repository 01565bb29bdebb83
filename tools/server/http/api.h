/* The page and the JSON API. */
#pragma once

#include "tools/server/queue.h"
#include "tools/server/stills.h"

typedef struct {
  Store *store;
  Queue *queue;
  Stills *stills;
  JsonArray *elements, *presets;
  char **hosts; /* as for guard_admit () */
  gint64 max_upload_bytes;
} Api;

/* Has @server answer all requests from @api, which must outlive it. */
void api_attach (const Api *api, SoupServer *server);
