/* The jobs: kept in the database, and run oldest first. */
#pragma once

#include "store.h"

#include <json-glib/json-glib.h>

/* In a finished job's folder. The input's pictures are in the key frames' subfolder "input". */
#define QUEUE_VIDEO "result.mp4"
#define QUEUE_KEY_FRAMES "key-frames"

typedef struct Queue Queue;

/* Runs at most @max_running jobs at once, on @workers. Those and @store must outlive it. */
Queue *queue_new (Store *store, GPtrArray *workers, guint max_running, GError **error);

/* No job starts before the first. After the second none starts, and one that is cut short stays
 * queued. */
void queue_open (Queue *queue);
void queue_close (Queue *queue);

/* Its transcoders must have ended. */
void queue_free (Queue *queue);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Queue, queue_free)

/* These return JSON. The list has the newest @limit jobs with ids below @before, of one @state
 * unless that is NULL. */
char *queue_add (Queue *queue, JsonNode *settings, GError **error);
char *queue_get (Queue *queue, gint64 id, GError **error);
char *queue_list (Queue *queue, const char *state, gint64 before, gint64 limit, GError **error);

gboolean queue_cancel (Queue *queue, gint64 id, GError **error);
gboolean queue_retry (Queue *queue, gint64 id, GError **error);
gboolean queue_delete (Queue *queue, gint64 id, GError **error);
