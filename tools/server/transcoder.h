/* Runs gst-cl-transcode, and reads its JSON lines. All that reads a user's file or uses a device
 * happens there, so that the server outlives a crash and holds nothing while idle. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct Transcoder Transcoder;

typedef struct {
  /* Gets each line that has an "event". May be NULL. */
  void (*on_event) (const char *line, gpointer user_data);
  /* Called once, from the main loop, with either the line that reports success or what went
   * wrong. The Transcoder is freed after it. */
  void (*on_end) (const char *report, const char *problem, gpointer user_data);
} TranscoderFuncs;

/* Returns the program's path, which is found beside the server's own. */
const char *transcoder_find (GError **error);

/* @launcher is the words to put before the program, or NULL. @arguments is emptied. A process that
 * outlasts @timeout_s, unless that is 0, is stopped. */
Transcoder *transcoder_start (char **launcher, GStrvBuilder *arguments, guint timeout_s,
    const TranscoderFuncs *funcs, gpointer user_data);

/* Asks the process to end, and kills it if it does not. on_end is called as usual. */
void transcoder_stop (Transcoder *transcoder);

/* Stops all, and runs the main context until they have ended. */
void transcoder_stop_all (void);
