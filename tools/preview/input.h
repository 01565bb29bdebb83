/* Plays a file or a camera in real time, and hands out its frames upright. Main loop only. */
#pragma once

#include "listener.h"
#include "sample-slot.h"

/* What follows uridecodebin, here and in the launch line. */
#define INPUT_CONVERSION "videoconvert ! videoflip video-direction=auto"

typedef struct _Input Input;

/* Returns the URI of a file, or of a camera's device. */
char *input_make_uri (const char *path, GError **error);

/* It starts paused. Each frame is a copy, which may be kept. */
Input *input_new (const char *uri, const Listener *listener, SampleSlotFunc on_frame,
    gpointer user_data, GError **error);
void input_free (Input *input);

/* A clip repeats. A still picture, a clip that cannot seek and a failed input pause at the end. */
void input_set_playing (Input *input, gboolean playing);
gboolean input_is_playing (const Input *input);

/* GST_CLOCK_TIME_NONE for an input that cannot seek. */
GstClockTime input_get_duration (const Input *input);

/* That of the last frame, or of a seek that is under way. */
GstClockTime input_get_position (const Input *input);

void input_seek (Input *input, GstClockTime position);
