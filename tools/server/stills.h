/* Single frames through a job's filters, made one at a time beside the queue. */
#pragma once

#include "recipe.h"

typedef struct Stills Stills;

/* Gets either the JPEG or an error. */
typedef void (*StillFunc) (GBytes *picture, const GError *error, gpointer user_data);

/* @device is the transcoder's --device. Both must outlive it. */
Stills *stills_new (Store *store, const char *device);

/* Takes @recipe, and makes the frame at its start. Unless this fails, @func is called later. */
gboolean stills_request (
    Stills *stills, Recipe *recipe, StillFunc func, gpointer user_data, GError **error);

/* Its transcoder must have ended. */
void stills_free (Stills *stills);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stills, stills_free)
