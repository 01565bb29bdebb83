/* Five invented devices, and what the tests of clsplit and clswitch ask about them. */
#pragma once

#include "spy.h"
#include "trial.h"

enum { RIG_DEVICES = 5 };

/* Tall enough for every device to get a strip. */
#define RIG_CAPS "video/x-raw, format=I420, width=16, height=160, framerate=100/1"
#define RIG_SOURCE "videotestsrc " TRIAL_PATTERN " num-buffers=%d ! " RIG_CAPS

/* Most tests share these, and so their programs. */
#define RIG_WINDOW "cllaplace"
#define RIG_TEMPORAL RIG_WINDOW " ! cldiff delay=2"
#define RIG_FEEDBACK "clretina rings=0.3"

/* A fixture: shows the devices, and resets the spy. */
void rig_set_up (void);

const SpyDevice *rig_device (guint index);

/* "RIG_SOURCE ! ELEMENT name=split filters=FILTERS ! fakesink name=watched" */
Trial *rig_trial (int n_frames, const char *element, const char *filters);

/* What the bare @filters make of the source's frames from @first up to @end. */
GPtrArray *rig_frames (int first, int end, const char *filters);

/* Fills in a field of one device's entry in the stats. */
void rig_get_stat (
    GstElement *element, guint device, const char *field, GType type, gpointer value);

/* Returns the array that will collect the text of each message of @type from our elements. */
GPtrArray *rig_collect (Trial *trial, GstMessageType type);
