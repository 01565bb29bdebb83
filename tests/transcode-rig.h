/* Runs gst-cl-transcode as a user would, and makes and reads its files with GStreamer. */
#pragma once

#include "scratch.h"
#include "trial.h"

#define VIDEO(frames, caps) \
  "videotestsrc num-buffers=" #frames " ! video/x-raw, framerate=25/1, " caps
#define SMALL "format=I420, width=64, height=48"
#define H264 " ! x264enc speed-preset=ultrafast"

/* A list of arguments. */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Adds the suite's test case, whose tests each work in a scratch folder. Returns NULL if the
 * program's default encoders or their decoders are not installed. */
TCase *transcode_case_new (Suite *suite);

/* In a sanitized build, has this test's commands checked for leaks. It is slow: only whole stacks
 * tell encodebin's own leak from ours. */
void look_for_leaks (void);

typedef struct {
  int status;   /* the exit status, or minus the signal that ended it */
  char *output; /* the standard output */
  char *errors; /* the standard error */
} Outcome;

void outcome_clear (Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Outcome, outcome_clear)

/* The path of gst-cl-transcode. */
const char *transcode_program (void);

typedef struct {
  GPid pid;
  int output, errors; /* files that have no name */
} Child;

/* Starts any command. Its standard error goes to @terminal, unless that is -1. */
Child child_start (const char *const *command, int terminal);
Outcome child_finish (Child child);

/* These give gst-cl-transcode its arguments. */
Child transcode_start (const char *const *arguments, int terminal);
Outcome transcode (const char *const *arguments);

/* It must succeed. Its standard error must be empty if @note is NULL, and else mention that. */
void assert_transcodes (const char *note, const char *const *arguments);

/* It must end with @status, mention @reason, and leave the folder's files as they were. */
void assert_refuses (int status, const char *reason, const char *const *arguments);

/* The names and checksums of the files in the scratch folder, hidden ones too. */
char *describe_files (void);

/* Waits until @folder has @count files, hidden ones included. */
void wait_for_files (const char *folder, guint count);

char *read_file (const char *path, gsize *size);

/* @line ends in the element that gives the file's bytes. Returns @path. */
const char *make_file (const char *path, const char *line);

/* Every sample of one track of an MP4 or Matroska file, after the elements in @steps. */
GPtrArray *read_track (const char *path, const char *track, const char *steps);

GstClockTime time_of (GstSample *sample);

typedef struct {
  int width, height;
  int par_n, par_d;
  guint frames;
  const char *format, *colorimetry;
} Shape;

/* Returns the first frame. */
Picture *assert_shape (const char *path, Shape shape);

/* Overwrites the bytes that lie @offset after the first @marker in a file. */
void patch_file (
    const char *path, const char *marker, gsize offset, gconstpointer bytes, gsize size);
