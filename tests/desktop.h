/* A virtual display for each test, with one program on it. The test presses keys, and looks at the
 * screen and the clipboard, as a user would. */
#pragma once

#include <gst/check/gstcheck.h>

/* Whether Xvfb, xdotool and xclip are installed. */
gboolean desktop_is_available (void);

/* A checked fixture, after the scratch folder's. It sets DISPLAY. */
void desktop_add_to (TCase *tests);

/* Starts @command in the scratch folder. It ends with the test at the latest. */
void desktop_start (const char *const *command);

/* Waits for the program to exit, and returns its status. */
int desktop_wait_for_exit (void);

/* All that it has written so far to its standard output, or error. */
char *desktop_read_output (void);
char *desktop_read_errors (void);

/* Runs xdotool with @arguments, which are split as by a shell. */
void desktop_do (const char *arguments);

/* Whether two 0xRRGGBB are one colour, but for the errors of codecs and converters. */
gboolean desktop_is_near (guint32 pixel, guint32 colour);

/* These wait, and fail the test if nothing comes. */

typedef struct {
  int left, top, right, bottom;
} Patch;

/* Waits for a large patch of the colour 0xRRGGBB. */
Patch desktop_wait_for_colour (guint32 colour);
void desktop_wait_for_error (const char *part);
char *desktop_wait_for_clipboard (const char *start);
