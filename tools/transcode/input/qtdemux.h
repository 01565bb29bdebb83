/* Makes up for what qtdemux 1.22 passes over in silence. Each function takes the ToolMp4Track
 * array of the input, and does nothing if that is empty. */
#pragma once

#include "mp4.h"

/* qtdemux tags turns, but not mirrors. @pad is anywhere downstream of the track. */
GstVideoOrientationMethod tool_qtdemux_get_orientation (const GArray *tracks, GstPad *pad);

/* It takes a track shorter than a fifth of the movie for a preview picture, even if that is the
 * sound. @file is the pad from which it reads. @tracks must outlive that. */
void tool_qtdemux_keep_short_tracks (const GArray *tracks, GstPad *file);

/* It gives no pad for time codes, or for the data tracks of phones and action cameras. Returns
 * whether there are such. */
gboolean tool_qtdemux_note_hidden_tracks (
    const GArray *tracks, GPtrArray *pads, GstElement *pipeline);
