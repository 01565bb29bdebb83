/* cladapt's filters at one resolution: between a scaler down and one back up, with a history of
 * their own. One thread at a time. */
#pragma once

#include "filter-list.h"

typedef struct _Level Level;

/* One run of a level: a snapshot and an outcome for each filter, and for each scaler. */
typedef struct {
  GPtrArray *snapshots;
  GArray *outcomes;
} Result;

void result_clear (Result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Result, result_clear)

/* For filters that make frames of @output from those of @input. It divides the sides of both by
 * about @divisor, which must be 1 unless they have one size. */
Level *level_new (GstElement *element, const GstVideoInfo *input, const GstVideoInfo *output,
    double divisor, guint n_filters);

/* Stops any build, without waiting for the compiler. */
void level_free (Level *level);

const GstVideoInfo *level_get_info (const Level *level);

/* Queues the kernels for @input, which comes @frames after the last. That is 0 in a stream that is
 * never reduced. @snapshots has one for each filter. @past is optional, as in cycle.h. */
gboolean level_run (Level *level, const GPtrArray *snapshots, OclFrame *input, GPtrArray *past,
    guint frames, Result *result, GError **error);

void level_forget (Level *level);

/* Has a thread build the kernels of a new @level, by running it on @input. Until that has ended,
 * only level_is_built () and level_free () may be called. A failure counts as an end too, so that
 * the stream reports it. */
void level_build (Level *level, GPtrArray *snapshots, OclFrame *input);
gboolean level_is_built (Level *level);
