/* A job's settings, checked, and written as the transcoder's arguments. */
#pragma once

#include "store.h"

#include <json-glib/json-glib.h>

typedef struct {
  gint64 video;
  char *input; /* the video's path */
  gboolean has_subtitles;
  double start;
  /* The options that decide a frame's look, those that only a whole video needs, and those for
   * reading the input. */
  GStrv picture_options, video_options, input_options;
} Recipe;

/* @settings comes from a user, and may be of any shape. No text of it reaches an argument unless it
 * is a known name or is made of digits and separators. */
Recipe *recipe_new (Store *store, JsonNode *settings, GError **error);

/* Words an error or a note of the transcoder's for a user, who knows uploads by their names and
 * options as settings. Advice on an option that is no setting is left out. */
char *recipe_reword (Store *store, const char *message);

void recipe_free (Recipe *recipe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Recipe, recipe_free)
