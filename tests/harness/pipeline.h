/* A whole pipeline that a test runs, with a record of its frames and errors. */
#pragma once

#include "harness.h"

/* Frames that all differ, the same in every run, with no padding. One format and few chains keep
 * the number of kernels to compile small. */
#define TEST_PATTERN "pattern=zone-plate kx2=20 ky2=20 kt=7"
#define TEST_CAPS "video/x-raw, format=I420, width=64, height=48, framerate=100/1"
#define TEST_SOURCE "videotestsrc " TEST_PATTERN " num-buffers=%d ! " TEST_CAPS
#define POINT_CHAIN "cllevels contrast=1.1 ! clgamma gamma=1.2 ! clsepia"
#define ENHANCE_CHAIN                                                              \
  "cllevels brightness=0.02 contrast=1.1 ! clgamma gamma=1.2 ! clgaussian sigma=1" \
  " ! cllaplace strength=0.5 ! clsepia"

typedef struct {
  GstElement *bin;
  char *description;
  GMutex lock;       /* for the arrays, while the pipeline runs */
  GPtrArray *frames; /* a checksum of each frame that could be read before any error */
  GPtrArray *errors; /* the text of each error, without those that only echo an earlier one */
} Pipeline;

/* Parses a launch line. Frames are recorded at the element named "watched", if there is one. */
Pipeline *pipeline_new (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Records the frames that reach the element's sink pad. */
void pipeline_watch (Pipeline *pipeline, GstElement *element);

/* The element of that name, which the pipeline owns. */
GstElement *pipeline_element (Pipeline *pipeline, const char *name);

/* Sets the state and waits for it. Fails the test on an error. */
void pipeline_reach (Pipeline *pipeline, GstState state);

/* Plays until the end, which gives TRUE, or an error. Fails the test if neither comes. */
gboolean pipeline_play (Pipeline *pipeline);

/* Fails the test unless the pipeline reaches NULL. */
void pipeline_stop (Pipeline *pipeline);

/* Plays to the end, stops and returns the frames. Fails the test on an error. Frees the pipeline.
 */
GPtrArray *pipeline_finish (Pipeline *pipeline);

/* Plays, stops and returns the error. Fails the test unless there is exactly one. */
const char *pipeline_expect_error (Pipeline *pipeline);

void pipeline_free (Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pipeline, pipeline_free)

/* What "TEST_SOURCE ! chain" gives. */
GPtrArray *frames_of (int n_frames, const char *chain);

/* How many of found's frames, from its first on, are those of wanted from index first on. */
guint frames_matching (const GPtrArray *wanted, guint first, const GPtrArray *found);

#define assert_same_frames(wanted, found)                                                    \
  fail_unless (                                                                              \
      (found)->len == (wanted)->len && frames_matching (wanted, 0, found) == (found)->len,   \
      "%u frames of %u came, and the first %u were right (%s)", (found)->len, (wanted)->len, \
      frames_matching (wanted, 0, found), test_conditions ())

#define assert_mentions(text, part) \
  fail_unless (strstr (text, part) != NULL, "\"%s\" is not in: %s", part, text)

/* Fails the test, naming @occasion, if the plugin still holds any OpenCL object. */
void assert_all_released (const char *occasion);

/* Forces one of the transfer paths, and leaves the kernels' shape to the device. */
#define N_TRANSFERS 2
void use_transfer (guint index);
